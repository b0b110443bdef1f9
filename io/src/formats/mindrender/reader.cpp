#include "formats/mindrender/reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "byte_reader.h"
#include "files/input_file.h"
#include "files/named_files.h"
#include "files/scene_files.h"
#include "formats/bmt/reader.h"
#include "formats/mindrender/tree.h"
#include "formats/obj/reader.h"
#include "formats/viewbsp/reader.h"
#include "raykiln/io/internal/messages.h"

namespace raykiln::io::mindrender {
namespace {

struct ModelFormat {
    const char* extension;
    Scene (*read)(std::string_view bytes, Report& report, std::vector<PolygonCorners>& polygons);
};

constexpr std::array model_formats{ModelFormat{".obj", obj::read_with_polygons},
                                   ModelFormat{".aod", viewbsp::read_with_polygons},
                                   ModelFormat{".bmt", bmt::read_with_polygons}};

struct Model {
    std::string name;
    Scene scene{};
    std::vector<PolygonCorners> polygons{};
};

Model read_model_file(const ModelFormat& format, const std::string& name, const std::filesystem::path& found,
                      const Report& tree_report) {
    // A link keeps its own folder, where its materials are.
    const std::filesystem::path spelled = tree_report.path().parent_path() / name;
    const bool is_as_spelled = tree_report.files().tree().real_path(spelled) == found;
    Report report = tree_report.about(is_as_spelled ? spelled : found).unpacked();
    Model model{.name = printable(name)};
    try {
        model.scene = format.read(read_whole_file(tree_report.about(found)), report, model.polygons);
    } catch (const FormatError& error) {
        report.fail_at(error.offset(), error.what());
    }
    return model;
}

Model read_model(const Tree& tree, Report& report) {
    const std::string stem = report.path().stem().string();
    NamedFiles files(report);
    files.note(stem + ".odt");
    std::optional<Model> model;
    std::vector<std::string> absences;
    for (const ModelFormat& format : model_formats) {
        const std::string name = stem + format.extension;
        if (const std::optional<std::filesystem::path> path = files.find_data(name); !path) {
            absences.push_back(fmt::format("{} is {}", printable(name), files.why_absent(name)));
        } else if (model) {
            report.warn(
                fmt::format("the tree is paired with {}, and not with {}", model->name, printable(name)));
        } else {
            model = read_model_file(format, name, *path, report);
        }
    }
    if (!model) {
        report.fail(fmt::format(
            "a MindRender tree holds no geometry, and the .odt model that goes with it cannot be read. Put a "
            "model beside it, with the tree's {} polygons in the tree's order: {}",
            tree.nodes.size(), fmt::join(absences, ", ")));
    }
    return std::move(*model);
}

void check_model_fits(const Model& model, const Tree& tree, const Report& report) {
    if (!model.scene.groups.empty()) {
        report.fail(model.name + " has instances, so its polygons cannot be numbered as the tree's are");
    }
    if (model.polygons.size() != tree.nodes.size()) {
        report.fail(
            fmt::format("the tree has {} polygons, but {} has {}; they must be the same, in the same order",
                        tree.nodes.size(), model.name, model.polygons.size()));
    }
}

/// Whether a polygon reaches across the plane to the side where the tree does not put it.
bool strays(const PolygonCorners& polygon, const BspPlane& plane, bool belongs_in_front) {
    Box3d bounds;
    for (const V3f& corner : polygon) {
        bounds.extendBy(V3d(corner));
    }
    // Only a wrong order is of interest, so the tolerance is far above any rounding.
    const double tolerance = 1e-2 * bounds.size().length() + 1e-5 * bounds.center().length();
    return std::any_of(polygon.begin(), polygon.end(), [&](const V3f& corner) {
        const double height = V3d(plane.normal).dot(V3d(corner)) - plane.distance;
        return (belongs_in_front ? -height : height) > tolerance;
    });
}

std::vector<PolygonNode> nodes_over(const Model& model, const Tree& tree, Report& report) {
    std::vector<PolygonNode> nodes;
    for (const NodeLinks& source : tree.nodes) {
        const auto polygon = static_cast<std::uint32_t>(nodes.size());
        const std::optional<BspPlane> plane = plane_of_polygon(model.polygons[polygon]);
        if (!plane) {
            report.warn_on_line(
                source.line, fmt::format("the polygon in {} has no area, so queries of the tree may be wrong",
                                         model.name));
        }
        PolygonNode& node = nodes.emplace_back(PolygonNode{plane.value_or(BspPlane{}), {polygon}});
        for (std::size_t side = 0; side < 2; ++side) {
            const std::int64_t link = source.links[1 - side];
            node.children[side] = link < 0 ? bsp_none : static_cast<std::uint32_t>(link);
            if (link >= 0 && plane && strays(model.polygons[node.children[side]], *plane, side == 0)) {
                report.warn_on_line(
                    source.line,
                    fmt::format("a polygon of {} is not on the side where the tree puts "
                                "it, so queries of the tree may be wrong: check their order and winding",
                                model.name));
            }
        }
    }
    return nodes;
}

}  // namespace

bool recognises(std::string_view bytes) { return has_signature(bytes); }

Scene read(std::string_view bytes, Report& report) {
    const Tree tree = parse_tree(bytes, report);
    Model model = read_model(tree, report);
    check_model_fits(model, tree, report);
    model.scene.bsp = world_of_polygon_tree(nodes_over(model, tree, report),
                                            static_cast<std::uint32_t>(tree.root), model.polygons);
    return std::move(model.scene);
}

}  // namespace raykiln::io::mindrender

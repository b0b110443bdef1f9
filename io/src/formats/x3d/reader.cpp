#include "formats/x3d/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <numbers>
#include <tuple>

#include "conventions/cameras_and_lights.h"
#include "files/input_file.h"
#include "formats/x3d/appearance.h"
#include "formats/x3d/geometry.h"
#include "mesh/node_tree.h"
#include "mesh/placements.h"
#include "text/text_lines.h"
#include "text/uri.h"

namespace raykiln::io::x3d {
namespace {

bool is_xml(std::string_view bytes) {
    return first_word_of(bytes).starts_with('<') || bytes.starts_with("\xFF\xFE") ||
           bytes.starts_with("\xFE\xFF");
}

bool is_grouping(std::string_view type) {
    return is_one_of(type, {"Group", "Transform", "StaticGroup", "Anchor", "Billboard", "Collision", "Switch",
                            "LOD", "CADAssembly", "CADLayer", "CADPart", "CADFace"});
}

/// Nodes that a still picture of the surfaces does not miss.
bool is_unseen(std::string_view type) {
    return type.ends_with("Sensor") || type.ends_with("Interpolator") || type.starts_with("Metadata") ||
           is_one_of(type, {"WorldInfo", "NavigationInfo", "Background", "Script", "ROUTE", "Sound",
                            "ProtoDeclare", "ExternProtoDeclare"});
}

/// Identity for a node that has none of these fields.
M44d parent_from_group(const Node& node) {
    const V3d centre = node.vector("center", V3d(0));
    const M44d scale_axes = node.rotation("scaleOrientation");
    return M44d().setTranslation(-centre) * scale_axes.transposed() *
           M44d().setScale(node.vector("scale", V3d(1))) * scale_axes * node.rotation("rotation") *
           M44d().setTranslation(centre + node.vector("translation", V3d(0)));
}

/// A switch shows one of its children, and a node with levels of detail the finest.
std::vector<const Node*> shown_children(const Node& node) {
    std::vector<const Node*> children;
    for (const auto& [field, child] : node.children) {
        if (field != "proxy" && !child->type.starts_with("Metadata")) {
            children.push_back(child);
        }
    }
    if (node.type != "Switch" && node.type != "LOD") {
        return children;
    }
    const double choice = node.type == "LOD" ? 0 : node.number("whichChoice", -1);
    return choice >= 0 && choice < static_cast<double>(children.size())
               ? std::vector{children[static_cast<std::size_t>(choice)]}
               : std::vector<const Node*>();
}

ImportedPose world_pose(const V3d& position, const V3d& forward, const M44d& world_from_node) {
    ImportedPose pose{.position = position * world_from_node};
    world_from_node.multDirMatrix(forward, pose.forward);
    world_from_node.multDirMatrix(V3d(0, 1, 0), pose.up);
    return {pose.position, pose.forward.normalized(), pose.up.normalized()};
}

ImportedCamera camera_of_viewpoint(const Node& node, const M44d& world_from_parent) {
    const M44d world_from_camera = node.rotation("orientation") *
                                   M44d().setTranslation(node.vector("position", {0, 0, 10})) *
                                   world_from_parent;
    // The angle is that of the picture's shorter side.
    const double aspect = Camera().aspect;
    const double half_height = std::tan(node.angle("fieldOfView", std::numbers::pi / 4) / 2);
    const std::vector<std::string> description = node.strings("description");
    const double far_depth = node.number("farDistance", -1);  // Which stands for no plane.
    const ClipPlanes planes{node.number("nearDistance", 0),
                            far_depth > 0 ? far_depth : ClipPlanes().far_depth};
    return {.name = description.empty() ? node.name : description.front(),
            .pose = world_pose(V3d(0), {0, 0, -1}, world_from_camera),
            .horizontal_radians = 2 * std::atan(half_height * aspect),
            .aspect = aspect,
            .planes = planes.scaled(row_of(world_from_camera, 2).length())};
}

ImportedLight light_of_node(const Node& node, const M44d& world_from_parent) {
    using Kind = ImportedLight::Kind;
    return {
        node.type == "DirectionalLight" ? Kind::sun
        : node.type == "SpotLight"      ? Kind::spot
                                        : Kind::point,
        world_pose(node.vector("location", V3d(0)), node.vector("direction", {0, 0, -1}), world_from_parent),
        V3f(node.vector("color", V3d(1)) * node.number("intensity", 1)),
        node.vector("attenuation", {1, 0, 0}),
        2 * node.angle("beamWidth", std::numbers::pi / 2),
        2 * node.angle("cutOffAngle", std::numbers::pi / 4),
        node.name};
}

class GraphReader {
public:
    explicit GraphReader(Report& report) : report_(report) {}

    Scene read(std::string_view bytes) && {
        scene_.format = is_xml(bytes) ? "x3d" : "wrl";
        scene_.root = group_of(parse(bytes, report_, {}), {}, 0);
        if (scene_.meshes.empty()) {
            report_.fail("the file has no faces to render" + (absence_.empty() ? "" : "; " + absence_));
        }
        appearances_.add_to(scene_);
        if (!cameras_.empty() || !lights_.empty()) {
            add_cameras_and_lights(cameras_, lights_, bounds(), scene_, report_);
        }
        return std::move(scene_);
    }

private:
    struct Built {
        /// None if the node has nothing to show.
        std::optional<std::uint32_t> group{};
        M44d parent_from_group{};
    };

    struct Inlined {
        std::optional<std::uint32_t> group{};
        double metres_per_unit = 1;

        /// In the unit of the file that holds the `Inline`.
        [[nodiscard]] Built placed_by(const Node& node) const {
            return {group, M44d().setScale(metres_per_unit / node.document->metres_per_unit)};
        }
    };

    [[nodiscard]] Box3d bounds() const {
        try {
            return placed_bounds(scene_);
        } catch (const Error& past_limit) {
            report_.fail(past_limit.what());
        }
    }

    /// Of any node, shown or not, such as the `frontUrl` of a `Background`.
    void note_urls(const Node& node) {
        for (const auto& [field, value] : node.fields) {
            if (field == "url" || field.ends_with("Url")) {
                for (const std::string& url : node.strings(field)) {
                    files_.note(files_.locate(node.document->folder, url));
                    files_.note(files_.locate(node.document->folder, percent_decoded(url)));
                }
            }
        }
    }

    /// Returns the root.
    const Node& parse(std::string_view bytes, const Report& report, const std::filesystem::path& folder) {
        budget_.add_input(bytes.size());
        Document& document = documents_.emplace_back(Document{report, folder});
        (is_xml(bytes) ? parse_xml : parse_vrml)(bytes, document);
        for (const Node& node : document.nodes) {
            note_urls(node);
        }
        return document.nodes.front();
    }

    Group group_of(const Node& node, const M44d& world_from_node, int depth) {
        if (depth > max_depth) {
            node.fail(fmt::format("its nodes nest deeper than the limit of {}, or form a cycle", max_depth));
        }
        Group group;
        for (const Node* const child : shown_children(node)) {
            // A camera or a light in a node that is used again stays where it first was.
            auto known = built_.find(child);
            if (known == built_.end()) {
                known = built_.emplace(child, build(*child, world_from_node, depth + 1)).first;
            }
            if (const auto& [index, matrix] = known->second; index) {
                add_placement(group, *index, matrix, child->name, report_);
            }
        }
        return group;
    }

    std::optional<std::uint32_t> add_group(Group group) {
        if (group.meshes.empty() && group.placements.empty()) {
            return std::nullopt;
        }
        scene_.groups.push_back(std::move(group));
        return static_cast<std::uint32_t>(scene_.groups.size() - 1);
    }

    Built build(const Node& node, const M44d& world_from_parent, int depth) {
        if (!node.flag("visible", true)) {
            return {};
        }
        if (is_grouping(node.type)) {
            const M44d matrix = parent_from_group(node);
            return {add_group(group_of(node, matrix * world_from_parent, depth)), matrix};
        }
        if (node.type == "Shape") {
            return build_shape(node);
        }
        if (node.type == "Inline") {
            return node.flag("load", true) ? build_inline(node, world_from_parent, depth) : Built();
        }
        if (node.type == "Viewpoint") {
            cameras_.push_back(camera_of_viewpoint(node, world_from_parent));
        } else if (is_one_of(node.type, {"DirectionalLight", "PointLight", "SpotLight"})) {
            if (node.flag("on", true)) {
                lights_.push_back(light_of_node(node, world_from_parent));
            }
        } else if (!is_unseen(node.type)) {
            warn_of_ignored(node);
        }
        return {};
    }

    void warn_of_ignored(const Node& node) { report_.warn("ignored a node of the type " + quote(node.type)); }

    Built build_inline(const Node& node, const M44d& world_from_parent, int depth) {
        const std::string name = choose_url(node, files_);
        const std::optional<std::filesystem::path> path = files_.find_data(name);
        if (!path) {
            absence_ =
                fmt::format("left out the scene {}, which is {}", quote(name), files_.why_absent(name));
            report_.warn(absence_);
            return {};
        }
        if (const auto [entry, is_new] = inlined_.try_emplace(*path); !is_new) {
            if (!entry->second) {
                node.fail("the scene " + quote(name) + " includes itself");
            }
            return entry->second->placed_by(node);
        }
        const Report report = report_.about(*path);
        const std::string bytes = read_whole_file(report);
        Inlined inlined;
        if (recognises(bytes)) {
            const Node& root = parse(bytes, report, std::filesystem::path(name).parent_path());
            inlined.metres_per_unit = root.document->metres_per_unit;
            inlined.group =
                build(root, inlined.placed_by(node).parent_from_group * world_from_parent, depth).group;
        } else {
            report_.warn("left out the scene " + quote(name) + ", which is neither X3D nor VRML");
        }
        inlined_[*path] = inlined;
        return inlined.placed_by(node);
    }

    Built build_shape(const Node& shape) {
        const auto found = std::ranges::find_if(shape.children, [](const auto& entry) {
            return entry.second->type != "Appearance" && !entry.second->type.starts_with("Metadata");
        });
        if (found == shape.children.end()) {
            return {};
        }
        const Node& geometry = *found->second;
        const Appearances::Look look = appearances_.look_of(
            shape.child({"Appearance"}), geometry.child({"Color", "ColorRGBA"}) != nullptr);
        // A molecule spells out the same sphere for each of its atoms.
        const bool is_solid = is_one_of(geometry.type, {"Box", "Cone", "Cylinder", "Sphere"});
        const auto [entry, is_new] =
            shapes_.try_emplace({is_solid ? nullptr : &geometry, is_solid ? signature_of(&geometry) : "",
                                 look.material, look.texture_transform});
        if (is_new) {
            entry->second = build_mesh(geometry, look, geometry.name.empty() ? shape.name : geometry.name);
        }
        return entry->second;
    }

    Built build_mesh(const Node& geometry, const Appearances::Look& look, const std::string& name) {
        std::optional<GeometryReader::Result> result = geometries_.read(geometry, look.is_textured);
        if (!result) {
            warn_of_ignored(geometry);
        }
        if (!result || result->mesh.triangles.empty()) {
            return {};
        }
        Mesh& mesh = scene_.meshes.emplace_back(std::move(result->mesh));
        mesh.name = name;
        std::ranges::fill(mesh.materials, look.material);
        if (look.texture_transform != nullptr) {
            transform_uvs(mesh, *look.texture_transform);
        }
        return {add_group({.meshes = {static_cast<std::uint32_t>(scene_.meshes.size() - 1)}}),
                M44d().setTranslation(result->origin)};
    }

    Report& report_;
    NamedFiles files_{report_};
    TriangleBudget budget_;
    GeometryReader geometries_{budget_, report_};
    Appearances appearances_{files_, report_};
    std::list<Document> documents_;
    /// The warning about the last inlined scene that could not be read.
    std::string absence_;
    std::map<const Node*, Built> built_;
    /// None while the file is being read.
    std::map<std::filesystem::path, std::optional<Inlined>> inlined_;
    /// By geometry, material and texture transform.
    std::map<std::tuple<const Node*, std::string, std::uint32_t, const Node*>, Built> shapes_;
    std::vector<ImportedCamera> cameras_;
    std::vector<ImportedLight> lights_;
    Scene scene_;
};

}  // namespace

bool recognises(std::string_view bytes) {
    constexpr std::size_t searched = 1024;
    return is_one_of(first_word_of(bytes), {"#VRML", "#X3D"}) ||
           (is_xml(bytes) && bytes.substr(0, searched).find("<X3D") != std::string_view::npos);
}

Scene read(std::string_view bytes, Report& report) { return GraphReader(report).read(bytes); }

}  // namespace raykiln::io::x3d

#include "formats/dxf/reader.h"

#include <fmt/format.h>

#include <set>
#include <span>
#include <utility>

#include "files/named_files.h"
#include "formats/dxf/drawing.h"
#include "mesh/local_origin.h"
#include "mesh/placements.h"
#include "mesh/triangle_budget.h"
#include "mesh/triangulate.h"
#include "text/lower_case.h"

namespace raykiln::io::dxf {
namespace {

constexpr std::size_t max_block_depth = 256;

/// What an entity in a block takes from the block's insertion.
struct Inheritance {
    Color of_block{};
    /// An entity on layer 0 is on the layer of the insertion. None in the model space.
    std::optional<Color> of_layer_zero{};

    auto operator<=>(const Inheritance&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 errs.

    [[nodiscard]] bool applies_to(const Layer& layer) const { return of_layer_zero && layer.name == "0"; }
    [[nodiscard]] bool hides(const Style& style) const {
        return style.layer->is_hidden && !applies_to(*style.layer);
    }

    /// For what an entity of this style inserts. The entity's own colour is `of_block`.
    [[nodiscard]] Inheritance passed_through(const Style& style) const {
        const Color of_layer = applies_to(*style.layer) ? *of_layer_zero : style.layer->color;
        const Color own = style.color.is(Color::by_block) ? of_block : style.color;
        return {own.is(Color::by_layer) ? of_layer : own, of_layer};
    }
};

class BlockBuilder {
public:
    BlockBuilder(const Drawing& drawing, std::size_t file_size, Report& report)
        : drawing_(drawing), report_(report) {
        budget_.add_input(file_size);
    }

    Scene build() && {
        scene_.root = group_of(drawing_.model_space, {});
        if (scene_.meshes.empty()) {
            report_.fail(has_acis_ ? "the file has no faces to render: its solids are in the ACIS format, so "
                                     "convert them to meshes before saving"
                                   : "the file has no faces to render");
        }
        return std::move(scene_);
    }

private:
    static constexpr std::string_view hidden_warning = "left out what lies on a layer that is off or frozen";

    Group group_of(const Block& block, const Inheritance& inheritance) {
        budget_.take(block.points.size() + block.corners.size() / 3, report_);
        for (const auto& [warning, count] : block.omissions) {
            report_.warn(warning, count);
            has_acis_ = has_acis_ || warning == acis_omission;
        }
        if (!block.external_file.empty()) {
            report_.warn("left out the external reference " + quote(block.external_file));
        }
        Group group;
        add_faces(block, inheritance, group);
        for (const Insertion& insertion : block.insertions) {
            add_insertion(insertion, inheritance, group);
        }
        return group;
    }

    std::uint32_t add_group(Group group) {
        scene_.groups.push_back(std::move(group));
        return static_cast<std::uint32_t>(scene_.groups.size() - 1);
    }

    void add_faces(const Block& block, const Inheritance& inheritance, Group& group) {
        const LocalPoints local = to_local_points(block.points);
        Group faces;
        std::map<const Layer*, std::uint32_t> mesh_of_layer;
        // A point belongs to one entity, and so to one mesh.
        std::vector<std::optional<std::uint32_t>> vertex_of_point(local.points.size());
        std::vector<std::uint32_t> vertices;
        auto corner = block.corners.begin();
        for (const Face& face : block.faces) {
            const std::span points(std::exchange(corner, corner + face.corner_count), face.corner_count);
            if (inheritance.hides(face.style)) {
                report_.warn(hidden_warning);
                continue;
            }
            const auto [entry, is_new] = mesh_of_layer.try_emplace(face.style.layer, scene_.meshes.size());
            if (is_new) {
                faces.meshes.push_back(entry->second);
                scene_.meshes.push_back({.name = face.style.layer->name});
            }
            Mesh& mesh = scene_.meshes[entry->second];
            vertices.clear();
            for (const std::uint32_t point : points) {
                if (!vertex_of_point[point]) {
                    vertex_of_point[point] = static_cast<std::uint32_t>(mesh.positions.size());
                    mesh.positions.push_back(local.points[point]);
                }
                vertices.push_back(*vertex_of_point[point]);
            }
            add_polygon(mesh, vertices, material_of(inheritance.passed_through(face.style).of_block),
                        report_);
        }
        if (local.origin == V3d(0)) {
            group.meshes = std::move(faces.meshes);
        } else {
            add_placement(group, add_group(std::move(faces)), M44d().setTranslation(local.origin), "",
                          report_);
        }
    }

    std::uint32_t material_of(const Color& color) {
        const auto [entry, is_new] = material_of_color_.try_emplace(color, scene_.materials.size());
        if (is_new) {
            Material& material = scene_.materials.emplace_back();
            material.base_color.factor = linear_color(color).value_or(material.base_color.factor);
        }
        return entry->second;
    }

    void add_insertion(const Insertion& insertion, const Inheritance& inheritance, Group& parent) {
        budget_.take(1, report_);
        const auto block = drawing_.blocks.find(lower_case(insertion.block));
        if (block == drawing_.blocks.end()) {
            report_.warn("left out the block " + quote(insertion.block) + ", which the file does not define");
            return;
        }
        if (inheritance.hides(insertion.style)) {
            report_.warn(hidden_warning);
            return;
        }
        const std::optional<std::uint32_t> group =
            build_once(block->second, insertion.block, inheritance.passed_through(insertion.style));
        const std::uint64_t copies = group ? std::uint64_t{insertion.columns} * insertion.rows : 0;
        budget_.take(copies, report_);
        for (std::uint64_t i = 0; i < copies; ++i) {
            const std::uint64_t row = i / insertion.columns;
            const V3d step = insertion.column_step * static_cast<double>(i % insertion.columns) +
                             insertion.row_step * static_cast<double>(row);
            add_placement(parent, *group,
                          M44d().setTranslation(-block->second.base) * insertion.parent_from_block *
                              M44d().setTranslation(step),
                          insertion.block, report_);
        }
    }

    /// None if the block has nothing to show.
    std::optional<std::uint32_t> build_once(const Block& block, const std::string& name,
                                            const Inheritance& inheritance) {
        const std::pair key(&block, inheritance);
        if (const auto known = groups_.find(key); known != groups_.end()) {
            return known->second;
        }
        if (!ancestors_.insert(&block).second) {
            report_.fail("the block " + quote(name) + " inserts itself");
        }
        if (ancestors_.size() > max_block_depth) {
            report_.fail(fmt::format("its blocks nest deeper than the limit of {}", max_block_depth));
        }
        Group group = group_of(block, inheritance);
        ancestors_.erase(&block);
        const bool is_empty = group.meshes.empty() && group.placements.empty();
        return groups_[key] = is_empty ? std::nullopt : std::optional(add_group(std::move(group)));
    }

    const Drawing& drawing_;
    Report& report_;
    TriangleBudget budget_;
    Scene scene_{.up_axis = UpAxis::z};
    std::map<Color, std::uint32_t> material_of_color_;
    std::map<std::pair<const Block*, Inheritance>, std::optional<std::uint32_t>> groups_;
    std::set<const Block*> ancestors_;
    bool has_acis_ = false;
};

}  // namespace

bool recognises(std::string_view bytes) {
    constexpr std::size_t searched = 1024;
    NumberedLines lines(bytes.substr(0, searched));
    const auto next_line = [&] { return without_outer_blanks(lines.next().value_or("")); };
    std::string_view code = next_line();
    for (; code == "999"; code = next_line()) {  // A comment.
        next_line();
    }
    return bytes.starts_with(binary_signature) || (code == "0" && next_line() == "SECTION");
}

Scene read(std::string_view bytes, Report& report) {
    const Drawing drawing = read_drawing(bytes, report);
    NamedFiles files(report);
    for (const std::string& name : drawing.named_files) {
        files.note(name);
    }
    return BlockBuilder(drawing, bytes.size(), report).build();
}

}  // namespace raykiln::io::dxf

// Assimp multiplies a building's placements in floats, and rounds its vertices to them. A building on the map
// is therefore moved near the origin: each product gets one placement, worked out here in doubles, and shapes
// that are themselves in map coordinates are moved too.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "raykiln/scene/internal/origin.h"
#include "rewrite/step_file.h"
#include "source.h"
#include "text/text_lines.h"

namespace raykiln::io::assimp {
namespace {

/// Nearer than this, floats hold a millimetre even if the unit is the metre.
constexpr double least_far_distance = 8192;

// The arguments of every kind of IfcProduct.
constexpr std::size_t placement_argument = 5;
constexpr std::size_t shape_argument = 6;

struct IfcProduct {
    StepEntity* entity = nullptr;
    M44d model_from_product{};
    bool has_shape = false;
    /// Those of its shape that are in its own space.
    std::vector<std::uint64_t> points{};
    /// What was subtracted from them.
    V3d origin{0};
};

std::vector<double> coordinates_of(const StepEntity& point_or_direction) {
    std::vector<double> values;
    for (std::string_view rest = point_or_direction.text; rest.size() > 1;) {
        const auto is_mark = [](char c) { return c == '(' || c == ',' || c == ')'; };
        values.push_back(word_as<double>(take_word(rest, is_mark)).value_or(0));
    }
    return values;
}

V3d vector_or(const StepEntity& entity, const V3d& fallback) {
    const std::vector<double> v = coordinates_of(entity);
    return v.size() < 2 ? fallback : V3d(v[0], v[1], v.size() > 2 ? v[2] : 0);
}

std::string step_list(const V3d& v) { return fmt::format("({:.15f},{:.15f},{:.15f})", v.x, v.y, v.z); }

V3d far_origin_of(const std::vector<V3d>& points) {
    const V3d origin = local_origin(points);
    return origin.length() > least_far_distance ? origin : V3d(0);
}

class IfcMover {
public:
    explicit IfcMover(std::string_view text) : file_(text) {
        for (auto& [id, entity] : file_.entities) {
            const StepEntity& placement =
                file_.at(entity.text.starts_with('\'') ? entity.argument(placement_argument) : "");
            if (placement.type == "ifclocalplacement") {
                const std::string_view shape = entity.argument(shape_argument);
                products_.push_back(
                    {&entity, model_from_local(placement), shape.starts_with('#'), points_under(shape)});
            }
        }
    }

    /// Leaves `source` as it is if all is near the origin.
    void move_near_origin(Source& source) {
        const M44d world_from_model = take_world_coordinate_system();
        const bool shapes_moved = move_far_shapes();
        std::vector<V3d> anchors;
        for (const IfcProduct& product : products_) {
            if (product.has_shape) {
                anchors.push_back(product.origin * product.model_from_product);
            }
        }
        const V3d origin = far_origin_of(anchors);
        if (!shapes_moved && origin == V3d(0) &&
            world_from_model.translation().length() < least_far_distance) {
            return;
        }
        for (const IfcProduct& product : products_) {
            // Assimp works out each product's place from its parent's, so one without a shape is kept near.
            const M44d matrix = product.has_shape
                                    ? M44d().setTranslation(product.origin) * product.model_from_product *
                                          M44d().setTranslation(-origin)
                                    : M44d();
            product.entity->set_argument(placement_argument,
                                         file_.add("ifclocalplacement", "$," + add_axes(matrix)));
        }
        source.file_from_scene = M44d().setTranslation(origin) * world_from_model;
        source.bytes = file_.to_text();
    }

private:
    [[nodiscard]] M44d matrix_of_axes(const StepEntity& axes) const {
        const bool is_3d = axes.type == "ifcaxis2placement3d";
        const V3d p = vector_or(file_.at(axes.argument(0)), V3d(0));
        const V3d z = vector_or(file_.at(is_3d ? axes.argument(1) : ""), {0, 0, 1}).normalized();
        const V3d toward_x = vector_or(file_.at(axes.argument(is_3d ? 2 : 1)),
                                       std::abs(z.x) == 1 ? V3d(0, 1, 0) : V3d(1, 0, 0));
        const V3d y = z.cross(toward_x).normalized();
        const V3d x = y.cross(z);
        return {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, p.x, p.y, p.z, 1};
    }

    std::string add_axes(const M44d& m) {
        const std::string location = file_.add("ifccartesianpoint", step_list(m.translation()));
        const std::string z = file_.add("ifcdirection", step_list({m[2][0], m[2][1], m[2][2]}));
        const std::string x = file_.add("ifcdirection", step_list({m[0][0], m[0][1], m[0][2]}));
        return file_.add("ifcaxis2placement3d", fmt::format("{},{},{}", location, z, x));
    }

    [[nodiscard]] M44d model_from_local(const StepEntity& placement) const {
        const StepEntity& parent = file_.at(placement.argument(0));
        return matrix_of_axes(file_.at(placement.argument(1))) *
               (parent.type == "ifclocalplacement" ? model_from_local(parent) : M44d());
    }

    /// Returns that of the model's context, and gives every context the identity.
    M44d take_world_coordinate_system() {
        constexpr std::size_t axes_argument = 4;
        const std::string identity = add_axes(M44d());
        std::optional<M44d> world_from_model;
        for (auto& [id, entity] : file_.entities) {
            if (entity.type == "ifcgeometricrepresentationcontext") {
                if (!world_from_model || entity.argument(1) == "'Model'") {
                    world_from_model = matrix_of_axes(file_.at(entity.argument(axes_argument)));
                }
                entity.set_argument(axes_argument, identity);
            }
        }
        return world_from_model.value_or(M44d());
    }

    /// The points in three dimensions, without those of parts that have a space of their own.
    [[nodiscard]] std::vector<std::uint64_t> points_under(std::string_view references) const {
        std::vector<std::uint64_t> points;
        std::set<std::uint64_t> seen;
        for (std::vector<std::uint64_t> pending = references_in(references); !pending.empty();) {
            const auto found = file_.entities.find(pending.back());
            pending.pop_back();
            if (found == file_.entities.end() || !seen.insert(found->first).second) {
                continue;
            }
            const StepEntity& entity = found->second;
            if (entity.type == "ifccartesianpoint" && coordinates_of(entity).size() == 3) {
                points.push_back(found->first);
            } else if (!has_own_space(entity) && !entity.type.ends_with("context")) {
                const std::vector<std::uint64_t> more = references_in(entity.text);
                pending.insert(pending.end(), more.begin(), more.end());
            }
        }
        return points;
    }

    static bool has_own_space(const StepEntity& entity) {
        return is_one_of(entity.type, {"ifcrepresentationmap", "ifcaxis1placement"}) ||
               entity.type.ends_with("profiledef") || entity.type.ends_with("profiledefwithvoids");
    }

    [[nodiscard]] V3d point(std::uint64_t id) const { return vector_or(file_.entities.at(id), V3d(0)); }

    /// Points are shared, so it moves none unless every shape has only far points or only near ones.
    bool move_far_shapes() {
        std::vector<V3d> all_points;
        for (const IfcProduct& product : products_) {
            for (const std::uint64_t id : product.points) {
                all_points.push_back(point(id));
            }
        }
        const V3d origin = far_origin_of(all_points);
        const auto is_far = [&](std::uint64_t id) {
            return (point(id) - origin).length() < origin.length() / 2;
        };
        const auto is_mixed = [&](const IfcProduct& product) {
            return std::ranges::any_of(product.points, is_far) &&
                   !std::ranges::all_of(product.points, is_far);
        };
        const auto shares_far_point = [&](const auto& entry) {
            return has_own_space(entry.second) &&
                   std::ranges::any_of(points_under(entry.second.text), is_far);
        };
        if (origin == V3d(0) || std::ranges::any_of(products_, is_mixed) ||
            std::ranges::any_of(file_.entities, shares_far_point)) {
            return false;
        }
        std::set<std::uint64_t> far_points;
        for (IfcProduct& product : products_) {
            if (std::ranges::any_of(product.points, is_far)) {
                product.origin = origin;
                far_points.insert(product.points.begin(), product.points.end());
            }
        }
        for (const std::uint64_t id : far_points) {
            file_.entities[id].text = step_list(point(id) - origin);
        }
        return true;
    }

    StepFile file_;
    std::vector<IfcProduct> products_;
};

}  // namespace

void rewrite_ifc(Source& source) { IfcMover(source.bytes).move_near_origin(source); }

}  // namespace raykiln::io::assimp

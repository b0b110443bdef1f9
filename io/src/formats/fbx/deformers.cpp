#include "formats/fbx/deformers.h"

#include <Imath/ImathQuat.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "byte_reader.h"
#include "formats/fbx/normals.h"
#include "mesh/node_tree.h"
#include "text/text_lines.h"

namespace raykiln::io::fbx {
namespace {

/// The control points that a shape or a cluster moves. It must have `value_count` of them.
std::vector<std::int32_t> moved_points(const Record& owner, std::size_t value_count, std::size_t point_count,
                                       Document& document) {
    std::vector<std::int32_t> indices = document.array<std::int32_t>(owner["Indexes"]);
    if (indices.size() != value_count) {
        throw FormatError(owner.offset, fmt::format("a deformer has {} values for {} vertices", value_count,
                                                    indices.size()));
    }
    // Programs leave such entries behind when vertices are deleted.
    std::size_t strays = 0;
    for (std::int32_t& index : indices) {
        if (index < 0 || static_cast<std::size_t>(index) >= point_count) {
            index = -1;
            ++strays;
        }
    }
    document.report().warn("ignored a deformer's entry for a vertex that the mesh lacks", strays);
    return indices;
}

/// `percents`, if there is one for each of the shape's points, scale the weight.
void add_shape(const Record& shape, double weight, std::span<const double> percents, std::span<V3d> points,
               Document& document) {
    if (weight == 0) {
        return;
    }
    const std::vector<V3d> offsets = document.vectors(shape["Vertices"]);
    const std::vector<std::int32_t> indices = moved_points(shape, offsets.size(), points.size(), document);
    for (std::size_t i = 0; i < indices.size(); ++i) {
        if (indices[i] >= 0) {
            points[static_cast<std::size_t>(indices[i])] +=
                offsets[i] * weight * (percents.size() == offsets.size() ? percents[i] / 100 : 1);
        }
    }
}

/// A channel passes through its shapes in turn, and reaches each at that shape's full weight.
void add_channel(const Object& channel, std::span<V3d> points, Document& document) {
    const std::vector<double> stored = document.array<double>(channel["DeformPercent"]);
    const double percent = stored.empty() || channel.properties.has_own("DeformPercent")
                               ? channel.properties.number("DeformPercent", 0)
                               : stored[0];
    const std::vector<const Object*> shapes = document.attached(channel, "Geometry");
    if (percent == 0 || shapes.empty()) {
        return;
    }
    const std::vector<double> full = document.array<double>(channel["FullWeights"]);
    // Blender keeps the weights of a vertex group there.
    if (document.blender() || full.size() != shapes.size()) {
        add_shape(*shapes.back()->record, percent / 100, full, points, document);
        return;
    }
    std::size_t next = 0;
    while (next + 1 < full.size() && full[next] < percent) {
        ++next;
    }
    const double start = next > 0 ? full[next - 1] : 0;
    const double share = full[next] != start ? (percent - start) / (full[next] - start) : 1;
    add_shape(*shapes[next]->record, share, {}, points, document);
    if (next > 0) {
        add_shape(*shapes[next - 1]->record, 1 - share, {}, points, document);
    }
}

std::optional<M44d> bone_from_bound_mesh(const Object& cluster, Document& document) {
    const std::vector<double> numbers = document.array<double>(cluster["Transform"]);
    if (numbers.size() != 16) {
        return std::nullopt;
    }
    M44d matrix;
    for (int row = 0; row < 4; ++row) {
        std::copy_n(numbers.begin() + std::ptrdiff_t{4} * row, 3, matrix[row]);
    }
    return matrix;
}

/// For each control point, the weighted mean of its bones' motions, in the geometry's space.
std::vector<M44d> skinning_matrices(const Object& skin, const Node& node, const Nodes& nodes,
                                    std::size_t point_count, Document& document) {
    const M44d geometry_from_world = node.world_from_geometry().gjInverse();
    std::vector<M44d> sums(point_count, M44d(0.0));
    for (const Object* const cluster : document.attached(skin, "Deformer")) {
        const std::vector<double> weights = document.array<double>((*cluster)["Weights"]);
        const std::vector<std::int32_t> indices =
            moved_points(*cluster->record, weights.size(), point_count, document);
        const std::vector<const Object*> links = document.attached(*cluster, "Model");
        const Node* const bone = links.empty() ? nullptr : nodes.find(links[0]);
        const std::optional<M44d> bone_from_node = bone_from_bound_mesh(*cluster, document);
        if (bone == nullptr || !bone_from_node) {
            document.report().warn("ignored a skin's cluster that lacks its bone or its matrix",
                                   weights.empty() ? 0 : 1);
            continue;
        }
        const M44d motion =
            node.node_from_geometry * *bone_from_node * bone->world_from_node * geometry_from_world;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            if (indices[i] >= 0 && weights[i] > 0) {
                sums[static_cast<std::size_t>(indices[i])] += motion * weights[i];
            }
        }
    }
    for (M44d& sum : sums) {
        const double total_weight = sum[3][3];
        sum = total_weight > 0 ? sum / total_weight : M44d();
    }
    return sums;
}

/// By the matrix of cofactors, which needs no inverse.
V3d carried_normal(const V3f& normal, const M44d& matrix) {
    const V3d x = row_of(matrix, 0);
    const V3d y = row_of(matrix, 1);
    const V3d z = row_of(matrix, 2);
    return (y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z).normalized();
}

/// Modelling programs compute normals anew from the deformed polygons. So each normal is carried along by its
/// bones, and then turned by as much as the mean normal of its polygons has turned besides. That keeps sharp
/// edges and edited normals.
void deform_normals(const Polygons& rest, std::span<const V3d> points, std::span<const M44d> motions,
                    std::span<V3f> normals) {
    const Fans fans = fans_of_normals(normals, rest);
    const std::vector<V3f> before = mean_normals(fans, rest, rest.points);
    const std::vector<V3f> after = mean_normals(fans, rest, points);
    for (std::size_t corner = 0; corner < normals.size(); ++corner) {
        const M44d motion = motions.empty() ? M44d() : motions[rest.corners[corner]];
        const Imath::Quatd turn =
            Imath::Quatd().setRotation(carried_normal(before[corner], motion), V3d(after[corner]));
        normals[corner] = V3f(carried_normal(normals[corner], motion) * turn);
    }
}

}  // namespace

void deform(const Object& geometry, const Node& node, const Nodes& nodes, Polygons& polygons,
            std::vector<V3f>& normals, Document& document) {
    std::vector<V3d> points = polygons.points;
    for (const Record& shape : geometry.record->all("Shape")) {  // Version 6 has no channels.
        add_shape(shape, geometry.properties.number(text_of(shape), 0) / 100, {}, points, document);
    }
    const Object* skin = nullptr;
    for (const Object* const deformer : document.attached(geometry, "Deformer")) {
        if (deformer->subtype == "BlendShape") {
            for (const Object* const channel : document.attached(*deformer, "Deformer")) {
                add_channel(*channel, points, document);
            }
        } else if (deformer->subtype == "Skin" && skin == nullptr) {
            skin = deformer;
        } else {
            document.report().warn(deformer->subtype == "Skin"
                                       ? "used only the first of a mesh's skins"
                                       : "ignored a deformer of the type " + quote(deformer->subtype));
        }
    }
    std::vector<M44d> motions;
    if (skin != nullptr) {
        document.budget().spend((*skin)["SkinningType"].data.size());
        if (is_one_of(text_of((*skin)["SkinningType"]), {"DualQuaternion", "Blend"})) {
            document.report().warn("blended the bones of a dual-quaternion skin linearly");
        }
        motions = skinning_matrices(*skin, node, nodes, points.size(), document);
        for (std::size_t i = 0; i < points.size(); ++i) {
            points[i] *= motions[i];
        }
    }
    if (!normals.empty() && points != polygons.points) {
        deform_normals(polygons, points, motions, normals);
    }
    polygons.points = std::move(points);
}

}  // namespace raykiln::io::fbx

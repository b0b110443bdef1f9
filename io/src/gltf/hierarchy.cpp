#include "gltf/hierarchy.h"

#include <Imath/ImathQuat.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "gltf/accessor.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/placement.h"

namespace raykiln::io::gltf {
namespace {

/// The quaternion is normalised first, and a zero one does not turn.
M44d composed(const V3d& translation, const Imath::V4d& rotation, const V3d& scale) {
    const Imath::Quatd turn(rotation.w, rotation.x, rotation.y, rotation.z);
    return M44d().setScale(scale) * turn.normalized().toMatrix44() * M44d().setTranslation(translation);
}

M44d parent_from_node(const tinygltf::Node& node) {
    if (!node.matrix.empty()) {
        M44d matrix;  // glTF's columns are Imath's rows. The last row of the file's is always 0 0 0 1.
        for (int row = 0; row < 4; ++row) {
            std::copy_n(&node.matrix[std::size_t{4} * row], 3, matrix[row]);
        }
        return matrix;
    }
    const auto vector_or = [](const std::vector<double>& v, double fallback) {
        return v.empty() ? V3d(fallback) : V3d(v[0], v[1], v[2]);
    };
    const std::vector<double>& q = node.rotation;
    return composed(vector_or(node.translation, 0),
                    q.empty() ? Imath::V4d(0) : Imath::V4d(q[0], q[1], q[2], q[3]), vector_or(node.scale, 1));
}

/// -1 for a root.
std::vector<int> find_parents(const Document& document) {
    const std::vector<tinygltf::Node>& nodes = document.model().nodes;
    std::vector<int> parents(nodes.size(), -1);
    for (int node = 0; node < std::ssize(nodes); ++node) {
        for (const int child : nodes[node].children) {
            if (parents[child] >= 0) {
                document.fail("nodes", child,
                              fmt::format("it is a child of both node {} and node {}", parents[child], node));
            }
            parents[child] = node;
        }
    }
    return parents;
}

std::vector<int> depth_first(const Document& document, const std::vector<int>& roots) {
    const std::vector<tinygltf::Node>& nodes = document.model().nodes;
    std::vector<int> order;
    std::vector<bool> is_met(nodes.size());
    for (std::vector<int> waiting(roots.rbegin(), roots.rend()); !waiting.empty();) {
        const int node = waiting.back();
        waiting.pop_back();
        if (is_met[node]) {
            document.fail("nodes", node, "it is in the scene twice");
        }
        is_met[node] = true;
        order.push_back(node);
        waiting.insert(waiting.end(), nodes[node].children.rbegin(), nodes[node].children.rend());
    }
    return order;
}

}  // namespace

Hierarchy read_hierarchy(const Document& document) {
    const tinygltf::Model& model = document.model();
    const std::vector<int> parents = find_parents(document);
    std::vector<int> roots;
    for (int node = 0; node < std::ssize(parents); ++node) {
        if (parents[node] < 0) {
            roots.push_back(node);
        }
    }

    Hierarchy hierarchy{std::vector<M44d>(parents.size()), depth_first(document, roots)};
    std::vector<bool> has_root(parents.size());
    for (const int node : hierarchy.shown) {
        const M44d world_from_parent =
            parents[node] >= 0 ? hierarchy.world_from_nodes[parents[node]] : M44d();
        hierarchy.world_from_nodes[node] = parent_from_node(model.nodes[node]) * world_from_parent;
        has_root[node] = true;
    }
    if (const auto lost = std::find(has_root.begin(), has_root.end(), false); lost != has_root.end()) {
        document.fail("nodes", lost - has_root.begin(), "its ancestors form a cycle");
    }
    if (!model.scenes.empty()) {
        hierarchy.shown = depth_first(document, model.scenes[std::max(model.defaultScene, 0)].nodes);
    }
    return hierarchy;
}

std::vector<M44d> node_from_instances(const Document& document, int node, std::size_t most) {
    const tinygltf::Value* attributes =
        find(document.model().nodes[node].extensions, "EXT_mesh_gpu_instancing", {"attributes"});
    std::optional<std::size_t> count;
    const auto attribute = [&](const std::string& name, int components) -> std::optional<Accessor> {
        const int index = index_of(find(attributes, name));
        if (index < 0) {
            return std::nullopt;
        }
        Accessor values(document, index);
        if (values.components() != components || values.size() != count.value_or(values.size())) {
            document.fail("nodes", node,
                          fmt::format("its {} does not have {} numbers for each instance", name, components));
        }
        count = values.size();
        return values;
    };
    const std::optional<Accessor> translations = attribute("TRANSLATION", 3);
    const std::optional<Accessor> rotations = attribute("ROTATION", 4);
    const std::optional<Accessor> scales = attribute("SCALE", 3);
    if (count.value_or(1) > most) {
        document.fail("nodes", node,
                      fmt::format("the scene places more meshes than the limit of {}", max_placed_objects));
    }

    std::vector<M44d> matrices(count.value_or(1));
    for (std::size_t i = 0; i < count.value_or(0); ++i) {
        matrices[i] =
            composed(translations ? xyz(translations->vector(i)) : V3f(0),
                     rotations ? rotations->vector(i) : V4f(0), scales ? xyz(scales->vector(i)) : V3f(1));
    }
    return matrices;
}

}  // namespace raykiln::io::gltf

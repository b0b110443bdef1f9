#include "gltf/hierarchy.h"

#include <fmt/core.h>

#include <algorithm>

#include "node_tree.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::gltf {
namespace {

/// -1 for a root.
std::vector<int> find_parents(const Document& document) {
    const std::vector<Node>& nodes = document.nodes();
    std::vector<int> parents(nodes.size(), -1);
    for (int node = 0; node < std::ssize(nodes); ++node) {
        for (const int child : nodes[node].children) {
            if (parents[child] == node) {
                document.fail("nodes", child, fmt::format("it is a child of node {} twice", node));
            }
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
    const std::vector<Node>& nodes = document.nodes();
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

/// `order` has every node that descends from a root, after its parent.
void check_depths(const Document& document, const std::vector<int>& parents, const std::vector<int>& order) {
    std::vector<int> depths(parents.size());
    for (const int node : order) {
        depths[node] = 1 + (parents[node] >= 0 ? depths[parents[node]] : 0);
        if (depths[node] > max_node_depth) {
            document.fail("nodes", node,
                          fmt::format("nodes nest deeper than the limit of {}", max_node_depth));
        }
    }
    if (const auto lost = std::find(depths.begin(), depths.end(), 0); lost != depths.end()) {
        document.fail("nodes", lost - depths.begin(), "its ancestors form a cycle");
    }
}

}  // namespace

Hierarchy read_hierarchy(const Document& document) {
    const std::vector<int> parents = find_parents(document);
    std::vector<int> roots;
    for (int node = 0; node < std::ssize(parents); ++node) {
        if (parents[node] < 0) {
            roots.push_back(node);
        }
    }
    const std::vector<int> order = depth_first(document, roots);
    check_depths(document, parents, order);

    std::vector<M44d> world_from_nodes(parents.size());
    for (const int node : order) {
        const M44d world_from_parent = parents[node] >= 0 ? world_from_nodes[parents[node]] : M44d();
        world_from_nodes[node] = document.nodes()[node].parent_from_node * world_from_parent;
    }
    const tinygltf::Model& model = document.model();
    return {std::move(world_from_nodes),
            model.scenes.empty()
                ? order
                : depth_first(document, model.scenes[std::max(model.defaultScene, 0)].nodes)};
}

}  // namespace raykiln::io::gltf

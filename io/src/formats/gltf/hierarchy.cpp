#include "formats/gltf/hierarchy.h"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/node_tree.h"

namespace raykiln::io::gltf {
namespace {

/// -1 for a root.
std::vector<int> find_parents(const Document& document) {
    const std::vector<Node>& nodes = document.model().nodes;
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
    const std::vector<Node>& nodes = document.model().nodes;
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

    const JsonValue file = document.json();
    const M44d world_from_root = M44d().setTranslation(file["extensions/CESIUM_RTC/center"].vector(V3d(0)));
    Hierarchy hierarchy{.world_from_nodes = std::vector<M44d>(parents.size()),
                        .is_visible = std::vector<bool>(parents.size()),
                        .is_moved = std::vector<bool>(parents.size())};
    for (const int node : order) {
        const Node& source = document.model().nodes[node];
        const int parent = parents[node];
        hierarchy.world_from_nodes[node] =
            source.parent_from_node * (parent >= 0 ? hierarchy.world_from_nodes[parent] : world_from_root);
        hierarchy.is_visible[node] = source.visible && (parent < 0 || hierarchy.is_visible[parent]);
        hierarchy.is_moved[node] = source.is_moved || (parent >= 0 && hierarchy.is_moved[parent]);
    }
    const JsonValue scene = file["scene"] ? file["scene"].element_of("scenes") : file["scenes"].element(0);
    hierarchy.in_scene = scene ? depth_first(document, scene["nodes"].indices_into("nodes")) : order;
    return hierarchy;
}

}  // namespace raykiln::io::gltf

#pragma once

#include <unordered_map>
#include <vector>

#include "formats/fbx/document.h"

namespace raykiln::io::fbx {

struct Node {
    const Object* model = nullptr;
    M44d world_from_node{};
    /// The "geometric" transform moves the node's mesh, but not its children.
    M44d node_from_geometry{};
    bool is_visible = true;

    [[nodiscard]] M44d world_from_geometry() const { return node_from_geometry * world_from_node; }
};

/// The nodes that hang from the root, placed in the world as the file's static values pose them.
class Nodes {
public:
    explicit Nodes(Document& document);

    /// Depth first.
    [[nodiscard]] const std::vector<Node>& all() const { return nodes_; }
    /// Null for an object that is not in the tree.
    [[nodiscard]] const Node* find(const Object* model) const;

private:
    std::vector<Node> nodes_;
    std::unordered_map<const Object*, std::size_t> index_of_model_;
};

}  // namespace raykiln::io::fbx

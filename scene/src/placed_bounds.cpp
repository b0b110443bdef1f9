#include <algorithm>
#include <optional>

#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/used_vertices.h"
#include "raykiln/scene/internal/walk.h"
#include "raykiln/scene/placement.h"

namespace raykiln {
namespace {

/// A tree of boxes over the corners of a mesh, which finds how far they reach in a direction without looking
/// at most of them. A node is split when a search first needs it, so an unrotated mesh costs one pass.
class CornerTree {
public:
    explicit CornerTree(const Mesh& mesh) {
        check_triangles(mesh);
        points_ = used_vertices(mesh);
        add_node(0, points_.size());
    }

    /// The larger of `known` and the greatest `direction . corner + offset`.
    double reach(const V3d& direction, double offset, double known) {
        if (!points_.empty()) {
            search(0, {direction, offset}, known);
        }
        return known;
    }

private:
    static constexpr std::size_t leaf_size = 32;

    struct Node {
        Box3f box;
        std::size_t begin = 0;
        std::size_t end = 0;
        /// The first of two; 0 until the node is split.
        std::size_t children = 0;
    };

    struct Axis {
        V3d direction;
        double offset;

        [[nodiscard]] double at(const V3f& point) const { return direction.dot(V3d(point)) + offset; }
        [[nodiscard]] double most(const Box3f& box) const {
            return at({direction.x < 0 ? box.min.x : box.max.x, direction.y < 0 ? box.min.y : box.max.y,
                       direction.z < 0 ? box.min.z : box.max.z});
        }
        [[nodiscard]] bool is_aligned() const {
            return int{direction.x != 0} + int{direction.y != 0} + int{direction.z != 0} <= 1;
        }
    };

    void add_node(std::size_t begin, std::size_t end) {
        Box3f box;
        for (std::size_t i = begin; i < end; ++i) {
            box.extendBy(points_[i]);
        }
        nodes_.push_back({box, begin, end});
    }

    std::size_t children_of(std::size_t index) {
        if (const Node node = nodes_[index]; node.children == 0) {
            const std::size_t middle = (node.begin + node.end) / 2;
            const int axis = static_cast<int>(node.box.majorAxis());
            std::nth_element(points_.data() + node.begin, points_.data() + middle, points_.data() + node.end,
                             [axis](const V3f& a, const V3f& b) { return a[axis] < b[axis]; });
            nodes_[index].children = nodes_.size();
            add_node(node.begin, middle);
            add_node(middle, node.end);
        }
        return nodes_[index].children;
    }

    void search(std::size_t index, const Axis& axis, double& best) {
        const Node& node = nodes_[index];
        const double bound = axis.most(node.box);
        if (!(bound > best)) {
            return;
        }
        if (axis.is_aligned()) {
            best = bound;
        } else if (node.end - node.begin <= leaf_size) {
            for (std::size_t i = node.begin; i < node.end; ++i) {
                best = std::max(best, axis.at(points_[i]));
            }
        } else {
            const std::size_t first = children_of(index);
            const bool swapped = axis.most(nodes_[first + 1].box) > axis.most(nodes_[first].box);
            search(swapped ? first + 1 : first, axis, best);
            search(swapped ? first : first + 1, axis, best);
        }
    }

    std::vector<V3f> points_;
    std::vector<Node> nodes_;
};

}  // namespace

Box3d placed_bounds(const Scene& scene) {
    std::vector<std::optional<CornerTree>> trees(scene.meshes.size());
    Box3d bounds;
    for_each_placed_mesh(scene, [&](const MeshInstance& instance) {
        const auto& [mesh, m, movable] = instance;
        CornerTree& tree = trees[mesh] ? *trees[mesh] : trees[mesh].emplace(scene.meshes[mesh]);
        for (int i = 0; i < 3; ++i) {
            const V3d direction{m[0][i], m[1][i], m[2][i]};
            bounds.max[i] = tree.reach(direction, m[3][i], bounds.max[i]);
            // Subtracted, because negating would turn 0 into -0.
            bounds.min[i] = 0 - tree.reach(-direction, -m[3][i], -bounds.min[i]);
        }
    });
    return bounds;
}

}  // namespace raykiln

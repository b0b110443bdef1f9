#include "gltf/reader.h"

#include <Imath/ImathBoxAlgo.h>
#include <fmt/core.h>

#include <algorithm>

#include "gltf/instances.h"
#include "gltf/meshes.h"
#include "gltf/stage.h"
#include "node_tree.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/placement.h"

namespace raykiln::io::gltf {
namespace {

/// The meshes are not repaired yet, so `placed_bounds` cannot serve.
Box3d rough_bounds(const Scene& scene) {
    std::vector<Box3d> boxes(scene.groups.size());
    for (std::size_t group = 0; group < boxes.size(); ++group) {
        for (const std::uint32_t mesh : scene.groups[group].meshes) {
            for (const V3f& position : scene.meshes[mesh].positions) {
                if (is_within_range(position)) {
                    boxes[group].extendBy(position);
                }
            }
        }
    }
    Box3d bounds;
    for (const Placement& placement : scene.root.placements) {
        bounds.extendBy(Imath::transform(boxes[placement.group], M44d(placement.parent_from_group)));
    }
    return bounds;
}

class SceneReader {
public:
    SceneReader(std::string_view bytes, Report& report)
        : report_(report),
          document_(bytes, report),
          hierarchy_(read_hierarchy(document_)),
          budget_(document_),
          meshes_(document_, hierarchy_, scene_, budget_, report) {}

    Scene read() {
        scene_.emitters_are_decoration = true;
        reserve_placements();
        std::vector<int> camera_nodes;
        for (const int node : hierarchy_.shown) {
            const Node& source = document_.nodes()[node];
            const M44d& world_from_node = hierarchy_.world_from_nodes[node];
            if (source.mesh >= 0) {
                place_mesh(node);
            }
            if (source.camera >= 0 && is_usable(world_from_node, node, "a camera")) {
                camera_nodes.push_back(node);
            }
            if (source.light >= 0 && is_usable(world_from_node, node, "a light")) {
                scene_.root.lights.push_back(read_light(document_, source.light, world_from_node));
            }
        }
        if (hierarchy_.shown.empty() && !document_.model().meshes.empty()) {
            report_.warn("its scene has no nodes, so none of its meshes is shown");
        }
        meshes_.unpack();
        add_cameras(std::move(camera_nodes));
        return std::move(scene_);
    }

private:
    /// Counts them all before any is made, since many nodes can share one long list of instances.
    void reserve_placements() {
        std::uint64_t placements = 0;
        std::uint64_t primitives = 0;
        for (const int node : hierarchy_.shown) {
            if (const int mesh = document_.nodes()[node].mesh; mesh >= 0) {
                const std::uint64_t count = Instances::count(document_, node);
                placements += count;
                primitives += count * document_.model().meshes[mesh].primitives.size();
                if (std::max(placements, primitives) > max_placed_objects) {
                    document_.fail(
                        "nodes", node,
                        fmt::format("the scene places more meshes than the limit of {}", max_placed_objects));
                }
                budget_.spend(static_cast<double>(count * sizeof(Placement)), "nodes", node);
            }
        }
        scene_.root.placements.reserve(placements);
    }

    bool is_usable(const M44d& matrix, int node, std::string_view what) {
        if (!is_matrix_within_range(matrix)) {
            document_.fail("nodes", node,
                           fmt::format("its transform is not finite or is beyond {}", max_coordinate));
        }
        if (is_singular(matrix)) {
            report_.warn(fmt::format("dropped {} whose matrix is singular", what));
            return false;
        }
        return true;
    }

    void place_mesh(int node) {
        const std::uint32_t group = meshes_.group_of(node);
        const Instances instances(document_, node);
        if (document_.nodes()[node].skin >= 0) {
            report_.warn("ignored the instances of a mesh with a skin", instances.size() > 1 ? 1 : 0);
            scene_.root.placements.push_back({group});
            return;
        }
        for (std::size_t i = 0; i < instances.size(); ++i) {
            const M44d world_from_mesh = instances.node_from_instance(i) * hierarchy_.world_from_nodes[node];
            if (is_usable(world_from_mesh, node, "a placement")) {
                scene_.root.placements.push_back({group, M44f(world_from_mesh)});
            }
        }
    }

    /// They keep the order of the file's cameras, by which users know them.
    void add_cameras(std::vector<int> nodes) {
        const auto camera_of = [&](int node) { return document_.nodes()[node].camera; };
        std::stable_sort(nodes.begin(), nodes.end(),
                         [&](int a, int b) { return camera_of(a) < camera_of(b); });
        for (const int node : nodes) {
            const std::string& name = document_.model().cameras[camera_of(node)].name;
            budget_.spend(static_cast<double>(name.size()), "nodes", node);
        }
        const Box3d subject = nodes.empty() ? Box3d() : rough_bounds(scene_);
        for (const int node : nodes) {
            scene_.cameras.push_back(
                read_camera(document_, node, hierarchy_.world_from_nodes[node], subject));
        }
    }

    Report& report_;
    Document document_;
    Hierarchy hierarchy_;
    Budget budget_;
    Scene scene_;
    Meshes meshes_;
};

}  // namespace

Scene read(std::string_view bytes, Report& report) { return SceneReader(bytes, report).read(); }

}  // namespace raykiln::io::gltf

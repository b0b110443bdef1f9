#include "gltf/reader.h"

#include <Imath/ImathBoxAlgo.h>
#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <map>

#include "gltf/document.h"
#include "gltf/hierarchy.h"
#include "gltf/materials.h"
#include "gltf/primitive.h"
#include "gltf/stage.h"
#include "mesh/repair.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/placement.h"

namespace raykiln::io::gltf {
namespace {

/// Primitives can share their data, so the size of a file does not bound what it unpacks to.
constexpr std::uint64_t max_stored_corners = 1'500'000'000;

class SceneReader {
public:
    SceneReader(std::string_view bytes, Report& report)
        : report_(report),
          document_(bytes, report),
          model_(document_.model()),
          hierarchy_(read_hierarchy(document_)),
          materials_(document_, scene_, report) {}

    Scene read() {
        scene_.emitters_are_decoration = true;
        std::vector<int> camera_nodes;
        for (const int node : hierarchy_.shown) {
            const M44d& world_from_node = hierarchy_.world_from_nodes[node];
            if (model_.nodes[node].mesh >= 0) {
                add_mesh(node);
            }
            if (model_.nodes[node].camera >= 0 && is_usable(world_from_node, node, "a camera")) {
                camera_nodes.push_back(node);
            }
            const int light = index_of(find(model_.nodes[node].extensions, "KHR_lights_punctual", {"light"}));
            if (light >= 0 && is_usable(world_from_node, node, "a light")) {
                scene_.root.lights.push_back(read_light(document_, light, world_from_node));
            }
        }
        if (hierarchy_.shown.empty() && !model_.meshes.empty()) {
            report_.warn("its scene has no nodes, so none of its meshes is shown");
        }
        read_primitives();
        materials_.decode_images();
        add_cameras(std::move(camera_nodes));
        return std::move(scene_);
    }

private:
    bool is_usable(const M44d& matrix, int node, std::string_view what) {
        for (int row = 0; row < 4; ++row) {
            if (!is_within_range(V3d(matrix[row][0], matrix[row][1], matrix[row][2]))) {
                document_.fail("nodes", node,
                               fmt::format("its transform is not finite or is beyond {}", max_coordinate));
            }
        }
        const bool is_singular = M44d(M44f(matrix)).determinant() == 0;
        if (is_singular) {
            report_.warn(fmt::format("dropped {} whose matrix is singular", what));
        }
        return !is_singular;
    }

    void add_mesh(int node) {
        const tinygltf::Node& source = model_.nodes[node];
        const std::vector<double>& weights =
            source.weights.empty() ? model_.meshes[source.mesh].weights : source.weights;
        const M44d& world_from_node = hierarchy_.world_from_nodes[node];
        if (source.skin >= 0) {
            const auto [joints, is_new] = joints_of_skin_.try_emplace(source.skin);
            if (is_new) {
                joints->second = joint_matrices(document_, source.skin, hierarchy_.world_from_nodes);
            }
            const Skin& skin = skins_.emplace_back(Skin{&joints->second, world_from_node});
            scene_.root.placements.push_back({add_group(source.mesh, weights, &skin)});
            return;
        }
        const auto [group, is_new] = group_of_pose_.try_emplace({source.mesh, source.weights});
        if (is_new) {
            group->second = add_group(source.mesh, weights, nullptr);
        }
        const std::size_t room =
            max_placed_objects - std::min<std::size_t>(scene_.root.placements.size(), max_placed_objects);
        for (const M44d& node_from_instance : node_from_instances(document_, node, room)) {
            if (const M44d matrix = node_from_instance * world_from_node;
                is_usable(matrix, node, "a placement")) {
                scene_.root.placements.push_back({group->second, M44f(matrix)});
            }
        }
    }

    std::uint32_t add_group(int mesh, const std::vector<double>& weights, const Skin* skin) {
        Group& group = scene_.groups.emplace_back();
        const std::vector<tinygltf::Primitive>& primitives = model_.meshes[mesh].primitives;
        for (int i = 0; i < std::ssize(primitives); ++i) {
            const tinygltf::Primitive& primitive = primitives[i];
            const auto positions = primitive.attributes.find("POSITION");
            if (primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
                document_.fail(fmt::format("meshes/{}/primitives", mesh), i,
                               fmt::format("unknown mode {}", primitive.mode));
            } else if (primitive.mode < TINYGLTF_MODE_TRIANGLES) {
                report_.warn("skipped a primitive of points or lines");
            } else if (positions == primitive.attributes.end()) {
                report_.warn("skipped a primitive without positions");
            } else {
                const std::size_t count =
                    model_.accessors[primitive.indices >= 0 ? primitive.indices : positions->second].count;
                corners_ += primitive.mode == TINYGLTF_MODE_TRIANGLES ? count : 3 * count;
                if (corners_ > max_stored_corners || jobs_.size() >= max_placed_objects) {
                    document_.fail("meshes", mesh,
                                   fmt::format("the meshes pass the limit of {} corners or {} primitives",
                                               max_stored_corners, max_placed_objects));
                }
                group.meshes.push_back(static_cast<std::uint32_t>(jobs_.size()));
                jobs_.push_back({mesh, i, materials_.use(primitive.material), &weights, skin});
            }
        }
        return static_cast<std::uint32_t>(scene_.groups.size() - 1);
    }

    /// In parallel, but with the messages in the order of the file.
    void read_primitives() {
        scene_.meshes.resize(jobs_.size());
        std::vector<std::vector<std::string>> warnings(jobs_.size());
        std::vector<std::exception_ptr> failures(jobs_.size());
        tbb::parallel_for(std::size_t{0}, jobs_.size(), [&](std::size_t i) {
            try {
                scene_.meshes[i] = read_primitive(document_, jobs_[i], warnings[i]);
            } catch (const Error&) {
                failures[i] = std::current_exception();
            }
        });
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            if (failures[i]) {
                std::rethrow_exception(failures[i]);
            }
            for (const std::string& warning : warnings[i]) {
                report_.warn(warning);
            }
        }
    }

    /// They keep the order of the file's cameras, by which users know them.
    void add_cameras(std::vector<int> nodes) {
        std::stable_sort(nodes.begin(), nodes.end(),
                         [&](int a, int b) { return model_.nodes[a].camera < model_.nodes[b].camera; });
        const Box3d subject = nodes.empty() ? Box3d() : rough_bounds();
        for (const int node : nodes) {
            scene_.cameras.push_back(
                read_camera(document_, node, hierarchy_.world_from_nodes[node], subject));
        }
    }

    /// The meshes are not repaired yet, so `placed_bounds` cannot serve.
    Box3d rough_bounds() const {
        std::vector<Box3d> boxes(scene_.groups.size());
        for (std::size_t group = 0; group < boxes.size(); ++group) {
            for (const std::uint32_t mesh : scene_.groups[group].meshes) {
                for (const V3f& position : scene_.meshes[mesh].positions) {
                    if (is_within_range(position)) {
                        boxes[group].extendBy(position);
                    }
                }
            }
        }
        Box3d bounds;
        for (const Placement& placement : scene_.root.placements) {
            bounds.extendBy(Imath::transform(boxes[placement.group], M44d(placement.parent_from_group)));
        }
        return bounds;
    }

    Report& report_;
    Document document_;
    const tinygltf::Model& model_;
    Hierarchy hierarchy_;
    Scene scene_;
    Materials materials_;
    /// One for each mesh of the scene.
    std::vector<PrimitiveJob> jobs_;
    std::uint64_t corners_ = 0;
    /// By the file's mesh and a node's own morph weights.
    std::map<std::pair<int, std::vector<double>>, std::uint32_t> group_of_pose_;
    std::map<int, std::vector<M44d>> joints_of_skin_;
    std::deque<Skin> skins_;
};

}  // namespace

Scene read(std::string_view bytes, Report& report) { return SceneReader(bytes, report).read(); }

}  // namespace raykiln::io::gltf

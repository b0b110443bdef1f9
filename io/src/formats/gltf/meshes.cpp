#include "formats/gltf/meshes.h"

#include <tbb/parallel_for.h>

#include <exception>

#include "mesh/local_origin.h"

namespace raykiln::io::gltf {

std::uint32_t Meshes::group_of(int node) {
    const Node& source = document_.model().nodes[node];
    const std::vector<double>& weights =
        source.weights.empty() ? document_.model().meshes[source.mesh].weights : source.weights;
    if (source.skin >= 0 || source.is_morphed) {
        return add_group(source.mesh, weights, source.skin >= 0 ? skin_of(node) : nullptr, is_reshaped(node));
    }
    const auto [group, is_new] = group_of_pose_.try_emplace({source.mesh, source.weights});
    if (is_new) {
        group->second = add_group(source.mesh, weights, nullptr, false);
    }
    return group->second;
}

bool Meshes::is_reshaped(int node) const {
    const Node& source = document_.model().nodes[node];
    return source.is_morphed || (source.skin >= 0 && has_motion_);
}

const Skin* Meshes::skin_of(int node) {
    const int skin = document_.model().nodes[node].skin;
    const auto [joints, is_new] = joints_of_skin_.try_emplace(skin);
    if (is_new) {
        joints->second = joint_matrices(document_, skin, hierarchy_.world_from_nodes, budget_);
    }
    return &skins_.emplace_back(Skin{skin, &joints->second, hierarchy_.world_from_nodes[node]});
}

std::uint32_t Meshes::add_group(int mesh, const std::vector<double>& weights, const Skin* skin,
                                bool is_animated) {
    constexpr double bytes_of_empty_primitive = 512;  // Its job, its `Mesh` and their blocks on the heap.
    Group& group = scene_.groups.emplace_back();
    const std::vector<Primitive>& primitives = document_.model().meshes[mesh].primitives;
    for (int i = 0; i < std::ssize(primitives); ++i) {
        budget_.spend(bytes_of_empty_primitive, "meshes", mesh);
        if (primitives[i].attributes.contains("POSITION")) {
            group.meshes.push_back(static_cast<std::uint32_t>(jobs_.size()));
            jobs_.push_back({mesh, i, &materials_.use(primitives[i].material), &weights, skin, is_animated});
            budget_.spend(unpacked_size(document_, jobs_.back()), "meshes", mesh);
        } else {
            report_.warn("skipped a primitive without positions");
        }
    }
    return static_cast<std::uint32_t>(scene_.groups.size() - 1);
}

/// In parallel, but with the messages in the order of the file.
void Meshes::unpack(const Scene* earlier) {
    // How points and lines are drawn, and where a skin has its origin, depends on other meshes too.
    const auto is_surface = [&](const PrimitiveJob& job) {
        return document_.model().meshes[job.mesh].primitives[job.primitive].mode >= PrimitiveMode::triangles;
    };
    const bool reuses = earlier != nullptr && earlier->meshes.size() >= jobs_.size() &&
                        std::ranges::all_of(jobs_, is_surface);
    std::vector<UnpackedPrimitive> primitives(jobs_.size());
    std::vector<std::exception_ptr> failures(jobs_.size());
    tbb::parallel_for(std::size_t{0}, jobs_.size(), [&](std::size_t i) {
        try {
            const bool is_still = reuses && !jobs_[i].is_animated && jobs_[i].skin == nullptr;
            primitives[i] =
                is_still ? UnpackedPrimitive{earlier->meshes[i]} : read_primitive(document_, jobs_[i]);
        } catch (const Error&) {
            failures[i] = std::current_exception();
        }
    });
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
        if (failures[i]) {
            std::rethrow_exception(failures[i]);
        }
        for (const std::string& warning : primitives[i].warnings) {
            report_.warn(warning);
        }
    }
    round_skinned_positions(primitives);
    draw_points_and_lines(primitives);
    scene_.meshes.reserve(primitives.size());
    for (UnpackedPrimitive& primitive : primitives) {
        scene_.meshes.push_back(std::move(primitive.mesh));
    }
    materials_.decode_images(earlier);
}

void Meshes::draw_points_and_lines(std::vector<UnpackedPrimitive>& primitives) {
    DrawingScale scale;
    for (const UnpackedPrimitive& primitive : primitives) {
        scale.add(primitive.points_and_lines);
    }
    if (scale.points + scale.lines == 0) {
        return;
    }
    for (const UnpackedPrimitive& primitive : primitives) {
        scale.add(primitive.mesh.positions);
    }
    for (std::size_t i = 0; i < primitives.size(); ++i) {
        if (auto& [mesh, part, skinned, warnings] = primitives[i]; !part.empty()) {
            const std::uint32_t material = jobs_[i].material->index;
            scene_.materials[material].visibility.back |= scale.has_flat_splats();
            mesh = io::draw_points_and_lines(mesh, std::move(part), material, scale, report_);
        }
    }
}

/// All that one skin moves shares an origin, so that no crack opens between its primitives.
void Meshes::round_skinned_positions(std::vector<UnpackedPrimitive>& primitives) {
    std::map<int, std::vector<UnpackedPrimitive*>> primitives_of_skin;
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
        if (jobs_[i].skin != nullptr) {
            primitives_of_skin[jobs_[i].skin->index].push_back(&primitives[i]);
        }
    }
    for (const auto& [skin, parts] : primitives_of_skin) {
        std::vector<V3d> positions;
        for (UnpackedPrimitive* part : parts) {
            const std::vector<V3d> own = std::move(part->skinned_positions);
            positions.insert(positions.end(), own.begin(), own.end());
        }
        const LocalPoints local = to_local_points(positions);
        origin_of_skin_[skin] = local.origin;
        auto next = local.points.begin();
        for (UnpackedPrimitive* part : parts) {
            for (V3f& position : part->mesh.positions) {
                position = *next++;
            }
        }
    }
}

V3d Meshes::origin_of_skin(int skin) const {
    const auto found = origin_of_skin_.find(skin);
    return found != origin_of_skin_.end() ? found->second : V3d(0);
}

}  // namespace raykiln::io::gltf

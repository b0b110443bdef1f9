#include "gltf/meshes.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <exception>

namespace raykiln::io::gltf {

std::uint32_t Meshes::group_of(int node) {
    const Node& source = document_.nodes()[node];
    const std::vector<double>& weights =
        source.weights.empty() ? document_.model().meshes[source.mesh].weights : source.weights;
    if (source.skin >= 0) {
        return add_group(source.mesh, weights, skin_of(node));
    }
    const auto [group, is_new] = group_of_pose_.try_emplace({source.mesh, source.weights});
    if (is_new) {
        group->second = add_group(source.mesh, weights, nullptr);
    }
    return group->second;
}

const Skin* Meshes::skin_of(int node) {
    const int skin = document_.nodes()[node].skin;
    const auto [joints, is_new] = joints_of_skin_.try_emplace(skin);
    if (is_new) {
        joints->second = joint_matrices(document_, skin, hierarchy_.world_from_nodes, budget_);
    }
    return &skins_.emplace_back(Skin{&joints->second, hierarchy_.world_from_nodes[node]});
}

std::uint32_t Meshes::add_group(int mesh, const std::vector<double>& weights, const Skin* skin) {
    constexpr double bytes_of_empty_primitive = 512;  // Its job, its `Mesh` and their blocks on the heap.
    Group& group = scene_.groups.emplace_back();
    const std::vector<tinygltf::Primitive>& primitives = document_.model().meshes[mesh].primitives;
    for (int i = 0; i < std::ssize(primitives); ++i) {
        budget_.spend(bytes_of_empty_primitive, "meshes", mesh);
        if (has_surface(mesh, i)) {
            group.meshes.push_back(static_cast<std::uint32_t>(jobs_.size()));
            jobs_.push_back({mesh, i, &materials_.use(primitives[i].material), &weights, skin});
            budget_.spend(unpacked_size(document_, jobs_.back()), "meshes", mesh);
        }
    }
    return static_cast<std::uint32_t>(scene_.groups.size() - 1);
}

/// Warns if not.
bool Meshes::has_surface(int mesh, int primitive) {
    const tinygltf::Primitive& source = document_.model().meshes[mesh].primitives[primitive];
    if (source.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
        document_.fail(fmt::format("meshes/{}/primitives", mesh), primitive,
                       fmt::format("unknown mode {}", source.mode));
    }
    if (source.mode < TINYGLTF_MODE_TRIANGLES) {
        report_.warn("skipped a primitive of points or lines");
        return false;
    }
    if (!source.attributes.contains("POSITION")) {
        report_.warn("skipped a primitive without positions");
        return false;
    }
    return true;
}

/// In parallel, but with the messages in the order of the file.
void Meshes::unpack() {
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
    materials_.decode_images();
}

}  // namespace raykiln::io::gltf

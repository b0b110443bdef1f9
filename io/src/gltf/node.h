#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "raykiln/scene/vectors.h"

namespace raykiln::io::gltf {

/// In place of tinygltf's, which more than doubles the time and memory for a scene of many nodes. An index is
/// -1 for none.
struct Node {
    /// The accessors of EXT_mesh_gpu_instancing.
    struct Instancing {
        int translations = -1;
        int rotations = -1;
        int scales = -1;
    };

    std::string name{};
    M44d parent_from_node{};
    std::vector<int> children{};
    /// Of its mesh's morph targets.
    std::vector<double> weights{};
    int mesh = -1;
    int skin = -1;
    int camera = -1;
    int light = -1;
    Instancing instancing{};
};

/// `source` has passed the schema.
[[nodiscard]] Node read_node(const nlohmann::json& source);

/// Scales, turns and then moves. The quaternion is normalised first, and a zero one does not turn.
[[nodiscard]] M44d composed(const V3d& translation, const Imath::V4d& rotation, const V3d& scale);

}  // namespace raykiln::io::gltf

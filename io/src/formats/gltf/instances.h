#pragma once

#include <optional>

#include "formats/gltf/accessor.h"

namespace raykiln::io::gltf {

/// Where a node's EXT_mesh_gpu_instancing repeats its mesh. Without that there is one instance, in place.
class Instances {
public:
    /// Reads no data, so it may come before any limit is checked.
    [[nodiscard]] static std::size_t count(const Document& document, int node);

    /// Fails unless each of the node's attributes has `count` elements of the right kind.
    Instances(const Document& document, int node);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] M44d node_from_instance(std::size_t i) const;

private:
    std::size_t size_;
    std::optional<Accessor> translations_;
    std::optional<Accessor> rotations_;
    std::optional<Accessor> scales_;
};

}  // namespace raykiln::io::gltf

#pragma once

// A tree together with what the oracle knows of it.

#include <functional>
#include <vector>

#include "oracle.h"

namespace raykiln::accel::test {

struct Shape {
    std::vector<float> positions{};
    std::vector<std::uint32_t> indices{};
    std::vector<FaceVisibility> visibility{};

    std::uint32_t add_vertex(Vector p);
    void add_face(Vector a, Vector b, Vector c);
    void append(const Shape& other);
    [[nodiscard]] std::size_t faces() const { return indices.size() / 3; }
};

struct World {
    Bvh bvh;
    std::vector<PlacedFace> faces;
    /// How many instance numbers it takes.
    std::uint32_t meshes;
};

struct Copy {
    const World& world;
    Transform parent_from_object = identity_transform;
    std::uint32_t mask = all_visible;
};

[[nodiscard]] World make_world(const Shape& shape, BuildQuality quality = BuildQuality::high);
[[nodiscard]] World assemble(const std::vector<Copy>& copies);

[[nodiscard]] Transform translation(Vector offset);

/// Calls `check` with the shape as a plain mesh, and through nested, mirrored, unevenly scaled, sheared and
/// moved instances.
void in_every_setting(const Shape& shape, const std::function<void(const World&)>& check);

/// The same for those settings whose transforms round nothing, so that the rays, which are moved along, keep
/// their exact results.
void in_exact_settings(const Shape& shape, const std::vector<Ray>& rays,
                       const std::function<void(const World&, const std::vector<Ray>&)>& check);

}  // namespace raykiln::accel::test

#pragma once

// Small scenes for tests of the path tracer.

#include <cstdint>
#include <numbers>

#include "raykiln/scene/scene.h"

namespace raykiln::test {

inline constexpr float pi_f = std::numbers::pi_v<float>;

/// Its front faces `right` x `up`, which are half its sides. Its uvs span the unit square.
[[nodiscard]] Mesh quad(const V3f& centre, const V3f& right, const V3f& up);

/// A horizontal square about the origin, facing up.
[[nodiscard]] Mesh ground(float half_side);

/// Facing outwards, or inwards if `half_size` is negative.
[[nodiscard]] Mesh box(const V3f& centre, const V3f& half_size);

/// With vertex normals, and twice as many segments as rings.
[[nodiscard]] Mesh sphere(const V3f& centre, float radius, std::uint32_t rings);

/// Adds a mesh of one material to a group of the scene, by default the root.
void add(Scene& scene, Mesh mesh, const Material& material = {}, Group* group = nullptr);

[[nodiscard]] Material matte(const Rgb& albedo);
[[nodiscard]] Material emitter(const Rgb& radiance);
[[nodiscard]] Material metal(const Rgb& color, float roughness);
[[nodiscard]] Material glass(float roughness = 0);

/// Sees one small spot at the origin, from the given direction.
[[nodiscard]] Camera spot_camera(const V3f& eye);

[[nodiscard]] Scene in_white_sky(const Mesh& mesh, const Material& material, const Camera& camera);

/// Moves the whole scene.
void transform(Scene& scene, const M44f& matrix);

/// A closed room with a lamp under its ceiling, two coloured walls and a block, and a camera inside.
[[nodiscard]] Scene lamplit_room();

/// A bit of everything: each kind of light, lobe and texture, and nested, mirrored and stretched placements.
[[nodiscard]] Scene medley();

}  // namespace raykiln::test

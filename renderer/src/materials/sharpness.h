#pragma once

#include <cstdint>
#include <vector>

#include "raykiln/scene/scene.h"

namespace raykiln {

/// How a material passes on the light of a small lamp. See `sharp_mirror_roughness`.
enum class Sharpness : std::uint8_t {
    dull,
    /// Paths find that light too, but seldom.
    glossy,
    /// It is glass or perfectly smooth, and they may never find it.
    specular
};

/// Whether a material could scatter sharply, if its textures had any values.
[[nodiscard]] bool could_be_sharp(const Material& material);

/// For each material, the most that it has with the values of its textures. It reads every texel of them.
[[nodiscard]] std::vector<Sharpness> find_sharpness(const Scene& scene);

}  // namespace raykiln

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lights/environment.h"

namespace raykiln {

/// A distant disc, or with no radius a directional light.
struct Sun {
    /// A unit vector.
    V3f toward{0};
    float sin_radius = 0;
    /// 1 - cos of the radius.
    float cap_height = 0;
    /// In solid angle; infinite for a directional light.
    float pdf = 0;
    /// Radiance times solid angle.
    Rgb flux_density{0};
    /// Its part of all the suns' brightness.
    float share = 0;
};

/// The sky, the suns and the environment. They depend on no geometry.
struct DistantLights {
    /// Other kinds of light are passed over. The tables of an image that `previous` has too are shared.
    explicit DistantLights(std::span<const Light> lights, const DistantLights* previous = nullptr);

    [[nodiscard]] bool are_sampled() const { return !suns.empty() || environment_share > 0; }

    /// Uniform, so that the BSDF's own sampling is the best there is for it.
    Rgb sky{0};
    std::vector<Sun> suns{};
    std::optional<Environment> environment{};
    /// The chance that it is sampled in place of the suns.
    float environment_share = 0;
    /// What camera rays see in place of the sky and the environment.
    std::optional<Environment> backdrop{};

    /// Whether shadow rays from neighbouring points make a narrow bundle.
    bool are_narrow = false;
    Warnings warnings{};
};

}  // namespace raykiln

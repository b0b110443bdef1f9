#include "lights/distant_lights.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "geometry/angles.h"
#include "lights/brightness.h"

namespace raykiln {
namespace {

/// Float directions do not resolve a sun of a smaller radius, in radians, so it is a directional light.
constexpr double min_sun_radius = 1e-5;

/// Neither the suns nor the environment get fewer of the samples, as either may be hidden from a point.
constexpr double least_distant_share = 0.2;

Sun make_sun(const SunLight& light) {
    const double given_radius = radians(light.diameter_degrees) / 2;
    const double radius = given_radius >= min_sun_radius ? given_radius : 0;
    const double height = 2 * std::pow(std::sin(radius / 2), 2);
    // Over the disc, the mean cosine to its axis is 1 - height / 2.
    return {.toward = V3f(-V3d(light.direction).normalized()),
            .sin_radius = static_cast<float>(std::sin(radius)),
            .cap_height = static_cast<float>(height),
            .pdf = static_cast<float>(1 / (2 * std::numbers::pi * height)),
            .flux_density = light.irradiance / static_cast<float>(1 - height / 2)};
}

void add_environment(const EnvironmentLight& light, const DistantLights* previous, DistantLights& lights) {
    const auto place = light.backdrop ? &DistantLights::backdrop : &DistantLights::environment;
    if (lights.*place) {
        lights.warnings.add("an environment after the first was left out");
        return;
    }
    const bool had_one = previous != nullptr && previous->*place;
    (lights.*place).emplace(light, had_one ? (previous->*place)->map : nullptr);
    lights.warnings.add("a texel of the environment that is too bright for a float was taken as black",
                        (lights.*place)->map->overflowed_texels);
}

void share_samples(DistantLights& lights) {
    double total = 0;
    for (const Sun& sun : lights.suns) {
        total += brightness(sun.flux_density);
    }
    for (Sun& sun : lights.suns) {
        sun.share = static_cast<float>(brightness(sun.flux_density) / total);
    }
    if (const double flux = lights.environment ? lights.environment->map->sampled_flux : 0; flux > 0) {
        const double share = std::clamp(flux / (flux + total), least_distant_share, 1 - least_distant_share);
        lights.environment_share = lights.suns.empty() ? 1 : static_cast<float>(share);
    }
}

}  // namespace

DistantLights::DistantLights(std::span<const Light> lights, const DistantLights* previous) {
    for (const Light& light : lights) {
        if (const auto* ambient = std::get_if<AmbientLight>(&light)) {
            sky += ambient->radiance;
        } else if (const auto* sun = std::get_if<SunLight>(&light);
                   sun != nullptr && sun->irradiance != Rgb(0)) {
            suns.push_back(make_sun(*sun));
        } else if (const auto* image = std::get_if<EnvironmentLight>(&light)) {
            add_environment(*image, previous, *this);
        }
    }
    share_samples(*this);
    are_narrow = environment_share == 0 && suns.size() == 1 && 2 * suns[0].sin_radius < narrow_angle;
}

}  // namespace raykiln

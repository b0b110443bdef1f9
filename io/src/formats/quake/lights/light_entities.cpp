#include "formats/quake/lights/light_entities.h"

#include <algorithm>
#include <cmath>

#include "formats/quake/map/texture_colors.h"

namespace raykiln::io::quake {
namespace {

constexpr float level_irradiance = std::numbers::pi_v<float>;

/// Quake adds its lights up in encoded values. For colours as dark as its textures, this power decodes them.
constexpr float quake_gamma = 2;

/// With the compiler's default range of a half, this value is level 1.
constexpr float quake_neutral = 256;

/// Half-Life's compiler sums linear light, of which this much is level 1.
constexpr float half_life_neutral = 64;

/// The real sun's, which takes the edge off a shadow.
constexpr float least_sun_diameter = 0.5F;

/// Keeps a light's reach, and its square, well within the range of a float.
constexpr float greatest_reach = 1e7F;

Rgb non_negative(const V3f& v) { return {std::max(v.x, 0.0F), std::max(v.y, 0.0F), std::max(v.z, 0.0F)}; }

float quake_level(float value) {
    return std::pow(std::clamp(value / quake_neutral, 0.0F, 64.0F), quake_gamma);
}

/// Components run to 1, or else to 255. Black, like no colour, means white.
Rgb quake_color(const V3f& value) {
    const Rgb color = non_negative(value);
    if (peak_of(color) == 0) {
        return Rgb(1);
    }
    const Rgb encoded = peak_of(color) > 1 ? color / std::max(peak_of(color), 255.0F) : color;
    return {std::pow(encoded.x, quake_gamma), std::pow(encoded.y, quake_gamma),
            std::pow(encoded.z, quake_gamma)};
}

V3f mangle_direction(const V3f& yaw_pitch_roll) { return direction_of(yaw_pitch_roll[0], yaw_pitch_roll[1]); }

void add_sun(Daylight& daylight, const Rgb& level, const V3f& direction, float diameter_degrees) {
    if (peak_of(level) > 0) {
        daylight.suns.push_back(
            {.irradiance = level * level_irradiance,
             .direction = direction,
             .diameter_degrees = std::clamp(diameter_degrees, least_sun_diameter, 90.0F)});
    }
}

/// The compiler's suns that make up a dome reach an open floor with three quarters of their value.
Rgb quake_dome(float value, const Rgb& color) { return color * quake_level(0.75F * value); }

struct Reach {
    /// Near the light.
    float peak_level;
    Falloff falloff;
};

/// Each of the compiler's formulas as a softened inverse square of the same height and about the same width.
/// `unit` is the distance that the formula counts as 1.
Reach quake_reach(const Entity& entity, float value, float unit, float world_size) {
    // Lightmaps hold no more than double brightness, so a stronger light has a wider peak.
    constexpr float saturated = 2 * quake_neutral;
    const float peak = quake_level(std::min(value, saturated));
    const float excess = value / saturated;
    switch (static_cast<int>(entity.number("delay"))) {
        case 1:
            return {quake_level(saturated), {.softening = 128 * unit * excess}};
        case 2:
            return {quake_level(saturated),
                    {.range = 2048 * unit * std::sqrt(excess), .softening = 80 * unit * std::sqrt(excess)}};
        case 3:
        case 4:
            return {peak, {.softening = world_size}};
        case 5:
            return {peak,
                    {.range = 2048 * unit * std::sqrt(excess),
                     .softening = 64 * unit * std::max(1.0F, std::sqrt(excess))}};
        default:
            const float range = entity.number("_falloff") > 0 ? entity.number("_falloff") : value * unit;
            return {peak, {.range = range, .softening = range * std::clamp(0.3F * excess, 0.3F, 1.0F)}};
    }
}

/// A spot if it has a direction.
Light point_or_spot(const Entity& entity, const Rgb& color, Reach reach, const V3f& direction,
                    float inner_degrees, float outer_degrees) {
    Falloff& falloff = reach.falloff;
    falloff.softening = std::clamp(falloff.softening, 0.01F, greatest_reach);
    falloff.range = std::max(falloff.range, 0.01F);
    const Rgb intensity =
        color * (level_irradiance * reach.peak_level * falloff.softening * falloff.softening);
    if (direction == V3f(0)) {
        return PointLight{intensity, entity.origin(), falloff};
    }
    const float outer = std::clamp(outer_degrees, 0.1F, 180.0F);
    return SpotLight{
        intensity, entity.origin(), direction.normalized(), std::clamp(inner_degrees, 0.0F, outer),
        outer,     falloff};
}

Rgb half_life_value(std::string_view text) {
    const std::vector<float> n = numbers_in(text);
    const Rgb value = n.size() < 3 ? Rgb(n.empty() ? 0 : n[0]) : Rgb(n[0], n[1], n[2]);
    return non_negative(n.size() == 4 ? value * (n[3] / 255) : value);
}

V3f half_life_direction(const Entity& entity, const Entities& entities) {
    if (const V3f toward = entities.toward_target(entity); toward != V3f(0)) {
        return toward.normalized();
    }
    const V3f angles = entity.vector("angles");
    const float yaw = entity.number("angle");
    const float pitch = entity.number("pitch");
    if (yaw == -1 || yaw == -2) {
        return {0, 0, yaw == -1 ? 1.0F : -1.0F};
    }
    return direction_of(yaw != 0 ? yaw : angles[1], pitch != 0 ? pitch : angles[0]);
}

}  // namespace

Daylight worldspawn_daylight(const Entity& worldspawn) {
    using Keys = std::initializer_list<std::string_view>;
    const auto vector = [&](Keys keys) { return worldspawn.vector(worldspawn.spelling(keys)); };
    const auto sun = [&](Keys value, Keys color, Keys mangle, Daylight& daylight) {
        const V3f direction =
            worldspawn.has(worldspawn.spelling(mangle)) ? mangle_direction(vector(mangle)) : V3f(0, 0, -1);
        add_sun(daylight, quake_color(vector(color)) * quake_level(vector(value)[0]), direction,
                2 * worldspawn.number("_sunlight_penumbra"));
    };
    Daylight daylight;
    sun({"_sunlight", "_sun_light"}, {"_sunlight_color", "_sun_color"}, {"_sun_mangle", "_sunlight_mangle"},
        daylight);
    sun({"_sun2"}, {"_sun2_color"}, {"_sun2_mangle"}, daylight);
    daylight.dome = quake_dome(worldspawn.number("_sunlight2"),
                               quake_color(vector({"_sunlight2_color", "_sunlight_color2"}))) +
                    quake_dome(worldspawn.number("_sunlight3"),
                               quake_color(vector({"_sunlight3_color", "_sunlight_color3"})));
    return daylight;
}

Rgb worldspawn_least_level(const Entity& worldspawn) {
    return quake_color(worldspawn.vector(worldspawn.spelling({"_minlight_color", "_mincolor"}))) *
           quake_level(
               std::min(worldspawn.number(worldspawn.spelling({"_minlight", "light"})), quake_neutral));
}

std::optional<Light> quake_light(const Entity& entity, const Entities& entities, const QuakeScales& scales,
                                 Daylight& daylight, Report& report) {
    const std::vector<float> numbers = numbers_in(entity.text(entity.spelling({"light", "_light"})));
    const bool has_color = numbers.size() == 4;
    const float written = numbers.empty() ? 0 : numbers[has_color ? 3 : 0];
    if (written < 0) {
        report.warn("ignored a light that takes light away; the others are dimmed to make up for it");
        return std::nullopt;
    }
    const float value = written == 0 ? 300 : written;
    const Rgb color = quake_color(has_color ? V3f(numbers[0], numbers[1], numbers[2])
                                            : entity.vector(entity.spelling({"_color", "color"})));
    V3f direction = entities.toward_target(entity);
    if (direction == V3f(0) && entity.has("mangle")) {
        direction = mangle_direction(entity.vector("mangle"));
    }
    if (entity.number("_sun") != 0) {
        add_sun(daylight, color * quake_level(value),
                direction == V3f(0) ? V3f(0, 0, -1) : direction.normalized(), 2 * entity.number("_deviance"));
        return std::nullopt;
    }
    if (entity.number("_sunlight2") != 0 || entity.number("_sunlight3") != 0) {
        daylight.dome += quake_dome(value, color);
        return std::nullopt;
    }
    const auto positive = [](float number, float fallback) { return number > 1e-6F ? number : fallback; };
    const float unit = 1 / (positive(entity.number("wait"), 1) * positive(scales.distance, 1));
    const float cone = positive(entity.number("angle"), 40);
    return point_or_spot(entity, color, quake_reach(entity, value, unit, scales.world_size), direction,
                         positive(entity.number("_softangle"), cone) / 2, cone / 2);
}

std::optional<Light> half_life_light(const Entity& entity, const Entities& entities, Daylight& daylight) {
    const bool is_sun = entity.classname() == "light_environment" || entity.number("_sky") != 0;
    const bool is_spot = entity.classname() == "light_spot" || entities.toward_target(entity) != V3f(0);
    Rgb value = half_life_value(entity.text(entity.spelling({"_light", "light"})));
    if (peak_of(value) == 0) {
        value = Rgb(is_spot ? 500 : 300);
    }
    if (is_sun) {
        // Mappers put a copy into each yard, which the compilers count once.
        daylight = {};
        add_sun(daylight, value / half_life_neutral, half_life_direction(entity, entities),
                2 * entity.number("_spread"));
        const Rgb diffuse = half_life_value(entity.text("_diffuse_light"));
        daylight.dome = (peak_of(diffuse) > 0 ? diffuse : value) / (2 * half_life_neutral);
        return std::nullopt;
    }
    // The compiler's m^3 / 10 over the distance squared, which lightmaps cut off at about this level.
    constexpr float saturated = 4;
    const float peak = peak_of(value);
    const float saturation_distance = peak * std::sqrt(peak / (10 * half_life_neutral * saturated));
    const float inner = entity.number("_cone") > 0 ? entity.number("_cone") : 10;
    return point_or_spot(entity, value / peak,
                         {2 * saturated, {.softening = saturation_distance / std::sqrt(2.0F)}},
                         is_spot ? half_life_direction(entity, entities) : V3f(0), inner,
                         std::max(inner, entity.number("_cone2")));
}

Rgb half_life_radiance(std::string_view value) { return half_life_value(value) * (2 / half_life_neutral); }

}  // namespace raykiln::io::quake

#include "formats/gltf/light_units.h"

#include <cmath>
#include <numbers>
#include <optional>
#include <string_view>
#include <utility>

#include "conventions/blender_exports.h"

namespace raykiln::io::gltf {
namespace {

constexpr double lumens_per_watt = 683;
constexpr double steradians_of_sphere = 4 * std::numbers::pi;

/// The exporter has the version of the Blender that it comes with, or a lower one.
std::optional<BlenderVersion> exporter_version(const JsonValue& generator) {
    constexpr std::string_view maker = "Khronos glTF ";
    const std::string_view text = generator.is_text() ? generator.text() : "";
    return text.starts_with(maker) ? blender_version_in(text.substr(maker.size())) : std::nullopt;
}

bool is_float_value(double value) {
    constexpr double rounding_of_doubles = 1e-14;
    return std::abs(value) < 1e30 &&
           std::abs(double{static_cast<float>(value)} - value) <= rounding_of_doubles * std::abs(value);
}

/// The exporter's lighting mode "Unitless" leaves the lumens out, and the file does not name the mode. But
/// Blender keeps watts in floats and converts them in doubles, so only the right way back ends on a float.
bool is_unitless_export(const JsonValue& lights) {
    // Round numbers are floats too. As watts, this one is far above any usual sun, and as lux far below.
    constexpr double strongest_sun = 50;
    bool is_unitless = false;
    for (std::size_t i = 0; i < lights.size(); ++i) {
        const JsonValue light = lights.element(i);
        const bool is_sun = light["type"].text() == "directional";
        const double watts = light["intensity"].number(1) * (is_sun ? 1 : steradians_of_sphere);
        if (!is_float_value(watts) || (is_sun && watts > strongest_sun)) {
            return false;
        }
        is_unitless = is_unitless || !is_float_value(watts / lumens_per_watt);
    }
    return is_unitless;
}

}  // namespace

LightUnits read_light_units(const Document& document) {
    const JsonValue lights = document.json()[lights_path];
    const std::optional<BlenderVersion> version = exporter_version(document.json()["asset/generator"]);
    if (!version) {
        return {};
    }
    if (std::pair(version->major_number, version->minor_number) < std::pair(3, 4)) {
        // It wrote a lamp's watts as they were.
        return {.point = 1 / steradians_of_sphere};
    }
    return is_unitless_export(lights) ? LightUnits{} : LightUnits{1 / lumens_per_watt, 1 / lumens_per_watt};
}

}  // namespace raykiln::io::gltf

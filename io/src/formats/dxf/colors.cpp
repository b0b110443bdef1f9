#include "formats/dxf/colors.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "conventions/srgb.h"

namespace raykiln::io::dxf {
namespace {

/// `hue` is in sixths of the circle, from red.
Rgb color_of_hue(float hue) {
    const auto ramp = [&](float centre) {
        return std::clamp(2 - std::abs(std::remainder(hue - centre, 6.0F)), 0.0F, 1.0F);
    };
    return {ramp(0), ramp(2), ramp(4)};
}

/// After six pure colours and the greys come 24 hues, each in five values and two saturations, and more
/// greys.
Rgb encoded_color_of_index(std::uint32_t index) {
    constexpr std::array values{1.0F, 0.65F, 0.5F, 0.3F, 0.15F};
    if (index < 10) {
        return index < 7 ? color_of_hue(static_cast<float>(index - 1)) : Rgb(index == 8 ? 0.5F : 0.75F);
    }
    if (index >= 250) {
        return Rgb(0.2F + 0.16F * static_cast<float>(index - 250));
    }
    const std::uint32_t step = index / 10 - 1;
    const Rgb pure = color_of_hue(static_cast<float>(step) / 4);
    return (index % 2 == 0 ? pure : (pure + Rgb(1)) / 2) * values[index % 10 / 2];
}

}  // namespace

Color color_of_record(const Records& record, const Color& fallback) {
    if (record.has(420)) {
        return {static_cast<std::uint32_t>(record.integer(420)) & 0xFFFFFF, true};
    }
    // That of a layer is negative while the layer is off.
    return record.has(62) ? Color{static_cast<std::uint32_t>(std::abs(std::int64_t{record.integer(62)}))}
                          : fallback;
}

std::optional<Rgb> linear_color(const Color& color) {
    if (color.is_rgb) {
        const auto channel = [&](int shift) { return static_cast<float>(color.value >> shift & 0xFF) / 255; };
        return decode_srgb(Rgb(channel(16), channel(8), channel(0)));
    }
    if (color.is(Color::by_block) || color.is(Color::foreground) || color.value >= Color::by_layer) {
        return std::nullopt;
    }
    return decode_srgb(encoded_color_of_index(color.value));
}

}  // namespace raykiln::io::dxf

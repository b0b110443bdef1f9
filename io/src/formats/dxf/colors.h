#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "formats/dxf/records.h"
#include "raykiln/scene/vectors.h"

namespace raykiln::io::dxf {

/// A number of the AutoCAD Color Index, or an RGB value.
struct Color {
    /// These two stand for the colour of the block's insertion, and of the entity's layer.
    static constexpr std::uint32_t by_block = 0;
    static constexpr std::uint32_t by_layer = 256;
    /// Black on paper and white on a dark screen.
    static constexpr std::uint32_t foreground = 7;

    std::uint32_t value = foreground;
    bool is_rgb = false;

    [[nodiscard]] bool is(std::uint32_t index) const { return !is_rgb && value == index; }
    auto operator<=>(const Color&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 errs.
};

[[nodiscard]] Color color_of_record(const Records& record, const Color& fallback);

/// None for the foreground, and for what is no colour of its own.
[[nodiscard]] std::optional<Rgb> linear_color(const Color& color);

}  // namespace raykiln::io::dxf

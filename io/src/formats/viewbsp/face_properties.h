#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "formats/viewbsp/record.h"

namespace raykiln::io::viewbsp {

enum class Shade { constant, flat, smooth };

/// A record of `#faceproperties`.
struct FaceProperties {
    std::size_t line = 0;
    Shade shade = Shade::flat;
    /// A palette index, or a colour as the screen shows it.
    std::variant<Rgb, std::int64_t> color = Rgb(1);
    Rgb specular{0};
    Rgb emissive{0};
    float shininess = 0;
    float transparency = 0;
    std::optional<std::string_view> texture{};
};

[[nodiscard]] FaceProperties read_face_properties(Record& record);

}  // namespace raykiln::io::viewbsp

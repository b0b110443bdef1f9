#pragma once

// Blender gives the fields of OBJ and FBX materials meanings of its own, which have changed with its
// versions.

#include <charconv>
#include <optional>
#include <string_view>

#include "image/material_maps.h"

namespace raykiln::io {

struct BlenderVersion {
    int major_number = 0;
    int minor_number = 0;

    /// From 2.80 the exporters describe a Principled BSDF. Earlier materials were Phong's.
    [[nodiscard]] bool exports_principled() const {
        return major_number > 2 || (major_number == 2 && minor_number >= 80);
    }
};

/// From an exporter's signature, such as "Blender v2.79 (sub 0)" or "Blender (stable FBX IO) - 4.2.1".
[[nodiscard]] inline std::optional<BlenderVersion> blender_version_in(std::string_view signature) {
    const std::size_t digit = signature.substr(0, signature.find(':')).find_first_of("0123456789");
    if (!signature.starts_with("Blender") || digit == std::string_view::npos) {
        return std::nullopt;
    }
    BlenderVersion version;
    const char* const end = signature.data() + signature.size();
    const char* const dot = std::from_chars(signature.data() + digit, end, version.major_number).ptr;
    if (dot == end || *dot != '.') {
        return std::nullopt;
    }
    std::from_chars(dot + 1, end, version.minor_number);
    return version;
}

/// `add_mapped_materials` cuts a surface out where its colour map has holes. Blender's exporters name an
/// opacity map when they mean that, so this undoes it for a material of theirs that has none.
inline void ignore_alpha_of_color_map(const MappedMaterial& source, Material& added) {
    if (!source.maps.contains(MapRole::opacity)) {
        added.opacity = source.material.opacity;
        added.alpha_mode = source.material.alpha_mode;
    }
}

}  // namespace raykiln::io

#include "formats/obj/blender.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "conventions/phong.h"
#include "text/text_lines.h"

namespace raykiln::io::obj {
namespace {

constexpr float largest_exponent_of_blender_2 = 900;

bool is_grey(const std::optional<Rgb>& color) { return !color || *color == Rgb(color->x); }

/// To the six decimals of the file, and the floats that they were computed with.
bool is_nearly_whole(double value) { return std::abs(value - std::round(value)) < 1e-3; }

/// Blender writes these statements first and in this order, but leaves one out where another stands for it.
bool has_blenders_layout(const LibraryMaterial& material) {
    const auto has = [&](MapRole role) { return material.maps.contains(role); };
    const bool is_pbr = material.roughness || material.metallic || material.clearcoat;
    const auto layout = std::to_array<std::pair<std::string_view, bool>>({
        {"ns", is_pbr || material.exponent_map},
        {"ka", is_pbr},
        {"kd", has(MapRole::color)},
        {"ks", has(MapRole::specular)},
        {"ke", has(MapRole::emission)},
        {"ni", false},
        {"d", has(MapRole::opacity)},
        {"illum", false},
    });
    auto next = material.keywords.begin();
    for (const auto& [keyword, is_replaced] : layout) {
        if (next != material.keywords.end() && *next == keyword) {
            ++next;
        } else if (!is_replaced) {
            return false;
        }
    }
    const float model = material.model.value_or(2);
    const bool may_be_metal = model != 2 && model != 9;
    return fits_principled(material) && (may_be_metal || material.ambient.value_or(Rgb(1)) == Rgb(1));
}

/// Before 2.80, Ns was a whole "hardness" from 0 to 510, scaled to 1000, and Ni was 1 unless the material
/// refracted.
bool is_from_blender_internal(const LibraryMaterial& material) {
    const bool has_hardness = material.exponent && is_nearly_whole(*material.exponent * 0.51);
    return has_hardness && material.ior.value_or(1) == 1 && material.model.value_or(0) <= 2;
}

/// The scale changed about the time of Blender 3. People choose round numbers, so the one under which more
/// roughnesses are round is the likelier.
float likely_largest_exponent(const Library& library, bool is_blender_2) {
    const auto round_ones = [&](float largest) {
        return std::ranges::count_if(library.materials, [&](const LibraryMaterial& material) {
            return material.exponent && *material.exponent <= largest &&
                   is_nearly_whole(100 * roughness_of_blender_exponent(*material.exponent, largest));
        });
    };
    const float usual = BlenderExporter().largest_exponent;
    return round_ones(largest_exponent_of_blender_2) + (is_blender_2 ? 1 : 0) > round_ones(usual)
               ? largest_exponent_of_blender_2
               : usual;
}

}  // namespace

std::string_view blender_comment(std::string_view text) {
    NumberedLines lines(text);
    while (const std::optional<std::string_view> whole = lines.next()) {
        std::string_view line = without_outer_blanks(*whole);
        if (!line.empty() && !line.starts_with('#')) {
            break;
        }
        line = without_outer_blanks(line.substr(line.empty() ? 0 : 1));
        if (line.starts_with("Blender")) {
            return line;
        }
    }
    return {};
}

std::optional<BlenderExporter> principled_exporter_of(const Library& library,
                                                      std::optional<BlenderVersion> model_version) {
    if (library.blender_comment.empty() && std::ranges::none_of(library.materials, has_blenders_layout)) {
        return std::nullopt;
    }
    const std::optional<BlenderVersion> own_version = blender_version_in(library.blender_comment);
    if (const std::optional<BlenderVersion> version = own_version ? own_version : model_version) {
        if (!version->exports_principled()) {
            return std::nullopt;
        }
        return own_version ? BlenderExporter{.ior_sets_reflectance = version->major_number >= 4}
                           : BlenderExporter{likely_largest_exponent(library, version->major_number < 3),
                                             version->major_number >= 4};
    }
    if (std::ranges::all_of(library.materials, is_from_blender_internal)) {
        return std::nullopt;
    }
    // The exporter that left its version out of the comment was retired before Blender 4.
    return BlenderExporter{likely_largest_exponent(library, false), library.blender_comment.empty()};
}

bool fits_principled(const LibraryMaterial& material) {
    const float model = material.model.value_or(2);
    const bool fades = material.dissolve.value_or(1) < 1 || material.maps.contains(MapRole::opacity);
    const bool has_blenders_model =
        model == 1 || model == 2 || model == 3 || model == 9 || (model == 6 && fades);
    return has_blenders_model && material.ior && is_grey(material.ambient) && is_grey(material.specular) &&
           !material.transparency && (!material.filter || (material.clearcoat && is_grey(material.filter)));
}

}  // namespace raykiln::io::obj

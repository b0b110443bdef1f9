#pragma once

// What the BMT reader and writer share. docs/bmt.md describes the format.

#include <cmath>
#include <cstdint>
#include <string_view>

#include "image/texels.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/material.h"

namespace raykiln::io::bmt {

inline constexpr std::string_view magic = "BMT";
inline constexpr std::uint8_t newest_version = 1;

enum class Tag : char {
    camera = 'c',
    polygon = 'p',
    mesh = 'm',
    define_material = 'b',
    select_material = 'B',
    light = 'l',
    define_instance = 'i',
    place_instance = 'I',
    extension = 'x',
};

/// The names of the `x` records.
namespace extension {
inline constexpr std::size_t name_size = 4;
inline constexpr std::string_view image = "IMAG";
inline constexpr std::string_view texture = "TXTR";
inline constexpr std::string_view medium = "MEDM";
inline constexpr std::string_view material = "MATL";
inline constexpr std::string_view mesh = "MESH";
inline constexpr std::string_view group = "GRUP";
inline constexpr std::string_view camera = "CAMR";
inline constexpr std::string_view bsp = "BSPW";
/// Closes the others.
inline constexpr std::string_view scene = "SCEN";
/// Continues the data of the record before it.
inline constexpr std::string_view more = "MORE";
}  // namespace extension

inline constexpr std::uint32_t no_image = 0xFFFFFFFF;

/// A set of the bits below.
using VertexFormat = std::uint8_t;
inline constexpr VertexFormat has_normals = 1;
inline constexpr VertexFormat has_uvs = 2;

enum class LightType : std::uint16_t { ambient = 1, directional, point, spot, sun };
enum class MaterialType : std::uint16_t { diffuse = 1, coupled, super, cook_torrance, pbr = 256 };
enum class TextureType : std::uint16_t { checker = 1, ramp, file };

/// The letters that lead a value of type `T` and a texture of such values.
template <class T>
inline constexpr char value_letter = std::is_same_v<T, float> ? 'f'
                                     : std::is_same_v<T, V2f> ? 'u'
                                                              : 'c';
template <class T>
inline constexpr char texture_letter = std::is_same_v<T, float> ? 'F' : 'C';

/// Whether an image that gives values of type `T` is sRGB-encoded.
template <class T>
[[nodiscard]] bool is_srgb(const Image* image) {
    return std::is_same_v<T, Rgb> && image != nullptr && !holds_floats(*image);
}

/// Visits the elements that a file holds, in its order: three rows, for column vectors. Imath's are for rows.
template <class Matrix, class Visit>
void for_each_stored_element(Matrix& matrix, Visit visit) {
    for (int row = 0; row < 3; ++row) {
        for (unsigned column = 0; column < Matrix::dimensions(); ++column) {
            visit(matrix[column][row]);
        }
    }
}

/// The up vector of a camera that looks along `forward`, which the format does not store.
[[nodiscard]] inline V3d implied_up(const V3d& forward) {
    const V3d right = forward.cross(V3d(0, 1, 0));
    if (right == V3d(0)) {
        return {0, 0, forward.y < 0 ? -1.0 : 1.0};
    }
    // Close to the vertical, +Y is spelled as its part across the view, so that it never counts as parallel.
    constexpr double steep = 0.01;
    return right.length() < steep * forward.length() ? right.cross(forward).normalized() : V3d(0, 1, 0);
}

}  // namespace raykiln::io::bmt

#pragma once

// What we use of Assimp's scene, as plain data that can pass from one process to another.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "conventions/cameras_and_lights.h"
#include "image/material_maps.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io::assimp {

struct ImportedMesh {
    /// Without triangles.
    Mesh vertices{};
    std::vector<std::uint32_t> face_sizes{};
    std::vector<std::uint32_t> corners{};
    std::uint32_t material = 0;
    /// For a mesh without normals: faces that meet at a smaller angle are shaded as one smooth surface.
    float crease_degrees = 0;
};

struct ImportedPlacement {
    std::uint32_t mesh = 0;
    M44d world_from_mesh{};
    std::string name{};
};

struct ImportedImage {
    std::string name{};
    /// Empty for an image in a file of its own.
    std::string embedded{};
    /// If not 0, `embedded` holds rows of this many RGBA texels, and otherwise an image file.
    std::uint32_t width = 0;
};

struct ImportedMap {
    std::uint32_t material = 0;
    std::uint32_t image = 0;
    MapRole role = MapRole::color;
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    bool second_uvs = false;
};

struct Imported {
    UpAxis up_axis = UpAxis::y;
    std::vector<ImportedMesh> meshes{};
    std::vector<ImportedPlacement> placements{};
    /// Only their names, their alpha modes, and the factors that a Phong or metallic material sets.
    std::vector<Material> materials{};
    std::vector<ImportedMap> maps{};
    std::vector<ImportedImage> images{};
    std::vector<ImportedCamera> cameras{};
    std::vector<ImportedLight> lights{};
    /// Those that the scene names, whether or not they are used.
    std::vector<std::string> named_files{};
    /// They may hold any text of the file.
    std::vector<std::string> warnings{};
};

/// For a program of the same build.
[[nodiscard]] std::string pack(Imported imported);
/// Throws `FormatError`. Indices are not checked.
[[nodiscard]] Imported unpack(std::string_view bytes);

}  // namespace raykiln::io::assimp

#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "image/material_maps.h"
#include "report.h"

namespace raykiln::io::obj {

/// A statement such as `map_Kd`, with its options.
struct LibraryMap {
    /// With any comment, since a name may hold a `#`.
    std::string file{};
    V3f offset{0};              // -o
    V3f scale{1};               // -s
    V3f turbulence{0};          // -t
    float base = 0;             // -mm
    float gain = 1;             // -mm
    float bump_multiplier = 1;  // -bm
    bool clamps = false;        // -clamp
    /// These are in lower case, or empty.
    std::string channel{};      // -imfchan
    std::string color_space{};  // -colorspace
};

/// One `newmtl` of an MTL file. Its values are finite, and otherwise as the file has them.
struct LibraryMaterial {
    std::string name;
    std::size_t line = 0;
    std::optional<Rgb> ambient{};                // Ka
    std::optional<Rgb> diffuse{};                // Kd
    std::optional<Rgb> specular{};               // Ks
    std::optional<Rgb> emission{};               // Ke
    std::optional<Rgb> filter{};                 // Tf
    std::optional<float> model{};                // illum
    std::optional<float> exponent{};             // Ns
    std::optional<float> ior{};                  // Ni
    std::optional<float> dissolve{};             // d
    std::optional<float> transparency{};         // Tr
    std::optional<float> roughness{};            // Pr
    std::optional<float> metallic{};             // Pm
    std::optional<float> clearcoat{};            // Pc
    std::optional<float> clearcoat_roughness{};  // Pcr
    std::optional<float> sheen{};                // Ps
    std::optional<float> anisotropy{};           // aniso
    std::map<MapRole, LibraryMap> maps{};
    /// These have a role only in Blender's materials.
    std::optional<LibraryMap> exponent_map{};    // map_Ns
    std::optional<LibraryMap> reflection_map{};  // map_refl, refl
    /// Of all its statements, in order and in lower case.
    std::vector<std::string> keywords{};
    /// Keywords and options that we do not know.
    std::vector<std::string> unknown{};
};

/// An MTL file.
struct Library {
    std::vector<LibraryMaterial> materials{};
    /// What any statement may name as a file, whether or not we know the statement.
    std::vector<std::string> files{};
    /// The opening comment, if it says that Blender wrote the file.
    std::string blender_comment{};
};

/// A damaged statement is skipped with a warning.
[[nodiscard]] Library parse_library(std::string_view bytes, Report& report);

}  // namespace raykiln::io::obj

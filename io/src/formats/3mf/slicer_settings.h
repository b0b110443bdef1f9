#pragma once

// What slicers keep beside the standard parts: which filament prints what, and which meshes are no solids.
// PrusaSlicer, Bambu Studio and their many forks descend from Slic3r, and say this in much the same way.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/3mf/package.h"
#include "raykiln/scene/vectors.h"

namespace raykiln::io::threemf {

/// A piece of an object.
struct Volume {
    /// A modifier only changes the settings of the solids that it overlaps, or their supports.
    enum class Role { solid, negative, modifier };
    Role role = Role::solid;
    std::string name{};
    /// From 1. With 0 it is that of the object.
    std::uint32_t filament = 0;
};

/// A volume that is part of the object's own mesh, as PrusaSlicer saves them.
struct TriangleRange {
    std::uint32_t last = 0;
    Volume volume{};
};

struct ObjectSettings {
    Volume whole{};
    /// By their first triangles.
    std::map<std::uint32_t, TriangleRange> ranges{};
    /// Volumes that are components, as Bambu Studio saves them: by the ids of their objects, and in the order
    /// of the components where several share an object.
    std::map<std::uint32_t, std::vector<Volume>> components{};
};

struct SlicerSettings {
    /// The first is that of filament 1.
    std::vector<Rgb> filament_colors{};
    /// By the ids of the root part.
    std::map<std::uint32_t, ObjectSettings> objects{};
};

[[nodiscard]] SlicerSettings read_slicer_settings(const ZipArchive& package, Report& report);

/// Cura marks its modifiers in the <object> element itself.
[[nodiscard]] bool is_cura_modifier(pugi::xml_node object);

}  // namespace raykiln::io::threemf

#pragma once

#include <cstdint>
#include <span>

#include "formats/3mf/properties.h"
#include "formats/3mf/slicer_settings.h"
#include "raykiln/scene/mesh.h"

namespace raykiln::io::threemf {

/// What decides the look of an object's triangles.
struct MeshStyle {
    const PropertyGroups& properties;
    const ObjectSettings& settings;
    std::span<const Rgb> filament_colors;
    /// For triangles that have no property, volume or paint of their own.
    std::uint32_t filament = 0;
};

struct LocalMesh {
    Mesh mesh{};
    /// From which the mesh's positions are measured.
    V3d origin{0};
};

/// Whether a volume is printed. Warns of one that should be cut out of the others.
[[nodiscard]] bool is_solid(const Volume& volume, Report& report);

/// The solid triangles of the <mesh> element of an object.
[[nodiscard]] LocalMesh read_mesh(const XmlPart& part, pugi::xml_node mesh, const MeshStyle& style,
                                  MaterialTable& materials, Report& report);

}  // namespace raykiln::io::threemf

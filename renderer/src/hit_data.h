#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "columns.h"
#include "corners.h"
#include "material_table.h"
#include "world.h"

namespace raykiln {

/// What the scene holds at the hits of one vector of paths, in world space. Meshes and textures are read
/// lane by lane, as no vector instruction does that any faster.
struct HitData {
    using Vectors = Columns3<max_lanes>;

    HitData() { records.fill(textured.data()); }
    HitData(const HitData&) = delete;
    HitData& operator=(const HitData&) = delete;
    ~HitData() = default;

    /// These fill the lanes whose bits are set. The others keep what they had, which is safe to load. The
    /// first gives positions and plain materials, and the second normals and what varies over a material.
    void fetch_faces(const World& world, const MaterialTable& materials, const accel::Hit* hits,
                     std::uint32_t lane_bits);
    void fetch_attributes(const World& world, const MaterialTable& materials, const accel::Hit* hits,
                          std::uint32_t lane_bits);

    Corners<Vectors> positions{};
    /// 1 where the mesh has vertex normals. They are of any length and sign, and may be zero.
    std::array<std::uint32_t, max_lanes> has_normals{};
    Corners<Vectors> normals{};
    /// The `Pose::magnitude` of an instance's corners; else zero.
    Vectors pose_magnitude{};

    std::array<std::uint32_t, max_lanes> material{};
    std::array<const MaterialRecord*, max_lanes> records{};
    /// Where the records of textured lanes point.
    std::array<MaterialRecord, max_lanes> textured{};
};

/// The two steps of reading meshes that would wait for memory, to be started some vectors ahead.
void prefetch_faces(const World& world, std::span<const accel::Hit> hits);
void prefetch_vertices(const World& world, std::span<const accel::Hit> hits);

}  // namespace raykiln

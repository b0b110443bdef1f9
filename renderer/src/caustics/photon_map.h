#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "caustics/cell_index.h"
#include "caustics/occupancy.h"

namespace raykiln {

/// Who gathers a map. The fine one is for what the camera sees of surfaces, directly or in perfect mirrors
/// and glass, and for media. It holds only the light that manifold walks miss. Surfaces after a rough bounce
/// blur any detail, so they take no walks, and get all their caustics from a few photons in the coarse map.
enum Detail : std::size_t { fine_detail, coarse_detail };
inline constexpr std::array details{fine_detail, coarse_detail};

/// Light that has reached a point by sharp scatterings alone.
struct Photon {
    V3f position{0};
    /// That of its light, as `small_solid_angle` has it.
    float solid_angle = 0;
    /// In a medium, over the scattering coefficient.
    Rgb power{0};
    /// Of the surface, times 127. It is zero in a medium.
    Imath::Vec3<std::int8_t> normal{0};
    std::uint8_t scatterings = 0;
    /// A unit vector, toward where it came from.
    V3f direction{0};

    [[nodiscard]] bool in_medium() const { return normal == Imath::Vec3<std::int8_t>(0); }
    [[nodiscard]] float strength() const { return power.x + power.y + power.z; }
};

/// A point at which a path would gather photons.
struct Importon {
    V3f position{0};
    float radius = 0;
    /// About what a unit of irradiance there adds to its sample.
    float weight = 0;
    bool in_medium = false;
    Detail detail = fine_detail;
};

/// The least and the greatest radius within which photons are gathered. Others work too, but a smaller one is
/// slower, and a greater one may be cut down.
struct GatherRadii {
    float least = 1;
    float most = 1;
};

/// One set of photons, ready to be gathered.
class PhotonMap {
public:
    /// `scale` multiplies the radii.
    PhotonMap(std::span<const Photon> unsorted, GatherRadii radii, float scale);

    float radius_scale;
    CellIndex cells;
    Box3f bounds;
    Occupancy occupancy;
    /// In the order of the cells.
    std::vector<Photon> photons;
    /// Their positions once more, with `max_lanes` to spare.
    std::vector<float> x;
    std::vector<float> y;
    std::vector<float> z;
    /// Likewise their strengths, made negative in a medium.
    std::vector<float> strengths;

private:
    PhotonMap(std::span<const Photon> unsorted, std::span<const V3f> positions, GatherRadii radii,
              float scale);
};

/// One for each `Detail`.
struct PhotonMaps : std::array<PhotonMap, details.size()> {};

}  // namespace raykiln

#include "caustics/photon_map.h"

#include <algorithm>
#include <cmath>

#include "simd/columns.h"

namespace raykiln {
namespace {

std::vector<V3f> positions_of(std::span<const Photon> photons) {
    std::vector<V3f> positions(photons.size());
    std::ranges::transform(photons, positions.begin(), &Photon::position);
    return positions;
}

Box3f bounds_of(std::span<const V3f> positions) {
    Box3f bounds;
    for (const V3f& position : positions) {
        bounds.extendBy(position);
    }
    return bounds;
}

/// A cell is at least as wide as what is gathered, so that this touches no more than eight.
CellIndex index_photons(std::span<const V3f> positions, GatherRadii radii, float radius_scale) {
    const float least = std::max(radii.least, std::ldexp(radii.most, -CellIndex::highest_level));
    return {positions, 2 * least * radius_scale, static_cast<int>(std::ceil(std::log2(radii.most / least)))};
}

}  // namespace

PhotonMap::PhotonMap(std::span<const Photon> unsorted, GatherRadii radii, float scale)
    : PhotonMap(unsorted, positions_of(unsorted), radii, scale) {}

PhotonMap::PhotonMap(std::span<const Photon> unsorted, std::span<const V3f> positions, GatherRadii radii,
                     float scale)
    : radius_scale(scale),
      cells(index_photons(positions, radii, scale)),
      bounds(bounds_of(positions)),
      occupancy(positions, bounds, cells),
      x(unsorted.size() + max_lanes),
      y(x),
      z(x),
      strengths(x) {
    photons.reserve(unsorted.size());
    for (const std::uint32_t number : cells.order()) {
        const std::size_t place = photons.size();
        const Photon& photon = photons.emplace_back(unsorted[number]);
        photon.position.getValue(x[place], y[place], z[place]);
        strengths[place] = photon.in_medium() ? -photon.strength() : photon.strength();
    }
}

}  // namespace raykiln

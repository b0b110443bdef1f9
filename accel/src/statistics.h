#pragma once

#include "geometry.h"

namespace raykiln::accel {

/// The statistics of a mesh, or of instances together with the meshes that they place.
[[nodiscard]] Statistics statistics_of(const Geometry& geometry);

}  // namespace raykiln::accel

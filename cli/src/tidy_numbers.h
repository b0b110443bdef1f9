#pragma once

// Numbers as a file's author wrote them: without the digits that only rounding to binary has added.

#include "raykiln/scene/vectors.h"

namespace raykiln::cli {

/// A float gives the shortest decimal that reads back as that float, such as 0.1. A double stays as it is.
[[nodiscard]] double tidy(double value);

/// For a coordinate that was computed from floats of about `extent` in size, as a placed vertex is.
[[nodiscard]] double tidy(double value, double extent);

template <class T, class... Extent>
[[nodiscard]] V3d tidy(const Imath::Vec3<T>& v, Extent... extent) {
    return {tidy(v.x, extent...), tidy(v.y, extent...), tidy(v.z, extent...)};
}

}  // namespace raykiln::cli

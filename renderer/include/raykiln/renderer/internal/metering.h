#pragma once

// The two steps of `choose_view`, for a caller that adds lights between them and then renders.

#include <optional>
#include <string>

#include "raykiln/renderer/renderer.h"
#include "raykiln/renderer/view.h"

namespace raykiln {

struct UnmeteredView {
    View view{};
    /// The camera to `meter`, if the view's exposure is yet to be found.
    std::optional<Camera> metering_camera{};
};

[[nodiscard]] UnmeteredView choose_unmetered_view(const Scene& scene, const ViewOptions& options);

struct Metering {
    /// In quarter stops. It is 0 unless the picture would be burnt out or nearly black.
    float stops;
    /// The real renderer can share what this one prepared, if the scene has not changed since.
    Renderer trial;
};

/// Finds the exposure by a tiny trial render. Adaptive sampling depends on the result, so `isa` should be
/// that of the real render.
[[nodiscard]] Metering meter(const Scene& scene, const Camera& camera, const std::string& isa = {});

}  // namespace raykiln

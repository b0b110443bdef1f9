#pragma once

#include "integrator/wavefront.h"

namespace raykiln::test {

/// What a `Renderer` holds, for tests that look inside or choose how much is flattened.
[[nodiscard]] inline RenderContext context_for(const Scene& scene, const RenderSettings& settings,
                                               std::uint64_t flatten_limit = default_flatten_limit) {
    return {PreparedScene(scene, find_isa(settings.isa), flatten_limit), settings};
}

}  // namespace raykiln::test

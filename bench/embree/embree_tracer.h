#pragma once

#include <memory>
#include <vector>

#include "embree_scene.h"
#include "tracer.h"

namespace raykiln::bench {

/// Every way to call Embree: single rays, packets of 4, 8 and 16, and in version 3 streams of each; with and
/// without the coherent flag.
[[nodiscard]] std::vector<Tracer> embree_tracers(const std::shared_ptr<const EmbreeScene>& scene);

}  // namespace raykiln::bench

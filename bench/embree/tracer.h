#pragma once

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>
#include <span>
#include <string>

#include "ray_sets.h"

namespace raykiln::bench {

/// One way of casting rays, by either side.
struct Tracer {
    std::string description;
    bool one_ray_a_call = false;
    /// Returns the seconds spent in the library's calls. Unless `hits` is empty, it receives a result for
    /// each ray; that of a blocked shadow ray is `blocked_hit`.
    std::function<double(const RaySet& set, std::span<accel::Hit> hits)> trace;
};

inline constexpr accel::Hit blocked_hit{.t = 0, .face = 0, .instance = 0};

/// Shares the batches of a set among the threads, each with a `Scratch` of its own, and returns the seconds
/// of the busiest. `trace_batch(scratch, rays, hits)` times only its library's calls: it first copies the
/// rays into that library's layout, where they are in cache, as rays that a renderer has just made would be.
template <class Scratch, class TraceBatch>
double trace_in_batches(const RaySet& set, std::span<accel::Hit> hits, const TraceBatch& trace_batch) {
    tbb::enumerable_thread_specific<Scratch> scratch;
    tbb::enumerable_thread_specific<double> seconds(0.0);
    tbb::parallel_for(std::size_t{0}, set.rays.size(), batch_size, [&](std::size_t first) {
        const std::size_t count = std::min(batch_size, set.rays.size() - first);
        seconds.local() += trace_batch(scratch.local(), std::span(set.rays).subspan(first, count),
                                       hits.empty() ? hits : hits.subspan(first, count));
    });
    return seconds.combine([](double a, double b) { return std::max(a, b); });
}

}  // namespace raykiln::bench

#pragma once

#include <cstddef>

#include "raykiln/accel/isa.h"

namespace raykiln {

struct AlbedoTable;
struct Guides;
struct PathQueue;
struct Queues;
struct SampleQueue;
struct Stage;

/// The wide steps of the renderer, for one instruction set.
struct Kernels {
    /// Appends a path with a camera ray for each sample.
    void (*start_paths)(const Stage&, const SampleQueue&, PathQueue&);

    /// Shades the hits of the paths from `first` on: queues the light that they found and their shadow rays,
    /// gives them their next rays, and removes those that end. The others keep their order.
    void (*shade_paths)(const Stage&, Queues&, std::size_t first);

    /// For the hits of the paths from `first` on.
    void (*find_guides)(const Stage&, const PathQueue&, std::size_t first, Guides&);

    void (*tabulate_albedo)(AlbedoTable&);

    /// Adds the layers for glass of the indices between two, seen from either side.
    void (*tabulate_glass)(AlbedoTable&, float least_ior, float most_ior);
};

[[nodiscard]] Kernels kernels_for(accel::Isa isa);

}  // namespace raykiln

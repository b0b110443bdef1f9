#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "caustics/manifold_records.h"
#include "caustics/photon_records.h"
#include "raykiln/accel/isa.h"
#include "raykiln/accel/ray.h"
#include "simd/columns.h"

namespace raykiln {

class Geometry;
class MaterialTable;
struct AlbedoTable;
struct CrossingBatch;
struct DenoiserFeatures;
struct RenderContext;

/// The SIMD stages of the renderer, for one instruction set.
struct Kernels {
    /// Appends a path with a camera ray for each sample.
    void (*start_paths)(const RenderContext&, const SampleQueue&, PathQueue&);

    /// Shades the hits of the paths from `first` on: queues the light that they found and their shadow rays,
    /// gives them their next rays, and removes those that end.
    void (*shade_paths)(const RenderContext&, PathQueue&, std::size_t first, LightQueues&);

    /// Chooses the point of each beam at which lights are sampled.
    void (*place_beam_points)(const RenderContext&, BeamQueue&);

    /// Describes the glass at the hits of a queue, and finds the ways through it. Here and below, each list
    /// has an entry for each path, and `max_lanes` to spare.
    void (*pass_interfaces)(const RenderContext&, const PathQueue&, Interface*, Passage*);

    /// Betters the directions of the shots that are not solved, and measures the magnification of all.
    void (*aim_shots)(const InterfaceLists&, std::span<Shot>, bool is_first_guess);

    /// Queues what the vertices scatter of the light that walks have brought them.
    void (*shade_refracted_light)(const RenderContext&, const PathQueue&, const RefractedSample*,
                                  ContributionQueue&);

    void (*choose_photon_lights)(const RenderContext&, std::span<PhotonStart>, bool is_distant);

    void (*scatter_photons)(const RenderContext&, const PathQueue&, PhotonBounce*);

    /// For the hits of those paths from `first` on that the features mark as wanted.
    void (*find_denoiser_features)(const RenderContext&, const PathQueue&, std::size_t first,
                                   DenoiserFeatures&);

    /// Evaluates the materials at the batch's hits.
    void (*evaluate_crossings)(const RenderContext&, CrossingBatch&);

    /// The radiance that light sampling counts at the first `count` points of faces.
    void (*find_emission)(const Geometry&, const MaterialTable&,
                          const std::array<accel::Hit, max_lanes>& points, std::size_t count,
                          Columns3<max_lanes>& radiance);

    void (*tabulate_albedo)(AlbedoTable&);

    /// Adds the layers for glass of the indices between two, seen from either side.
    void (*tabulate_glass)(AlbedoTable&, float least_ior, float most_ior);
    void (*tabulate_anisotropy)(AlbedoTable&);
    void (*tabulate_sheen)(AlbedoTable&);
};

[[nodiscard]] Kernels kernels_for(accel::Isa isa);

}  // namespace raykiln

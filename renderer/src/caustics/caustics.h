#pragma once

// Caustics are the light of small lamps that reaches a point by sharp scatterings alone, which a path would
// seldom or never find. Manifold walks bring what goes straight through calm glass, and photons bring all the
// rest.

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "caustics/emission_density.h"
#include "caustics/photon_map.h"
#include "caustics/sources.h"

namespace raykiln {

/// How the photons of one map are sent out and gathered.
struct PhotonPlan {
    /// Over the casters' curve, which is laid out once for the distant lights and once for the local ones, if
    /// the scene has both.
    EmissionDensity density{};
    /// How many are sent out for each sample of all the pixels.
    double photons_per_sample = 0;
    GatherRadii radii{};
};

/// What a pilot run has learnt of the caustics in one view.
struct Caustics {
    explicit Caustics(const CausticSources& prepared) : sources(prepared) {}

    const CausticSources& sources;

    /// The areas of lamps count as so many times what they are, in `small_solid_angle`.
    float lamp_scale = 1;

    /// For each `RenderContext::refractor_at`, 1 if manifold walks go through it. They do if they find nearly
    /// all of its light, as through a pane, a bulb or still water.
    std::vector<std::uint8_t> is_calm{};
    bool any_calm = false;

    /// See `CausticSources::patch_shares_near`.
    std::vector<double> patch_shares{};
    /// One for each `Detail`.
    std::array<PhotonPlan, details.size()> plans{};

    /// The latest photons, by their first sample. Passes often end before their last.
    mutable std::mutex latest_mutex;
    mutable std::uint32_t latest_first = 0;
    mutable std::shared_ptr<const PhotonMaps> latest{};
};

}  // namespace raykiln

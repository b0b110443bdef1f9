#pragma once

// A photon does not start by choosing a direction from its light, which would mostly miss the glass. It
// chooses a point of a caster, and samples a light from there as a path would.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "caustics/manifold_walker.h"
#include "caustics/photon_map.h"
#include "caustics/photon_records.h"
#include "integrator/ray_caster.h"

namespace raykiln {

/// Photons that are spread evenly over the emission density.
struct PhotonSet {
    Detail detail = fine_detail;
    std::uint32_t seed = 0;
    std::uint32_t count = 0;
    /// If this is set, a photon that leaves the scene is deposited as a *miss* where it passes nearest to it.
    std::optional<V3f> target{};
    bool measures_glare = false;
};

/// A photon where it lands.
struct Deposit {
    static constexpr std::uint32_t no_refractor = 0xFFFFFFFF;

    /// Its power is for a set of one.
    Photon photon{};
    std::uint32_t number = 0;
    /// About the radiance that a path would see, if it took the photon's way back. Only if the set asks.
    float glare = 0;
    bool is_distant = false;
    /// The last glass on its way, if it has only gone through glass.
    std::uint32_t refractor = no_refractor;
    /// The part of it that manifold walks bring too.
    float walked = 0;
    bool is_miss = false;
};

/// One thread's photons.
class PhotonTracer {
public:
    /// The most that one call takes.
    static constexpr std::uint32_t batch_size = 2 * wave_size;

    explicit PhotonTracer(const RenderContext& context);

    /// Appends the deposits of a set's photons from `first` to `end`.
    void trace(const PhotonSet& set, std::uint32_t first, std::uint32_t end, std::vector<Deposit>& deposits);

private:
    /// One photon's way from its light.
    struct Flight {
        std::uint32_t number = 0;
        FaceId first_face{};
        Rgb power{0};
        LightSize light{};
        /// A local light's point.
        V3f source{0};
        /// Toward the light from the first face: a unit vector, and the distance.
        V3f to_light{0};
        float first_length = 0;
        float length = 0;
        /// The sum of `PhotonBounce::blur` so far.
        float blur = 0;
        /// Whether it has only gone through glass. If so, the last of that, and the facets of all.
        bool is_refracted = true;
        std::uint32_t refractor = Deposit::no_refractor;
        std::array<V2f, most_interfaces> slopes{};
    };

    /// A deposit that a walk may find too.
    struct Query {
        std::size_t deposit = 0;
        std::uint32_t flight = 0;
    };

    void choose_lights(const PhotonSet& set, std::uint32_t first, std::uint32_t end, Reach reach);
    void start_flights(Reach reach);
    void advance(const PhotonSet& set, Reach reach, std::vector<Deposit>& deposits);
    void deposit(std::size_t i, const PhotonSet& set, Reach reach, std::vector<Deposit>& deposits);
    [[nodiscard]] float glare_of(std::size_t i) const;
    [[nodiscard]] Deposit miss_of(std::size_t i, const V3f& target) const;
    [[nodiscard]] bool goes_on(std::size_t i) const;
    void ask_walk(std::size_t i, Reach reach, std::vector<Deposit>& deposits);
    void run_walks(Reach reach, std::vector<Deposit>& deposits);

    const RenderContext& context_;
    RayCaster caster_;
    ShadowCaster shadows_;
    ManifoldWalker walker_;

    std::vector<CasterPoint> points_;
    std::vector<Flight> flights_;
    Column<PhotonStart> starts_{};
    /// A slot is the number of a flight.
    PathQueue photons_{};
    Column<PhotonBounce> bounces_{};
    /// Photons take no light from additive surfaces.
    ContributionQueue ignored_{};

    /// To the lights: first from the casters, and then from deposits.
    ShadowQueue to_lights_{};
    std::vector<Query> queries_;
    RefractedShadows refracted_;
    std::vector<Connection> connections_;
};

}  // namespace raykiln

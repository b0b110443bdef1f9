#pragma once

// What the steps of a wavefront hand to each other.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "caustics/small_lights.h"
#include "integrator/path_state.h"
#include "raykiln/accel/ray.h"
#include "simd/columns.h"

namespace raykiln {

/// How many paths start together. `accel` is at full speed from about this many rays, and the queues still
/// leave most of a core's cache to the tree.
inline constexpr std::size_t wave_size = 1024;

/// A wave joins whenever fewer than a wave of paths are left.
inline constexpr std::size_t queue_capacity = 2 * wave_size + max_lanes;

template <class T>
using Column = std::array<T, queue_capacity>;

/// The samples that a wave starts.
struct SampleQueue {
    std::size_t size = 0;
    /// The slot of the first; the others follow.
    std::uint32_t first_slot = 0;
    Column<std::uint32_t> x{};
    Column<std::uint32_t> y{};
    Column<std::uint32_t> index{};
};

/// The paths under way. `PathSorter` must move all that they carry.
struct PathQueue {
    std::size_t size = 0;
    /// Directions have unit length.
    Column<accel::Ray> rays{};
    Column<accel::Hit> hits{};
    /// At a hit on glass that does not bend it, the chance that the ray had of going straight through
    /// instead.
    Column<float> pass_through_chance{};
    Columns3<queue_capacity> throughput{};
    /// The density with which the ray's direction was sampled; infinite if light sampling cannot find it.
    Column<float> pdf{};
    /// See `DistantSampler`. Kept only if an environment is sampled.
    Column<float> environment_ratio{};
    /// What roulette multiplies the throughput by. It takes out the albedo of the first surface, and the
    /// scaling by refraction that the way out of the glass will undo.
    Column<float> importance{};
    /// The scatterings so far.
    Column<std::uint32_t> depth{};
    Column<std::uint32_t> sampler_seed{};
    Column<std::uint32_t> reversed_index{};
    /// The `Receiver` that the ray left. Kept only if emitters are sampled.
    Columns3<queue_capacity> last_position{};
    Columns3<queue_capacity> last_normal{};
    Column<float> last_least_cosine{};
    /// For a camera ray, 1 if `SubpixelSampler` has counted the emission at its hit.
    Column<std::uint32_t> hit_subpixel_emitter{};
    /// Where the sample's radiance is summed.
    Column<std::uint32_t> slot{};

    /// These are kept only if `RenderContext::tracks_path_state`. The interior is that at the ray's origin,
    /// and once it has been cast, that at its end.
    Column<Interior> interior{};
    Column<Arrival> arrival{};
    Column<History> history{};

    /// Appends what it takes to light the vertices of other paths. Returns the place of the first.
    std::size_t add_copies(const PathQueue& from, std::size_t first, std::size_t count);
};

/// Stretches of the paths' rays in media. Lights are sampled at one point of each.
struct BeamQueue {
    struct Stretch {
        Rgb extinction{0};
        float start = 0;
        Rgb scattering{0};
        float length = 0;
    };

    PathQueue points{};
    Column<Stretch> media{};
};

/// Linear RGB and alpha.
using SampleValue = std::array<float, 4>;

struct Contribution {
    Rgb radiance{0};
    std::uint32_t slot = 0;
};

struct ContributionQueue {
    std::size_t size = 0;
    Column<Contribution> items{};
};

/// The ways from a surface to where the terminator offset has moved the start of shadow rays. They must be
/// free too.
struct OffsetRayQueue {
    std::size_t size = 0;
    Column<accel::Ray> rays{};
    Column<std::uint32_t> shadow_ray{};
};

/// A light sample, apart from the vertex that took it. Kernels store it in groups of four words.
struct alignas(16) Aim {
    /// Radiance over density.
    Rgb weight{0};
    /// The vertex's place in the queue that was shaded.
    std::uint32_t path = 0;
    /// The size is infinite if no manifold walk is to go there.
    alignas(16) LightSize light{};
};

/// Light that counts if its ray is not blocked.
struct ShadowQueue {
    ContributionQueue light{};
    Column<accel::Ray> rays{};
    /// The weight against BSDF sampling that the light has been multiplied by.
    Column<float> mis_weight{};
    OffsetRayQueue offsets{};
    Column<std::uint8_t> blocked{};
    /// At the ray's origin. It is kept only if paths keep theirs.
    Column<Interior> interior{};
    /// Kept only with caustics.
    Column<Aim> aim{};
};

/// Light, and the rays that decide whether it counts.
struct GatherQueue {
    ContributionQueue light{};
    Column<accel::Ray> rays{};
    Column<std::uint8_t> blocked{};
};

/// A shadow catcher takes so many samples of the distant lights where those are several.
inline constexpr std::size_t catcher_distant_samples = 4;

/// Its rays: one by the cosine, one to the local lights, and those.
using CatcherQueues = std::array<GatherQueue, 2 + catcher_distant_samples>;

struct Guide;
class LessonRecorder;

/// The recorder is null unless the paths are trials.
struct Guiding {
    const Guide* guide = nullptr;
    LessonRecorder* recorder = nullptr;
};

struct PhotonMaps;
struct Importon;

/// What paths do where they would gather photons. With neither, they do nothing.
struct Gathering {
    const PhotonMaps* photons = nullptr;
    /// Records those points.
    std::vector<Importon>* importons = nullptr;
};

/// The light that shading finds.
struct LightQueues {
    /// Light that the paths ran into.
    ContributionQueue emission{};
    /// The same for the colours of unlit and additive surfaces, which are not sampled as lights.
    ContributionQueue unlit_emission{};
    /// In a picture with coverage, the throughput of the paths that see what it will be put over.
    ContributionQueue background{};
    ShadowQueue to_distant{};
    ShadowQueue to_local{};
    GatherQueue to_photons{};
    Gathering gathering{};
    Guiding guiding{};
    /// Null without a shadow catcher.
    CatcherQueues* catcher = nullptr;
};

}  // namespace raykiln

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lights/emitters.h"
#include "lights/environment.h"
#include "lights/light_tree.h"

namespace raykiln {

/// A distant disc, or with no radius a directional light.
struct Sun {
    /// A unit vector.
    V3f toward{0};
    float sin_radius = 0;
    /// 1 - cos of the radius.
    float cap_height = 0;
    /// In solid angle; infinite for a directional light.
    float pdf = 0;
    /// Radiance times solid angle.
    Rgb flux_density{0};
    /// Its part of all the suns' brightness.
    float share = 0;
};

/// A point light, a spot light or an emitting triangle. Kernels load it in groups of four words.
struct alignas(32) LocalLight {
    enum Flag : std::uint32_t {
        /// Scattered rays can hit it.
        found_by_paths = 1,
        two_sided = 2,
        /// `MaterialTable::emitted` takes the place of `strength`.
        varies = 4
    };

    /// A triangle's first corner.
    V3f position{0};
    /// 0 for a point.
    float area = 0;

    V3f edge1{0};
    std::uint32_t flags = 0;

    V3f edge2{0};
    /// Where it varies, an index into `LightTable::sources`.
    std::uint32_t source = 0;

    /// Intensity, or radiance.
    Rgb strength{0};
    /// How far in front of a triangle a shadow ray must stop, for the rounding of the triangle's points.
    float clearance = 0;

    /// A triangle's normal, or where a spot points.
    V3f axis{0};

    /// A spot's s is `(cos - cos_outer) * sharpness`, kept in [0, 1]. With no axis, these give 1.
    float cos_outer = -1;
    float sharpness = 1;
    float softening_squared = 0;
    float inverse_range_squared = 0;
};

/// The lights that are made from the faces of a `Piece`.
struct PieceLights {
    /// Null if there are none.
    const std::uint32_t* rank_of_face = nullptr;
    std::uint32_t first = 0;
};

/// A scene's lights in world space.
struct LightTable {
    /// The scene and the world must outlive the table.
    LightTable(const Scene& scene, const World& world, const MaterialTable& materials, Warnings& warnings);
    LightTable(const LightTable&) = delete;
    LightTable& operator=(const LightTable&) = delete;
    ~LightTable() = default;

    [[nodiscard]] bool samples_distant_lights() const { return !suns.empty() || environment_share > 0; }
    [[nodiscard]] bool samples_local_lights() const { return !tree.nodes.empty(); }
    [[nodiscard]] bool samples_emitters() const { return samples_local_lights() && !emitters.empty(); }

    /// An index into `locals`, or `no_light`.
    [[nodiscard]] std::uint32_t light_at(const accel::Hit& hit) const {
        const PieceLights& piece = pieces[hit.instance];
        const std::uint32_t rank = piece.rank_of_face != nullptr ? piece.rank_of_face[hit.face] : no_light;
        return rank == no_light ? no_light : piece.first + rank;
    }

    /// Uniform, so that the BSDF's own sampling is the best there is for it.
    Rgb sky{0};
    std::vector<Sun> suns{};
    std::optional<Environment> environment{};
    /// The chance that it is sampled in place of the suns.
    float environment_share = 0;
    /// What camera rays see in place of the sky and the environment.
    std::optional<Environment> backdrop{};

    std::vector<LocalLight> locals{};
    LightTree tree{};
    std::vector<FacePoint> sources{};
    Emitters emitters{};
    /// One for each piece of the world, if there are any emitters.
    std::vector<PieceLights> pieces{};
    /// The largest `Pose::skew` of an emitter.
    float skew = 1;

    /// Whether shadow rays from neighbouring points make a narrow bundle.
    bool suns_are_narrow = false;
    bool locals_are_narrow = false;
};

}  // namespace raykiln

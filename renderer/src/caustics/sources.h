#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "lights/distant_lights.h"
#include "lights/local_lights.h"
#include "materials/sharpness.h"

namespace raykiln {

/// Whether any of them may be left to the caustics.
[[nodiscard]] bool has_small_lights(const DistantLights& lights);

/// A point at which a photon is aimed.
struct CasterPoint {
    FaceId face{};
    V3f position{0};
    /// A unit vector.
    V3f normal{0};
    /// How much area the point stands for, for each unit of the number that chose it.
    double area = 0;
    /// From this far off the face, a ray is clear of all that coincides with it.
    float clearance = 0;
};

/// What makes caustics: small lights, and the *casters*, which are the faces that may scatter sharply.
class CausticSources {
public:
    /// The geometry must outlive it.
    CausticSources(const Scene& scene, const Geometry& geometry, const LocalLights& lights,
                   bool has_small_distant);

    [[nodiscard]] bool empty() const { return instances_.empty(); }

    /// Where the share of each patch of the casters ends. Half goes by how large it looks from the points, so
    /// that a window is not lost beside the sea.
    [[nodiscard]] std::vector<double> patch_shares_near(std::span<const V3f> points) const;

    /// A curve that fills the casters, for `u` in [0, 1). Near numbers mostly give near points.
    [[nodiscard]] CasterPoint point_at(double u, const std::vector<double>& patch_shares) const;

    bool has_distant = false;
    bool has_local = false;
    /// Whether any light is a point or a direction, or is hidden from the paths.
    bool has_unreachable_local = false;
    /// No emitter has more radiance.
    double brightest_lamp = 0;
    /// Whether any caster is more than glossy.
    bool has_specular = false;

private:
    /// Faces that follow each other on the curve.
    struct Patch {
        Box3f bounds{};
        double area = 0;
        /// Where their part of [0, 1] ends.
        double end = 0;
    };

    struct MeshCasters {
        std::vector<std::uint32_t> faces{};
        /// Where each face's share of [0, 1] ends.
        std::vector<double> ends{};
        double area = 0;
        double root_area = 0;
        std::vector<Patch> patches{};
        bool has_specular = false;
    };

    static MeshCasters find_mesh_casters(const Mesh& mesh, std::span<const Sharpness> sharpness,
                                         std::size_t most_patches);
    void place_patches();
    void measure_lamps(const LocalLights& lights);
    void find_casters(std::span<const Sharpness> sharpness);

    const Geometry* geometry_;
    std::unordered_map<const Mesh*, MeshCasters> meshes_;
    /// Those that have casters, and where their shares end.
    std::vector<std::uint32_t> instances_;
    std::vector<double> instance_ends_;
    std::vector<Patch> patches_;
};

}  // namespace raykiln

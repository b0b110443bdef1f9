#include "media/named_media.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "raykiln/scene/internal/limits.h"

namespace raykiln {
namespace {

/// Near the six axes, but along no wall.
constexpr std::array<V3f, 6> probe_directions{V3f(0.03F, 1, 0.05F),    V3f(0.05F, 0.03F, 1),
                                              V3f(1, 0.05F, 0.03F),    V3f(-0.03F, -1, -0.05F),
                                              V3f(-0.05F, -0.03F, -1), V3f(-1, -0.05F, -0.03F)};

/// A face that lies behind an opaque one may be that of another room.
enum class Evidence : std::uint8_t { none, behind_opaque_face, in_sight };

}  // namespace

MediumBoundaries::MediumBoundaries(const Scene& scene, const Geometry& geometry)
    : scene_(scene), hulls_(scene.media.size()) {
    Box3f box = geometry.bounds();
    for (const Camera& camera : scene.cameras) {
        box.extendBy(V3f(camera.eye - geometry.origin()));
    }
    const V3f reach(box.size().length());
    surroundings_ = {box.center() - reach, box.center() + reach};
}

void MediumBoundaries::add(const Shell& shell, const RenderInstance& instance) {
    const Material& material = scene_.materials[shell.material];
    if (material.conventions != Conventions::pbrt || material.inside_medium == material.outside_medium) {
        return;
    }
    const Transform transform = instance.transform.value_or(Transform(M44d()));
    const double scale = std::cbrt(std::abs(transform.determinant()));
    const V3d facing = facing_of(shell, transform);
    for (const auto& [number, side] :
         {std::pair(material.inside_medium, 1.0), std::pair(material.outside_medium, -1.0)}) {
        if (number != no_medium) {
            Hull& hull = hulls_[number];
            hull.bounds.extendBy(transform.bounds(shell.bounds));
            hull.area += shell.area * scale * scale;
            hull.area_vector += facing * (side * shell.area_vector.length() * scale * scale);
            const double volume = shell.is_closed() ? side * shell.volume * scale * scale * scale : 0;
            hull.volume = std::abs(volume) > std::abs(hull.volume) ? volume : hull.volume;
            hull.always_refracts = hull.always_refracts && material.ior.factor != 1;
        }
    }
}

Medium MediumBoundaries::medium(std::uint32_t number, const MajorantGrid* grid) const {
    const NamedMedium& named = scene_.media[number];
    if (grid != nullptr) {
        const float density = std::min(grid->greatest_density(),
                                       max_strength / max_channel(named.absorption + named.scattering));
        return {named.absorption * density,
                named.scattering * density,
                named.anisotropy,
                grid->bounds(),
                false,
                false,
                grid};
    }
    const Hull& hull = hulls_[number];
    const bool is_closed = hull.area > 0 && hull.volume >= 0 && hull.area_vector.length() <= 0.01 * hull.area;
    if (!is_closed) {
        return {named.absorption, named.scattering, named.anisotropy, surroundings_};
    }
    const float diagonal = hull.bounds.size().length();
    const V3f margin(diagonal / 256);
    const bool is_dense =
        hull.always_refracts && max_channel(named.scattering) * diagonal > dense_optical_size;
    return {named.absorption, named.scattering,
            named.anisotropy, {hull.bounds.min - margin, hull.bounds.max + margin},
            is_dense,         is_dense};
}

std::vector<std::uint32_t> find_named_media(const Solids& solids, const Geometry& geometry,
                                            std::span<const accel::Ray> rays, std::uint32_t fallback,
                                            accel::Isa isa) {
    std::vector<std::uint32_t> media(rays.size(), fallback);
    std::vector<Evidence> evidence(rays.size(), Evidence::none);
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        if (solids.media_bounds().intersects(to_vector(rays[i].origin))) {
            open.push_back(i);
        } else {
            media[i] = no_medium;
        }
    }
    std::vector<accel::Ray> probes;
    std::vector<accel::RayHit> hits;
    // The first probe looks back, since a ray mostly starts on a surface.
    for (std::size_t round = 0; round <= probe_directions.size() && !open.empty(); ++round) {
        probes.clear();
        for (const std::size_t i : open) {
            const V3f direction = round == 0 ? -to_vector(rays[i].direction) : probe_directions[round - 1];
            probes.push_back(
                {.origin = rays[i].origin, .direction = to_array(direction), .mask = any_face_mask});
        }
        geometry.bvh().intersect_all(probes, hits, {.isa = isa});
        Evidence strength = Evidence::in_sight;
        for (std::size_t h = 0; h < hits.size(); ++h) {
            const auto& [probe, hit] = hits[h];
            strength = h == 0 || hits[h - 1].ray != probe ? Evidence::in_sight : strength;
            const std::uint32_t solid = solids.at(hit);
            if (solid == no_solid) {
                strength = Evidence::behind_opaque_face;
            } else if (solids[solid].changes_medium() && strength > evidence[open[probe]]) {
                const bool is_in_front = solids.is_entered(solid, hit, to_vector(probes[probe].direction));
                media[open[probe]] = is_in_front ? solids[solid].outside_medium : solids[solid].inside_medium;
                evidence[open[probe]] = strength;
            }
        }
        std::erase_if(open, [&](std::size_t i) { return evidence[i] == Evidence::in_sight; });
    }
    return media;
}

}  // namespace raykiln

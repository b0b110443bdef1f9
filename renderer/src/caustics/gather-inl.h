// The photons around a vertex, as one more light: one of them is chosen to stand for all, so the BSDF is
// evaluated once, and one short ray tells whether a wall is in between.

#if defined(RAYKILN_RENDERER_GATHER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_GATHER_INL_H
#undef RAYKILN_RENDERER_GATHER_INL_H
#else
#define RAYKILN_RENDERER_GATHER_INL_H
#endif

#include <bit>
#include <optional>

#include "caustics/photon_chooser-inl.h"
#include "integrator/vertex-inl.h"
#include "lights/light_sample-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// The radius at the first samples, in footprints of a pixel. A ball in a medium is met by fewer photons than
/// a disc on a surface, but it must stay well within a mean free path.
inline constexpr float surface_gather_radius = 1.25F;
inline constexpr float medium_gather_radius = 4;
inline constexpr float most_gather_optical_radius = 0.25F;

/// Noise tells less after a rough bounce, and the many steps of a walk each count for little.
inline constexpr float later_importon_share = 0.25F;
inline constexpr std::uint32_t deepest_importon = 16;

RAYKILN_WIDE Float gather_radius(const RenderContext& context, const PathState& state, Mask in_medium) {
    const Float on_surface = surface_gather_radius * state.footprint();
    if (!any(in_medium)) {
        return on_surface;
    }
    const PerLane<std::uint32_t> solids = per_lane(as_uint(state.interior_after(first_lanes(0)).xyz.x));
    PerLane<float> extinction{};
    for (std::uint32_t bits = lane_bits(in_medium); bits != 0; bits &= bits - 1) {
        const int lane = std::countr_zero(bits);
        const Rgb own = context.media.in({{solids[lane]}}).extinction();
        extinction[lane] = std::max({own.x, own.y, own.z});
    }
    return select(
        in_medium,
        min(medium_gather_radius * state.footprint(), most_gather_optical_radius / load(extinction.data())),
        on_surface);
}

inline HWY_NOINLINE void record_importons(const Path& path, const PathState& state, const Scattering& bsdf,
                                          Float radius, Mask wanted, std::vector<Importon>& importons) {
    // Gloss shows light whatever its base colour is.
    constexpr float least_albedo = 0.05F;
    const Float response =
        select(bsdf.in_medium, 1 / (4 * pi), max(sum(bsdf.matte.albedo) / 3, least_albedo) / pi);
    const PerLane<float> weights = per_lane(sum(path.throughput) / 3 * response *
                                            select(state.has_receiver(), Float(later_importon_share), 1));
    const PerLane<float> radii = per_lane(radius);
    const std::uint32_t coarse = lane_bits(state.has_coarse_detail());
    Columns3<lanes> positions;
    store(bsdf.surface.position, positions);
    for (std::uint32_t bits = lane_bits(wanted & (path.depth < deepest_importon)); bits != 0;
         bits &= bits - 1) {
        const int lane = std::countr_zero(bits);
        importons.push_back({positions.at(lane), radii[lane], weights[lane],
                             (lane_bits(bsdf.in_medium) >> lane & 1U) != 0, details[coarse >> lane & 1U]});
    }
}

/// A photon for each lane, or else black.
struct GatheredPhotons {
    Columns3<lanes> position;
    Columns3<lanes> direction;
    Columns3<lanes> density;
    PerLane<float> solid_angle{};
    PerLane<std::uint32_t> scatterings{};
};

inline HWY_NOINLINE GatheredPhotons choose_photons(const PhotonMaps& maps, const Path& path,
                                                   const Scattering& bsdf, Mask is_coarse, Float radius,
                                                   UInt most_scatterings, Mask wanted) {
    Columns3<lanes> positions;
    Columns3<lanes> normals;
    store(bsdf.surface.position, positions);
    store(zero_unless(~bsdf.in_medium, bsdf.surface.normals.geometric), normals);
    const PerLane<float> radii = per_lane(radius);
    const PerLane<std::uint32_t> most = per_lane(most_scatterings);
    const Sampler sampler = path.sampler.branch(Branch::photons);
    const PerLane<std::uint32_t> random =
        per_lane(hash(hash(sampler.seed + path.depth) + sampler.reversed_index));
    const std::uint32_t both_sides = lane_bits(bsdf.transmits);
    const std::uint32_t coarse = lane_bits(is_coarse);
    std::array<std::optional<PhotonChooser>, lanes> choosers;
    const auto for_each_lane = [&](const auto& step) HWY_ATTR {
        for (std::uint32_t bits = lane_bits(wanted); bits != 0; bits &= bits - 1) {
            step(std::countr_zero(bits));
        }
    };
    for_each_lane([&](int lane) HWY_ATTR {
        choosers[lane].emplace(maps[coarse >> lane & 1U],
                               PhotonSearch{positions.at(lane), normals.at(lane), radii[lane],
                                            (both_sides >> lane & 1U) != 0, most[lane], random[lane]});
    });
    for_each_lane([&](int lane) HWY_ATTR { choosers[lane]->find_cells(); });
    for_each_lane([&](int lane) HWY_ATTR { choosers[lane]->choose(); });
    GatheredPhotons found;
    for_each_lane([&](int lane) HWY_ATTR {
        if (const auto [photon, scale] = choosers[lane]->chosen(); photon != nullptr) {
            found.position.set(lane, photon->position);
            found.direction.set(lane, photon->direction);
            found.density.set(lane, photon->power * scale);
            found.solid_angle[lane] = photon->solid_angle;
            found.scatterings[lane] = photon->scatterings;
        }
    });
    return found;
}

/// Those of the wanted lanes in which a search may find a photon.
RAYKILN_WIDE Mask may_find_photons(const PhotonMap& map, const Vec3& point, Float radius, Mask wanted) {
    wanted = wanted & (max(max_component(broadcast(map.bounds.min) - point),
                           max_component(point - broadcast(map.bounds.max))) < radius);
    const auto& [corner, words] = map.occupancy;
    if (words.empty() || !any(wanted)) {
        return wanted;
    }
    const CellIndex& cells = map.cells;
    UInt level = static_cast<std::uint32_t>(cells.bottom_level());
    Float scale = 1 / cells.cell_size(cells.bottom_level());
    for (int below = cells.bottom_level(); below < cells.top_level(); ++below) {
        const Mask is_wider = radius > cells.cell_size(below) / 2;
        level = select(is_wider, level + 1U, level);
        scale = select(is_wider, scale * 0.5F, scale);
    }
    const Vec3 place = (point - broadcast(corner)) * scale;
    const auto term = [](Float coordinate, std::size_t axis) HWY_ATTR {
        return truncate(min(max(coordinate, 0), 0x1p30F)) * Occupancy::axis_factors[axis];
    };
    const UInt bit = hash(term(place.x, 0) + term(place.y, 1) + term(place.z, 2) + level);
    const UInt word = gather(words.data(), (bit >> 5) & static_cast<std::uint32_t>(words.size() - 1));
    return wanted & (((word >> (bit & 31U)) & 1U) > 0U);
}

/// Queues the light of the photons around the vertices in the lanes of `is_lit`.
inline HWY_NOINLINE void gather_caustics(const RenderContext& context, const Path& path,
                                         const PathState& state, const Scattering& bsdf, Mask is_lit,
                                         LightQueues& lights) {
    const Surface& surface = bsdf.surface;
    const Float full_radius = gather_radius(context, state, is_lit & bsdf.in_medium);
    const Mask receives = is_lit & ~(bsdf.is_sharp_mirror & state.has_receiver()) & (full_radius > 0);
    if (lights.gathering.importons != nullptr) {
        record_importons(path, state, bsdf, full_radius, receives, *lights.gathering.importons);
    }
    const PhotonMaps* maps = lights.gathering.photons;
    if (maps == nullptr) {
        return;
    }
    const PhotonMap& fine = (*maps)[fine_detail];
    const PhotonMap& coarse = (*maps)[coarse_detail];
    const Mask is_coarse = state.has_coarse_detail();
    // Photons land on floats too.
    const Float radius = max(full_radius * select(is_coarse, Float(coarse.radius_scale), fine.radius_scale),
                             4 * surface.clearance);
    const Mask wanted = may_find_photons(coarse, surface.position, radius, receives & is_coarse) |
                        may_find_photons(fine, surface.position, radius, receives & ~is_coarse);
    if (!any(wanted)) {
        return;
    }
    const std::uint32_t max_depth =
        context.settings.max_depth.value_or(std::numeric_limits<std::uint32_t>::max());
    const GatheredPhotons found =
        choose_photons(*maps, path, bsdf, is_coarse, radius, max_depth - 1U - path.depth, wanted);
    const Color density = load(found.density);
    if (!any(is_not_black(density))) {
        return;
    }
    // The density is for the triangle's plane, and the BSDF has a cosine of its own.
    constexpr float least_cosine = 0.02F;
    const Vec3 direction = load(found.direction);
    const Vec3 normal = zero_unless(~bsdf.in_medium, surface.normals.geometric);
    const Float cosine = select(bsdf.in_medium, 1, dot(direction, normal));
    const BsdfValue response = bsdf.evaluate(direction);
    const Float share = caustic_share(load(found.solid_angle.data()) * lobe_sharpness(response.pdf));
    const Color radiance =
        path.throughput * response.value * density * (share / max(abs(cosine), least_cosine));
    const Mask useful = is_not_black(density) & (response.pdf > 0) & is_not_black(radiance) &
                        ~state.keeps_receiver(bsdf.turn_toward(direction));

    // The way to the photon keeps above a curved surface.
    const Vec3 origin = surface.origin_toward(direction);
    const Vec3 offset = load(found.position) - surface.position;
    const Float side = copy_sign(1, cosine);
    const Float height = dot(offset, normal) * side;
    const Vec3 way = mul_add(normal, side * (max(2 * height, 0) - height + 0.1F * length(offset)), offset);
    const Packer pack(useful);
    GatherQueue& queue = lights.to_photons;
    store_rays({origin, way, 1}, pack, &queue.rays[queue.light.size]);
    append(queue.light, pack,
           clamped(context.settings, radiance, path.depth + 1U + load(found.scatterings.data())), path.slot);
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#include "media/solids.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>

#include "media/named_media.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln {
namespace {

/// Their table takes about 1 GB.
constexpr std::size_t max_solids = 1U << 23U;

/// The search for what hollows lie in compares this many boxes at most, which takes about a second.
constexpr std::size_t most_box_tests = 1U << 28U;

/// A solid before its number is known.
struct PlacedShell {
    Solid solid{};
    /// The smallest wins.
    double size = 0;
    /// Whether no shadow ray from the air gets through any of its faces unbent.
    bool always_bends = false;
};

Box3f grown(const Box3f& box, float margin) { return {box.min - V3f(margin), box.max + V3f(margin)}; }

PlacedShell place_shell(const Shell& shell, const RenderInstance& instance, const Material& material,
                        const V3f& up, const Box3f& scene_bounds) {
    const Transform transform = instance.transform.value_or(Transform(M44d()));
    const Box3f box = transform.bounds(shell.bounds);
    const float diagonal = box.size().length();
    const bool is_water_surface = shell.is_flat() && facing_of(shell, transform).dot(up) > 0.9F;

    Medium medium{material.absorption, material.scattering, material.scattering_anisotropy};
    if (is_water_surface) {
        // It covers all that is below.
        medium.bounds = box;
        medium.bounds.extendBy(box.min - up * (up.dot(box.min - scene_bounds.min) + diagonal));
    } else {
        medium.bounds = grown(box, shell.is_closed() ? diagonal / 256 : diagonal);
    }
    medium.is_dense =
        material.ior.factor != 1 && max_channel(medium.scattering) * diagonal > dense_optical_size;
    medium.is_sealed = medium.is_dense && shell.is_closed() && material.alpha_mode == AlphaMode::opaque &&
                       material.visibility.shadow;

    // Faces that lie back to back enclose nothing, and so they cancel.
    const bool cancels = !shell.is_flat() && std::abs(shell.volume) < 0x1p-16 * std::pow(shell.area, 1.5);
    const bool always_bends = !cancels && std::abs(material.ior.factor - 1) > 0.01F &&
                              material.ior.texture == no_texture &&
                              material.alpha_mode == AlphaMode::opaque && material.visibility.shadow;

    if (material.conventions == Conventions::pbrt) {
        return {{.ior = material.ior.factor,
                 .is_interface = true,
                 .inside_medium = material.inside_medium,
                 .outside_medium = material.outside_medium},
                always_bends ? 0 : std::numeric_limits<double>::infinity(),
                always_bends};
    }

    const bool has_inside = !shell.is_flat() || is_water_surface;
    const double flat_size =
        has_inside ? std::pow(double{diagonal}, 3) : std::numeric_limits<double>::infinity();
    return {{.medium = medium,
             .ior = material.ior.factor,
             .surrounding_ior = has_inside ? material.ior.factor : 1,
             .is_closed = shell.is_closed(),
             .is_reversed = shell.is_closed() && shell.volume < 0},
            shell.is_flat() ? flat_size : std::abs(shell.volume * transform.determinant()),
            always_bends};
}

/// A reversed shell within another of its index is a hollow, and holds air. It only just wins over that other
/// shell, so a liquid that overlaps the wall from inside still fills it.
void find_hollows(std::vector<PlacedShell>& shells) {
    std::vector<const PlacedShell*> walls;
    for (const PlacedShell& shell : shells) {
        if (!shell.solid.is_reversed && !shell.solid.is_interface && std::isfinite(shell.size)) {
            walls.push_back(&shell);
        }
    }
    std::ranges::stable_sort(walls, {}, &PlacedShell::size);
    std::size_t tests = 0;
    for (PlacedShell& shell : shells) {
        const Box3f& box = shell.solid.medium.bounds;
        if (!shell.solid.is_reversed) {
            continue;
        }
        const auto larger = std::ranges::lower_bound(walls, shell.size, {}, &PlacedShell::size);
        const auto wall = std::find_if(larger, walls.end(), [&](const PlacedShell* other) {
            const Box3f& around = other->solid.medium.bounds;
            return ++tests > most_box_tests ||
                   (other->solid.ior == shell.solid.ior && around.intersects(box.center()) &&
                    around.size().length2() >= box.size().length2());
        });
        if (wall != walls.end()) {
            shell = {{.medium = {.bounds = box}, .is_reversed = true},
                     std::nextafter((*wall)->size, 0),
                     shell.always_bends};
        }
    }
}

}  // namespace

Solids::Solids(const Scene& scene, const Geometry& geometry)
    : camera_medium_(scene.camera_medium), up_(scene.up_axis == UpAxis::y ? V3f(0, 1, 0) : V3f(0, 0, 1)) {
    if (std::ranges::none_of(scene.materials, is_solid) && scene.media.empty()) {
        return;
    }
    std::vector<PlacedShell> placed;
    placed.reserve(find_instance_shells(scene, geometry));
    MediumBoundaries boundaries(scene, geometry);
    for (const RenderInstance& instance : geometry.instances()) {
        for (const Shell& shell : meshes_.at(instance.mesh).shells) {
            boundaries.add(shell, instance);
            placed.push_back(
                place_shell(shell, instance, scene.materials[shell.material], up_, geometry.bounds()));
        }
    }
    find_hollows(placed);

    std::vector<std::uint32_t> order(placed.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return placed[i].size; });
    numbers_.resize(placed.size());
    solids_.reserve(placed.size());
    for (const std::uint32_t i : order) {
        numbers_[i] = static_cast<std::uint32_t>(solids_.size());
        add(placed[i].solid);
        bounds_.extendBy(placed[i].solid.medium.bounds);
    }
    first_medium_ = static_cast<std::uint32_t>(solids_.size());
    for (std::uint32_t number = 0; number < scene.media.size(); ++number) {
        const std::optional<DensityGrid>& grid = scene.media[number].grid;
        add({boundaries.medium(number, grid ? &grids_.emplace_back(*grid, geometry.origin()) : nullptr)});
    }
    const auto others = std::ranges::find_if(order, [&](std::uint32_t i) { return !placed[i].always_bends; });
    if (std::all_of(others, order.end(), [&](std::uint32_t i) { return placed[i].solid.ior == 1; })) {
        refractors_ = static_cast<std::uint32_t>(others - order.begin());
    }
}

void Solids::add(const Solid& solid) {
    const Medium& medium = solids_.emplace_back(solid).medium;
    media_bounds_.extendBy(medium.is_clear() ? Box3f() : medium.bounds);
    any_scatter_ = any_scatter_ || medium.scatters();
}

/// Returns how many the instances have in all.
std::size_t Solids::find_instance_shells(const Scene& scene, const Geometry& geometry) {
    std::size_t count = 0;
    for (std::uint32_t number = 0; number < geometry.instances().size(); ++number) {
        const auto [entry, is_new] = meshes_.try_emplace(geometry.instances()[number].mesh);
        MeshShells& found = entry->second;
        if (is_new) {
            found = find_shells(geometry, number, scene.materials);
        }
        instances_.push_back({found.shells.empty() ? nullptr : found.shell_of_face.data(), count});
        count += found.shells.size();
    }
    if (count > max_solids) {
        throw Error("the scene places " + std::to_string(count) +
                    " separate pieces of solid glass; the limit is " + std::to_string(max_solids));
    }
    return count;
}

void Solids::find_interiors(const Geometry& geometry, std::span<const accel::Ray> rays,
                            std::span<Interior> interiors, accel::Isa isa) const {
    std::ranges::fill(interiors, Interior{});
    find_solids_around(geometry, rays, interiors, isa);
    if (first_medium_ < size()) {
        const std::vector<std::uint32_t> media = find_named_media(*this, geometry, rays, camera_medium_, isa);
        for (std::size_t i = 0; i < rays.size(); ++i) {
            set_medium(interiors[i], media[i]);
        }
    }
}

void Solids::find_solids_around(const Geometry& geometry, std::span<const accel::Ray> rays,
                                std::span<Interior> interiors, accel::Isa isa) const {
    std::vector<accel::Ray> upward;
    std::vector<std::size_t> askers;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        if (bounds_.intersects(to_vector(rays[i].origin))) {
            upward.push_back({.origin = rays[i].origin, .direction = to_array(up_), .mask = any_face_mask});
            askers.push_back(i);
        }
    }
    std::vector<accel::RayHit> hits;
    geometry.bvh().intersect_all(upward, hits, {.isa = isa});
    // From far above, where a ray is inside nothing, back down to the origin.
    std::vector<std::uint32_t> around;
    for (auto crossing = hits.rbegin(); crossing != hits.rend(); ++crossing) {
        const std::uint32_t solid = at(crossing->hit);
        if (solid != no_solid && !solids_[solid].is_interface &&
            solids_[solid].surrounding_ior == solids_[solid].ior) {
            if (is_entered(solid, crossing->hit, -up_)) {
                around.push_back(solid);
            } else if (const auto place = std::ranges::find(around, solid); place != around.end()) {
                around.erase(place);
            }
        }
        if (crossing + 1 == hits.rend() || crossing[1].ray != crossing->ray) {
            std::ranges::sort(around);
            for (const std::uint32_t held : around) {
                interiors[askers[crossing->ray]].enter(held);
            }
            around.clear();
        }
    }
}

}  // namespace raykiln

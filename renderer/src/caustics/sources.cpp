#include "caustics/sources.h"

#include <Imath/ImathBoxAlgo.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "caustics/small_lights.h"
#include "geometry/contact.h"
#include "geometry/morton.h"
#include "lights/brightness.h"

namespace raykiln {
namespace {

/// There are about this many patches, or one for each instance, and so many pairs of a patch and a point are
/// weighed.
constexpr std::size_t usual_patches = 1U << 12U;
constexpr std::size_t most_weighed_pairs = 1U << 18U;

/// Where the share of each of some things ends. Half goes by area. The other half goes by the roots of the
/// faces' areas, so that a finely made bulb is not lost beside a large pane.
std::vector<double> share_ends(const std::vector<Imath::V2d>& areas_and_roots) {
    Imath::V2d total(0);
    for (const Imath::V2d& sizes : areas_and_roots) {
        total += sizes;
    }
    std::vector<double> ends;
    ends.reserve(areas_and_roots.size());
    Imath::V2d sum(0);
    for (const Imath::V2d& sizes : areas_and_roots) {
        sum += sizes;
        ends.push_back((sum.x / total.x + sum.y / total.y) / 2);
    }
    return ends;
}

/// Returns the share that `u` falls in, multiplies `width` by its width, and stretches it over [0, 1) for
/// `u`.
std::size_t find_share(const std::vector<double>& ends, double& u, double& width) {
    const auto end = std::upper_bound(ends.begin(), ends.end() - 1, u);
    const double start = end == ends.begin() ? 0 : end[-1];
    u = std::min((u - start) / (*end - start), 1 - 0x1p-53);
    width *= *end - start;
    return end - ends.begin();
}

double face_area(const Corners<V3f>& corners) {
    return (V3d(corners[1]) - V3d(corners[0])).cross(V3d(corners[2]) - V3d(corners[0])).length() / 2;
}

/// Only bytes and words are sure to stay below 1.
double emission_bound(const Scene& scene) {
    double brightest = 0;
    for (const Material& material : scene.materials) {
        const auto& [factor, texture] = material.emission;
        const auto* file =
            texture != no_texture ? std::get_if<ImageTexture>(&scene.textures[texture]) : nullptr;
        const bool is_bounded =
            texture == no_texture || (file != nullptr && !(file->image && holds_floats(*file->image)));
        if (!is_bounded) {
            return std::numeric_limits<double>::max();
        }
        brightest = std::max(brightest, brightness(factor));
    }
    return brightest;
}

}  // namespace

bool has_small_lights(const DistantLights& lights) {
    const auto is_small = [](float pdf) { return pdf * small_solid_angle > 1; };
    return std::ranges::any_of(lights.suns, is_small, &Sun::pdf) ||
           (lights.environment && is_small(lights.environment->map->greatest_pdf));
}

CausticSources::CausticSources(const Scene& scene, const Geometry& geometry, const LocalLights& lights,
                               bool has_small_distant)
    : has_distant(has_small_distant), geometry_(&geometry) {
    if (std::ranges::none_of(scene.materials, could_be_sharp)) {
        return;
    }
    measure_lamps(lights);
    brightest_lamp = emission_bound(scene);
    if (has_distant || has_local) {
        find_casters(find_sharpness(scene));
    }
}

void CausticSources::measure_lamps(const LocalLights& lights) {
    // Light may go to and fro, so it can come from farther than any two points are apart.
    const float farthest = 2 * geometry_->bounds().size().length();
    const auto least = std::ranges::min_element(lights.lamp_areas);
    has_local = lights.are_sampled() && LightSize{*least, 0}.is_small_at(farthest);
    has_unreachable_local = has_local && *least == 0;
}

CausticSources::MeshCasters CausticSources::find_mesh_casters(const Mesh& mesh,
                                                              std::span<const Sharpness> sharpness,
                                                              std::size_t most_patches) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> order;
    const auto corners = [&](std::uint32_t face) { return corners_of(mesh.positions, mesh.triangles[face]); };
    const auto centroid = [&](std::uint32_t face) {
        return V3d(interpolate(corners(face), 1.0F / 3, 1.0F / 3));
    };
    Box3d bounds;
    for (std::uint32_t face = 0; face < mesh.materials.size(); ++face) {
        if (sharpness[mesh.materials[face]] != Sharpness::dull && face_area(corners(face)) > 0) {
            order.emplace_back(0, face);
            bounds.extendBy(centroid(face));
        }
    }
    const double scale = (grid_side - 1) / std::max(bounds.size().length(), 1e-300);
    for (auto& [code, face] : order) {
        const Imath::Vec3<std::uint32_t> cell((centroid(face) - bounds.min) * scale);
        code = morton_code({cell.x, cell.y, cell.z});
    }
    tbb::parallel_sort(order);

    MeshCasters casters;
    std::vector<Imath::V2d> sizes;
    for (const auto& [code, face] : order) {
        const double area = face_area(corners(face));
        casters.faces.push_back(face);
        casters.has_specular = casters.has_specular || sharpness[mesh.materials[face]] == Sharpness::specular;
        casters.area += area;
        casters.root_area += sizes.emplace_back(area, std::sqrt(area)).y;
    }
    casters.ends = share_ends(sizes);
    const std::size_t patch_faces = (order.size() + most_patches - 1) / most_patches;
    for (std::size_t i = 0; i < order.size(); ++i) {
        Patch& patch = i % patch_faces == 0 ? casters.patches.emplace_back() : casters.patches.back();
        for (const V3f& corner : corners(casters.faces[i])) {
            patch.bounds.extendBy(corner);
        }
        patch.area += sizes[i].x;
        patch.end = casters.ends[i];
    }
    return casters;
}

void CausticSources::find_casters(std::span<const Sharpness> sharpness) {
    std::vector<Imath::V2d> sizes;
    for (std::uint32_t number = 0; number < geometry_->instances().size(); ++number) {
        const auto& [mesh, transform] = geometry_->instances()[number];
        const auto [entry, is_new] = meshes_.try_emplace(mesh);
        MeshCasters& casters = entry->second;
        if (is_new) {
            casters = find_mesh_casters(*mesh, sharpness, usual_patches / geometry_->instances().size() + 1);
        }
        if (!casters.faces.empty()) {
            const double scale = transform ? std::cbrt(std::abs(transform->determinant())) : 1;
            instances_.push_back(number);
            has_specular = has_specular || casters.has_specular;
            sizes.emplace_back(casters.area * scale * scale, casters.root_area * scale);
        }
    }
    instance_ends_ = share_ends(sizes);
    place_patches();
}

void CausticSources::place_patches() {
    for (std::size_t i = 0; i < instances_.size(); ++i) {
        const auto& [mesh, transform] = geometry_->instances()[instances_[i]];
        const double scale = transform ? std::cbrt(std::abs(transform->determinant())) : 1;
        for (const Patch& patch : meshes_.at(mesh).patches) {
            patches_.push_back({transform ? transform->bounds(patch.bounds) : patch.bounds,
                                patch.area * scale * scale,
                                std::lerp(i > 0 ? instance_ends_[i - 1] : 0, instance_ends_[i], patch.end)});
        }
    }
}

std::vector<double> CausticSources::patch_shares_near(std::span<const V3f> points) const {
    const std::size_t stride =
        std::min(points.size() * patches_.size() / most_weighed_pairs, points.size() / 4) + 1;
    std::vector<double> ends;
    double sum = 0;
    double start = 0;
    for (const Patch& patch : patches_) {
        double solid_angles = 0;
        for (std::size_t i = 0; i < points.size() && patch.end > start; i += stride) {
            const V3d offset(Imath::clip(points[i], patch.bounds) - points[i]);
            solid_angles += patch.area / (patch.area + 2 * std::numbers::pi * offset.length2());
        }
        // The root favours small things, which may be near a lamp.
        ends.push_back(sum += std::sqrt(solid_angles));
        start = patch.end;
    }
    for (std::size_t i = 0; i < ends.size(); ++i) {
        ends[i] = sum > 0 ? (patches_[i].end + ends[i] / sum) / 2 : patches_[i].end;
    }
    return ends;
}

CasterPoint CausticSources::point_at(double u, const std::vector<double>& patch_shares) const {
    double width = 1;
    const std::size_t patch = find_share(patch_shares, u, width);
    const double start = patch > 0 ? patches_[patch - 1].end : 0;
    u = std::min(std::lerp(start, patches_[patch].end, u), 1 - 0x1p-53);
    width /= patches_[patch].end - start;
    const std::uint32_t instance = instances_[find_share(instance_ends_, u, width)];
    const MeshCasters& casters = meshes_.find(geometry_->instances()[instance].mesh)->second;
    const std::uint32_t face = casters.faces[find_share(casters.ends, u, width)];

    // The Z curve over the unit square, and then the map of `sample_triangle`.
    const auto code = static_cast<std::uint64_t>(u * 0x1p62);
    const Imath::V2d square(morton_coordinate(code) * 0x1p-31, morton_coordinate(code >> 1U) * 0x1p-31);
    const double shift = std::min(square.x, square.y) / 2;
    const Corners<V3d> corners = geometry_->placed_corners({.face = face, .instance = instance});
    const V3d edge1 = corners[1] - corners[0];
    const V3d edge2 = corners[2] - corners[0];
    const V3d position = corners[0] + edge1 * (square.x - shift) + edge2 * (square.y - shift);
    const V3d twice_area = edge1.cross(edge2);
    const V3d normal = twice_area.normalized();
    return {{instance, face},
            position,
            normal,
            twice_area.length() / 2 / width,
            static_cast<float>(2 * contact_reach(corners, normal, position))};
}

}  // namespace raykiln

#include "lights/light_table.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "geometry/angles.h"
#include "geometry/rounding.h"
#include "lights/brightness.h"
#include "raykiln/scene/internal/walk.h"

namespace raykiln {
namespace {

/// Float directions do not resolve a sun of a smaller radius, in radians, so it is a directional light.
constexpr double min_sun_radius = 1e-5;

/// Shadow rays within this angle of each other, in radians, are traced as bundles.
constexpr float narrow_angle = 0.05F;

/// A steeper edge than this makes a spot's bound no better, only less robust.
constexpr double max_spot_steepness = 16;

/// Neither the suns nor the environment get fewer of the samples, as either may be hidden from a point.
constexpr double least_distant_share = 0.2;

class LightCollector {
public:
    LightCollector(const Scene& scene, const World& world, Warnings& warnings, LightTable& table)
        : scene_(scene), world_(world), warnings_(warnings), table_(table) {}

    void collect() {
        for_each_placed_light(scene_, [this](const Light& light) {
            std::visit([this](const auto& kind) { add(kind); }, light);
        });
        if (!table_.emitters.empty()) {
            for (const Piece& piece : world_.pieces()) {
                add_emitters(piece);
            }
        }
        share_among_distant_lights();
        table_.tree = build_light_tree(outlines_);
        table_.locals_are_narrow =
            local_bounds_.size().length() <= narrow_angle * world_.bounds().size().length();
    }

private:
    void add(const AmbientLight& light) { table_.sky += light.radiance; }

    void add(const SunLight& light) {
        if (light.irradiance == Rgb(0)) {
            return;
        }
        const double given_radius = radians(light.diameter_degrees) / 2;
        const double radius = given_radius >= min_sun_radius ? given_radius : 0;
        const double height = 2 * std::pow(std::sin(radius / 2), 2);
        // Over the disc, the mean cosine to its axis is 1 - height / 2.
        table_.suns.push_back({.toward = V3f(-V3d(light.direction).normalized()),
                               .sin_radius = static_cast<float>(std::sin(radius)),
                               .cap_height = static_cast<float>(height),
                               .pdf = static_cast<float>(1 / (2 * std::numbers::pi * height)),
                               .flux_density = light.irradiance / static_cast<float>(1 - height / 2)});
    }

    void add(const EnvironmentLight& light) {
        std::optional<Environment>& place = light.backdrop ? table_.backdrop : table_.environment;
        if (place) {
            warnings_.add("an environment after the first was left out");
        } else {
            place.emplace(light, warnings_);
        }
    }

    void add(const PointLight& light) {
        add_punctual({.position = light.position, .strength = light.intensity},
                     {.power = brightness(light.intensity)}, light.falloff);
    }

    void add(const SpotLight& light) {
        const V3f axis(V3d(light.direction).normalized());
        const double cos_outer = std::cos(radians(light.outer_degrees));
        const double cos_inner = std::cos(radians(light.inner_degrees));
        const double fade = std::max<double>(cos_inner - cos_outer, roundoff);
        // The mean of s^2 over the fade is a third.
        add_punctual({.position = light.position,
                      .strength = light.intensity,
                      .axis = axis,
                      .cos_outer = static_cast<float>(cos_outer),
                      .sharpness = static_cast<float>(1 / fade)},
                     {.power = (1 - cos_outer - fade * 2 / 3) / 2 * brightness(light.intensity),
                      .axis = axis,
                      .spread = static_cast<float>(-cos_outer),
                      .steepness = static_cast<float>(std::min((1 - cos_outer) / fade, max_spot_steepness))},
                     light.falloff);
    }

    void add_punctual(LocalLight light, LightOutline outline, const Falloff& falloff) {
        light.softening_squared = falloff.softening * falloff.softening;
        light.inverse_range_squared = 1 / (falloff.range * falloff.range);
        outline.corners.fill(light.position);
        outline.range = falloff.range;
        outline.softening = falloff.softening;
        add_local(light, outline);
    }

    /// One that gives nothing keeps its number, but stays out of the tree.
    void add_local(const LocalLight& light, const LightOutline& outline) {
        const bool shines = is_positive_number(outline.power);
        table_.locals.push_back(light);
        outlines_.push_back(shines ? outline : LightOutline{});
        for (std::size_t i = 0; shines && i < outline.corners.size(); ++i) {
            local_bounds_.extendBy(outline.corners[i]);
        }
    }

    void add_emitters(const Piece& piece) {
        PieceLights& lights = table_.pieces.emplace_back();
        const auto found = table_.emitters.find(piece.mesh);
        if (found == table_.emitters.end()) {
            return;
        }
        lights = {found->second.rank_of_face.data(), static_cast<std::uint32_t>(table_.locals.size())};
        const Pose pose = piece.pose.value_or(Pose(M44d()));
        table_.skew = std::max(table_.skew, pose.skew());
        for (const EmittingFace& face : found->second.faces) {
            add_triangle(*piece.mesh, face, pose);
        }
    }

    void add_triangle(const Mesh& mesh, const EmittingFace& face, const Pose& pose) {
        Corners<V3f> corners = corners_of(mesh.positions, mesh.triangles[face.face]);
        float magnitude = 0;
        for (V3f& corner : corners) {
            magnitude = std::max(magnitude, pose.magnitude(corner).length() + pose.origin.length());
            corner = pose.point(corner);
        }
        const V3d edge1 = V3d(corners[1]) - V3d(corners[0]);
        const V3d edge2 = V3d(corners[2]) - V3d(corners[0]);
        const V3d normal = edge1.cross(edge2) * (pose.mirrored ? -1 : 1);

        const Material& material = scene_.materials[mesh.materials[face.face]];
        LocalLight light{.position = corners[0],
                         .area = static_cast<float>(normal.length() / 2),
                         .edge1 = V3f(edge1),
                         .flags = material.visibility.scattered ? LocalLight::found_by_paths : 0U,
                         .edge2 = V3f(edge2),
                         .strength = material.emission.factor,
                         .clearance = relative_clearance * magnitude,
                         .axis = V3f(normal.normalized())};
        if (emission_varies(material)) {
            light.flags |= LocalLight::varies;
            light.source = static_cast<std::uint32_t>(table_.sources.size());
            table_.sources.push_back({&mesh, face.face});
        }
        const double power_of_side = double{light.area} * face.brightness / 4;
        if (material.emits_from_back && material.visibility.back) {
            light.flags |= LocalLight::two_sided;
            add_local(light, {.corners = corners, .power = 2 * power_of_side});
        } else {
            add_local(light, {.corners = corners, .power = power_of_side, .axis = light.axis, .spread = 0});
        }
    }

    void share_among_distant_lights() {
        double total = 0;
        for (const Sun& sun : table_.suns) {
            total += brightness(sun.flux_density);
        }
        for (Sun& sun : table_.suns) {
            sun.share = static_cast<float>(brightness(sun.flux_density) / total);
        }
        if (const double flux = table_.environment ? table_.environment->sampled_flux : 0; flux > 0) {
            const double share =
                std::clamp(flux / (flux + total), least_distant_share, 1 - least_distant_share);
            table_.environment_share = table_.suns.empty() ? 1 : static_cast<float>(share);
        }
        table_.suns_are_narrow = table_.environment_share == 0 && table_.suns.size() == 1 &&
                                 2 * table_.suns[0].sin_radius < narrow_angle;
    }

    const Scene& scene_;
    const World& world_;
    Warnings& warnings_;
    LightTable& table_;
    std::vector<LightOutline> outlines_;
    Box3f local_bounds_;
};

}  // namespace

LightTable::LightTable(const Scene& scene, const World& world, const MaterialTable& materials,
                       Warnings& warnings)
    : emitters(find_emitters(scene, world, materials, warnings)) {
    LightCollector(scene, world, warnings, *this).collect();
}

}  // namespace raykiln

#include "light_table.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <string>
#include <unordered_map>

#include "raykiln/scene/placement.h"
#include "rounding.h"
#include "texture_lookup.h"

namespace raykiln {
namespace {

/// Keeps the table of lights under 200 MB, however often an emitter is instanced.
constexpr std::uint64_t max_emitting_triangles = 1U << 21;

/// Float directions do not resolve a sun of a smaller radius, in radians, so it is a directional light.
constexpr double min_sun_radius = 1e-5;

/// Shadow rays within this angle of each other, in radians, are traced as bundles.
constexpr float narrow_angle = 0.05F;

double radians(float degrees) { return degrees * std::numbers::pi / 180; }

/// The channels count alike, so that a blue light is not starved of samples.
double brightness(const Rgb& color) { return (double{color.x} + color.y + color.z) / 3; }

Rgb without_negatives(const Rgb& color) {
    return {std::max(color.x, 0.0F), std::max(color.y, 0.0F), std::max(color.z, 0.0F)};
}

bool is_positive_number(double value) { return value > 0 && std::isfinite(value); }

/// The brightness with which each material is sampled as a light, or 0.
std::vector<double> emitter_brightness(const Scene& scene) {
    std::unordered_map<std::uint32_t, Rgb> means{{no_texture, Rgb(1)}};
    std::vector<double> values;
    for (const Material& material : scene.materials) {
        const std::uint32_t texture = material.emission.texture;
        if (!means.contains(texture)) {
            means[texture] = mean_color(scene.textures[texture]);
        }
        const double value = brightness(without_negatives(material.emission.factor * means[texture]));
        values.push_back(is_positive_number(value) && material.alpha_mode != AlphaMode::add ? value : 0);
    }
    return values;
}

class LightCollector {
public:
    LightCollector(const Scene& scene, const World& world, Warnings& warnings)
        : scene_(scene), world_(world), warnings_(warnings), emitter_brightness_(emitter_brightness(scene)) {}

    LightTable collect() {
        for (const Light& light : place_lights(scene_)) {
            std::visit([this](const auto& kind) { add(kind); }, light);
        }
        drop_surplus_emitters();
        for (const Piece& piece : world_.pieces()) {
            add_emitters(piece);
        }
        share_among_suns();
        share_among_locals();
        return std::move(table_);
    }

private:
    /// Black for a light that cannot be used.
    Rgb checked(const Rgb& strength, const V3f& position, const V3f& direction) {
        if (!std::isfinite(brightness(strength) + V3d(position).length()) ||
            !is_positive_number(V3d(direction).length())) {
            warnings_.add("a light without a direction, or with a value that is not finite, was left out");
            return Rgb(0);
        }
        if (without_negatives(strength) != strength) {
            warnings_.add("a light's negative strength was taken as 0");
        }
        return without_negatives(strength);
    }

    void add(const AmbientLight& light) { table_.sky += checked(light.radiance, V3f(0), V3f(1)); }

    void add(const SunLight& light) {
        const Rgb irradiance = checked(light.irradiance, V3f(0), light.direction);
        if (irradiance == Rgb(0)) {
            return;
        }
        const double given_radius = radians(light.diameter_degrees) / 2;
        const double radius =
            given_radius >= min_sun_radius ? std::min(given_radius, std::numbers::pi / 2) : 0;
        const double height = 2 * std::pow(std::sin(radius / 2), 2);
        // Over the disc, the mean cosine to its axis is 1 - height / 2.
        table_.suns.push_back({.toward = V3f(-V3d(light.direction).normalized()),
                               .sin_radius = static_cast<float>(std::sin(radius)),
                               .cap_height = static_cast<float>(height),
                               .pdf = static_cast<float>(1 / (2 * std::numbers::pi * height)),
                               .flux_density = irradiance / static_cast<float>(1 - height / 2)});
    }

    void add(const EnvironmentLight& /*light*/) { warnings_.add("an environment image was left out"); }

    void add(const PointLight& light) {
        const Rgb intensity = checked(light.intensity, light.position, V3f(1));
        // With no axis every cosine is 0, which is a whole step above `cos_outer`.
        add_local({.position = light.position, .weight = intensity, .cos_outer = -1},
                  4 * brightness(intensity));
    }

    void add(const SpotLight& light) {
        const Rgb intensity = checked(light.intensity, light.position, light.direction);
        const double cos_outer = std::cos(radians(std::clamp(light.outer_degrees, 0.0F, 180.0F)));
        const double cos_inner = std::cos(radians(std::clamp(light.inner_degrees, 0.0F, 180.0F)));
        const double fade = std::max<double>(cos_inner - cos_outer, roundoff);
        // The mean of s^2 over the fade is a third.
        add_local({.position = light.position,
                   .weight = intensity,
                   .axis = V3f(V3d(light.direction).normalized()),
                   .cos_outer = static_cast<float>(cos_outer),
                   .sharpness = static_cast<float>(1 / fade)},
                  2 * (1 - cos_outer - fade * 2 / 3) * brightness(intensity));
    }

    /// Powers are in units of pi, so that a triangle's is its radiance times its area.
    void add_local(const LocalLight& light, double power) {
        if (is_positive_number(power)) {
            table_.locals.push_back(light);
            powers_.push_back(power);
            local_bounds_.extendBy(light.position);
            local_bounds_.extendBy(light.position + light.edge1);
            local_bounds_.extendBy(light.position + light.edge2);
        }
    }

    /// Stops sampling the materials with the most triangles until the rest fit. Paths still find them.
    void drop_surplus_emitters() {
        std::unordered_map<const Mesh*, std::uint64_t> uses;
        for (const Piece& piece : world_.pieces()) {
            ++uses[piece.mesh];
        }
        std::vector<std::uint64_t> counts(scene_.materials.size());
        for (const auto& [mesh, times] : uses) {
            for (const std::uint32_t material : mesh->materials) {
                counts[material] += emitter_brightness_[material] > 0 ? times : 0;
            }
        }
        std::vector<std::uint32_t> order(counts.size());
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(),
                         [&](std::uint32_t a, std::uint32_t b) { return counts[a] < counts[b]; });
        std::uint64_t total = 0;
        for (const std::uint32_t material : order) {
            total += counts[material];
            if (total > max_emitting_triangles) {
                emitter_brightness_[material] = 0;
                warnings_.add(
                    "more than " + std::to_string(max_emitting_triangles) +
                    " triangles emit, so a material is not sampled as a light, and its light is noisier");
            }
        }
    }

    const std::vector<std::uint32_t>& emitting_faces(const Mesh& mesh) {
        const auto [entry, is_new] = emitting_faces_.try_emplace(&mesh);
        for (std::uint32_t face = 0; is_new && face < mesh.materials.size(); ++face) {
            if (emitter_brightness_[mesh.materials[face]] > 0) {
                entry->second.push_back(face);
            }
        }
        return entry->second;
    }

    void add_emitters(const Piece& piece) {
        const Pose pose = piece.pose.value_or(Pose(M44d()));
        for (const std::uint32_t face : emitting_faces(*piece.mesh)) {
            add_triangle(*piece.mesh, face, pose);
            table_.skew = std::max(table_.skew, pose.skew());
        }
    }

    void add_triangle(const Mesh& mesh, std::uint32_t face, const Pose& pose) {
        Corners<V3f> corners = corners_of(mesh.positions, mesh.triangles[face]);
        float magnitude = 0;
        for (V3f& corner : corners) {
            magnitude = std::max(magnitude, pose.magnitude(corner).length() + pose.origin.length());
            corner = pose.point(corner);
        }
        const V3d edge1 = V3d(corners[1]) - V3d(corners[0]);
        const V3d edge2 = V3d(corners[2]) - V3d(corners[0]);
        const V3d normal = edge1.cross(edge2) * (pose.mirrored ? -1 : 1);
        const double area = normal.length() / 2;

        const std::uint32_t material = mesh.materials[face];
        const Textured<Rgb>& emission = scene_.materials[material].emission;
        LocalLight light{.position = corners[0],
                         .density = static_cast<float>(emitter_brightness_[material]),
                         .weight = Rgb(static_cast<float>(area)),
                         .clearance = relative_clearance * magnitude,
                         .axis = V3f(normal.normalized()),
                         .edge1 = V3f(edge1),
                         .edge2 = V3f(edge2)};
        if (emission.texture == no_texture && scene_.materials[material].alpha_mode == AlphaMode::opaque) {
            light.weight *= without_negatives(emission.factor);
        } else {
            light.texture = static_cast<std::uint32_t>(table_.textured.size());
            table_.textured.push_back({&mesh, face});
        }
        add_local(light, area * emitter_brightness_[material]);
    }

    void share_among_suns() {
        double total = 0;
        for (const Sun& sun : table_.suns) {
            total += brightness(sun.flux_density);
        }
        for (Sun& sun : table_.suns) {
            sun.share = static_cast<float>(brightness(sun.flux_density) / total);
        }
        table_.suns_are_narrow = table_.suns.size() == 1 && 2 * table_.suns[0].sin_radius < narrow_angle;
    }

    /// Weights divide by the chance that a light really has, after rounding. Densities serve only to weigh
    /// two ways of sampling against each other, for which it is enough that both use the same.
    void share_among_locals() {
        const double total = std::accumulate(powers_.begin(), powers_.end(), 0.0);
        for (const double value : emitter_brightness_) {
            table_.emitter_density.push_back(total > 0 ? static_cast<float>(value / total) : 0);
        }
        // The faintest light keeps a few numbers, which also choose the point on it.
        constexpr double numbers = 0x1p32;
        constexpr double fewest = 16;
        const double numbers_per_power = (numbers - fewest * static_cast<double>(powers_.size())) / total;
        double start = 0;
        double power_so_far = 0;
        for (std::size_t i = 0; i < powers_.size(); ++i) {
            power_so_far += powers_[i];
            const double end =
                std::round(power_so_far * numbers_per_power) + fewest * static_cast<double>(i + 1);
            LocalLight& light = table_.locals[i];
            light.weight *= static_cast<float>(numbers / (end - start));
            light.density = static_cast<float>(light.density / total);
            table_.starts.push_back(static_cast<std::uint32_t>(start));
            start = end;
        }
        table_.starts.push_back(0);
        table_.locals_are_narrow =
            local_bounds_.size().length() <= narrow_angle * world_.bounds().size().length();
    }

    const Scene& scene_;
    const World& world_;
    Warnings& warnings_;
    std::vector<double> emitter_brightness_;
    std::unordered_map<const Mesh*, std::vector<std::uint32_t>> emitting_faces_;
    std::vector<double> powers_;
    Box3f local_bounds_;
    LightTable table_;
};

}  // namespace

LightTable make_light_table(const Scene& scene, const World& world, Warnings& warnings) {
    return LightCollector(scene, world, warnings).collect();
}

}  // namespace raykiln

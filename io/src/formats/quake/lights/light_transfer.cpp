#include "formats/quake/lights/light_transfer.h"

#include <cmath>

#include "formats/quake/map/faces.h"
#include "formats/quake/map/line_tracer.h"

namespace raykiln::io::quake {
namespace {

constexpr double most_survey_points = 8192;
constexpr double survey_points_per_face = 16;
/// Limits the pairs of a point and a source.
constexpr double most_survey_pairs = 3e7;
/// Of the sources that could light a point, only the strongest are tested for shadow.
constexpr std::size_t most_shadow_tests = 48;
constexpr std::size_t bounce_lines = 8;
/// Reached only in a tree that is far deeper than a compiler's.
constexpr std::uint64_t most_survey_steps = 150'000'000;
/// Lightmaps cannot show a lower level.
constexpr float faintest_level = 1e-4F;
/// How far from its surface a line starts or ends.
constexpr float probe_clearance = 0.5F;

/// A point, a spot or a face of a texture light. Intensity is over pi, so that it gives a level.
struct LocalSource {
    std::uint32_t source;
    V3f position;
    float intensity;
    Falloff falloff;
    /// Zero for a point.
    V3f direction{0};
    float inner_cosine = 1;
    float outer_cosine = 0;
    bool is_face = false;

    [[nodiscard]] float level_at(const V3f& point, const V3f& normal) const {
        const V3f toward = position - point;
        const float distance2 = toward.length2();
        const float range2 = falloff.range * falloff.range;
        if (distance2 >= range2 || toward.dot(normal) <= 0) {
            return 0;
        }
        const float distance = std::sqrt(distance2);
        const float window = 1 - (distance2 / range2) * (distance2 / range2);
        const float level = intensity * window * toward.dot(normal) / distance /
                            (distance2 + falloff.softening * falloff.softening);
        if (direction == V3f(0)) {
            return level;
        }
        const float cosine = -toward.dot(direction) / distance;
        const float cone =
            std::clamp((cosine - outer_cosine) / std::max(inner_cosine - outer_cosine, 1e-6F), 0.0F, 1.0F);
        return level * cone * (is_face ? 1 : cone);
    }
};

/// What a texture sends on, in levels: a share of the level that it gets, and its own glow.
struct Response {
    float albedo;
    float glow;
};

class TransferMeter {
public:
    TransferMeter(const BspWorld& world, std::span<const ModelInstance> instances, const Rig& rig,
                  const BakedLight& baked, TextureColorCache& color_cache, const Albedo& albedo)
        : world_(world),
          rig_(rig),
          baked_(baked),
          color_cache_(color_cache),
          albedo_(albedo),
          tracer_(world, most_survey_steps) {
        for (std::uint32_t i = 0; i < rig.lights.size(); ++i) {
            add_light(i, rig.lights[i]);
        }
        for (const auto& entry : rig.texture_lights) {
            source_of_texture_.emplace(entry.first, rig.lights.size() + source_of_texture_.size());
        }
        for_each_face(world, instances, [&](const ModelInstance& instance, std::uint32_t face) {
            add_face(instance, world.faces[face]);
        });
    }

    [[nodiscard]] std::size_t tests_per_point() const { return locals_.size() + suns_.size(); }
    [[nodiscard]] bool is_exhausted() const { return tracer_.is_exhausted(); }

    /// Nothing for a point that is buried, or once exhausted.
    std::optional<LightTransfer::Point> measure(const ModelInstance& instance, const BspFace& face,
                                                const V3f& point, float area) {
        const V3f normal = instance.normal_of(world_, face);
        const V3f start = point * instance.world_from_model + normal * probe_clearance;
        if (normal == V3f(0) || tracer_.trace(start, start, true)) {
            return std::nullopt;
        }
        LightTransfer::Point result{area, brightness_of(baked_.level_near(face, point)), 0, {}};
        gather_locals(start, normal, result);
        gather_suns(start, normal, result);
        gather_surroundings(start, normal, result);
        return is_exhausted() ? std::nullopt : std::optional(std::move(result));
    }

private:
    void add_light(std::uint32_t source, const Light& light) {
        constexpr float inverse_pi = std::numbers::inv_pi_v<float>;
        if (const auto* point = std::get_if<PointLight>(&light)) {
            locals_.push_back(
                {source, point->position, brightness_of(point->intensity) * inverse_pi, point->falloff});
        } else if (const auto* spot = std::get_if<SpotLight>(&light)) {
            locals_.push_back({source, spot->position, brightness_of(spot->intensity) * inverse_pi,
                               spot->falloff, spot->direction,
                               std::cos(spot->inner_degrees * radians_per_degree),
                               std::cos(spot->outer_degrees * radians_per_degree)});
        } else if (const auto* dome = std::get_if<AmbientLight>(&light)) {
            dome_ = {source, brightness_of(dome->radiance)};
        } else {
            const auto& sun = std::get<SunLight>(light);
            suns_.push_back({source, V3f(0), brightness_of(sun.irradiance) * inverse_pi, {}, sun.direction});
        }
    }

    /// As a disc of the same area.
    void add_face(const ModelInstance& instance, const BspFace& face) {
        const auto found = source_of_texture_.find(face.texture);
        if (found == source_of_texture_.end()) {
            return;
        }
        const V3f normal = instance.normal_of(world_, face);
        const auto radius2 = static_cast<float>(area_of(world_, face) * std::numbers::inv_pi);
        locals_.push_back(
            {.source = found->second,
             .position = centroid_of(world_, face) * instance.world_from_model + normal * probe_clearance,
             .intensity = brightness_of(rig_.texture_lights.at(face.texture)) * radius2,
             .falloff = {.softening = std::sqrt(radius2)},
             .direction = normal,
             .is_face = true});
    }

    void gather_locals(const V3f& start, const V3f& normal, LightTransfer::Point& point) {
        candidates_.clear();
        for (std::uint32_t i = 0; i < locals_.size(); ++i) {
            if (const float level = locals_[i].level_at(start, normal); level > faintest_level) {
                candidates_.emplace_back(level, i);
            }
        }
        if (candidates_.size() > most_shadow_tests) {
            std::nth_element(candidates_.begin(), candidates_.begin() + most_shadow_tests, candidates_.end(),
                             std::greater());
            candidates_.resize(most_shadow_tests);
        }
        for (const auto& [level, i] : candidates_) {
            if (!tracer_.trace(start, locals_[i].position)) {
                point.direct.push_back({locals_[i].source, level});
            }
        }
    }

    void gather_suns(const V3f& start, const V3f& normal, LightTransfer::Point& point) {
        for (const LocalSource& sun : suns_) {
            const float cosine = -sun.direction.dot(normal);
            if (cosine <= 0) {
                continue;
            }
            const std::optional<LineTracer::Hit> hit =
                tracer_.trace(start, start - sun.direction * LineTracer::reach);
            const BspFace* face = hit ? tracer_.face_at(*hit, -sun.direction) : nullptr;
            if (leaves_map(hit, face)) {
                point.direct.push_back({sun.source, sun.intensity * cosine});
            }
        }
    }

    /// With lines spread by the cosine, a level is the mean of what they see.
    void gather_surroundings(const V3f& start, const V3f& normal, LightTransfer::Point& point) {
        for (std::size_t i = 0; i < bounce_lines; ++i) {
            const V2f square = r2_point(lines_++);
            const V3f on_sphere =
                direction_of(360 * square.x, std::asin(2 * square.y - 1) / radians_per_degree);
            const V3f direction = (normal + on_sphere).normalized();
            const std::optional<LineTracer::Hit> hit =
                tracer_.trace(start, start + direction * LineTracer::reach, true);
            const BspFace* face = hit ? tracer_.face_at(*hit, direction) : nullptr;
            if (!leaves_map(hit, face)) {
                point.bounced += face == nullptr ? 0 : level_leaving(*face, hit->point) / bounce_lines;
            } else if (dome_) {
                point.direct.push_back({dome_->source, dome_->level / bounce_lines});
            }
        }
    }

    [[nodiscard]] bool leaves_map(const std::optional<LineTracer::Hit>& hit, const BspFace* face) const {
        return !hit || hit->contents == BspContents::sky ||
               (face != nullptr && kind_of(world_, *face) == BspTextureKind::sky);
    }

    float level_leaving(const BspFace& face, const V3f& point) {
        const TextureColors& texture_colors = color_cache_[face.texture];
        if (face.unlit) {
            return albedo_.gain() * brightness_of(texture_colors.mean());
        }
        const auto [entry, is_new] = responses_.try_emplace(face.texture);
        if (is_new) {
            const Rgb glow = texture_colors.mean([](const PaletteEntry& palette_entry) {
                return palette_entry.glows ? palette_entry.color : Rgb(0);
            });
            entry->second = {brightness_of(texture_colors.mean(albedo_)),
                             albedo_.gain() * brightness_of(glow)};
        }
        return entry->second.albedo * brightness_of(baked_.level_near(face, point)) + entry->second.glow;
    }

    const BspWorld& world_;
    const Rig& rig_;
    const BakedLight& baked_;
    TextureColorCache& color_cache_;
    const Albedo& albedo_;
    LineTracer tracer_;
    std::vector<LocalSource> locals_;
    std::vector<LocalSource> suns_;
    std::optional<LightTransfer::Contribution> dome_;
    std::map<std::uint32_t, std::uint32_t> source_of_texture_;
    std::map<std::uint32_t, Response> responses_;
    std::vector<std::pair<float, std::uint32_t>> candidates_;
    std::size_t lines_ = 0;
};

}  // namespace

LightTransfer measure_light_transfer(const BspWorld& world, std::span<const ModelInstance> instances,
                                     const Rig& rig, const BakedLight& baked, TextureColorCache& color_cache,
                                     const Albedo& albedo, Report& report) {
    // A face's share of the points goes with its width, not its area, since small lights shine on small
    // faces.
    const auto width_of = [&](const ModelInstance& instance, const BspFace& face) {
        const BspTextureKind kind = kind_of(world, face);
        const bool is_lit = instance.mode == RenderMode::normal && !face.unlit &&
                            kind != BspTextureKind::sky && kind != BspTextureKind::hidden &&
                            !rig.texture_lights.contains(face.texture);
        return is_lit ? std::sqrt(area_of(world, face)) : 0;
    };
    double total_width = 0;
    for_each_face(world, instances, [&](const ModelInstance& instance, std::uint32_t face) {
        total_width += width_of(instance, world.faces[face]);
    });
    LightTransfer transfer{.sources = rig.lights.size() + rig.texture_lights.size()};
    if (total_width <= 0) {
        return transfer;
    }
    TransferMeter surveyor(world, instances, rig, baked, color_cache, albedo);
    const double count =
        std::min({most_survey_points, 512 + survey_points_per_face * static_cast<double>(world.faces.size()),
                  most_survey_pairs / static_cast<double>(surveyor.tests_per_point() + 1)});
    const double step = total_width / count;
    double ahead = step / 2;
    std::size_t taken = 0;
    for_each_face(world, instances, [&](const ModelInstance& instance, std::uint32_t index) {
        const BspFace& face = world.faces[index];
        const double width = width_of(instance, face);
        for (ahead -= width; ahead < 0 && !surveyor.is_exhausted(); ahead += step) {
            const V3f point = point_on_face(world, face, r2_point(taken++));
            if (auto measured = surveyor.measure(instance, face, point, static_cast<float>(width * step))) {
                transfer.points.push_back(std::move(*measured));
            }
        }
    });
    if (surveyor.is_exhausted()) {
        report.warn("lump nodes: the tree is too deep to fit all lights to the lightmaps");
    }
    return transfer;
}

}  // namespace raykiln::io::quake

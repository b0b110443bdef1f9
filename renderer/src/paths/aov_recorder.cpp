#include "paths/aov_recorder.h"

#include <algorithm>

#include "geometry/visibility.h"

namespace raykiln {
namespace {

/// Albedo and normal are smooth long before the light is, so later samples are spared the work.
constexpr std::uint32_t most_guide_samples = 256;

/// Where no surface is seen. The depth is Blender's, which unlike infinity survives a compositor's filters.
constexpr float background_depth = 1e10F;
constexpr float background_id = -1;

/// From this opacity on, a blended surface counts as there.
constexpr float solid_coverage = 0.5F;

/// Through the middle of the pixel and of the lens.
accel::Ray centre_ray(const Projection& projection, const V2i& pixel) {
    const V2f place = V2f(pixel) + V2f(0.5F) - projection.half_size;
    const auto evaluate = [&](const OverImage& vector) {
        const V3f v = vector.centre + vector.per_column * place.x + vector.per_row * place.y;
        return accel::Vec3{v.x, v.y, v.z};
    };
    return {.origin = evaluate(projection.origin),
            .direction = evaluate(projection.direction),
            .mask = camera_ray_mask};
}

}  // namespace

void AovRecorder::record(const SampleQueue& samples, const PathQueue& paths, std::size_t first) {
    const auto has = [&](Aov aov) { return film_.aovs().has(aov); };
    if (has(Aov::albedo) || has(Aov::normal)) {
        average_guides(samples, paths, first);
    }
    if (has(Aov::depth) || has(Aov::position) || has(Aov::object_id) || has(Aov::material_id) ||
        has(Aov::face_id)) {
        probe_centres(samples);
    }
}

/// They share the colour's own rays, so that a denoiser finds the same edges in all three.
void AovRecorder::average_guides(const SampleQueue& samples, const PathQueue& paths, std::size_t first) {
    const auto is_guide = [](std::uint32_t index) { return index < most_guide_samples; };
    if (std::none_of(samples.index.begin(), samples.index.begin() + samples.size, is_guide)) {
        return;
    }
    stage_.kernels.find_guides(stage_, paths, first, guides_);
    const auto average = [&](Aov aov, const Columns3<queue_capacity>& values) {
        for (std::size_t i = 0; film_.aovs().has(aov) && i < samples.size; ++i) {
            if (is_guide(samples.index[i])) {
                const float weight = 1 / static_cast<float>(samples.index[i] + 1);
                const std::span<float> mean =
                    film_.at(aov, static_cast<int>(samples.x[i]), static_cast<int>(samples.y[i]));
                const V3f value = values.at(i);
                for (int c = 0; c < 3; ++c) {
                    mean[c] += (value[c] - mean[c]) * weight;
                }
            }
        }
    };
    average(Aov::albedo, guides_.albedo);
    average(Aov::normal, guides_.normal);
}

/// A mean of depths or ids names nothing that is there, so they come from one ray, which no seed moves.
void AovRecorder::probe_centres(const SampleQueue& samples) {
    pixels_.clear();
    rays_.clear();
    for (std::size_t i = 0; i < samples.size; ++i) {
        if (samples.index[i] == 0) {
            pixels_.emplace_back(static_cast<int>(samples.x[i]), static_cast<int>(samples.y[i]));
            rays_.push_back(centre_ray(stage_.projection, pixels_.back()));
        }
    }
    hits_.resize(rays_.size());
    accel::QueryOptions options{.isa = stage_.isa};
    options.filter = [&](std::size_t /*ray*/, const accel::Hit& hit) { return is_solid(hit); };
    stage_.world.bvh().intersect(rays_, hits_, options);
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
        store_geometry(pixels_[i], hits_[i]);
    }
}

bool AovRecorder::is_solid(const accel::Hit& hit) const {
    const FacePoint point = stage_.world.point_of(hit);
    return stage_.materials.scene().materials[point.material()].alpha_mode != AlphaMode::add &&
           stage_.materials.coverage(point) >= solid_coverage;
}

void AovRecorder::store_geometry(const V2i& pixel, const accel::Hit& hit) {
    const auto store = [&](Aov aov, std::initializer_list<float> values) {
        if (film_.aovs().has(aov)) {
            std::ranges::copy(values, film_.at(aov, pixel.x, pixel.y).begin());
        }
    };
    const std::vector<Material>& materials = stage_.materials.scene().materials;
    if (!hit || materials[stage_.world.point_of(hit).material()].shading == Shading::sky) {
        store(Aov::depth, {background_depth});
        for (const Aov id : {Aov::object_id, Aov::material_id, Aov::face_id}) {
            store(id, {background_id});
        }
        return;
    }
    // From the corners, not the ray's length, so that a wall square to the view has one depth exactly.
    const Piece& piece = stage_.world.pieces()[hit.instance];
    const FacePoint point = stage_.world.point_of(hit);
    const V3f own = point.value_of(piece.mesh->positions);
    const V3f position = piece.pose ? piece.pose->point(own) : own;
    const Projection& view = stage_.projection;
    const double depth = (V3d(position) - V3d(view.origin.centre)).dot(V3d(view.direction.centre));
    const PlacedFace placed = stage_.world.placed_face(hit);

    store(Aov::depth, {static_cast<float>(depth)});
    store(Aov::position, {position.x, position.y, position.z});
    store(Aov::object_id, {static_cast<float>(placed.object)});
    store(Aov::material_id, {static_cast<float>(point.material())});
    store(Aov::face_id, {static_cast<float>(placed.face)});
}

void check_id_range(const Stage& stage, Warnings& warnings) {
    const Scene& scene = stage.materials.scene();
    constexpr std::size_t most_exact_ids = (1U << 24U) + 1;
    const auto check = [&](Aov aov, std::size_t count) {
        if (stage.settings.aovs.has(aov) && count > most_exact_ids) {
            warnings.add("the layer " + std::string(layout_of(aov).name) + " rounds its numbers above " +
                         std::to_string(most_exact_ids - 1));
        }
    };
    check(Aov::object_id, stage.world.object_count());
    check(Aov::material_id, scene.materials.size());
    for (const Mesh& mesh : scene.meshes) {
        check(Aov::face_id, mesh.triangles.size());
    }
}

}  // namespace raykiln

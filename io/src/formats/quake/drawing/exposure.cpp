#include "formats/quake/drawing/exposure.h"

#include <cmath>

#include "formats/quake/map/faces.h"
#include "formats/quake/map/line_tracer.h"

namespace raykiln::io::quake {
namespace {

constexpr std::size_t metering_lines = 256;
/// A view that shows fewer faces, such as one from inside a wall, gets the exposure of the whole map.
constexpr std::size_t least_metered_faces = metering_lines / 16;
/// Enough for several hundred cameras. Those after them get the exposure of the whole map too.
constexpr std::uint64_t most_metering_steps = 20'000'000;

/// What the typical surface is brought to, which the tone curve shows as about 80 of 255.
constexpr float metered_grey = 0.12F;
/// The share of a view that may be brought above `metered_white`.
constexpr double highlight_share = 0.1;
constexpr float metered_white = 1;
/// Beyond this, the steps of an 8-bit lightmap would show.
constexpr float most_metered_stops = 6;

/// Colours that stand for equal parts of a view.
class Reading {
public:
    void add_face(const Rgb& color) {
        root_sum_ += std::sqrt(brightness_of(color));
        ++faces_;
        peaks_.push_back(peak_of(color));
    }

    /// A bright sky must not burn out, but it is no reason to leave the ground dark.
    void add_sky(const Rgb& color) { peaks_.push_back(peak_of(color)); }

    [[nodiscard]] std::size_t faces() const { return faces_; }

    /// In quarters. The mean of roots follows what the eye sees, and so gives a few lamps little weight.
    [[nodiscard]] float stops() {
        if (root_sum_ <= 0) {
            return 0;
        }
        const float root = root_sum_ / static_cast<float>(faces_);
        const auto highlight = peaks_.begin() + static_cast<std::ptrdiff_t>(
                                                    highlight_share * static_cast<double>(peaks_.size()));
        std::nth_element(peaks_.begin(), highlight, peaks_.end(), std::greater());
        const float excess = std::max(root * root / metered_grey, *highlight / metered_white);
        return std::round(4 * std::min(std::max(0.0F, -std::log2(excess)), most_metered_stops)) / 4;
    }

private:
    float root_sum_ = 0;
    std::size_t faces_ = 0;
    std::vector<float> peaks_;
};

class Meter {
public:
    Meter(const BspWorld& world, const BakedLight& baked, TextureColorCache& color_cache, const Rgb& sky)
        : world_(world),
          baked_(baked),
          color_cache_(color_cache),
          sky_(sky),
          tracer_(world, most_metering_steps) {}

    Reading read_view(const Camera& camera) {
        const V3f forward = (camera.look_at - camera.eye).normalized();
        const V3f right = forward.cross(camera.up).normalized();
        const float height = 2 * std::tan(camera.fov_degrees * radians_per_degree / 2);
        Reading reading;
        for (std::size_t i = 0; i < metering_lines && !tracer_.is_exhausted(); ++i) {
            const V2f at = (r2_point(i) - V2f(0.5F)) * height;
            const V3f direction = forward + right * (at.x * camera.aspect) + right.cross(forward) * at.y;
            const auto hit = tracer_.trace(camera.eye, camera.eye + direction * LineTracer::reach, true);
            const BspFace* face = hit ? tracer_.face_at(*hit, direction) : nullptr;
            if (face != nullptr) {
                add(*face, hit->point, reading);
            } else if (hit && hit->contents == BspContents::sky) {
                reading.add_sky(sky_);
            }
        }
        return reading;
    }

    Reading read_map() {
        const BspRange faces = world_.models[0].faces;
        Reading reading;
        for (std::size_t i = 0; i < faces.count; i += 1 + faces.count / (4 * metering_lines)) {
            if (const BspFace& face = world_.faces[faces.first + i]; face.corners.count >= 3) {
                add(face, centroid_of(world_, face), reading);
            }
        }
        return reading;
    }

private:
    void add(const BspFace& face, const V3f& point, Reading& reading) {
        if (kind_of(world_, face) == BspTextureKind::sky) {
            reading.add_sky(sky_);
            return;
        }
        // Glowing texels count as lit ones, since they are mostly specks that may burn out.
        const Rgb level = face.unlit ? Rgb(1) : baked_.level_near(face, point);
        reading.add_face(color_cache_[face.texture].mean() * level);
    }

    const BspWorld& world_;
    const BakedLight& baked_;
    TextureColorCache& color_cache_;
    Rgb sky_;
    LineTracer tracer_;
};

}  // namespace

void meter_cameras(std::span<Camera> cameras, const BspWorld& world, const BakedLight& baked,
                   TextureColorCache& color_cache, const Rgb& sky) {
    Meter meter(world, baked, color_cache, sky);
    const float stops_of_map = meter.read_map().stops();
    for (Camera& camera : cameras) {
        Reading reading = meter.read_view(camera);
        camera.exposure_stops = reading.faces() >= least_metered_faces ? reading.stops() : stops_of_map;
    }
}

}  // namespace raykiln::io::quake

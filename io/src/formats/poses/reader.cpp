#include <fmt/format.h>

#include <array>
#include <cmath>
#include <stdexcept>

#include "files/input_file.h"
#include "raykiln/io/poses.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/intrinsics.h"
#include "text/json.h"

namespace raykiln::io {
namespace {

/// That of the first NeRF scenes, whose files give none.
constexpr int usual_nerf_side = 800;

/// Enough for a rotation that was printed with three decimals.
constexpr double most_skew = 0.01;

/// One of a file's frames. What it does not say itself, the file says for all.
class FrameReader {
public:
    FrameReader(const JsonValue& file, const JsonValue& frame, Report& report)
        : file_(file), frame_(frame), report_(report) {}

    Pose read(const std::optional<V2i>& wanted_size) {
        const V2i fallback = wanted_size.value_or(V2i(usual_nerf_side));
        const V2i own_size(side("w", fallback.x), side("h", fallback.y));
        Pose pose{place_camera(), wanted_size.value_or(own_size)};
        const std::string_view model = value("camera_model").text("OPENCV");
        if (model == "EQUIRECTANGULAR") {
            pose.camera.panorama = true;
            return pose;
        }
        warn_of_distortion(model);
        try {
            pose.camera = with_intrinsics(pose.camera, intrinsics(own_size, pose.size), pose.size);
        } catch (const std::invalid_argument& error) {
            frame_.fail(error.what());
        }
        return pose;
    }

private:
    [[nodiscard]] JsonValue value(std::string_view key) const {
        return frame_[key] ? frame_[key] : file_[key];
    }

    [[nodiscard]] int side(std::string_view key, int fallback) const {
        const double pixels = value(key).number(fallback);
        if (value(key) && !(pixels >= 1 && pixels <= max_image_side && pixels == std::floor(pixels))) {
            value(key).fail(
                fmt::format("it is not a whole number from 1 to the limit of {}", max_image_side));
        }
        return static_cast<int>(pixels);
    }

    [[nodiscard]] Camera place_camera() const {
        const JsonValue matrix = frame_.required("transform_matrix");
        if (matrix.size() != 3) {
            matrix.check_size(4);
        }
        std::array<V3d, 4> columns;
        for (int row = 0; row < 3; ++row) {
            const Imath::V4d numbers = matrix.element(row).vector(Imath::V4d(0));
            for (int column = 0; column < 4; ++column) {
                columns[column][row] = numbers[column];
            }
        }
        const auto& [right, up, back, eye] = columns;
        if (!((right.normalized().cross(up.normalized()) - back.normalized()).length() < most_skew) ||
            !(std::abs(right.normalized().dot(up.normalized())) < most_skew) || back == V3d(0)) {
            matrix.fail("it is not a rotation with a translation: it mirrors, shears or flattens");
        }
        if (!is_within_range(eye)) {
            matrix.fail("the camera is beyond the limit on coordinates");
        }
        return {.eye = eye, .look_at = eye - back.normalized() * (1 + eye.length()), .up = up.normalized()};
    }

    [[nodiscard]] std::optional<double> focal_length(const std::string& axis, int pixels) const {
        if (const JsonValue length = value("fl_" + axis)) {
            return length.number();
        }
        const JsonValue angle = value("camera_angle_" + axis);
        return angle ? std::optional(pixels / (2 * std::tan(angle.number() / 2))) : std::nullopt;
    }

    /// An image of another size shows the same as the file's. The file has the corner of the image at (0, 0).
    [[nodiscard]] Intrinsics intrinsics(const V2i& own_size, const V2i& size) const {
        const std::optional<double> across = focal_length("x", own_size.x);
        const std::optional<double> down = focal_length("y", own_size.y);
        if (!across && !down) {
            frame_.fail("neither it nor the file has fl_x or camera_angle_x");
        }
        const Imath::V2d scale = Imath::V2d(size) / Imath::V2d(own_size);
        return {across.value_or(down.value_or(0)) * scale.x, down.value_or(across.value_or(0)) * scale.y,
                value("cx").number(own_size.x / 2.0) * scale.x - 0.5,
                value("cy").number(own_size.y / 2.0) * scale.y - 0.5};
    }

    void warn_of_distortion(std::string_view model) {
        bool is_distorted = model.find("FISHEYE") != std::string_view::npos || value("is_fisheye").flag();
        for (const char* coefficient : {"k1", "k2", "k3", "k4", "p1", "p2"}) {
            is_distorted = is_distorted || value(coefficient).number() != 0;
        }
        for (const double coefficient : value("distortion_params").numbers()) {
            is_distorted = is_distorted || coefficient != 0;
        }
        report_.warn("a camera with lens distortion is rendered as a pinhole", is_distorted ? 1 : 0);
    }

    JsonValue file_;
    JsonValue frame_;
    Report& report_;
};

}  // namespace
}  // namespace raykiln::io

namespace raykiln {

std::vector<Pose> read_poses(const std::filesystem::path& path, Warnings& warnings,
                             const std::optional<V2i>& size) {
    io::Report report(path, warnings);
    const io::OwnedJson json = io::parse_json(io::read_whole_file(report), report);
    const io::JsonValue file(*json, report);
    const io::JsonValue frames = file.required("frames");
    if (frames.size() == 0 || frames.size() > max_frames) {
        frames.fail(fmt::format("there must be from 1 to the limit of {} frames", max_frames));
    }
    return frames.list(
        [&](const io::JsonValue& frame) { return io::FrameReader(file, frame, report).read(size); });
}

}  // namespace raykiln

#include "view/framing.h"

#include <Imath/ImathQuat.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "camera/projection.h"
#include "geometry/angles.h"
#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/internal/used_vertices.h"
#include "raykiln/scene/internal/walk.h"
#include "raykiln/scene/placement.h"
#include "view/room.h"

namespace raykiln {
namespace {

/// The share of the image's width or height that the scene fills.
constexpr double filled_share = 0.88;

/// About how many triangles have a say in the direction of the view.
constexpr std::uint64_t triangles_polled = 1U << 16;

/// Where the camera stands: right of the front, and above the horizon.
struct Viewpoint {
    double azimuth_degrees;
    double elevation_degrees;
};

/// The three-quarter view; then, for flat things that it shows nearly edge-on, from above and from the sides.
constexpr std::array<Viewpoint, 4> viewpoints{{{35, 20}, {20, 50}, {65, 20}, {-35, 20}}};

/// How many times more surface another viewpoint must show to displace the first.
constexpr double first_viewpoint_preference = 1.5;

/// The front is +Z when up is +Y, and turns with up: it is -Y when up is +Z.
V3d toward_viewpoint(const Viewpoint& viewpoint, const V3d& up) {
    const double azimuth = radians(viewpoint.azimuth_degrees);
    const double elevation = radians(viewpoint.elevation_degrees);
    const V3d y_up{std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
                   std::cos(azimuth) * std::cos(elevation)};
    return y_up * Imath::Quatd().setRotation({0, 1, 0}, up);
}

/// From anywhere else, the walls of a room would hide what is in it.
std::optional<Viewpoint> viewpoint_into_room(const Scene& scene, std::span<const MeshInstance> instances,
                                             const Subject& subject, const V3d& up) {
    if (placed_triangle_count(scene) > most_triangles_framed_exactly) {
        return std::nullopt;
    }
    const M44d upright_from_world = Imath::Quatd().setRotation({0, 1, 0}, up).toMatrix44().transposed();
    const std::optional<RoomOpening> opening =
        find_room_opening(scene, instances, subject, upright_from_world);
    if (!opening) {
        return std::nullopt;
    }
    return Viewpoint{std::atan2(opening->outward.x, opening->outward.z) / radians(1),
                     opening->has_ceiling ? 0 : viewpoints[0].elevation_degrees};
}

/// The unit vector from the scene to the camera.
V3d choose_direction(const Scene& scene, std::span<const MeshInstance> instances, const Subject& subject,
                     const V3d& up) {
    if (const std::optional<Viewpoint> viewpoint = viewpoint_into_room(scene, instances, subject, up)) {
        return toward_viewpoint(*viewpoint, up);
    }
    std::array<V3d, viewpoints.size()> directions;
    std::transform(viewpoints.begin(), viewpoints.end(), directions.begin(),
                   [&](const Viewpoint& viewpoint) { return toward_viewpoint(viewpoint, up); });

    std::array<double, viewpoints.size()> shown_area{};
    const std::uint64_t stride = 1 + placed_triangle_count(scene) / triangles_polled;
    std::uint64_t face = 0;
    for (const MeshInstance& instance : instances) {
        const Mesh& mesh = scene.meshes[instance.mesh];
        for (; face < mesh.triangles.size(); face += stride) {
            const auto corner = [&](std::size_t i) {
                return V3d(mesh.positions[mesh.triangles[face][i]]) * instance.world_from_mesh;
            };
            if (!(subject.holds(corner(0)) && subject.holds(corner(1)) && subject.holds(corner(2)))) {
                continue;
            }
            const V3d area = (corner(1) - corner(0)).cross(corner(2) - corner(0));
            for (std::size_t i = 0; i < directions.size(); ++i) {
                shown_area[i] += std::abs(area.dot(directions[i]));
            }
        }
        face -= mesh.triangles.size();
    }
    shown_area[0] *= first_viewpoint_preference;
    return directions[std::max_element(shown_area.begin(), shown_area.end()) - shown_area.begin()];
}

template <class Point>
std::vector<Point> corners_of_box(const Imath::Box<Point>& box) {
    std::vector<Point> corners;
    for (const auto x : {box.min.x, box.max.x}) {
        for (const auto y : {box.min.y, box.max.y}) {
            corners.emplace_back(x, y, box.min.z);
            corners.emplace_back(x, y, box.max.z);
        }
    }
    return corners;
}

/// For each mesh, points whose convex hull holds it.
std::vector<std::vector<V3f>> mesh_outlines(const Scene& scene) {
    const std::vector<std::uint32_t> uses = count_mesh_uses(scene);
    const bool crowded = placed_triangle_count(scene) > most_triangles_framed_exactly;
    std::vector<std::vector<V3f>> outlines;
    for (std::size_t mesh = 0; mesh < uses.size(); ++mesh) {
        outlines.push_back(used_vertices(scene.meshes[mesh]));
        if (crowded && uses[mesh] > 1 && !outlines.back().empty()) {
            Box3f box;
            std::ranges::for_each(outlines.back(), [&](const V3f& point) { box.extendBy(point); });
            outlines.back() = corners_of_box(box);
        }
    }
    return outlines;
}

/// The tightest pyramid around some points, in a space whose z runs toward the camera. An eye at e sees the
/// point p if |p.x - e.x| <= slope.x (e.z - p.z), which is a bound on e from either side; likewise in y.
class Pyramid {
public:
    explicit Pyramid(const Imath::V2d& slope) : slope_(slope) {}

    void enclose(const V3d& point) {
        bounds_.extendBy(point);
        for (int axis = 0; axis < 2; ++axis) {
            high_[axis] = std::max(high_[axis], point[axis] + slope_[axis] * point.z);
            low_[axis] = std::min(low_[axis], point[axis] - slope_[axis] * point.z);
        }
    }

    [[nodiscard]] const Box3d& bounds() const { return bounds_; }

    /// The x and y of the nearest eye that sees every point.
    [[nodiscard]] Imath::V2d axis() const { return (low_ + high_) / 2; }

    /// The z of the nearest eye at this x and y that sees every point.
    [[nodiscard]] double apex_depth(const V3d& eye) const {
        const auto depth = [&](int axis) {
            return std::max(high_[axis] - eye[axis], eye[axis] - low_[axis]) / slope_[axis];
        };
        return std::max(depth(0), depth(1));
    }

private:
    Imath::V2d slope_;
    Imath::V2d low_{std::numeric_limits<double>::max()};
    Imath::V2d high_{std::numeric_limits<double>::lowest()};
    Box3d bounds_;
};

Pyramid enclose_subject(const Scene& scene, std::span<const MeshInstance> instances, const Subject& subject,
                        const Camera& camera, const M44d& view_from_world) {
    const double slope = filled_share * view_slope(camera);
    Pyramid pyramid({slope * camera.aspect, slope});
    if (!subject.is_whole_scene && placed_triangle_count(scene) > most_triangles_framed_exactly) {
        for (const V3d& corner : corners_of_box(subject.bounds)) {
            pyramid.enclose(corner * view_from_world);
        }
        return pyramid;
    }
    const std::vector<std::vector<V3f>> outlines = mesh_outlines(scene);
    for (const MeshInstance& instance : instances) {
        const M44d view_from_mesh = instance.world_from_mesh * view_from_world;
        for (const V3f& point : outlines[instance.mesh]) {
            if (subject.is_whole_scene || subject.holds(V3d(point) * instance.world_from_mesh)) {
                pyramid.enclose(V3d(point) * view_from_mesh);
            }
        }
    }
    if (pyramid.bounds().isEmpty()) {
        pyramid.enclose(V3d(0));
    }
    return pyramid;
}

/// How far in front of the nearest point the eye stays at least. It matters for a needle that points at the
/// camera, and for a speck so small or so far out that doubles could hardly tell the eye from it.
double eye_clearance(const Box3d& bounds) {
    constexpr double share_of_size = 0.05;
    constexpr double share_of_position = 0x1p-40;
    const double clearance =
        std::max(share_of_size * bounds.size().length(), share_of_position * bounds.center().length());
    return clearance > 0 ? clearance : 1;
}

}  // namespace

const Subject& Framer::subject(const V3f& up) {
    if (up != up_) {
        subject_ = find_subject(scene_, place_meshes(scene_), V3d(up).normalized());
        toward_camera_.reset();
        up_ = up;
    }
    return subject_;
}

Camera Framer::frame(Camera camera, const std::optional<V3d>& target) {
    const Subject& shown = subject(camera.up);
    const std::vector<MeshInstance> instances = place_meshes(scene_);
    const V3d up = V3d(camera.up).normalized();
    if (!toward_camera_) {
        toward_camera_ = choose_direction(scene_, instances, shown, up);
    }
    const M44d world_from_view(upright_axes(*toward_camera_, up), V3d(0));
    const M44d view_from_world = world_from_view.transposed();
    const Pyramid pyramid = enclose_subject(scene_, instances, shown, camera, view_from_world);

    const V3d look_at = target ? *target * view_from_world
                               : V3d(pyramid.axis().x, pyramid.axis().y, pyramid.bounds().center().z);
    V3d eye = look_at;
    eye.z = std::max(pyramid.bounds().max.z, look_at.z) + eye_clearance(pyramid.bounds());
    if (!camera.ortho_height) {
        eye.z = std::max(eye.z, pyramid.apex_depth(eye));
    }
    if (!is_within_range(eye * world_from_view)) {
        throw Error(
            "the scene is too large to frame: the camera would stand beyond the limit on coordinates");
    }
    camera.eye = eye * world_from_view;
    camera.look_at = target.value_or(look_at * world_from_view);
    return camera;
}

}  // namespace raykiln

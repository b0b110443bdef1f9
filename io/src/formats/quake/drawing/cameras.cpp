#include "formats/quake/drawing/cameras.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "formats/quake/map/faces.h"

namespace raykiln::io::quake {
namespace {

/// 90 degrees across a 4:3 picture.
constexpr float game_fov_degrees = 73.739795F;

/// The distance to the point that a camera looks at, where `--lens-radius` focuses by default.
constexpr float look_distance = 256;

Camera camera_at(const V3f& eye, const V3f& pitch_yaw_roll) {
    const M44f rotation = rotation_of(pitch_yaw_roll);
    const V3f forward = V3f(1, 0, 0) * rotation;
    const bool is_upright = pitch_yaw_roll[2] == 0 && std::abs(pitch_yaw_roll[0]) < 89;
    return {.eye = eye,
            .look_at = eye + look_distance * forward,
            .up = is_upright ? V3f(0, 0, 1) : V3f(0, 0, 1) * rotation,
            .fov_degrees = game_fov_degrees};
}

V3f facing_of(const Entity& entity) {
    return entity.has("angles") ? entity.vector("angles") : V3f(0, entity.number("angle"), 0);
}

Camera intermission_camera(const Entity& entity, const Entities& entities) {
    if (entity.has("mangle")) {
        return camera_at(entity.origin(), entity.vector("mangle"));
    }
    const V3f toward = entities.toward_target(entity);
    if (toward == V3f(0)) {
        return camera_at(entity.origin(), facing_of(entity));
    }
    const V3f radians(-std::atan2(toward.z, std::hypot(toward.x, toward.y)), std::atan2(toward.y, toward.x),
                      0);
    return camera_at(entity.origin(), radians / radians_per_degree);
}

/// Looks along the leaf's longer side. The leaves of a map that is only an object, such as a box of
/// ammunition, lie around its faces and not between them, so it is left to be framed from outside.
std::vector<Camera> camera_in_largest_leaf(const BspWorld& world) {
    const Box3f between_faces = bounds_of_corners(world);
    std::vector<Box3f> boxes;
    for (std::uint32_t leaf = 1; leaf <= world.world_leaves; ++leaf) {
        const Box3f& box = world.leaves[leaf].bounds;
        if (world.leaves[leaf].contents == BspContents::empty && !box.isEmpty() &&
            std::isfinite(box.size().length2()) && between_faces.intersects(box.center())) {
            boxes.push_back(box);
        }
    }
    const auto volume = [](const Box3f& box) { return box.size().x * box.size().y * box.size().z; };
    std::stable_sort(boxes.begin(), boxes.end(),
                     [&](const Box3f& a, const Box3f& b) { return volume(a) > volume(b); });
    boxes.resize(std::min<std::size_t>(boxes.size(), 64));
    for (const Box3f& box : boxes) {
        if (contents_at(world, box.center()) == BspContents::empty) {
            Camera camera = camera_at(box.center(), V3f(0, box.size().y > box.size().x ? 90 : 0, 0));
            camera.name = "inside";
            return {camera};
        }
    }
    return {};
}

int camera_rank(const Entity& entity) {
    const std::string_view classname = entity.classname();
    return classname == "info_intermission" ? 0 : classname == "info_player_start" ? 1 : 2;
}

}  // namespace

std::vector<Camera> make_cameras(const BspWorld& world, const Entities& entities) {
    const V3f eye_height(0, 0, world.game == BspGame::quake ? 22 : 28);
    std::vector<Camera> cameras;
    std::map<std::string_view, int> counts;
    for (int rank = 0; rank <= 2; ++rank) {
        for (const Entity& entity : entities.all()) {
            const std::string_view classname = entity.classname();
            if (camera_rank(entity) != rank || (rank == 2 && !classname.starts_with("info_player_"))) {
                continue;
            }
            Camera camera = rank == 0 ? intermission_camera(entity, entities)
                                      : camera_at(entity.origin() + eye_height, facing_of(entity));
            const int count = ++counts[classname];
            camera.name = count > 1 ? fmt::format("{}.{}", classname, count) : std::string(classname);
            cameras.push_back(camera);
        }
    }
    return cameras.empty() ? camera_in_largest_leaf(world) : cameras;
}

}  // namespace raykiln::io::quake

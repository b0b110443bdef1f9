#pragma once

#include <optional>
#include <span>

#include "view/subject.h"

namespace raykiln {

/// Where to stand to see into a room: a floor, and two or three walls along the sides of its bounds.
struct RoomOpening {
    /// From the room toward its open sides. x and z are -1, 0 or 1, and y is 0.
    V3d outward;
    bool has_ceiling;
};

/// In the space that `upright_from_world` turns the scene into, where +Y is up. It reads every triangle.
[[nodiscard]] std::optional<RoomOpening> find_room_opening(const Scene& scene,
                                                           std::span<const MeshInstance> instances,
                                                           const Subject& subject,
                                                           const M44d& upright_from_world);

}  // namespace raykiln

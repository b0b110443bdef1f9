#pragma once

// The values that BMT version 1 allows. Each function throws `Error` with the cause.

#include "raykiln/scene/bsp.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io::bmt {

/// Whatever a part refers to must be in `scene`. The numbers in a mesh are left to `repair_mesh`.
void check_part(const Image& image, const Scene& scene);
void check_part(const Texture& texture, const Scene& scene);
void check_part(const Material& material, const Scene& scene);
void check_part(const Mesh& mesh, const Scene& scene);
void check_part(const Group& group, const Scene& scene);
void check_part(const Camera& camera, const Scene& scene);
void check_part(const BspWorld& world, const Scene& scene);

/// All its parts, so that no file is written that could not be read.
void check_scene(const Scene& scene);

}  // namespace raykiln::io::bmt

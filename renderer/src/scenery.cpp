#include "scenery.h"

#include "geometry/visibility.h"

namespace raykiln {

Scenery::Scenery(const Scene& scene, std::uint64_t flatten_limit)
    : materials(scene, warnings), world(scene, flatten_limit), lights(scene, world, materials, warnings) {
    for (const Material& material : scene.materials) {
        is_selective |= face_visibility(material, true) != accel::FaceVisibility{};
        has_sky_faces |= material.shading == Shading::sky;
    }
}

}  // namespace raykiln

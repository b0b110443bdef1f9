#include "scene_json.h"

#include <cmath>

#include "raykiln/scene/placement.h"
#include "scene_facts.h"
#include "tidy_numbers.h"

namespace raykiln::cli {
namespace {

using Json = nlohmann::ordered_json;

Json vector_json(const V3d& v) { return {v.x, v.y, v.z}; }

Json vector_json(const V3f& v) { return vector_json(tidy(v)); }

Json optional_json(const std::optional<float>& value) { return value ? Json(tidy(*value)) : Json(); }

Json camera_json(const Camera& camera) {
    Json entry{{"name", camera.name},
               {"eye", vector_json(tidy(camera.eye))},
               {"look_at", vector_json(tidy(camera.look_at))},
               {"up", vector_json(camera.up)},
               {"fov", camera.ortho_height ? Json() : Json(tidy(camera.fov_degrees))},
               {"ortho", optional_json(camera.ortho_height)},
               {"aspect", tidy(camera.aspect)},
               {"lens_radius", tidy(camera.lens_radius)},
               {"focus", optional_json(camera.focus_distance)},
               {"exposure", tidy(camera.exposure_stops)}};
    if (camera.mirrored) {
        entry["mirrored"] = true;
    }
    if (camera.near_clip > 0) {
        entry["near"] = tidy(camera.near_clip);
    }
    if (std::isfinite(camera.far_clip)) {
        entry["far"] = tidy(camera.far_clip);
    }
    return entry;
}

Json box_json(const Box3d& box) {
    return box.isEmpty() ? Json() : Json{{"min", vector_json(box.min)}, {"max", vector_json(box.max)}};
}

Json medium_json(const Rgb& absorption, const Rgb& scattering, float anisotropy) {
    return {{"absorption", vector_json(absorption)},
            {"scattering", vector_json(scattering)},
            {"anisotropy", tidy(anisotropy)}};
}

Json fog_json(const Fog& fog) {
    Json entry = medium_json(fog.absorption, fog.scattering, fog.anisotropy);
    entry["bounds"] = box_json(fog.bounds.value_or(Box3d()));
    return entry;
}

Json material_json(const Material& material) {
    Json entry{{"name", material.name}};
    if (material.transmission.factor > 0 && !material.thin && material.conventions == Conventions::gltf) {
        entry["medium"] =
            medium_json(material.absorption, material.scattering, material.scattering_anisotropy);
    }
    return entry;
}

Json light_fields(const AmbientLight& light) { return {{"radiance", vector_json(light.radiance)}}; }

Json light_fields(const SunLight& light) {
    return {{"irradiance", vector_json(light.irradiance)},
            {"direction", vector_json(light.direction)},
            {"diameter", tidy(light.diameter_degrees)}};
}

Json light_fields(const PointLight& light) { return {{"intensity", vector_json(light.intensity)}}; }

Json light_fields(const SpotLight& light) {
    return {{"intensity", vector_json(light.intensity)},
            {"direction", vector_json(light.direction)},
            {"inner", tidy(light.inner_degrees)},
            {"outer", tidy(light.outer_degrees)}};
}

Json light_fields(const EnvironmentLight& light) {
    return {{"image", light.path}, {"scale", vector_json(light.scale)}};
}

Json light_json(const Light& light, double scene_extent) {
    Json entry{{"type", light_type(light)}};
    std::visit(
        [&](const auto& kind) {
            if constexpr (requires { kind.position; }) {
                entry["position"] = vector_json(tidy(exact_position(kind), scene_extent));
            }
            entry.update(light_fields(kind));
        },
        light);
    return entry;
}

}  // namespace

std::string scene_json(const Scene& scene, const Json& bsp, const Warnings& warnings) {
    const Box3d bounds = tidy_bounds(scene);
    Json info{{"format", scene.format},     {"triangles", placed_triangle_count(scene)},
              {"bounds", box_json(bounds)}, {"area", placed_area(scene)},
              {"meshes", Json::array()},    {"nodes", Json::array()},
              {"materials", Json::array()}, {"cameras", Json::array()},
              {"lights", Json::array()},    {"warnings", warnings.lines()}};
    for (const Mesh& mesh : scene.meshes) {
        info["meshes"].push_back({{"name", mesh.name}, {"triangles", mesh.triangles.size()}});
    }
    for (const Placement* node : nodes_of(scene)) {
        info["nodes"].push_back({{"name", node->name}});
    }
    for (const Material& material : scene.materials) {
        info["materials"].push_back(material_json(material));
    }
    for (const Camera& camera : scene.cameras) {
        info["cameras"].push_back(camera_json(camera));
    }
    for (const Light& light : place_lights(scene)) {
        info["lights"].push_back(light_json(light, extent_of(bounds)));
    }
    if (!scene.variants.empty()) {
        info["variants"] = scene.variants;
    }
    for (const auto& [name, seconds] : scene.animations) {
        info["animations"].push_back({{"name", name}, {"seconds", tidy(static_cast<float>(seconds))}});
    }
    if (scene.fog) {
        info["fog"] = fog_json(*scene.fog);
    }
    for (const NamedMedium& medium : scene.media) {
        Json& entry =
            info["media"].emplace_back(medium_json(medium.absorption, medium.scattering, medium.anisotropy));
        entry["name"] = medium.name;
        entry["grid"] = medium.grid ? Json(medium.grid->size) : Json();
    }
    if (const RenderDefaults& own = scene.defaults; own != RenderDefaults{}) {
        info["defaults"] = {{"size", own.size ? Json{own.size->x, own.size->y} : Json()},
                            {"spp", own.samples ? Json(*own.samples) : Json()},
                            {"depth", own.max_depth ? Json(*own.max_depth) : Json()}};
    }
    info.update(bsp);
    // Names in files are any bytes, but JSON is Unicode.
    return info.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace raykiln::cli

#include "shapes.h"

#include <cmath>
#include <memory>
#include <numbers>
#include <utility>

namespace raykiln::test {

Mesh quad(const V3f& centre, const V3f& right, const V3f& up) {
    return {.positions = {centre - right - up, centre + right - up, centre + right + up, centre - right + up},
            .uvs = {{0, 0}, {1, 0}, {1, 1}, {0, 1}},
            .triangles = {{0, 1, 2}, {0, 2, 3}}};
}

Mesh ground(float half_side) { return quad(V3f(0), {half_side, 0, 0}, {0, 0, -half_side}); }

Mesh box(const V3f& centre, const V3f& half_size) {
    Mesh mesh;
    for (int corner = 0; corner < 8; ++corner) {
        mesh.positions.push_back(
            centre + half_size * V3f(V3f(Imath::V3i(corner & 1, corner >> 1 & 1, corner >> 2)) * 2 - V3f(1)));
    }
    mesh.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                      {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    return mesh;
}

Mesh sphere(const V3f& centre, float radius, std::uint32_t rings) {
    const std::uint32_t segments = 2 * rings;
    Mesh mesh;
    for (std::uint32_t ring = 0; ring <= rings; ++ring) {
        const double latitude = std::numbers::pi * ring / rings;
        const double sin_theta = ring == rings ? 0 : std::sin(latitude);
        for (std::uint32_t segment = 0; segment < segments; ++segment) {
            const double longitude = std::numbers::pi * segment / rings;
            mesh.normals.emplace_back(
                V3d(sin_theta * std::cos(longitude), std::cos(latitude), sin_theta * std::sin(longitude)));
            mesh.positions.push_back(centre + mesh.normals.back() * radius);
            const std::uint32_t here = ring * segments + segment;
            const std::uint32_t next = ring * segments + (segment + 1) % segments;
            if (ring < rings) {
                mesh.triangles.push_back({here, next, next + segments});
                mesh.triangles.push_back({here, next + segments, here + segments});
            }
        }
    }
    return mesh;
}

void add(Scene& scene, Mesh mesh, const Material& material, Group* group) {
    mesh.materials.assign(mesh.triangles.size(), static_cast<std::uint32_t>(scene.materials.size()));
    scene.materials.push_back(material);
    (group != nullptr ? *group : scene.root)
        .meshes.push_back(static_cast<std::uint32_t>(scene.meshes.size()));
    scene.meshes.push_back(std::move(mesh));
}

Material matte(const Rgb& albedo) { return {.base_color = {albedo}}; }

Material emitter(const Rgb& radiance) { return {.base_color = {Rgb(0)}, .emission = {radiance}}; }

Material metal(const Rgb& color, float roughness) {
    return {.base_color = {color}, .metallic = {1}, .roughness = {roughness}};
}

Material glass(float roughness) {
    return {.base_color = {Rgb(1)}, .roughness = {roughness}, .transmission = {1}};
}

Camera spot_camera(const V3f& eye) { return {.eye = eye, .up = {0, 0, -1}, .ortho_height = 1e-3F}; }

Scene in_white_sky(const Mesh& mesh, const Material& material, const Camera& camera) {
    Scene scene{.root = {.lights = {AmbientLight{}}}, .cameras = {camera}};
    add(scene, mesh, material);
    return scene;
}

void transform(Scene& scene, const M44f& matrix) {
    scene.groups.push_back(std::exchange(scene.root, {}));
    scene.root.placements.push_back({static_cast<std::uint32_t>(scene.groups.size() - 1), matrix});
    for (Camera& camera : scene.cameras) {
        camera.eye = camera.eye * matrix;
        camera.look_at = camera.look_at * matrix;
    }
}

Scene lamplit_room() {
    Scene scene{.cameras = {{.eye = {0, 0, 2.9F}, .fov_degrees = 55}}};
    add(scene, box({0, 0, 1}, {-1, -1, -2}), matte(Rgb(0.7F)));
    add(scene, quad({-0.98F, 0, 0}, {0, 1, 0}, {0, 0, 1}), matte({0.6F, 0.1F, 0.1F}));
    add(scene, quad({0.98F, 0, 0}, {0, 1, 0}, {0, 0, 1}), matte({0.1F, 0.5F, 0.1F}));
    add(scene, box({0.3F, -0.6F, 0}, {0.3F, 0.4F, 0.3F}));
    add(scene, quad({0, 0.99F, 0}, {0.25F, 0, 0}, {0, 0, 0.25F}), emitter({17, 12, 4}));
    return scene;
}

Scene medley() {
    Scene scene{.textures = {CheckerTexture{Rgb(0.2F), Rgb(0.9F), {6, 6}}, RampTexture{{1, 0, 0}, {0, 0, 1}}},
                .cameras = {{.eye = {0, 3, 7}, .look_at = {0, 0.5F, 0}, .lens_radius = 0.05F}}};
    add(scene, ground(5), {.base_color = {Rgb(1), 0}});

    const Image speckles{2, 1, 3, std::vector<std::uint8_t>{90, 140, 250, 160, 100, 220}};
    scene.textures.emplace_back(ImageTexture{.image = std::make_shared<Image>(speckles), .srgb = true});

    Group things;
    add(scene, quad({-0.3F, 0.3F, -0.4F}, {0.3F, 0, 0}, {0, 0.3F, 0}),
        {.base_color = {Rgb(1), 2}, .metallic = {1, 2}, .normal_map = {1, 2}}, &things);
    add(scene, sphere({0, 0.5F, 0}, 0.5F, 8), glass(), &things);
    add(scene, sphere({1, 0.4F, 0.3F}, 0.4F, 8), metal({0.9F, 0.7F, 0.3F}, 0.4F), &things);
    add(scene, box({0.3F, 0.3F, -1}, V3f(0.3F)), {.base_color = {{0.1F, 0.3F, 0.8F}}, .specular = {1}},
        &things);
    add(scene, quad({0.5F, 1.2F, 0}, {0.4F, 0, 0}, {0, 0.2F, 0.2F}), {.emission = {Rgb(4), 1}}, &things);
    add(scene, sphere({-0.2F, 0.2F, 0.7F}, 0.2F, 4),
        {.base_color = {Rgb(1)}, .roughness = {0.4F}, .transmission = {1}, .absorption = {0, 1, 4}}, &things);
    add(scene, sphere({1, 0.2F, -0.5F}, 0.2F, 4),
        {.clearcoat = {1}, .clearcoat_roughness = {0.2F}, .normal_map = {1, 0}}, &things);
    const auto pane = [](float z) { return quad({0.5F, 0.4F, z}, {0.3F, 0, 0}, {0, 0.4F, 0}); };
    add(scene, pane(0.8F), {.roughness = {0}, .transmission = {0.8F}, .thin = true}, &things);
    add(scene, pane(0.9F), {.shading = Shading::unlit, .alpha_mode = AlphaMode::blend, .opacity = {0.5F, 0}},
        &things);
    add(scene, pane(1), {.emission = {Rgb(0.2F)}, .alpha_mode = AlphaMode::add}, &things);
    const auto placed = [](const V3f& scale, float turn, const V3f& place) {
        return M44f().setScale(scale) * M44f().setAxisAngle(V3f(0, 1, 0), turn) *
               M44f().setTranslation(place);
    };
    scene.groups = {things,
                    {.placements = {{0, placed(V3f(1), 0.5F, {0.7F, 0, 0})},
                                    {0, placed({-1, 1.5F, 1}, 0, {-0.7F, 0, 0})}}}};
    scene.root.placements = {{1, placed(V3f(1), 0, {0, 0, 1.5F})},
                             {1, placed({1.6F, 1, 0.7F}, 0.2F, {0, 0, -1.5F})},
                             {0, placed({1, 1, 1e-12F}, 0, {2.5F, 0, 0})}};
    scene.root.lights = {AmbientLight{Rgb(0.2F)}, SunLight{Rgb(1), {1, -2, -1}, 30},
                         SunLight{Rgb(0.5F), {-1, -1, 0}}, PointLight{Rgb(3), {-2, 3, 2}},
                         SpotLight{Rgb(9), {2, 4, 2}, {-1, -2, -1}, 10, 30}};
    return scene;
}

}  // namespace raykiln::test

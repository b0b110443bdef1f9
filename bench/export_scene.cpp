// Writes a scene as it would be rendered, in a form that is easy to hand to other renderers: `scene.json`,
// and files of raw numbers beside it. All faces of one material become one mesh, in world space.

#include <fmt/format.h>

#include <exception>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "raykiln/engine/engine.h"
#include "raykiln/scene/internal/material_parameters.h"
#include "raykiln/scene/internal/texture_lookup.h"
#include "raykiln/scene/placement.h"

using namespace raykiln;
using Json = nlohmann::json;

namespace {

template <class T>
Json json_of(const Imath::Vec3<T>& v) {
    return {v.x, v.y, v.z};
}

Json json_of(float value) { return value; }

Json json_of(const M33f& matrix) { return std::vector(matrix.getValue(), matrix.getValue() + 9); }

/// A material, and whether its faces have normals.
using PartKey = std::pair<std::uint32_t, bool>;

std::map<PartKey, Mesh> meshes_by_material(const Scene& scene) {
    std::map<PartKey, Mesh> parts;
    for (const auto& [number, matrix, movable] : place_meshes(scene)) {
        const Mesh& mesh = scene.meshes[number];
        const M44d for_normals = matrix.inverse().transposed();
        std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> copies;
        for (std::size_t face = 0; face < mesh.triangles.size(); ++face) {
            Mesh& part = parts[{mesh.materials[face], !mesh.normals.empty()}];
            Triangle triangle = mesh.triangles[face];
            for (std::uint32_t& vertex : triangle) {
                const auto [copy, is_new] = copies.try_emplace(
                    {mesh.materials[face], vertex}, static_cast<std::uint32_t>(part.positions.size()));
                if (is_new) {
                    part.positions.emplace_back(V3d(mesh.positions[vertex]) * matrix);
                    part.uvs.push_back(mesh.uvs.empty() ? V2f(0) : mesh.uvs[vertex]);
                }
                if (V3d normal; is_new && !mesh.normals.empty()) {
                    for_normals.multDirMatrix(V3d(mesh.normals[vertex]), normal);
                    part.normals.emplace_back(normal.normalized());
                }
                vertex = copy->second;
            }
            part.triangles.push_back(
                matrix.determinant() < 0 ? Triangle{triangle[0], triangle[2], triangle[1]} : triangle);
        }
    }
    return parts;
}

class Exporter {
public:
    Exporter(const Scene& scene, std::filesystem::path folder) : scene_(scene), folder_(std::move(folder)) {}

    void write(const Camera& camera) {
        Json all{{"camera",
                  {{"eye", json_of(camera.eye)},
                   {"look_at", json_of(camera.look_at)},
                   {"up", json_of(camera.up)},
                   {"fov", camera.fov_degrees},
                   {"aspect", camera.aspect},
                   {"mirrored", camera.mirrored}}},
                 {"lights", Json::array()}};
        for (const auto& [key, mesh] : meshes_by_material(scene_)) {
            all["meshes"].push_back({{"positions", store(mesh.positions)},
                                     {"normals", store(mesh.normals)},
                                     {"uvs", store(mesh.uvs)},
                                     {"triangles", store(mesh.triangles)},
                                     {"material", describe(scene_.materials[key.first])}});
        }
        for (const Light& light : place_lights(scene_)) {
            all["lights"].push_back(describe(light));
        }
        std::ofstream(folder_ / "scene.json") << all;
    }

private:
    template <class T>
    std::string store(const std::vector<T>& values) {
        const std::filesystem::path path = folder_ / fmt::format("{}.raw", files_++);
        std::ofstream(path, std::ios::binary)
            .write(reinterpret_cast<const char*>(values.data()),
                   static_cast<std::streamsize>(values.size() * sizeof(T)));
        return path;
    }

    /// Linear RGB from the top row, with its factor.
    template <class Factor>
    Json describe(ImageTexture texture, const Factor& factor, bool is_number) {
        const Json mapping = json_of(std::exchange(texture.image_from_uv, M33f()));
        const V2f size(V2i(texture.image->width, texture.image->height));
        std::vector<Rgb> texels;
        for (int y = texture.image->height - 1; y >= 0; --y) {
            for (int x = 0; x < texture.image->width; ++x) {
                const Rgba texel = look_up(texture, (V2f(V2i(x, y)) + V2f(0.5F)) / size);
                texels.push_back((is_number ? Rgb(texel[static_cast<int>(texture.channel)]) : rgb_of(texel)) *
                                 factor);
            }
        }
        return {{"texels", store(texels)}, {"width", texture.image->width}, {"mapping", mapping}};
    }

    Json describe(const Material& material) {
        Json values{{"is_pbrt", material.conventions == Conventions::pbrt}};
        for_each_material_parameter([&]<class Value>(const MaterialParameter<Value>& parameter) {
            using Type = ParameterType<Value>;
            if constexpr (Type::floats > 0) {
                const Value& value = material.*parameter.member;
                const bool is_number = Type::floats == 1 && !parameter.name.ends_with("normal_map");
                values[std::string(parameter.name)] =
                    Type::texture(value) == no_texture
                        ? json_of(Type::factor(value))
                        : describe(std::get<ImageTexture>(scene_.textures[Type::texture(value)]),
                                   Type::factor(value), is_number);
            }
        });
        return values;
    }

    Json describe(const Light& light) {
        if (const auto* sky = std::get_if<AmbientLight>(&light)) {
            return {{"type", "ambient"}, {"radiance", json_of(sky->radiance)}};
        }
        if (const auto* sun = std::get_if<SunLight>(&light)) {
            return {{"type", "sun"},
                    {"irradiance", json_of(sun->irradiance)},
                    {"direction", json_of(sun->direction)},
                    {"diameter", sun->diameter_degrees}};
        }
        const auto* environment = std::get_if<EnvironmentLight>(&light);
        if (environment == nullptr) {
            throw Error("point and spot lights are not exported");
        }
        const bool is_srgb = !holds_floats(*environment->image);
        return {{"type", "environment"},
                {"image", describe(ImageTexture{.image = environment->image, .srgb = is_srgb},
                                   environment->scale, false)},
                {"axes", json_of(environment->parent_from_light)}};
    }

    const Scene& scene_;
    std::filesystem::path folder_;
    int files_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3 && argc != 4) {
        fmt::print(stderr, "usage: export_scene SCENE FOLDER [ENVIRONMENT]\n");
        return 2;
    }
    Engine engine(argv[1], argc == 4 ? LoadOptions{.environment = argv[3]} : LoadOptions{});
    Exporter(engine.scene(), argv[2]).write(choose_view(engine.scene()).camera);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "export_scene: {}\n", error.what());
    return 1;
}

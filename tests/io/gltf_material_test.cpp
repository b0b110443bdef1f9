#include <cmath>

#include "io/gltf_file.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// Its texture 0 is an embedded image of one pixel, and it has two sets of texture coordinates.
GltfFile gltf_with_material(const std::string& material) {
    GltfFile file;
    return file.set("/materials/0", material)
        .set("/textures/0/source", "0")
        .set("/images/0/bufferView", file.add_view("P6 1 1 255\nabc"))
        .set_primitive("material", "0")
        .set_primitive("attributes/TEXCOORD_0", file.add<float>("VEC2", {0, 0, 0, 0, 0, 0}))
        .set_primitive("attributes/TEXCOORD_1", file.add<float>("VEC2", {1, 1, 1, 1, 1, 1}));
}

Material gltf_material(const std::string& material) {
    return gltf_with_material(material).read_clean().materials.at(0);
}

TEST_CASE("glTF's default material is rough white metal, seen from the front", "[gltf]") {
    const Material m = GltfFile().read_clean().materials.at(0);
    CHECK((m.base_color.factor == Rgb(1) && m.metallic.factor == 1 && m.roughness.factor == 1 &&
           m.specular.factor == 1 && m.emission.factor == Rgb(0) && !m.visibility.back));
    const Material both = gltf_material(R"({"doubleSided": true})");
    CHECK((both.visibility.back && both.emits_from_back));
}

TEST_CASE("Each glTF parameter has its factor, its channel and its colour space", "[gltf]") {
    const Scene scene = gltf_with_material(R"({"alphaMode": "MASK", "alphaCutoff": 0.25,
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.1, 0.1, 0.2], "baseColorTexture": {"index": 0},
            "metallicFactor": 0.3, "roughnessFactor": 0.4, "metallicRoughnessTexture": {"index": 0}},
        "normalTexture": {"index": 0, "scale": -2}, "emissiveFactor": [0.5, 0.5, 0.5], "emissiveTexture": {"index": 0},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 10}, "KHR_materials_ior": {"ior": 2},
            "KHR_materials_specular": {"specularFactor": 0.5, "specularTexture": {"index": 0},
                "specularColorFactor": [3, 3, 3], "specularColorTexture": {"index": 0}},
            "KHR_materials_transmission": {"transmissionFactor": 0.6, "transmissionTexture": {"index": 0}},
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.7, "clearcoatTexture": {"index": 0},
                "clearcoatRoughnessFactor": 0.8, "clearcoatRoughnessTexture": {"index": 0},
                "clearcoatNormalTexture": {"index": 0, "scale": 4}}}})")
                            .read_clean();
    const Material& m = scene.materials.at(0);
    const auto texture = [&](std::uint32_t index) {
        return std::get<ImageTexture>(scene.textures.at(index));
    };
    const auto is_number = [&](const Textured<float>& value, float factor, Channel channel) {
        return value.factor == factor && texture(value.texture).channel == channel &&
               !texture(value.texture).srgb;
    };
    const auto is_color = [&](const Textured<Rgb>& value, float factor) {
        return value.factor == Rgb(factor) && texture(value.texture).srgb;
    };
    CHECK((is_color(m.base_color, 0.1F) && is_color(m.emission, 5) && is_color(m.specular_color, 3)));
    CHECK((is_number(m.opacity, 0.2F, Channel::alpha) && m.alpha_mode == AlphaMode::mask &&
           m.alpha_cutoff == 0.25F));
    CHECK((is_number(m.metallic, 0.3F, Channel::blue) && is_number(m.roughness, 0.4F, Channel::green)));
    CHECK((is_number(m.specular, 0.5F, Channel::alpha) && m.ior.factor == 2));
    CHECK((is_number(m.transmission, 0.6F, Channel::red) && m.thin));
    CHECK((is_number(m.clearcoat, 0.7F, Channel::red) &&
           is_number(m.clearcoat_roughness, 0.8F, Channel::green)));
    CHECK((is_number(m.normal_map, -2, Channel::red) && is_number(m.clearcoat_normal_map, 4, Channel::red)));
    CHECK(texture(m.opacity.texture).image == texture(m.emission.texture).image);
    CHECK(std::get<std::vector<std::uint8_t>>(texture(0).image->texels) ==
          std::vector<std::uint8_t>{'a', 'b', 'c'});
}

TEST_CASE("A glTF volume leaves its colour after its distance", "[gltf]") {
    const Material m =
        gltf_material(R"({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.25, 0]}}})");
    CHECK((!m.thin && m.visibility.back && m.absorption.x == 0 && std::isfinite(m.absorption.z)));
    CHECK((std::exp(-2 * m.absorption.y) == Approx(0.25) && std::exp(-2 * m.absorption.z) < 1e-20));
}

TEST_CASE("glTF's unlit and specular-glossiness models replace the usual one", "[gltf]") {
    const Material unlit =
        gltf_material(R"({"emissiveFactor": [1, 1, 1], "extensions": {"KHR_materials_unlit": {}}})");
    CHECK((unlit.shading == Shading::unlit && unlit.emission.factor == Rgb(0)));

    const Scene scene = gltf_with_material(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {
        "specularFactor": [0.08, 0.08, 0.08], "glossinessFactor": 0.8, "specularGlossinessTexture": {"index": 0}}}})")
                            .read_clean();
    const Material& m = scene.materials.at(0);
    CHECK((m.metallic.factor == 0 && m.specular_color.factor == Rgb(2) && m.roughness.factor == 1));
    CHECK(std::get<std::vector<std::uint8_t>>(
              std::get<ImageTexture>(scene.textures.at(m.roughness.texture)).image->texels) ==
          std::vector<std::uint8_t>{51});
}

TEST_CASE("A glTF texture has its sampler, its transform and its set of coordinates", "[gltf]") {
    const Scene scene = gltf_with_material(R"({"normalTexture": {"index": 0}, "emissiveFactor": [1, 1, 1],
        "emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform":
            {"offset": [0, 1], "rotation": 1.57079632679, "scale": [0.5, 0.25], "texCoord": 1}}}})")
                            .set("/samplers/0", R"({"magFilter": 9728, "wrapS": 33071, "wrapT": 33648})")
                            .set("/textures/0/sampler", "0")
                            .read_clean();
    const auto& texture = std::get<ImageTexture>(scene.textures.at(scene.materials[0].emission.texture));
    CHECK((texture.filter == TextureFilter::nearest && texture.wrap_u == Wrap::clamp &&
           texture.wrap_v == Wrap::mirror));
    CHECK((texture.second_uvs && scene.meshes[0].second_uvs.at(0) == V2f(1, 0) &&
           scene.meshes[0].uvs.at(0) == V2f(0, 1)));
    // The file's (1, 1) is scaled to (0.5, 0.25), turned to (0.25, -0.5) and shifted to (0.25, 0.5).
    CHECK((V2f(1, 0) * texture.image_from_uv).equalWithAbsError({0.25F, 0.5F}, 1e-6F));
    CHECK((V2f(0, 1) * texture.image_from_uv).equalWithAbsError({0, 0}, 1e-6F));
}

TEST_CASE("A glTF image that is missing, damaged or a URL is a warning that names it", "[gltf]") {
    const TempFolder folder;
    write_file(folder / "a b.ppm", "P6 1 1 255\nabc");
    const auto read = [&](const std::string& uri) {
        GltfFile file = gltf_with_material(R"({"normalTexture": {"index": 0}, "emissiveFactor": [1, 1, 1],
            "emissiveTexture": {"index": 0}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})");
        return try_reading(file.set("/images/0", R"({"uri": ")" + uri + R"("})").glb(), folder / "a.glb");
    };
    require_clean(read("a%20b.ppm"));
    require_clean(read("data:image/x-portable-pixmap;base64,UDYgMSAxIDI1NQphYmM="));
    require_clean(read("data:,P6%201%201%20255%0Aabc"));
    require_clean(read(R"(data:;base64,UDYgMSAx\r\nIDI1NQphYmM%3D)"));
    require_clean(read("file:///C:/Users/me/a%20b.ppm"));
    require_clean(read(R"(C:\\Projects\\Chair\\a b.ppm)"));
    CHECK(mentions(read("data:image/png;base64,AAAA").warnings, "'/images/0' cannot be read"));
    const std::string url = "https://example.invalid/c.ppm";
    const Outcome outcome = read(url);
    CHECK(mentions(outcome.warnings, url + "' is missing"));
    const Material& m = outcome.scene.materials.at(0);
    CHECK((m.normal_map.texture == no_texture && m.emission.factor == Rgb(0) &&
           m.base_color.texture != no_texture));
}

}  // namespace
}  // namespace raykiln::test

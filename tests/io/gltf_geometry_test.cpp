#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

#include "io/gltf_file.h"
#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/data.h"
#include "support/decimal_commas.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

constexpr const char* quarter_turn_about_z = "[0, 0, 0.70710678, 0.70710678]";

/// Whether the corners of all placed triangles are these, in this order.
bool has_corners(const Scene& scene, const std::vector<V3d>& expected) {
    std::vector<V3d> corners;
    for (const MeshInstance& instance : place_meshes(scene)) {
        for (const Triangle& triangle : scene.meshes[instance.mesh].triangles) {
            for (const std::uint32_t vertex : triangle) {
                corners.push_back(V3d(scene.meshes[instance.mesh].positions[vertex]) *
                                  instance.world_from_mesh);
                UNSCOPED_INFO(corners.back());
            }
        }
    }
    return std::equal(corners.begin(), corners.end(), expected.begin(), expected.end(),
                      [](const V3d& a, const V3d& b) { return a.equalWithAbsError(b, 1e-4); });
}

TEST_CASE("glTF reads alike from GLB, a buffer's file and a data URI", "[gltf]") {
    const TempFolder folder;
    GltfFile file;
    write_file(folder / "My a+b.BIN", file.data() + "spare");
    const std::vector<std::string> spellings{
        file.glb(), "\xEF\xBB\xBF\r\n" + file.set("/buffers/0/uri", R"("my%20a+b.bin")").text(),
        file.set("/buffers/0/uri", R"("data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA")")
            .text(),
        file.set("/accessors/0/count", "3.0").set("/scenes", "null").text()};
    for (const std::string& bytes : spellings) {
        const Outcome outcome = try_reading(bytes, folder / "a");
        require_clean(outcome);
        CHECK(has_corners(outcome.scene, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}));
        CHECK((outcome.scene.format == "gltf" && outcome.scene.emitters_are_decoration));
    }
}

TEST_CASE("Every spelling of a glTF file and its paths gives the same scene, in any locale", "[gltf]") {
    const TempFolder folder;
    GltfFile file;
    file.set("/nodes/0/translation", "[0.5, 0, 1.25e-1]")
        .set_primitive("material", "0")
        .set_primitive("attributes/TEXCOORD_0", file.add<float>("VEC2", {0, 0, 1, 0, 0, 1}))
        .set("/materials/0/pbrMetallicRoughness",
             R"({"roughnessFactor": 0.25, "baseColorTexture": {"index": 0}})")
        .set("/textures/0/source", "0")
        .set("/images/0/uri", R"("PLACE.tga")")
        .set("/buffers/0/uri", R"("PLACE.bin")");
    std::filesystem::create_directory(folder / "Mes données");
    write_file(folder / "Mes données/Été.bin", file.data());
    write_file(folder / "Mes données/Été.tga", targa_file(1, {{255, 0, 0, 255}}));

    std::vector<std::string> spellings =
        spellings_of(with_all(file.text() + "\n", "PLACE", "Mes%20donn%C3%A9es/%c3%89t%c3%a9"));
    for (const char* place :
         {"Mes données/Été", R"(.\\Mes donn\u00e9es\\Été)", "MES DONNÉES/été", "mes données%5Cété"}) {
        spellings.push_back(with_all(file.text(), "PLACE", place));
    }
    const DecimalCommas german;
    for (const std::string& bytes : spellings) {
        CAPTURE(bytes);
        const Outcome outcome = try_reading(bytes, folder / "Scène 1.GLTF");
        require_clean(outcome);
        CHECK(has_corners(outcome.scene, {{0.5, 0, 0.125}, {1.5, 0, 0.125}, {0.5, 1, 0.125}}));
        CHECK(outcome.scene.materials.at(0).roughness.factor == 0.25F);
        CHECK(std::get<ImageTexture>(outcome.scene.textures.at(0)).image != nullptr);
    }
}

TEST_CASE("glTF nodes scale, turn and move their children, in the default scene", "[gltf]") {
    GltfFile file;
    file.set("/nodes/0", R"({"mesh": 0, "translation": [1, 0, 0], "scale": [2, 3, 1]})")
        .set("/nodes/0/rotation", quarter_turn_about_z)
        .set("/nodes/1", R"({"children": [0], "mesh": 0, "matrix": [-1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]})")
        .set("/scenes/1/nodes", "[1]")
        .set("/scene", "1");
    const Scene scene = file.read_clean();
    CHECK(has_corners(scene, {{0, 0, 5}, {-1, 0, 5}, {0, 1, 5}, {-1, 0, 5}, {-1, 2, 5}, {2, 0, 5}}));
    CHECK(scene.meshes.size() == 1);
}

TEST_CASE("glTF instances are placed within their node", "[gltf]") {
    GltfFile file;
    const std::string attributes = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/";
    file.set("/nodes/0/scale", "[10, 10, 10]")
        .set(attributes + "TRANSLATION", file.add<float>("VEC3", {0, 0, 1, 0, 0, 2}))
        .set(attributes + "ROTATION", file.add<std::int8_t>("VEC4", {0, 0, 0, 127, 0, 0, 90, 90}, true))
        .set(attributes + "SCALE", file.add<float>("VEC3", {1, 1, 1, 2, 1, 1}));
    CHECK(has_corners(file.read_clean(),
                      {{0, 0, 10}, {10, 0, 10}, {0, 10, 10}, {0, 0, 20}, {0, 20, 20}, {-10, 0, 20}}));
}

TEST_CASE("glTF strips and fans keep their winding, and unused vertices go", "[gltf]") {
    GltfFile file;
    file.set_primitive("attributes/POSITION", file.add<float>("VEC3", {0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0}));
    CHECK(file.set_primitive("mode", "5").read_clean().meshes[0].triangles ==
          std::vector<Triangle>{{0, 1, 2}, {1, 3, 2}});
    CHECK(file.set_primitive("mode", "6").read_clean().meshes[0].triangles ==
          std::vector<Triangle>{{1, 2, 0}, {2, 3, 0}});
    const Scene part = file.set_primitive("mode", "4")
                           .set_primitive("indices", file.add<std::uint8_t>("SCALAR", {3, 0, 2}))
                           .read_clean();
    CHECK(has_corners(part, {{3, 0, 0}, {0, 0, 0}, {2, 0, 0}}));
    CHECK(part.meshes[0].positions.size() == 3);
}

TEST_CASE("glTF accessors may be quantised, interleaved and sparse", "[gltf]") {
    GltfFile file;
    file.set_primitive("attributes/POSITION",
                       file.add<std::int16_t>("VEC3", {9, -300, 0, 0, 9, 5, 0, 0, 9, 0, 7, 0}))
        .set("/bufferViews/1/byteStride", "8")
        .set("/accessors/1/byteOffset", "2")
        .set("/accessors/1/count", "3")
        .set_primitive("attributes/NORMAL",
                       file.add<std::int8_t>("VEC3", {-128, 0, 0, 0, 127, 0, 0, 0, -127}, true))
        .set_primitive("attributes/TEXCOORD_0",
                       file.add<std::uint16_t>("VEC2", {0, 0, 65535, 0, 0, 65535}, true))
        .set_primitive("attributes/COLOR_0",
                       file.add<std::uint8_t>("VEC3", {255, 0, 51, 0, 0, 0, 0, 0, 0}, true));
    const Scene scene = file.read_clean();
    CHECK(has_corners(scene, {{-300, 0, 0}, {5, 0, 0}, {0, 7, 0}}));
    CHECK(scene.meshes[0].normals == std::vector<V3f>{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}});
    CHECK(scene.meshes[0].uvs == std::vector<V2f>{{0, 1}, {1, 1}, {0, 0}});
    CHECK(scene.meshes[0].colors.at(0) == Rgba(1, 0, 0.2F, 1));

    file.set("/accessors/1/sparse", R"({"count": 2, "indices": {"componentType": 5121}})")
        .set("/accessors/1/sparse/indices/bufferView", file.add_view(std::string("\0\2", 2)))
        .set("/accessors/1/sparse/values/bufferView",
             file.add_view(little_endian<std::int16_t>({1, 2, 3, 4, 5, 6})));
    CHECK(has_corners(file.read_clean(), {{1, 2, 3}, {5, 0, 0}, {4, 5, 6}}));
    CHECK(has_corners(file.set("/accessors/1/bufferView", "null").read_clean(),
                      {{1, 2, 3}, {0, 0, 0}, {4, 5, 6}}));
}

TEST_CASE("glTF morph targets take the weights of their node, or else of their mesh", "[gltf]") {
    GltfFile file;
    file.set_primitive("targets/0/POSITION", file.add<float>("VEC3", {0, 0, 4, 0, 0, 0, 0, 0, 0}))
        .set("/meshes/0/weights", "[0.25]")
        .set("/nodes/1", R"({"mesh": 0, "weights": [-1]})")
        .set("/scenes/0/nodes", "[0, 1]");
    CHECK(
        has_corners(file.read_clean(), {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {0, 0, -4}, {1, 0, 0}, {0, 1, 0}}));
}

TEST_CASE("A glTF skin follows its joints and not its node", "[gltf]") {
    GltfFile file;
    file.set("/nodes",
             R"([{"mesh": 0, "skin": 0, "translation": [99, 0, 0]}, {"translation": [0, 0, 2]}, {}])")
        .set("/nodes/2/rotation", quarter_turn_about_z)
        .set("/skins/0/joints", "[1, 2]")
        .set_primitive("attributes/NORMAL", file.add<float>("VEC3", {1, 0, 0, 1, 0, 0, 1, 0, 0}))
        .set_primitive("attributes/JOINTS_0",
                       file.add<std::uint8_t>("VEC4", {0, 9, 9, 9, 1, 0, 0, 0, 0, 1, 0, 0}))
        .set_primitive("attributes/WEIGHTS_0",
                       file.add<float>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0}));
    const Scene scene = file.read_clean();
    CHECK(has_corners(scene, {{0, 0, 2}, {0, 1, 0}, {-0.5, 0.5, 1}}));
    CHECK(scene.meshes[0].normals[1].equalWithAbsError({0, 1, 0}, 1e-6F));

    const std::vector<float> binds{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0,  0, -2, 1,
                                   1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0,  1};
    file.set("/skins/0/inverseBindMatrices", file.add("MAT4", binds));
    CHECK(has_corners(file.read_clean(), {{0, 0, 0}, {0, 0, 0}, {-0.5, 0, 0}}));
    CHECK(mentions(file.set("/skins/0/joints", "[1]").read().error, "joint 1 is out of range"));
}

TEST_CASE("glTF cameras and lights look down their node's -Z", "[gltf]") {
    GltfFile file;
    file.set("/cameras",
             R"([{"type": "perspective", "perspective": {"yfov": 0.5235988, "aspectRatio": 2, "znear": 1}},
            {"name": "plan", "type": "orthographic", "orthographic": {"xmag": 1, "ymag": 4, "znear": 0, "zfar": 9}}])")
        .set("/extensions/KHR_lights_punctual/lights", R"([{"type": "directional", "intensity": 3},
            {"type": "point", "color": [1, 0.5, 0], "intensity": 4, "range": 7}, {"type": "spot", "spot": {}}])")
        .set("/nodes", R"([{"mesh": 0, "children": [1]},
            {"camera": 1, "children": [2, 3], "translation": [0, 6, 0], "rotation": [-1, 0, 0, 1], "scale": [3, 3, 3]},
            {"camera": 0, "name": "hero"}, {}])");
    for (const char* light : {"0", "1", "2"}) {
        file.set("/nodes/" + std::to_string(std::stoi(light) + 1) + "/extensions/KHR_lights_punctual/light",
                 light);
    }
    const Scene scene = file.read_clean();
    const Camera& hero = scene.cameras.at(0);
    CHECK((hero.name == "hero" && hero.eye == V3f(0, 6, 0) && hero.aspect == 2 &&
           hero.fov_degrees == Approx(30)));
    CHECK((hero.look_at.equalWithAbsError({0, 0.5F, 0}, 1e-5F) &&
           hero.up.equalWithAbsError({0, 0, -1}, 1e-6F)));
    const Camera& plan = scene.cameras.at(1);
    CHECK((plan.name == "plan" && plan.ortho_height == 8.0F && plan.aspect == 0.25F));

    const std::vector<Light> lights = place_lights(scene);
    const auto& sun = std::get<SunLight>(lights.at(0));
    CHECK((sun.irradiance == Rgb(3) && sun.direction.equalWithAbsError({0, -1, 0}, 1e-6F)));
    const auto& point = std::get<PointLight>(lights.at(1));
    CHECK((point.intensity == Rgb(4, 2, 0) && point.position == V3f(0, 6, 0) && point.falloff.range == 7));
    CHECK(std::get<SpotLight>(lights.at(2)).outer_degrees == Approx(45));
}

TEST_CASE("A Draco primitive is unpacked, with its attributes as their accessors describe them", "[gltf]") {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int position = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const int color = builder.AddAttribute(draco::GeometryAttribute::COLOR, 4, draco::DT_UINT8);
    const std::array<V3f, 3> corners{V3f(0, 0, 3), V3f(2, 0, 3), V3f(0, 5, 3)};
    const std::array<std::uint8_t, 4> rgba{255, 51, 0, 102};
    builder.SetAttributeValuesForFace(position, draco::FaceIndex(0), &corners[0], &corners[1], &corners[2]);
    builder.SetPerFaceAttributeValueForFace(color, draco::FaceIndex(0), rgba.data());
    draco::EncoderBuffer packed;
    REQUIRE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());

    GltfFile file;
    const std::string draco = "extensions/KHR_draco_mesh_compression/";
    file.set("/extensionsRequired", R"(["KHR_draco_mesh_compression"])")
        .set("/accessors", R"([{"componentType": 5126, "count": 3, "type": "VEC3"},
            {"componentType": 5121, "count": 3, "type": "VEC4", "normalized": true},
            {"componentType": 5123, "count": 3, "type": "SCALAR"}])")
        .set_primitive("attributes/COLOR_0", "1")
        .set_primitive("indices", "2")
        .set_primitive(draco + "attributes", R"({"POSITION": 0, "COLOR_0": 1})")
        .set_primitive(draco + "bufferView", file.add_view({packed.data(), packed.size()}));
    const Scene scene = file.read_clean();
    CHECK(placed_bounds(scene) == Box3d({0, 0, 3}, {2, 5, 3}));
    CHECK(placed_area(scene) == 5);
    CHECK(scene.meshes[0].colors == std::vector<Rgba>(3, Rgba(1, 0.2F, 0, 0.4F)));

    CHECK(
        mentions(file.set_primitive(draco + "attributes/COLOR_0", "7").read().error, "no usable 'COLOR_0'"));
    CHECK(mentions(file.set("/bufferViews/1/byteLength", "20").read().error,
                   "/bufferViews/1: its Draco data is damaged"));
}

TEST_CASE("The Khronos samples have their published numbers of triangles", "[gltf]") {
    const std::vector<std::pair<std::string, std::uint64_t>> samples{
        {"AttenuationTest/AttenuationTest.glb", 292},
        {"BoxDraco/Box.gltf", 12},
        {"Cameras/Cameras.gltf", 2},
        {"MetalRoughSpheresNoTextures/MetalRoughSpheresNoTextures.glb", 1'040'409},
        {"NegativeScaleTest/NegativeScaleTest.glb", 7724},
        {"SimpleInstancing/SimpleInstancing.glb", 1500},
        {"SimpleSparseAccessor/SimpleSparseAccessor.gltf", 12},
        {"TextureTransformTest/TextureTransformTest.gltf", 24},
        {"VertexColorTest/VertexColorTest.glb", 36}};
    if (const auto folder = data_file("scenes/gltf")) {
        for (const auto& [name, triangles] : samples) {
            const Outcome outcome = try_reading(file_contents(*folder / name), *folder / name);
            require_clean(outcome);
            CHECK(placed_triangle_count(outcome.scene) == triangles);
        }
    }
}

}  // namespace
}  // namespace raykiln::test

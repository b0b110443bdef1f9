// What a glTF file shows, what it is called, and which other files it names.

#include <algorithm>
#include <set>

#include "io/bmt_whole_scene.h"
#include "io/gltf_file.h"
#include "raykiln/scene/placement.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

TEST_CASE("Faces that a matrix presses flat keep their area, in glTF and BMT", "[gltf][bmt]") {
    GltfFile file;
    const Scene card = file.set("/nodes/0/scale", "[2, 3, 0]").read_clean();
    CHECK(placed_bounds(card) == Box3d({0, 0, 0}, {2, 3, 0}));
    CHECK(placed_area(card) == Approx(3));

    // Its shadow on the plane z = 0, after a turn of 60 degrees about x.
    file.set("/nodes",
             R"([{"scale": [1, 1, 0], "children": [1]}, {"mesh": 0, "rotation": [0.5, 0, 0, 0.8660254]}])");
    CHECK(placed_area(file.read_clean()) == Approx(0.25));
    CHECK(mentions(file.set("/nodes/0/scale", "[1, 0, 0]").read().warnings, "singular"));

    const Outcome bmt = try_reading(bmt_file("i" + u32(0) + floats({2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0}) +
                                             triangle_record() + "i" + u32(0)));
    require_clean(bmt);
    CHECK(placed_area(bmt.scene) == Approx(3));
}

TEST_CASE("A hidden glTF node hides the meshes and lights below it, but not the cameras", "[gltf]") {
    const Scene scene =
        GltfFile()
            .set("/extensionsRequired", R"(["KHR_node_visibility"])")
            .set("/nodes", R"([{"mesh": 0, "children": [1], "extensions": {"KHR_node_visibility": {}}},
                {"mesh": 0, "children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
                {"mesh": 0, "camera": 0,
                 "extensions": {"KHR_node_visibility": {"visible": true}, "KHR_lights_punctual": {"light": 0}}}])")
            .set("/cameras/0", R"({"type": "perspective", "perspective": {"yfov": 1}})")
            .set("/extensions/KHR_lights_punctual/lights/0/type", R"("point")")
            .read_clean();
    CHECK(placed_triangle_count(scene) == 1);
    CHECK(place_lights(scene).empty());
    CHECK(scene.cameras.size() == 1);
}

TEST_CASE("glTF meshes, nodes and materials keep their names", "[gltf]") {
    GltfFile file;
    const Scene scene = file.set("/nodes/0/name", R"("left chair")")
                            .set("/meshes/0/name", R"("chair")")
                            .set("/materials/0/name", R"("oak")")
                            .set_primitive("material", "0")
                            .read_clean();
    CHECK(scene.root.placements.at(0).name == "left chair");
    CHECK(scene.meshes.at(0).name == "chair");
    CHECK(scene.materials.at(0).name == "oak");
    CHECK(file.set("/meshes/0/name", "7").read_clean().meshes.at(0).name.empty());
}

TEST_CASE("The files that a glTF, PLY or BMT file names are listed though they are not loaded",
          "[gltf][ply][bmt]") {
    const TempFolder folder;
    const auto lists = [&](const std::string& bytes, const std::vector<std::string>& names) {
        for (const std::string& name : names) {
            write_file(folder / name, "work");
        }
        const Outcome outcome = try_reading(bytes, folder / "scene");
        CAPTURE(outcome.error);
        REQUIRE(outcome.error.empty());
        return std::ranges::all_of(names, [&](const std::string& name) {
            return std::ranges::count(outcome.scene.files, std::filesystem::canonical(folder / name)) > 0;
        });
    };
    CHECK(lists(GltfFile()
                    .set("/images", R"([{"uri": "OCCLUSION%20map.png"}, {"uri": "D:\\maps\\spare.png"}])")
                    .set("/extensions/EXT_lights_ies/lights/0/uri", R"("lamp.ies")")
                    .set("/extensions/EXT_structural_metadata/schemaUri", R"("schema.json")")
                    .glb(),
                {"occlusion map.png", "spare.png", "lamp.ies", "schema.json"}));
    CHECK(
        lists("ply\nformat ascii 1.0\ncomment TextureFile scan.png\nelement vertex 3\nproperty float x\n"
              "property float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\n"
              "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
              {"scan.png"}));
    CHECK(lists(whole_bytes(scene_with_every_field()), {"wood.png", "deep.png", "sky.hdr"}));
}

TEST_CASE("A glTF buffer and a BMT image are found beside the model by a path from Windows", "[gltf][bmt]") {
    const TempFolder folder;
    GltfFile file;
    write_file(folder / "chair.bin", file.data());
    write_file(folder / "wood.ppm", "P6 1 1 255\nabc");
    require_clean(
        try_reading(file.set("/buffers/0/uri", R"("C:\\Work\\chair.bin")").text(), folder / "a.gltf"));
    const std::string material = material_record(0, u16(1) + "C" + u16(3) + sized(R"(C:\Work\wood.ppm)"));
    require_clean(try_reading(bmt_file(material + triangle_record()), folder / "a.bmt"));
}

TEST_CASE("A glTF buffer is not taken from a private folder, nor swapped for one of its name", "[gltf]") {
    const TempFolder folder;
    GltfFile file;
    std::filesystem::create_directory(folder / "model");
    std::filesystem::create_directory(folder / "private");
    write_file(folder / "private/a.bin", file.data());
    write_file(folder / "model/a.bin", file.data());
    const Outcome outcome =
        try_reading(file.set("/buffers/0/uri", R"("../private/a.bin")").text(), folder / "model/a.gltf");
    CHECK(mentions(outcome.error, "/buffers/0: the file '../private/a.bin' is missing from the folders"));
}

/// Two meshes on one node, which share an interleaved triangle, and a textured Phong material.
nlohmann::json gltf_version_1() {
    return nlohmann::json::parse(R"({"asset": {"version": "1.0"}, "scene": "main",
        "scenes": {"a": {"nodes": []}, "main": {"nodes": ["top"]}},
        "nodes": {"top": {"children": ["pair"], "translation": [0, 0, 5]}, "pair": {"meshes": ["m", "m"]}},
        "meshes": {"m": {"primitives": [{"attributes": {"POSITION": "p", "TEXCOORD_0": "t"}, "material": "oak"}]}},
        "accessors": {
            "p": {"bufferView": "v", "byteOffset": 0, "byteStride": 20, "componentType": 5126, "count": 3, "type": "VEC3"},
            "t": {"bufferView": "v", "byteOffset": 12, "byteStride": 20, "componentType": 5126, "count": 3, "type": "VEC2"}},
        "bufferViews": {"v": {"buffer": "binary_glTF", "byteLength": 60},
                        "i": {"buffer": "binary_glTF", "byteOffset": 60, "byteLength": 14}},
        "buffers": {"a": {"uri": "data:,"}, "binary_glTF": {"uri": "data:,"}},
        "images": {"i": {"uri": "data:,", "extensions": {"KHR_binary_glTF": {"bufferView": "i"}}}},
        "textures": {"wood": {"source": "i", "sampler": "s"}}, "samplers": {"s": {"wrapS": 33071}},
        "techniques": {"phong": {"parameters": {"shininess": {"value": 30}}, "states": {"enable": [2929]}}},
        "materials": {"oak": {"technique": "phong", "values": {"diffuse": "wood", "specular": [0.25, 0.25, 0.25, 1]}}}})");
}

Outcome read_glb_version_1(const nlohmann::json& json) {
    const std::string text = json.dump();
    const std::string body =
        little_endian<float>({0, 0, 0, 0, 0, 2, 0, 0, 1, 0, 0, 3, 0, 0, 1}) + "P6 1 1 255\nabc";
    const auto size = static_cast<std::uint32_t>(text.size());
    return try_reading("glTF" + little_endian<std::uint32_t>({1, 20 + size + 74, size, 0}) + text + body);
}

TEST_CASE("glTF 1.0 is read, with materials that look like its shaders", "[gltf]") {
    nlohmann::json json = gltf_version_1();
    const Outcome outcome = read_glb_version_1(json);
    CAPTURE(outcome.error, outcome.warnings);
    CHECK((mentions(outcome.warnings, "GLSL") && std::ranges::count(outcome.warnings, '\n') == 1));
    const Scene& scene = outcome.scene;
    CHECK(placed_bounds(scene) == Box3d({0, 0, 5}, {2, 3, 5}));
    CHECK(placed_area(scene) == 6);
    CHECK(scene.meshes.at(0).uvs == std::vector<V2f>{{0, 1}, {1, 1}, {0, 0}});
    const Material& oak = scene.materials.at(0);
    CHECK((oak.name == "oak" && oak.metallic.factor == 0 && oak.specular.factor == 0.5F &&
           oak.visibility.back));
    CHECK(oak.roughness.factor == Approx(0.5));  // (2 / (30 + 2))^(1/4).
    const auto& wood = std::get<ImageTexture>(scene.textures.at(oak.base_color.texture));
    CHECK((wood.image != nullptr && wood.wrap_u == Wrap::clamp));

    json["materials"]["oak"] = nlohmann::json::parse(R"({"extensions": {"KHR_materials_common":
        {"transparent": true, "values": {"diffuse": [1, 0, 0, 1], "transparency": 0.25}}}})");
    const Outcome common = read_glb_version_1(json);
    require_clean(common);
    const Material& red = common.scene.materials.at(0);
    CHECK((red.base_color.factor == Rgb(1, 0, 0) && red.opacity.factor == 0.25F && !red.visibility.back));

    json["nodes"]["pair"]["meshes"][1] = "gone";
    CHECK(mentions(read_glb_version_1(json).error, "/nodes/pair/meshes/1: /meshes has no 'gone'"));
}

TEST_CASE("glTF 1.0 with any value of another type gives an error or a scene", "[gltf]") {
    const nlohmann::json sound = gltf_version_1();
    const nlohmann::json leaves = sound.flatten();
    std::set<std::string> places;
    for (const auto& leaf : leaves.items()) {
        for (nlohmann::json::json_pointer place(leaf.key()); !place.empty(); place.pop_back()) {
            places.insert(place.to_string());
        }
    }
    for (const std::string& place : places) {
        for (const char* other : {"null", "7", "[[]]", R"({"a": 1})"}) {
            nlohmann::json json = sound;
            json[nlohmann::json::json_pointer(place)] = nlohmann::json::parse(other);
            CAPTURE(place, other);
            REQUIRE_NOTHROW(read_glb_version_1(json));
        }
    }
}

TEST_CASE("A glTF 2.0 material that requires a WebGL technique is approximated", "[gltf]") {
    const Outcome outcome = GltfFile()
                                .set("/extensionsRequired", R"(["KHR_techniques_webgl"])")
                                .set("/materials/0", R"({"doubleSided": true,
                "extensions": {"KHR_techniques_webgl": {"values": {"u_diffuse": [0, 1, 0, 1]}}}})")
                                .set_primitive("material", "0")
                                .read();
    CHECK(mentions(outcome.warnings, "GLSL"));
    const Material& green = outcome.scene.materials.at(0);
    CHECK((green.base_color.factor == Rgb(0, 1, 0) && green.metallic.factor == 0 && green.visibility.back));
}

}  // namespace
}  // namespace raykiln::test

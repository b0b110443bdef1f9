// No command writes over a file that the scene names.

#include <map>

#include "cli/run.h"
#include "shapes.h"

namespace raykiln::test {
namespace {

const std::string card_faces = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl card\nf 1/1 2/1 3/1\n";

std::string card_obj(const TempFolder& folder, const std::string& library) {
    write_file(folder / "m.mtl", library);
    write_file(folder / "m.obj", "mtllib m.mtl\n" + card_faces);
    return folder / "m.obj";
}

/// One triangle, whose first material is used and whose second is not.
std::string card_gltf(const TempFolder& folder, const std::string& uri, const std::string& materials) {
    write_file(folder / "m.gltf",
               R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "m.bin", "byteLength": 36}],
        "textures": [{"source": 0}], "images": [{"uri": ")" +
                   uri + R"("}], "materials": [)" + materials + "]}");
    const std::array<float, 9> corners{0, 0, 0, 1, 0, 0, 0, 1, 0};
    write_file(folder / "m.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
    return folder / "m.gltf";
}

std::string wood_in(const TempFolder& folder, const std::string& name) {
    std::filesystem::create_directories((folder / name).parent_path());
    return render_to(folder / name, sample_scene("box"), "--size 2x2 --spp 1");
}

void check_refused(const Arguments& arguments, const std::string& input) {
    const std::string before = file_contents(input);
    const Outcome outcome = run(arguments);
    CAPTURE(arguments, outcome.err);
    CHECK((outcome.code == 1 && mentions(outcome.err, "will not overwrite")));
    CHECK((!before.empty() && file_contents(input) == before));
}

void check_render_refused(const std::string& scene, const std::string& output, const std::string& input) {
    check_refused({scene, "-o", output, "--size", "2x2", "--force"}, input);
}

TEST_CASE("A file that an MTL names stays, loaded or not", "[kept inputs]") {
    const TempFolder folder;
    const std::string wood = wood_in(folder, "wood.png");
    for (const std::string lines : {"map_Kd WOOD.PNG", "map_Kd C:\\art\\wood.png", "map_Ka wood.png",
                                    "newmtl unused\nmap_Kd wood.png"}) {
        CAPTURE(lines);
        check_render_refused(card_obj(folder, "newmtl card\n" + lines + '\n'), wood, wood);
    }
}

TEST_CASE("A file stays that only a background, an empty object or a refused library names",
          "[kept inputs]") {
    const TempFolder folder;
    const std::string wood = wood_in(folder, "wood.png");
    std::filesystem::create_directory(folder / "models");
    write_file(folder / "lib.mtl", "newmtl card\nmap_Kd wood.png\n");
    const std::map<std::string, std::string> scenes{
        {"m.wrl", "#VRML V2.0 utf8\nBackground { frontUrl \"wood.png\" }\nShape { geometry Box {} }\n"},
        {"m.ac",
         "AC3Db\nMATERIAL \"\" rgb 1 1 1 amb 0 0 0 emis 0 0 0 spec 0 0 0 shi 1 trans 0\nOBJECT world\nkids "
         "2\n"
         "OBJECT poly\ntexture \"wood.png\"\nkids 0\nOBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\n"
         "numsurf 1\nSURF 0x0\nmat 0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\nkids 0\n"},
        {"models/m.obj", "mtllib ../lib.mtl\n" + card_faces}};
    for (const auto& [name, text] : scenes) {
        write_file(folder / name, text);
        check_render_refused(folder / name, wood, wood);
    }
}

TEST_CASE("A file that a glTF or a BMT names stays, loaded or not", "[kept inputs]") {
    const TempFolder folder;
    const std::string wood = wood_in(folder, "maps/wood.png");
    const std::string coloured = R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})";
    for (const std::string& materials :
         Arguments{coloured, R"({"occlusionTexture": {"index": 0}})", "{}, " + coloured, "{}"}) {
        CAPTURE(materials);
        check_render_refused(card_gltf(folder, R"(maps\\wood.png)", materials), wood, wood);
    }
    Scene scene{.textures = {ImageTexture{.path = "maps\\wood.png"}}};
    samples::put(scene, samples::quad(V3f(0), {1, 0, 0}, {0, 1, 0}), {.base_color = {Rgb(1), 0}});
    Warnings warnings;
    write_bmt_version_0(scene, folder / "old.bmt", warnings);
    check_render_refused(folder / "old.bmt", wood, wood);
}

TEST_CASE("The model of a MindRender tree stays", "[kept inputs]") {
    const TempFolder folder;
    Scene scene{
        .meshes = {samples::quad(V3f(0), {1, 0, 0}, {0, 1, 0})}, .materials = {{}}, .root = {.meshes = {0}}};
    scene.meshes[0].materials = {0, 0};
    const std::string model = saved(scene, folder / "m.bmt");
    write_file(folder / "m.bsp", "#SURFACES 1\n#HEAD 0\n#POLYGONS 2\n#IN 1 #OUT -1\n#IN -1 #OUT -1\n");
    check_refused({"convert", folder / "m.bsp", "-o", model}, model);
}

TEST_CASE("An input stays, however the output is spelt", "[kept inputs]") {
    const TempFolder folder;
    const std::string wood = wood_in(folder, "maps/wood.png");
    const std::string scene = card_obj(folder, "newmtl card\nmap_Kd maps/wood.png\n");
    std::filesystem::create_directory_symlink("maps", folder / "pictures");
    std::filesystem::create_symlink(wood, folder / "soft.exr");
    std::filesystem::create_hard_link(wood, folder / "hard.png");
    for (const char* output : {"pictures/wood.png", "maps/../maps/./wood.png", "absent/../maps/wood.png",
                               "soft.exr", "hard.png"}) {
        check_render_refused(scene, folder / output, wood);
    }
    std::filesystem::create_symlink("m.mtl", folder / "out.bmt");
    check_refused({"convert", scene, "-o", folder / "out.bmt"}, folder / "m.mtl");
}

TEST_CASE("Neither a checkpoint nor a kept render replaces an input", "[kept inputs]") {
    const TempFolder folder;
    const std::string sky = wood_in(folder, "out.png.checkpoint.exr");
    check_refused({sample_scene("box"), "-o", folder / "out.png", "--env", sky, "--force"}, sky);

    const std::string wood = wood_in(folder, "a.previous.png");
    const std::string before = file_contents(wood);
    render_to(wood_in(folder, "a.png"), card_obj(folder, "newmtl card\nmap_Kd a.previous.png\n"),
              "--size 3x3 --time 1e-9");
    CHECK(file_contents(wood) == before);
}

TEST_CASE("A palette stays, even where the scene has no use for it", "[kept inputs]") {
    const TempFolder folder;
    for (const std::string name : {"palette.png", "palette.bmt"}) {
        write_file(folder / name, std::string(768, 'x'));
        Arguments arguments{sample_scene("box"), "--palette", folder / name, "-o", folder / name};
        if (name.ends_with("bmt")) {
            arguments.insert(arguments.begin(), "convert");
        }
        check_refused(arguments, folder / name);
    }
}

TEST_CASE("The commands that have only a render spare the files of its scene", "[kept inputs]") {
    const TempFolder folder;
    const std::string wood = wood_in(folder, "wood.png");
    const std::string scene = card_obj(folder, "newmtl card\nmap_Kd wood.png\n");
    const std::string first = render_to(folder / "0.exr", scene, "--size 9x9 --spp 1 --shard 0/2");
    const std::string second = render_to(folder / "1.exr", scene, "--size 9x9 --spp 1 --shard 1/2");
    const std::string whole = folder / "whole.exr";
    check_refused({"merge", first, second, "-o", wood, "--force"}, wood);
    REQUIRE(run({"merge", first, second, "-o", whole}).code == 0);
    check_refused({"develop", whole, "-o", wood, "--force"}, wood);
    check_refused({"diff", whole, whole, "-o", wood}, wood);
    CHECK_FALSE(mentions(file_contents(whole), folder.path().string()));

    std::filesystem::create_symlink(whole, folder / "link.png");
    check_refused({"develop", whole, "-o", folder / "link.png", "--force"}, whole);
}

}  // namespace
}  // namespace raykiln::test

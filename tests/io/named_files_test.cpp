#include <sys/stat.h>

#include <thread>

#include "io/scene_folder.h"
#include "raykiln/scene/placement.h"

namespace raykiln::test {
namespace {

TEST_CASE("A buffer outside the scene's folder is read only if that is allowed", "[files]") {
    const SceneFolder folder;
    for (const char* name : {"private/notes.txt", "models-2/a.bin", "textures/a.bin", "textures/a.png"}) {
        folder.put(name, triangle_buffer());
    }
    folder.link("models/link.bin", "private/notes.txt");
    folder.link("models/linked", "private");
    for (const std::string& uri : std::vector<std::string>{
             "../private/notes.txt", folder / "private/notes.txt", "link.bin", "linked/notes.txt", "LINK.BIN",
             "..%2Fprivate%2Fnotes.txt", R"(..\\Private\\NOTES.txt)", "linked/../private/notes.txt",
             R"(C:\\work\\link.bin)", "../models-2/a.bin", "../textures/a.bin", "../textures/a.png"}) {
        CAPTURE(uri);
        folder.put("models/m.gltf", gltf_with_buffer(uri));
        CHECK(mentions(folder.open("models/m.gltf").error, "--allow"));
        const Outcome allowed = folder.open("models/m.gltf", {.allow = {folder.path()}});
        require_clean(allowed);
        CHECK(placed_area(allowed.scene) == 2);
    }
}

TEST_CASE("An image outside the scene's folders is missing, but no output may replace it", "[files]") {
    const SceneFolder folder;
    folder.put("private/photo.ppm", image_with_red('p'));
    folder.link("models/link.ppm", "private/photo.ppm");
    folder.link("textures/other.ppm", "private/photo.ppm");
    folder.link("tex", "private");
    folder.link("shortcut", "private");
    for (const std::string& name : std::vector<std::string>{
             "../private/photo.ppm", folder / "private/photo.ppm", "link.ppm", "../textures/other.ppm",
             "../tex/photo.ppm", "../textures/../private/photo.ppm"}) {
        CAPTURE(name);
        const Outcome refused = folder.open_with_image(name);
        CHECK(red_of(refused) == 0);
        CHECK((mentions(refused.warnings, "missing") && mentions(refused.warnings, "--allow")));
        CHECK(folder.is_kept(refused, "private/photo.ppm"));
        CHECK(red_of(folder.open_with_image(name, {.allow = {folder / "shortcut/"}})) == 'p');
    }
}

TEST_CASE("The usual folders beside a scene give images and material libraries, and nothing else",
          "[files]") {
    for (const std::string usual : {"textures", "Tex", "MAPS", "materials", "sourceimages"}) {
        CAPTURE(usual);
        const SceneFolder folder;
        folder.put(usual + "/oak/wood.ppm", image_with_red('w'));
        folder.put(usual + "/notes.txt", image_with_red('n'));
        CHECK(red_of(folder.open_with_image("../" + usual + "/oak/wood.ppm")) == 'w');
        CHECK(red_of(folder.open_with_image("../" + usual + "/notes.txt")) == 0);

        folder.put("models/table.obj", obj_with_library("../" + usual + "/table.mtl"));
        folder.put(usual + "/table.mtl", library_with_image("oak/wood.ppm"));
        CHECK(red_of(folder.open("models/table.obj")) == 'w');
    }
}

TEST_CASE("A material library reaches no further than its scene", "[files]") {
    const SceneFolder folder;
    folder.put("a/models/m.obj", obj_with_library("../../library/mtl/m.mtl"));
    folder.put("library/mtl/m.mtl", library_with_image("../textures/photo.ppm"));
    folder.put("library/textures/photo.ppm", image_with_red('p'));
    const Outcome outcome = folder.open("a/models/m.obj", {.allow = {folder / "library/mtl"}});
    CHECK((red_of(outcome) == 0 && mentions(outcome.warnings, "--allow")));
    CHECK(folder.is_kept(outcome, "library/textures/photo.ppm"));
}

TEST_CASE("A scene that is a link finds its files beside the link, and where that leads", "[files]") {
    const SceneFolder folder;
    folder.put("store/m.gltf", gltf_with_buffer("m.bin"));
    folder.put("store/m.bin", triangle_buffer());
    folder.link("work/latest.gltf", "store/m.gltf");
    CHECK(placed_area(folder.open("work/latest.gltf").scene) == 2);

    // As in a cache that keeps each file under its hash.
    std::filesystem::rename(folder / "store/m.bin", folder / "store/1f3a");
    folder.link("work/m.bin", "store/1f3a");
    CHECK(placed_area(folder.open("work/latest.gltf").scene) == 2);
}

TEST_CASE("A scene from a pipe or from memory is confined by its path", "[files]") {
    const SceneFolder folder;
    folder.put("models/m.bin", triangle_buffer());
    const std::string gltf = gltf_with_buffer(folder / "models/m.bin");
    require_clean(try_reading(gltf, folder / "models/absent.gltf"));
    for (const std::filesystem::path& path :
         std::vector<std::filesystem::path>{folder / "other/m.gltf", "", "/dev/fd/999"}) {
        CAPTURE(path);
        CHECK(mentions(try_reading(gltf, path).error, "(the option allow '"));
    }
    REQUIRE(mkfifo((folder / "models/pipe").c_str(), S_IRWXU) == 0);
    const std::jthread writer([&] { write_file(folder / "models/pipe", gltf); });
    require_clean(folder.open("models/pipe"));
}

TEST_CASE("A file is found, and kept from outputs, however its name is spelt", "[files]") {
    struct Spelling {
        std::string on_disk;
        std::string in_scene;
    };
    const std::string composed = "ch\xC3\xAAne.ppm";
    const std::string decomposed = "che\xCC\x82ne.ppm";
    for (const auto& [on_disk, in_scene] :
         std::vector<Spelling>{{"models/wood.ppm", "WOOD.PPM"},
                               {"models/maps/wood.ppm", R"(Maps\wood.ppm)"},
                               {R"(models/maps\wood.ppm)", R"(maps\wood.ppm)"},
                               {"models/" + composed, decomposed},
                               {"models/" + decomposed, composed},
                               {"models/" + decomposed, "CH\xC3\x8ANE.ppm"},
                               {"models/" + composed, "ch\xEAne.ppm"},
                               {"models/\xE6\x9C\xA8.ppm", "\xC4\xBE.ppm"},  // GBK.
                               {"models/wood.ppm", R"(C:\Projects\Chair\wood.ppm)"},
                               {"models/wood.ppm", "D:wood.ppm"},
                               {"models/a/b/wood.ppm", R"(\\server\share\a\b\wood.ppm)"},
                               {"models/textures/wood.ppm", "/Users/ann/Desktop/wood.ppm"},
                               {"models/wood.ppm", "file:///C:/work/wood.ppm"},
                               {"sourceimages/wood.ppm", R"(C:\maya\chair\sourceimages\wood.ppm)"}}) {
        CAPTURE(on_disk, in_scene);
        const SceneFolder folder;
        folder.put(on_disk, image_with_red('w'));
        const Outcome outcome = folder.open_with_image(in_scene);
        require_clean(outcome);
        CHECK(red_of(outcome) == 'w');
        CHECK(folder.is_kept(outcome, on_disk));
    }
}

TEST_CASE("Every file that a name could mean is kept, but an exact name means one", "[files]") {
    const SceneFolder folder;
    folder.put("models/maps/Wood.ppm", image_with_red('1'));
    folder.put("models/maps/wood.ppm", image_with_red('2'));
    folder.put("models/wood.ppm", image_with_red('3'));
    const auto kept = [&](const std::string& name) {
        const Outcome outcome = folder.open_with_image(name);
        return std::array{folder.is_kept(outcome, "models/maps/Wood.ppm"),
                          folder.is_kept(outcome, "models/maps/wood.ppm"),
                          folder.is_kept(outcome, "models/wood.ppm")};
    };
    CHECK(kept("maps/wood.ppm") == std::array{false, true, false});
    CHECK(kept("maps/WOOD.ppm") == std::array{true, true, false});
    CHECK(kept("C:/maps/wood.ppm") == std::array{true, true, true});
    CHECK(red_of(folder.open_with_image("C:/maps/wood.ppm")) == '2');
}

TEST_CASE("A glTF file finds the image of a Windows path beside it", "[files]") {
    const std::filesystem::path cases = RAYKILN_SOURCE_DIR "/tests/data/cases";
    const auto texels = [&](const char* name) {
        const Outcome outcome = try_reading(file_contents(cases / name), cases / name);
        require_clean(outcome);
        return std::get<ImageTexture>(outcome.scene.textures.at(0)).image->texels;
    };
    CHECK(texels("texture-windows-path.gltf") == texels("wood.gltf"));
}

TEST_CASE("A Git LFS pointer is named as one", "[files]") {
    const SceneFolder folder;
    for (const char* name : {"m.glb", "m.obj", "m.fbx", "m.zip", "m.obj.gz", "models/m.bin", "models/m.mtl",
                             "models/wood.png"}) {
        folder.put(name, lfs_pointer());
    }
    folder.put("models/m.gltf", gltf_with_buffer("m.bin"));
    for (const char* name :
         {"m.glb", "m.obj", "m.fbx", "m.zip", "m.zip/a.obj", "m.obj.gz", "models/m.gltf"}) {
        CAPTURE(name);
        CHECK(mentions(folder.open(name).error, "Git LFS"));
    }
    folder.put("models/m.obj", obj_with_library("m.mtl"));
    CHECK(mentions(folder.open("models/m.obj").warnings, "Git LFS"));
    const Outcome textured = folder.open_with_image("wood.png");
    CHECK((mentions(textured.warnings, "Git LFS") && folder.is_kept(textured, "models/wood.png")));
}

TEST_CASE("20,000 missing textures make a few lines", "[files]") {
    constexpr int count = 20'000;
    std::string obj = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n";
    std::string library;
    for (int i = 0; i < count; ++i) {
        const std::string name = "m" + std::to_string(i);
        obj.append("usemtl ").append(name).append("\nf 1/1 2/1 3/1\n");
        library.append("newmtl ").append(name).append("\nmap_Kd ").append(name).append(".png\n");
    }
    const SceneFolder folder;
    folder.put("m.obj", obj);
    folder.put("m.mtl", library);
    const std::string warnings = folder.open("m.obj").warnings;
    CHECK(std::ranges::count(warnings, '\n') == 8);
    CHECK((mentions(warnings, "'m0.png'") && mentions(warnings, "(and 19992 more like it)")));
}

TEST_CASE("ViewBSP and MindRender keep all that they name from outputs", "[files]") {
    const SceneFolder folder;
    const std::string model =
        "#AOD V1.1 ascii\n#vertices\n0 0 0\n0 1 0\n1 0 0\n#faces\n1 2 3\n#faceproperties\nno_shad 2\n"
        "#textures\n1/1 \"floor\" FLOOR.png\n#palette\n../private/a.pal\n";
    folder.put("models/m.aod", model);
    folder.put("models/m.bsp", "#SURFACES 1\n#HEAD 0\n#POLYGONS 1\n#IN -1 #OUT -1\n");
    for (const char* name : {"models/floor.png", "models/m.bmt", "models/m.odt", "private/a.pal"}) {
        folder.put(name, std::string(768, 1));
    }
    const Outcome outcome = folder.open("models/m.bsp");
    CAPTURE(outcome.error, outcome.warnings);
    CHECK(mentions(outcome.warnings, "--allow"));
    for (const char* name :
         {"models/m.aod", "models/floor.png", "models/m.bmt", "models/m.odt", "private/a.pal"}) {
        CAPTURE(name);
        CHECK(folder.is_kept(outcome, name));
    }
}

}  // namespace
}  // namespace raykiln::test

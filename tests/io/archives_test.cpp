#include "support/archives.h"

#include "io/scene_folder.h"
#include "raykiln/scene/placement.h"

namespace raykiln::test {
namespace {

/// A right triangle of area `side * side / 2`.
std::string obj_of_side(int side) {
    const std::string length = std::to_string(side);
    return "v 0 0 0\nv " + length + " 0 0\nv 0 " + length + " 0\nf 1 2 3\n";
}

TEST_CASE("The gzipped and the zipped sample are read with their textures", "[archives]") {
    for (const char* name : {"packed.obj.gz", "download.zip"}) {
        CAPTURE(name);
        Warnings warnings;
        const Scene scene = read_scene(std::string(RAYKILN_SOURCE_DIR "/tests/data/cases/") + name, warnings);
        CHECK(warnings.lines().empty());
        CHECK(placed_area(scene) == 1);
        // An albedo of 0.578, 0.262, 0.061.
        const auto& texels =
            std::get<std::vector<std::uint8_t>>(std::get<ImageTexture>(scene.textures.at(0)).image->texels);
        CHECK(std::vector<int>(texels.begin(), texels.begin() + 3) == std::vector{200, 140, 70});
    }
}

TEST_CASE("Any scene may be gzipped, and so may the files that it names", "[archives]") {
    const SceneFolder folder;
    const std::string obj = obj_with_library("renamed.mtl");
    folder.put("a.obj.GZ", gzipped(obj.substr(0, 30)) + gzipped(obj.substr(30)) + std::string(9, '\0'));
    folder.put("a.mtl.gz", gzipped(library_with_image("wood.ppm")));
    folder.put("wood.ppm.gz", gzipped(image_with_red('w')));
    const Outcome outcome = folder.open("a.obj.GZ");
    CHECK((placed_area(outcome.scene) == 2 && red_of(outcome) == 'w'));
    CHECK(mentions(outcome.warnings, "a.obj.GZ: "));
    CHECK((folder.is_kept(outcome, "a.mtl.gz") && folder.is_kept(outcome, "wood.ppm.gz")));

    folder.put("m.bin", triangle_buffer());
    CHECK(placed_area(try_reading(gzipped(gltf_with_buffer("m.bin")), folder / "m").scene) == 2);
    CHECK(try_reading(gzipped(gzipped(bmt_file(triangle_record()))), "a.gz").scene.format == "bmt");
    // Only its extension tells what this one is, and it shrinks like a bomb.
    const std::string sparse = "lod 1\n" + std::string(100'000, '\n') + obj_of_side(4);
    CHECK(placed_area(try_reading(gzipped(sparse), "a.obj.gz").scene) == 8);
    CHECK(placed_area(try_reading(sparse, "unpacked-by-the-browser.obj.gz").scene) == 8);
}

TEST_CASE("A damaged gzip file or zip archive is an error, wherever it is cut or changed", "[archives]") {
    const std::string obj = obj_of_side(2);
    for (const std::string& bytes :
         {gzipped(obj), zipped({{"a.obj", obj}}), zipped({{"a.obj", obj, false}})}) {
        for (std::size_t at = 4; at < bytes.size(); ++at) {
            CAPTURE(bytes, at);
            CHECK(try_reading(bytes.substr(0, at), "packed").error.starts_with("packed"));
            std::string changed = bytes;
            changed[at] ^= 1;
            const Outcome outcome = try_reading(changed, "packed");
            CHECK((outcome.error.starts_with("packed") || placed_area(outcome.scene) == 2));
        }
    }
    CHECK(mentions(try_reading(gzipped(obj).substr(0, 20)).error, "byte 20: truncated"));
    CHECK(mentions(try_reading(gzipped(obj) + "more").error, "damaged"));
    CHECK(mentions(try_reading(zipped({{"a.obj", obj}}).substr(0, 60)).error, "broke off"));
    CHECK(mentions(try_reading(zipped({{.name = "a.obj", .contents = obj, .is_encrypted = true}})).error,
                   "encrypted"));
    CHECK(mentions(try_reading("Rar!\x1a\x07\x01", "a.rar").error, "RAR archive"));
    CHECK(mentions(try_reading(gzipped(std::string(257, 'a') + "ustar" + '\0' + "00"), "a.tgz").error,
                   "tar archive"));
}

TEST_CASE("What unpacks to more than the limit is refused", "[archives]") {
    const std::string obj = obj_of_side(2);
    const auto error_of_size = [&](std::uint32_t size) {
        return try_reading(zipped({{.name = "a.obj", .contents = obj, .declared_size = size}})).error;
    };
    CHECK(mentions(error_of_size(1'000'000'000), "limit of 512 MiB"));
    CHECK(mentions(error_of_size(10), "more than the 10 bytes"));

    const std::string member = gzipped(std::string(1 << 20, '\0'));
    std::string bomb;
    for (int i = 0; i < 1000; ++i) {
        bomb += member;
    }
    CHECK(mentions(try_reading(bomb).error, "limit of 512 MiB"));

    std::string nested = zipped({{"a.obj", obj}});
    std::string layered = obj;
    for (int i = 0; i < 70; ++i) {
        nested = zipped({{"a.zip", nested}});
        layered = gzipped(layered);
    }
    CHECK(mentions(try_reading(nested).error, "limit of 64 archives"));
    CHECK(mentions(try_reading(layered).error, "limit of 4 times"));
}

TEST_CASE("A zip archive is read as it is downloaded", "[archives]") {
    const std::string image = image_with_red('w');
    const auto chair = [](const std::string& folder, const std::string& image_name) {
        return std::vector<ZippedFile>{{folder + "chair.obj", obj_with_library("chair.mtl")},
                                       {folder + "chair.mtl", library_with_image(image_name)}};
    };
    const auto with = [](std::vector<ZippedFile> files, const std::vector<ZippedFile>& more) {
        files.insert(files.end(), more.begin(), more.end());
        return files;
    };
    const std::string junk(500, 'x');
    const std::vector<std::vector<ZippedFile>> downloads{
        with(chair("Chair/v2/", "../pictures/WOOD.ppm"), {{"Chair/"},
                                                          {"Chair/pictures/wood.ppm", image, false},
                                                          {"__MACOSX/Chair/v2/._chair.obj", junk},
                                                          {"Chair/._chair.glb", junk},
                                                          {"Chair/licence.xml", junk}}),
        with(chair("Chair\\", "maps\\wood.ppm"), {{"Chair\\maps\\wood.ppm", image}}),
        // As Sketchfab arranges them.
        {{"source/chair.zip", zipped(chair("", "C:\\work\\wood.jpg"))}, {"textures/wood.jpeg", image}},
        with(chair("", "wood.ppm"), {{"Chair_Textures.zip", zipped({{"4k/wood.ppm", image}})}}),
        // The OEM code page in the archive, and the ANSI one or UTF-8 in the library.
        with(chair("\x88/", "ch\xEAne.ppm"), {{"\x88/ch\x88ne.ppm", image}}),
        with(chair("", "\xE6\x9C\xA8.ppm"), {{"\x96\xD8.ppm", image}}),
        {{"chair.obj.gz", gzipped(obj_with_library("chair.mtl"))},
         {"chair.mtl", library_with_image("wood.ppm")},
         {"wood.ppm", image}}};
    for (std::size_t i = 0; i < downloads.size(); ++i) {
        CAPTURE(i);
        const Outcome outcome = try_reading(zipped(downloads[i]), "download");
        require_clean(outcome);
        CHECK((placed_area(outcome.scene) == 2 && red_of(outcome) == 'w'));
    }
    CHECK(placed_area(
              try_reading(zipped({{"a/m.gltf", gltf_with_buffer("m.bin")}, {"a/m.bin", triangle_buffer()}}))
                  .scene) == 2);
    CHECK(mentions(try_reading(zipped({{"a.glb", lfs_pointer()}})).error, "a.glb: it is only a Git LFS"));
    CHECK(mentions(try_reading(zipped(with(chair("", "a.png"), {{"a.png", lfs_pointer()}}))).warnings,
                   "Git LFS"));
    CHECK(mentions(try_reading(zipped({{"a.max", junk}})).error,
                   "no scene in a supported format, only files such as '.max'"));
    CHECK(mentions(try_reading(zipped({})).error, "no scene"));
}

TEST_CASE("Of several models in an archive one is chosen, and a path names another", "[archives]") {
    const SceneFolder folder;
    folder.put("a.zip", zipped({{"small.obj", obj_of_side(2)},
                                {"large.obj", obj_of_side(10)},
                                {"print/part.stl", "solid a\n" + std::string(500, ' ')},
                                {"old/first.obj", obj_of_side(4)},
                                {"more.zip", zipped({{"x/last.obj", obj_of_side(6)}})}}));
    const Outcome whole = folder.open("a.zip");
    CHECK(placed_area(whole.scene) == 50);
    CHECK(mentions(whole.warnings, "chose 'large.obj' of the archive's 4 models; name another like '" +
                                       (folder / "a.zip/old/first.obj").string()));
    for (const auto& [name, area] :
         {std::pair("a.zip/SMALL.obj", 2), std::pair("a.zip/old/", 8), std::pair("a.zip/more.zip", 18),
          std::pair("a.zip/more.zip/x/last.obj", 18)}) {
        CAPTURE(name);
        const Outcome outcome = folder.open(name);
        require_clean(outcome);
        CHECK((placed_area(outcome.scene) == area && folder.is_kept(outcome, "a.zip")));
    }
    for (const char* name : {"a.zip/none.obj", "a.zip/small.obj/a.obj", "a.zip/../a.zip"}) {
        CAPTURE(name);
        CHECK(mentions(folder.open(name).error, "the archive has no such file"));
    }
}

TEST_CASE("A 3MF package stays a format, under any name and within an archive", "[archives]") {
    const std::string package = zipped(
        {{"_rels/.rels", R"(<Relationships><Relationship Target="/3D/3dmodel.model"
            Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)"},
         {"3D/3dmodel.model", R"(<model><resources><object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/>
            <vertex x="2" y="0" z="0"/><vertex x="0" y="2" z="0"/></vertices><triangles>
            <triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
            <build><item objectid="1"/></build></model>)"}});
    for (const std::string& bytes : {package, gzipped(package), zipped({{"files/a.3mf", package, false}})}) {
        const Outcome outcome = try_reading(bytes, "a.zip");
        require_clean(outcome);
        CHECK((outcome.scene.format == "3mf" && placed_area(outcome.scene) == 2));
    }
}

TEST_CASE("Nothing in an archive reaches outside it", "[archives]") {
    const SceneFolder folder;
    folder.put("photo.ppm", image_with_red('p'));
    folder.put("textures/photo.ppm", image_with_red('p'));
    for (const std::string& name : std::vector<std::string>{
             "photo.ppm", "../photo.ppm", "../textures/photo.ppm", folder / "photo.ppm", "link.ppm"}) {
        CAPTURE(name);
        folder.put("a.zip",
                   zipped({{"../m.obj", obj_with_library("m.mtl")},
                           {"/m.mtl", library_with_image(name)},
                           {.name = "link.ppm", .contents = folder / "photo.ppm", .is_link = true}}));
        const Outcome outcome = folder.open("a.zip", {.allow = {folder.path()}});
        CHECK((red_of(outcome) == 0 && mentions(outcome.warnings, "missing from the archive")));
    }
}

TEST_CASE("A texture that an archive lacks is kept from outputs where it lies beside it", "[archives]") {
    const SceneFolder folder;
    for (const char* name : {"wood.ppm", "textures/wood.ppm", "chair/wood.ppm", "other.ppm"}) {
        folder.put(name, image_with_red('p'));
    }
    const auto chair = [](const std::string& image) {
        return std::vector<ZippedFile>{{"chair/m.obj", obj_with_library("m.mtl")},
                                       {"chair/m.mtl", library_with_image(image)}};
    };
    for (const char* name : {"wood.ppm", "WOOD.ppm", "C:\\work\\wood.ppm"}) {
        CAPTURE(name);
        folder.put("a.zip", zipped(chair(name)));
        const Outcome outcome = folder.open("a.zip");
        CHECK((red_of(outcome) == 0 && mentions(outcome.warnings, "missing from the archive")));
        CHECK(folder.is_kept(outcome, "wood.ppm"));
        CHECK(folder.is_kept(outcome, "textures/wood.ppm"));
        CHECK(folder.is_kept(outcome, "chair/wood.ppm"));
        CHECK(!folder.is_kept(outcome, "other.ppm"));
    }

    // Where the archive has the texture, a namesake beside it may well be an earlier picture.
    std::vector<ZippedFile> whole = chair("wood.ppm");
    whole.push_back({"pictures/wood.ppm", image_with_red('w')});
    folder.put("a.zip", zipped(whole));
    const Outcome outcome = folder.open("a.zip");
    CHECK((red_of(outcome) == 'w' && !folder.is_kept(outcome, "wood.ppm")));
}

TEST_CASE("Tiles that an archive lacks are kept from outputs where they lie beside it", "[archives]") {
    const SceneFolder folder;
    for (const char* name : {"skin.1001.ppm", "skin.1002.ppm", "skin.1013.ppm", "textures/SKIN.1004.ppm",
                             "chair/skin.1005.ppm", "skin.u2_v3.ppm", "other.1003.ppm"}) {
        folder.put(name, image_with_red('p'));
    }
    // The faces lie in the tiles 1001 and 1002, and the archive holds the first.
    const auto open_chair = [&](const std::string& library) {
        folder.put("a.zip",
                   zipped({{"chair/m.obj", obj_with_library("m.mtl") + "vt 1.5 0.5\nf 1/2 3/2 2/2\n"},
                           {"chair/m.mtl", library},
                           {"chair/skin.1001.ppm", image_with_red('w')}}));
        return folder.open("a.zip");
    };
    for (const std::string& library :
         {library_with_image("skin.<UDIM>.ppm"), library_with_image("C:\\work\\skin.<UDIM>.ppm"),
          library_with_image("skin.1001.ppm")}) {
        CAPTURE(library);
        const Outcome outcome = open_chair(library);
        CHECK(red_of(outcome) == 'w');
        for (const char* name :
             {"skin.1002.ppm", "skin.1013.ppm", "textures/SKIN.1004.ppm", "chair/skin.1005.ppm"}) {
            CAPTURE(name);
            CHECK(folder.is_kept(outcome, name));
        }
        CHECK(!folder.is_kept(outcome, "skin.1001.ppm"));
        CHECK(!folder.is_kept(outcome, "other.1003.ppm"));
    }
    CHECK(folder.is_kept(open_chair(library_with_image("skin.<UVTILE>.ppm")), "skin.u2_v3.ppm"));
}

}  // namespace
}  // namespace raykiln::test

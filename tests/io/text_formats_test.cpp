// What holds for all text formats alike.

#include <sys/stat.h>

#include <map>

#include "io/text_files.h"
#include "support/decimal_commas.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// One triangle with a corner at (2.5, 0, 0). Where the format has textures, it names `maps/tile.tga`.
struct TextModel {
    std::string scene;
    std::map<std::string, std::string> files;
    bool is_textured = true;
};

std::vector<TextModel> text_models() {
    const std::string obj =
        "mtllib lib.mtl\nv 0 0 0\nv 2.5 0 0\nv 0 1 0\nvt 0.5 0\nusemtl paint\nf 1/1 2/1 3/1\n";
    const std::string mtl = "newmtl paint\nKd 0.25 1 1\nmap_Kd -s 1.5 1 maps/tile.tga\n";
    const std::string vertices = " V1.1 ascii\n#vertices\n0 0 0\n2.5 0 0\n0 1 0\n";
    const std::string look =
        "#faceproperties\npersptex_shad \"paint\"\n#textures\n1/1 \"paint\" "
        "maps/tile.tga\n#correspondences\n";
    return {
        {"m.obj", {{"m.obj", obj}, {"lib.mtl", mtl}}},
        {"m.ply",
         {{"m.ply",
           "ply\nformat ascii 1.0\ncomment TextureFile maps/tile.tga\nelement vertex 3\nproperty float x\n"
           "property float y\nproperty float z\nproperty float u\nproperty float v\nelement face 1\n"
           "property list uchar int vertex_indices\nend_header\n0 0 0 0 0\n2.5 0 0 1 0\n0 1 0 0 1\n3 0 1 "
           "2\n"}}},
        {"m.stl",
         {{"m.stl",
           "solid paint\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2.5 0 0\nvertex 0 1 "
           "0\nendloop\n"
           "endfacet\nendsolid paint\n"}},
         false},
        {"m.aod", {{"m.aod", "#AOD" + vertices + "#faces\n1 3 2\n" + look + "1 2 3\n0 0\n1 0\n0 1\n"}}},
        {"m.bsp",
         {{"m.bsp", "#BSP" + vertices + "#polygons\n1 3 2\n#faces\n1\n#bsptree\n1: polygon 1\n" + look +
                        "0 0 0\n2.5 0 0\n0 1 0\n0 0 1\n1 0 1\n0 1 1\n"}}},
        {"m.bsp",
         {{"m.bsp", "#SURFACES 1\n#HEAD 0\n#POLYGONS 1\n#IN -1 #OUT -1\n"},
          {"m.obj", obj},
          {"lib.mtl", mtl}}}};
}

/// In the names and contents of those files that have `from`.
TextModel respelled(const TextModel& model, const std::string& from, const std::string& to) {
    const auto respell = [&](const std::string& text) {
        return mentions(text, from) ? with_all(text, from, to) : text;
    };
    TextModel result{respell(model.scene), {}, model.is_textured};
    for (const auto& [name, text] : model.files) {
        result.files[respell(name)] = respell(text);
    }
    return result;
}

void write_model(const TextModel& model, const TempFolder& folder, const std::string& texture = "tile.tga") {
    std::filesystem::create_directory(folder / "maps");
    write_file(folder / "maps" / texture, targa_file(1, {{255, 0, 0, 255}}));
    for (const auto& [name, text] : model.files) {
        write_file(folder / name, text);
    }
}

Outcome read_text_model(const TextModel& model, const std::string& texture = "tile.tga") {
    const TempFolder folder;
    write_model(model, folder, texture);
    return try_reading(model.files.at(model.scene), folder / model.scene);
}

/// All of a scene but the spelling of its names, as BMT.
std::string substance_of(Outcome outcome) {
    require_clean(outcome);
    for (Texture& texture : outcome.scene.textures) {
        std::get<ImageTexture>(texture).path.clear();
    }
    for (Material& material : outcome.scene.materials) {
        material.name.clear();
    }
    for (Mesh& mesh : outcome.scene.meshes) {
        mesh.name.clear();
    }
    std::ostringstream bytes;
    write_bmt(outcome.scene, bytes);
    return bytes.str();
}

std::string as_utf16(const std::string& ascii, bool is_big_endian) {
    std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char c : ascii) {
        bytes += is_big_endian ? std::string{'\0', c} : std::string{c, '\0'};
    }
    return bytes;
}

TEST_CASE("Text files give the same scene however they are saved", "[text]") {
    for (const TextModel& model : text_models()) {
        const Outcome clean = read_text_model(model);
        const std::string expected = substance_of(clean);
        const std::vector<V3f>& positions = clean.scene.meshes.at(0).positions;
        CHECK(std::count(positions.begin(), positions.end(), V3f(2.5F, 0, 0)) == 1);
        CHECK(clean.scene.textures.empty() != model.is_textured);
        for (const auto& [name, text] : model.files) {
            std::vector<std::string> spellings = spellings_of(text);
            spellings.insert(spellings.end(), {text + '\x1A', text.substr(0, text.size() - 1) + '\0'});
            for (const std::string& spelling : spellings) {
                CAPTURE(name, spelling);
                TextModel saved = model;
                saved.files[name] = spelling;
                CHECK(substance_of(read_text_model(saved)) == expected);
            }
        }
    }
}

TEST_CASE("Names may have blanks, accents, backslashes and the wrong letter case", "[text]") {
    struct Spelling {
        std::string from;
        std::string to;
        std::string texture = "tile.tga";
    };
    const std::string utf8 = "cr\xC3\xA8me br\xC3\xBBl\xC3\xA9.tga";
    const std::string latin1 = "cr\xE8me br\xFBl\xE9.tga";
    for (const TextModel& model : text_models()) {
        const std::string expected = substance_of(read_text_model(model));
        for (const Spelling& spelling : std::vector<Spelling>{{"maps/tile.tga", "MAPS\\Tile.TGA"},
                                                              {"maps/", R"(C:\My Art\maps\)"},
                                                              {"maps/tile.tga", "\"maps/tile.tga\""},
                                                              {"tile.tga", utf8, utf8},
                                                              {"tile.tga", latin1, latin1},
                                                              {"paint", utf8},
                                                              {"paint", latin1},
                                                              {"lib.mtl", utf8},
                                                              {"mtllib lib.mtl", "mtllib .\\LIB.MTL"},
                                                              {"m.", "m\xE9 1."},
                                                              {".obj", ".OBJ"},
                                                              {".ply", ".PLY"},
                                                              {".stl", ".STL"},
                                                              {".aod", ".AOD"},
                                                              {".bsp", ".BSP"}}) {
            CAPTURE(model.files, spelling.to);
            const TextModel saved = respelled(model, spelling.from, spelling.to);
            CHECK(substance_of(read_text_model(saved, spelling.texture)) == expected);
        }
    }
}

TEST_CASE("Text files do not depend on the locale", "[text]") {
    const auto read_all = [] {
        std::string scenes;
        for (const TextModel& model : text_models()) {
            scenes += substance_of(read_text_model(model));
        }
        return scenes;
    };
    const std::string expected = read_all();
    const DecimalCommas locale;
    CHECK(read_all() == expected);
}

TEST_CASE("UTF-16 and decimal commas in a file get a message that names them", "[text]") {
    for (const TextModel& model : text_models()) {
        for (const auto& [name, text] : model.files) {
            std::vector<std::pair<std::string, std::string>> cases{{as_utf16(text, false), "not UTF-16"},
                                                                   {as_utf16(text, true), "not UTF-16"}};
            if (name.ends_with(".obj") || name.ends_with(".mtl")) {  // These are read as UTF-16.
                cases.clear();
            }
            for (const auto& [point, comma] : {std::pair{"2.5", "2,5"}, {"0.25", "0,25"}}) {
                if (mentions(text, point)) {
                    cases.emplace_back(with_all(text, point, comma), "decimal");
                }
            }
            for (const auto& [bytes, cause] : cases) {
                TextModel saved = model;
                saved.files[name] = bytes;
                const Outcome outcome = read_text_model(saved);
                const std::string messages = outcome.error + outcome.warnings;
                CAPTURE(name, messages);
                CHECK((mentions(messages, name + ": ") && mentions(messages, cause)));
            }
        }
    }
}

TEST_CASE("A corner that is NaN as Windows prints it costs only its face", "[text]") {
    for (const TextModel& model : text_models()) {
        if (model.scene == "m.obj" || model.scene == "m.ply" || model.scene == "m.stl") {
            CAPTURE(model.scene);
            CHECK(mentions(read_text_model(respelled(model, "2.5", "-1.#IND00")).warnings, "dropped a face"));
        }
    }
}

TEST_CASE("A name in a message is one line of UTF-8", "[text]") {
    const Outcome outcome = try_reading(
        "usemtl \xC3\xA9 \xE9 \x1B[2J \\ \"{}\"\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "none/a.obj");
    CHECK(outcome.warnings ==
          "none/a.obj: the material '\xC3\xA9 \\xe9 \\x1b[2J \\ \"{}\"' is in no library, so it is grey\n");
}

TEST_CASE("A pipe, a device or a folder is not read in place of a named file", "[text]") {
    using Path = std::filesystem::path;
    const std::array<void (*)(const Path&), 3> makers{
        [](const Path& path) { REQUIRE(mkfifo(path.c_str(), S_IRWXU) == 0); },
        [](const Path& path) { std::filesystem::create_symlink("/dev/zero", path); },
        [](const Path& path) { std::filesystem::create_directory(path); }};
    for (const TextModel& model : text_models()) {
        for (const std::string name : {"maps/tile.tga", "lib.mtl", "m.obj"}) {
            const bool is_named = name == "maps/tile.tga" ? model.is_textured
                                                          : name != model.scene && model.files.contains(name);
            for (std::size_t kind = 0; is_named && kind < makers.size(); ++kind) {
                const TempFolder folder;
                write_model(model, folder);
                std::filesystem::remove(folder / name);
                makers[kind](folder / name);
                const Outcome outcome = try_reading(model.files.at(model.scene), folder / model.scene);
                CAPTURE(model.scene, name, outcome.error, outcome.warnings);
                CHECK(mentions(outcome.error + outcome.warnings, "is not a regular file"));
            }
        }
    }
}

TEST_CASE("A file that names itself is read once", "[text]") {
    const TempFolder folder;
    const std::string obj = "mtllib a.obj\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    write_file(folder / "a.obj", obj);
    CHECK(mentions(try_reading(obj, folder / "a.obj").warnings, "skipped a line before any 'newmtl'"));
    const std::string tree = "#SURFACES 1 #HEAD 0 #POLYGONS 1 #IN -1 #OUT -1";
    write_file(folder / "b.obj", tree);
    CHECK(mentions(try_reading(tree, folder / "b.obj").error, "b.obj: the file has no faces"));
}

TEST_CASE("A polygon past the limit on corners is refused", "[text]") {
    std::string corners;
    for (int i = 0; i <= 100'000; ++i) {
        corners += " 1";
    }
    for (const std::string start : {"v 0 0 0\nf", "#AOD V1.1 ascii\n#vertices\n0 0 0\n#faces\n"}) {
        CHECK(mentions(try_reading(start + corners).error, "more corners than the limit of 100000"));
    }
}

}  // namespace
}  // namespace raykiln::test

#include "io/scene_folder.h"
#include "raykiln/scene/bsp.h"
#include "support/archives.h"
#include "support/quake_map.h"

namespace raykiln::test::quake {
namespace {

std::string map_with_wad(const std::string& list) {
    return compile({.version = Version::bsp30,
                    .textures = {{.name = "brick", .external = true}},
                    .worldspawn = "'wad' '" + list + "'"});
}

bool has_brick(const Outcome& outcome) { return !outcome.scene.bsp->textures.at(0).mips.empty(); }

TEST_CASE("A map reaches its game's files, and a faked game gains nothing", "[files][quake]") {
    const std::string bricks = wad({{"brick", 7}}, true);
    const SceneFolder folder;
    folder.put("private/secret.wad", bricks);
    folder.put("home/work/secret.wad", bricks);
    folder.link("home/maps/link.wad", "private/secret.wad");
    folder.link("valve", "private");
    for (const std::string& list :
         std::vector<std::string>{"../../private/secret.wad", "work/secret.wad",
                                  folder / "private/secret.wad", "link", "secret", ""}) {
        CAPTURE(list);
        folder.put("home/maps/a.bsp", map_with_wad(list));
        const Outcome refused = folder.open("home/maps/a.bsp");
        CHECK((!has_brick(refused) && mentions(refused.warnings, "--allow")));
        CHECK(has_brick(folder.open("home/maps/a.bsp", {.allow = {folder / "private"}})));
    }
    folder.put("id1/base.wad", bricks);
    CHECK(has_brick(folder.open("home/maps/a.bsp")));
}

TEST_CASE("A map's sky, palette and coloured light are confined too", "[files][quake]") {
    const SceneFolder folder;
    for (const char* side : {"rt", "lf", "bk", "ft", "up", "dn"}) {
        folder.put(std::string("game/photos/") + side + ".png", image_with_red('p'));
    }
    folder.put("game/notes.txt", palette());
    folder.put("game/gfx/env/readme.txt", "");
    folder.link("game/gfx/palette.lmp", "game/notes.txt");
    folder.link("game/maps/a.lit", "game/notes.txt");
    folder.put("game/maps/a.bsp", compile({.textures = {{"wall"}, {.name = "sky", .external = true}},
                                           .rooms = {{{V3f(0), V3f(16)}, 0, 1}},
                                           .worldspawn = "'sky' '../../photos/'"}));
    const Outcome outcome = folder.open("game/maps/a.bsp");
    CAPTURE(outcome.error, outcome.warnings);
    for (const char* name : {"photos/rt.png", "gfx/palette.lmp", "maps/a.lit"}) {
        CHECK(mentions(outcome.warnings, std::string(name) + "', which is missing from the folders"));
    }
    CHECK(mentions(outcome.warnings, "a simpler sky stands in"));
    CHECK(outcome.scene.bsp->palette.empty());
}

TEST_CASE("All the files of a map are kept from outputs, loaded or not", "[files][quake]") {
    const SceneFolder folder;
    const std::string map = compile({.worldspawn = R"('sky' 'Dusk_' 'wad' 'C:\quake\unused.wad')",
                                     .entities = "{'classname' 'misc_model' 'model' 'progs/tree.mdl'}"});
    const std::vector<std::string> names{"mod/gfx/env/dusk_up.tga", "mod/gfx/env/dusk_up.png",
                                         "id1/gfx/env/DUSK_dn.jpg", "mod/unused.wad",
                                         "mod/maps/a.lit",          "mod/maps/a.ent",
                                         "id1/gfx/palette.lmp",     "id1/pak0.pak",
                                         "mod/progs/tree.mdl",      "chosen.lmp"};
    for (const std::string& name : names) {
        folder.put(name, palette());
    }
    folder.put("mod/pak1.pak", pak({{"maps/a.bsp", map}}));
    for (const char* scene : {"mod/pak1.pak", "mod/pak1.pak/maps/a.bsp", "mod/maps/a.bsp"}) {
        const Outcome outcome = folder.open(scene, {.palette = folder / "chosen.lmp"});
        CAPTURE(scene, outcome.error);
        CHECK(folder.is_kept(outcome, "mod/pak1.pak"));
        for (const std::string& name : names) {
            CAPTURE(name);
            CHECK(folder.is_kept(outcome, name));
        }
    }
}

TEST_CASE("A zipped map finds its game's files in the archive alone", "[archives][quake]") {
    const SceneFolder folder;
    const std::string bricks = wad({{"brick", 7}}, true);
    const std::string map = map_with_wad("bricks");
    folder.put("maps/bricks.wad", bricks);
    folder.put("maps/a.zip", zipped({{"a.bsp", map}}));
    CHECK(!has_brick(folder.open("maps/a.zip")));

    folder.put("b.zip", zipped({{"mod/maps/b.bsp", map},
                                {"valve/pak0.pak", pak({{"bricks.wad", bricks}, {"maps/c.bsp", map}})}}));
    for (const char* name : {"b.zip", "b.zip/valve/pak0.pak", "b.zip/valve/pak0.pak/maps/c.bsp"}) {
        const Outcome outcome = folder.open(name);
        CAPTURE(name, outcome.error);
        CHECK((outcome.error.empty() && has_brick(outcome)));
    }
}

TEST_CASE("A map's meshes are named after its entities, and its materials after its textures", "[quake]") {
    const Outcome outcome = try_reading(compile({.textures = {{"wall"}, {"door02"}},
                                                 .brushes = {{{V3f(2), V3f(6)}, 1}, {{V3f(8), V3f(9)}, 1}},
                                                 .entities = "{'classname' 'func_door' 'model' '*1'}"
                                                             "{'classname' 'func_wall' 'model' '*2' "
                                                             "'targetname' 'gate'}"}),
                                        "");
    std::vector<std::string> names;
    for (const Mesh& mesh : outcome.scene.meshes) {
        names.push_back(mesh.name + ": " + outcome.scene.materials.at(mesh.materials.at(0)).name);
    }
    CHECK(names == std::vector<std::string>{"worldspawn: wall", "func_door*1: door02", "gate: door02"});
}

}  // namespace
}  // namespace raykiln::test::quake

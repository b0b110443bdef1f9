#include <algorithm>
#include <map>
#include <random>
#include <regex>

#include "io/quake_game.h"
#include "raykiln/scene/bsp.h"
#include "raykiln/scene/placement.h"
#include "support/catch.h"

namespace raykiln::test::quake {
namespace {

constexpr double room_area = 2 * 256 * 256 + 4 * 256 * 128;
constexpr std::array all_versions{Version::bsp29, Version::psb2, Version::bsp2, Version::bsp30};

TEST_CASE("Every variant of the format gives the same room", "[quake]") {
    const Game game;
    std::vector<std::string> files;
    files.reserve(all_versions.size() + 1);
    for (const Version version : all_versions) {
        files.push_back(compile({.version = version, .light = evenly_lit}));
    }
    files.push_back(files.back());
    std::swap_ranges(&files.back()[4], &files.back()[12], &files.back()[12]);  // Blue Shift.
    for (const std::string& file : files) {
        const Loaded loaded = game.load(file);
        REQUIRE(loaded.messages.empty());
        const BspWorld& world = *loaded.scene.bsp;
        CHECK(loaded.scene.format == (file[0] == 30 ? "half-life" : "quake"));
        CHECK(placed_area(loaded.scene) == room_area);
        CHECK(leaf_at(world, {0, 0, 64}) == 1);
        CHECK(contents_at(world, {0, 0, 129}) == BspContents::solid);
        CHECK(world.textures[0].mips.at(3) == std::vector<std::uint8_t>(64, 128));
        CHECK(world.lighting.size() / world.lighting_channels == 2 * 17 * 17 + 4 * 17 * 9);
        CHECK(loaded.scene.cameras.at(0).eye == V3f(0, 0, 64));
    }
}

TEST_CASE("A map that is only an object is left to be framed", "[quake]") {
    Lumps lumps = Compiler({}).lumps();
    lumps[leaves].replace(28 + 8, 2, packed(short{200})).replace(28 + 14, 2, packed(short{300}));
    lumps[planes].replace(20 + 12, 4, packed(300.0F));
    CHECK(Game().load(assemble(lumps, Version::bsp29)).scene.cameras.empty());
}

TEST_CASE("Links beyond 32767 in a 16-bit map are nodes", "[quake]") {
    Lumps lumps = Compiler({}).lumps();
    const std::string room = lumps[nodes];
    while (lumps[nodes].size() < std::size_t{24} * 40'000) {
        lumps[nodes] += room.substr(std::size_t{24} * 5);
    }
    lumps[nodes].replace(24 * 4 + 4, 2, packed(std::uint16_t{39'999}));
    const Loaded loaded = Game().load(assemble(lumps, Version::bsp29));
    REQUIRE(loaded.messages.empty());
    CHECK(leaf_at(*loaded.scene.bsp, {0, 0, 64}) == 1);
}

TEST_CASE("The maps of other games are refused by name", "[quake]") {
    Lumps hexen = Compiler({}).lumps();
    hexen[models].resize(80);
    const std::map<std::string, std::string> names{{"IBSP" + packed(38), "Quake II maps"},
                                                   {"IBSP" + packed(46), "Quake III maps"},
                                                   {"VBSP" + packed(20), "Source engine maps"},
                                                   {assemble(hexen, Version::bsp29), "Hexen II"}};
    for (const auto& [bytes, name] : names) {
        CHECK(Game().load(bytes).says(name));
    }
}

TEST_CASE("Bad geometry is an error and bad decoration a warning, both naming the lump", "[quake]") {
    struct Damage {
        Lump lump;
        std::size_t offset;
        std::string bytes;
        bool is_fatal;
        std::string message;
    };
    const std::vector<Damage> damages{
        {nodes, 24 * 4 + 4, packed(short{1}), true, "lump nodes: entry 4 closes a cycle"},
        {nodes, 0, packed(77), true, "lump nodes: entry 0 names plane 77"},
        {planes, 120, "x", true, "lump planes: 121 bytes are not a whole number"},
        {vertices, 12, packed(NAN), true, "lump vertices: entry 1 is not finite"},
        {edges, 4, packed(short{999}), true, "lump faces: entry 0 leads to vertex 999"},
        {face_edges, 0, packed(INT32_MIN), true, "lump faces: entry 0 leads to edge 2147483648"},
        {faces, 10, packed(short{6}), true, "lump faces: entry 0 leads to texinfo 6"},
        {models, 60, packed(7), true, "lump models: entry 0 names face 6"},
        {leaves, 28 + 22, packed(short{1}), true, "lump leaves: entry 1 names leaf face 0"},
        {textures, 0, packed(-5), false, "lump textures: its count is wrong"},
        {textures, 4, packed(-1), false, "compiled without one of its textures"},
        {textures, 8 + 16, packed(4096, 4096), false, "lump textures: 'wall' is damaged"},
        {texinfo, 32, packed(3), false, "lump textures: it lacks a face's texture"},
        {texinfo, 0, packed(INFINITY), false, "lump texinfo: an entry has numbers out of range"},
        {faces, 16, packed(99'999), false, "lump lighting: it lacks a face's lightmap"},
        {entities, 0, "}", false, "lump entities: line 1: an opening brace is missing"},
    };
    const Game game;
    for (const Damage& damage : damages) {
        Lumps lumps = Compiler({.light = evenly_lit}).lumps();
        lumps[damage.lump].replace(damage.offset, damage.bytes.size(), damage.bytes);
        const Loaded loaded = game.load(assemble(lumps, Version::bsp29));
        CAPTURE(loaded.messages, damage.message);
        CHECK((loaded.says("room.bsp: ") && loaded.says(damage.message)));
        CHECK(placed_area(loaded.scene) == (damage.is_fatal ? 0 : room_area));
    }
}

TEST_CASE("Entity text is read as editors write it", "[quake]") {
    const Loaded loaded = Game().load(compile(
        {.worldspawn = "'message' 'a } // b\n\xE9\\'",
         .entities =
             "// comment\r\n{ classname info_player_deathmatch 'origin' '9 9 9' 'origin' ' +1  .5' angle 90}"
             "{'classname' 'info_player_start' 'angles' '0 180 0'}{'classname' 'info_player_deathmatch'}"
             "{'classname' 'info_intermission' 'origin' '0 0 100' 'angle' '45' 'mangle' '90 90 0'}"}));
    REQUIRE(loaded.messages.empty());
    CHECK(loaded.scene.bsp->entities[0][1].second == "a } // b\n\xE9\\");
    const std::vector<std::tuple<std::string, V3f, V3f>> expected{
        {"info_intermission", {0, 0, 100}, {0, 0, -1}},
        {"info_player_start", {0, 0, 22}, {-1, 0, 0}},
        {"info_player_deathmatch", {1, 0.5F, 22}, {0, 1, 0}},
        {"info_player_deathmatch.2", {0, 0, 22}, {1, 0, 0}}};
    REQUIRE(loaded.scene.cameras.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const Camera& camera = loaded.scene.cameras[i];
        const auto& [name, eye, forward] = expected[i];
        CHECK((camera.name == name && camera.eye == eye));
        CHECK((camera.look_at - camera.eye).normalized().dot(forward) > 0.9999F);
    }
}

TEST_CASE("Entity text gives the same scene however it was saved", "[quake]") {
    const std::string clean =
        "{\n'classname' 'worldspawn'\n}\n// a comment\n{\n'classname' 'info_player_start'\n'origin' '1.5 2 "
        "3'\n}\n"
        "{\n'classname' 'light'\n'origin' '4 5 6.5'\n}\n";
    const auto with = [&](const std::string& from, const std::string& to) {
        return std::regex_replace(clean, std::regex(from), to);
    };
    std::string shouted = clean;
    std::transform(clean.begin(), clean.end(), shouted.begin(), [](char c) { return std::toupper(c); });
    const Game game;
    const auto load = [&](std::string text) {
        std::replace(text.begin(), text.end(), '\'', '"');
        Lumps lumps = Compiler({}).lumps();
        lumps[entities] = text;
        return game.load(assemble(lumps, Version::bsp29));
    };
    for (const std::string& text :
         {clean, with("\n", "\r\n"), with("\n", "\r"), with("\n", " \n\n"), with(" ", "\t"),
          "\xEF\xBB\xBF" + clean, clean.substr(0, clean.size() - 1), clean + "\x1A", shouted}) {
        const Loaded loaded = load(text);
        CAPTURE(text);
        REQUIRE(loaded.messages.empty());
        CHECK(loaded.scene.cameras.at(0).name == "info_player_start");
        CHECK(loaded.scene.cameras.at(0).eye == V3f(1.5F, 2, 25));
        CHECK(std::get<PointLight>(loaded.scene.root.lights.at(0)).position == V3f(4, 5, 6.5F));
    }
    const Loaded commas = load(with("\\.", ","));
    CHECK(commas.says("a number ends at a comma, such as in 'origin' '1,5 2 3' (2 times)"));
    CHECK(commas.scene.cameras.at(0).eye == V3f(1, 2, 25));
}

TEST_CASE("Brush models stand where their entities put them", "[quake]") {
    const std::vector<std::pair<std::string, Box3d>> cases{
        {"'classname' 'func_door' 'origin' '500 0 0' 'angles' '0 90 0'", {{500, 0, 0}, {540, 10, 5}}},
        {"'classname' 'func_rotating' 'origin' '500 0 0' 'angles' '0 90 0'", {{490, 0, 0}, {500, 40, 5}}},
        {"'classname' 'trigger_once'", {}},
        {"'classname' 'func_wall' 'spawnflags' '1792'", {}}};
    const Game game;
    for (const auto& [keys, expected] : cases) {
        Scene scene = game.load(compile({.brushes = {{{V3f(0), V3f(40, 10, 5)}}},
                                         .entities = "{'model' '*1' " + keys + "}"}))
                          .scene;
        scene.root.meshes.erase(scene.root.meshes.begin());
        const Box3d bounds = placed_bounds(scene);
        CAPTURE(keys);
        CHECK((bounds.min.equalWithAbsError(expected.min, 1e-3) &&
               bounds.max.equalWithAbsError(expected.max, 1e-3)));
    }
}

TEST_CASE("A room with T-junctions becomes a closed mesh", "[quake]") {
    const M33f turn = M33f().setRotation(0.3F) * M33f(1, 0, 0, 0, 0.8F, 0.6F, 0, -0.6F, 0.8F);
    const Mesh mesh = Game().load(compile({.has_t_junctions = true, .turn = turn})).scene.meshes.at(0);
    std::map<std::array<float, 6>, int> balance;
    for (const Triangle& triangle : mesh.triangles) {
        for (std::size_t i = 0; i < 3; ++i) {
            const V3f a = mesh.positions[triangle[i]];
            const V3f b = mesh.positions[triangle[(i + 1) % 3]];
            ++balance[{a.x, a.y, a.z, b.x, b.y, b.z}];
            --balance[{b.x, b.y, b.z, a.x, a.y, a.z}];
        }
    }
    CHECK(std::all_of(balance.begin(), balance.end(), [](const auto& edge) { return edge.second == 0; }));
}

TEST_CASE("Coloured lighting comes from a .lit file or BSPX, if it fits", "[quake]") {
    const Lumps lumps = Compiler({.light = evenly_lit}).lumps();
    const std::string plain = assemble(lumps, Version::bsp29);
    std::string rgb;
    std::string shared;
    for (std::size_t i = 0; i < lumps[lighting].size(); ++i) {
        rgb += packed(char{64}, char{32}, char{16});
        shared += packed(256U | 128U << 9 | 64U << 18 | 15U << 27);
    }
    const std::vector<std::pair<std::string, std::string>> maps_and_lits{
        {plain, "QLIT" + packed(1) + rgb},
        {plain, "QLIT" + packed(0x10001) + shared},
        {assemble(lumps, Version::bsp29, {{"OTHER", "x"}, {"RGBLIGHTING", rgb}}), ""},
        {assemble(lumps, Version::bsp29, {{"LIGHTING_E5BGR9", shared}}), ""}};
    for (const auto& [map, lit] : maps_and_lits) {
        const Game game;
        game.put(lit.empty() ? "other" : "id1/maps/ROOM.LIT", lit);
        const Loaded loaded = game.load(map);
        REQUIRE(loaded.messages.empty());
        const std::vector<std::uint8_t>& samples = loaded.scene.bsp->lighting;
        CHECK(std::string(samples.begin(), samples.end()) == rgb);
    }
    const Game game;
    game.put("id1/maps/room.lit", "QLIT" + packed(1) + rgb.substr(3));
    const Loaded stale = game.load(plain);
    CHECK((stale.says("stale") && stale.scene.bsp->lighting_channels == 1));
}

TEST_CASE("BSPX lumps set the size of lightmaps", "[quake]") {
    const Lumps lumps = Compiler({.light = evenly_lit}).lumps();
    std::string decoupled;
    for (int face = 0; face < 6; ++face) {
        decoupled += packed(short{3}, short{2}, 0) + std::string(32, '\0');
    }
    const auto floor_samples = [&](const std::string& name, const std::string& bytes) {
        const BspLightmap map =
            Game().load(assemble(lumps, Version::bsp29, {{name, bytes}})).scene.bsp->faces[4].lightmap;
        return map.width * map.height;
    };
    CHECK(floor_samples("DECOUPLED_LM", decoupled) == 6);
    CHECK(floor_samples("LMSHIFT", std::string(6, '\5')) == 81);
}

TEST_CASE("BSPX lumps set the offsets and styles of lightmaps", "[quake]") {
    Lumps lumps = Compiler({.light = evenly_lit}).lumps();
    std::string offsets;
    std::string styles;
    for (int face = 0; face < 6; ++face) {
        offsets += packed(size_of(lumps[lighting]));
        styles += "\3\7\xFF\xFF";
    }
    lumps[lighting].append(std::size_t{2} * 81, 9);
    const Loaded loaded = Game().load(
        assemble(lumps, Version::bsp29,
                 {{"LMSHIFT", std::string(6, '\5')}, {"LMOFFSET", offsets}, {"LMSTYLE", styles}}));
    REQUIRE(loaded.messages.empty());
    CHECK(loaded.scene.bsp->faces[4].lightmap.styles == std::array<std::uint8_t, 4>{3, 7, 255, 255});
    CHECK(loaded.scene.bsp->lighting == std::vector<std::uint8_t>(std::size_t{2} * (2 * 81 + 4 * 45), 9));
}

TEST_CASE("Texture lights come from .rad files and entities, the later beating the earlier", "[quake]") {
    const Game game;
    const auto radiance = [&](const std::string& keys) {
        const Map map{.version = Version::bsp30, .textures = {{"Lamp", 250}}, .entities = "{" + keys + "}"};
        Rgb sum(0);
        for (const Material& material :
             game.load(compile(map), {.lighting = Lighting::traced}).scene.materials) {
            sum += material.visibility.camera ? Rgb(0) : material.emission.factor;
        }
        return sum;
    };
    CHECK(radiance("") == Rgb(0));
    game.put("id1/LIGHTS.RAD", "\xEF\xBB\xBFLAMP\t32 64 96 // warm\r\n\r\n// lamp 9 9 9\r\nother 1 1 1");
    CHECK(radiance("") == Rgb(1, 2, 3));
    game.put("id1/maps/room.rad", "lamp 32 0 0 510");
    CHECK(radiance("") == Rgb(2, 0, 0));
    const std::string surface = "'classname' 'light_surface' '_tex' 'lamp' '_light' '0 128 0'";
    CHECK(radiance(surface) == Rgb(0, 4, 0));
    CHECK(radiance(surface + " 'targetname' 'switch' 'spawnflags' '1'") == Rgb(2, 0, 0));
}

TEST_CASE("What a .rad file may not mean is a warning", "[quake]") {
    const Game game;
    const std::vector<std::pair<std::string, std::string>> texts_and_causes{
        {"lamp 1,5 2 3", "lights.rad: as in the compilers, a number ends at a comma"},
        {"// Old Macs end lines so.\rlamp bright", "lights.rad: ignored a line"},
        {std::string("\xFF\xFEl\0a\0", 6), "ignored lights.rad, which is UTF-16"}};
    for (const auto& [text, cause] : texts_and_causes) {
        game.put("id1/lights.rad", text);
        CHECK(game.load(compile({.version = Version::bsp30}), {.lighting = Lighting::traced}).says(cause));
    }
}

TEST_CASE("Each camera is exposed for what it sees, in either lighting", "[quake]") {
    // The walls are 128 of 255, so a sample of 33 shows 0.0152, which three stops bring to 0.12.
    constexpr std::array samples{33, 255, 1, 0};
    constexpr std::array expected{3.0F, 0.0F, 6.0F, 0.0F};
    Map map{.rooms = {}, .light = [&](const V3f& p) { return samples.at(static_cast<int>(p.x) / 256); }};
    for (int i = 0; i < std::ssize(samples); ++i) {
        const V3f corner(static_cast<float>(256 * i), 0, 0);
        map.rooms.push_back({{corner, corner + V3f(128)}});
        const std::string origin = "'origin' '" + std::to_string(256 * i + 64) + " 64 64'}";
        map.entities += "{'classname' 'info_intermission' " + origin;
        map.entities += "{'classname' 'light' " + origin;
    }
    const Game game;
    for (const Lighting lighting : {Lighting::baked, Lighting::traced}) {
        const Scene scene = game.load(compile(map), {.lighting = lighting}).scene;
        for (std::size_t i = 0; i < expected.size(); ++i) {
            CHECK(scene.cameras.at(i).exposure_stops == expected[i]);
        }
    }
    const Map buried{.entities = "{'classname' 'info_intermission' 'origin' '0 0 -99'}",
                     .light = [](const V3f& /*point*/) { return 33; }};
    CHECK(game.load(compile(buried)).scene.cameras.at(0).exposure_stops == 3);
}

TEST_CASE("Only a model file that the map names is a warning", "[quake]") {
    const Game game;
    CHECK(game.load(compile({.entities = "{'classname' 'monster_ogre'}"})).messages.empty());
    CHECK(game.load(compile({.entities = "{'classname' 'cycler' 'model' 'models/tree.mdl'}"}))
              .says("model or sprite"));
}

TEST_CASE("The palette is found in the order of the game", "[quake]") {
    const Game game;
    const auto marked = [](int mark) { return std::string(768, static_cast<char>(mark)); };
    const auto mark_found = [&](const ReadOptions& options = {}) {
        return game.open("Mod/MAPS/sub/room.bsp", options).scene.bsp->palette.at(0);
    };
    game.put("Mod/MAPS/sub/room.bsp", compile({}));
    CHECK(mark_found() == 0);
    const std::vector<std::string> rising{"id1/PAK0.PAK", "Mod/GFX/Palette.lmp", "Mod/pak2.pak",
                                          "Mod/Pak10.pak", "Mod/MAPS/sub/palette.lmp"};
    int mark = 0;
    for (const std::string& name : rising) {
        const std::string colors = marked(++mark);
        game.put(name, name.ends_with("lmp") ? colors : pak({{"gfx/palette.lmp", colors}}));
        CHECK(mark_found() == mark);
    }
    CHECK(mark_found({.palette = game.path("Mod/pak2.pak")}) == 3);
    CHECK(game.load(compile({}), {.palette = game.path("Mod/MAPS/sub/room.bsp")}).says("not a palette"));
    CHECK(game.load(compile({}), {.palette = game.path("absent")}).says("absent: cannot read the palette"));

    game.put("a/b/c.bsp", compile({}));
    const Loaded grey = game.open("a/b/c.bsp");
    CHECK((grey.says("pak0.pak with the option palette") && placed_area(grey.scene) == room_area));
}

TEST_CASE("Textures come from the WADs of the game directory", "[quake]") {
    for (const Version version : {Version::bsp29, Version::bsp30}) {
        const Game game;
        const std::string map =
            compile({.version = version,
                     .textures = {{.name = "Brick", .external = true}},
                     .worldspawn = R"('wad' ';C:\wads\absent.wad;\half life\valve\first')"});
        const Loaded without = game.load(map);
        CHECK((without.says("'Brick'") && without.says("'absent.wad', 'first.wad'")));
        game.put("id1/a.wad", wad({{"brick", 7}}, version == Version::bsp30));
        CHECK(game.load(map).scene.bsp->textures[0].mips.at(0)[0] == 7);
        game.put("valve/FIRST.WAD",
                 wad({{"other"}, {.name = "BRICK", .left = 9, .side = 128}}, version == Version::bsp30));
        const Loaded listed = game.load(map);
        CHECK(listed.messages.empty());
        CHECK(listed.scene.bsp->textures[0].mips.at(0)[0] == 9);
        CHECK(listed.scene.bsp->faces[0].texture_axes[0].length() == 2);
    }
}

TEST_CASE("A listed WAD is found however its path is spelled", "[quake]") {
    const Game game;
    game.put("id1/a.wad", wad({{"brick", 7}}, false));
    game.put("id1/Caf\xC3\xA9 Noir.WAD", wad({{"brick", 9}}, false));
    game.put("id1/maps/other.bsp", "");
    game.put("id1/gfx/Base.wad", wad({{"brick", 9}}, false));
    for (const std::string list :
         {"C:\\Program Files\\caf\xC3\xA9 noir.wad", "D:CAF\xC3\xA9 NOIR",
          "\\\\server\\wads\\caf\xC3\xA9 noir;", "absent;\tgfx\\BASE.WAD \r\n", "..\\gfx\\base.wad"}) {
        const Loaded loaded = game.load(compile(
            {.textures = {{.name = "brick", .external = true}}, .worldspawn = "'WAD' '" + list + "'"}));
        CAPTURE(list);
        CHECK(loaded.scene.bsp->textures[0].mips.at(0)[0] == 9);
    }
}

TEST_CASE("No name in a PAK leads out of it", "[quake]") {
    const Game game;
    game.put("room.lit", "outside");
    for (const char* name : {"../../room.bsp", "..\\..\\room.bsp", "/room.bsp", "./maps/..//room.bsp"}) {
        game.put("mod/pak0.pak", pak({{name, compile({})}, {"gfx\\palette.lmp", std::string(768, 5)}}));
        const Loaded loaded = game.open("mod/pak0.pak");
        CAPTURE(name);
        REQUIRE(loaded.messages.empty());
        CHECK(loaded.scene.bsp->palette.at(0) == 5);
    }
}

TEST_CASE("Maps are read from PAK files", "[quake]") {
    const Game game;
    const std::string two_rooms = compile({.rooms = {{{V3f(0), V3f(8)}}, {{V3f(16), V3f(24)}}}});
    game.put("mod/pak0.pak",
             pak({{"maps/a.bsp", two_rooms}, {"maps/a.lit", "?"}, {"maps/start.bsp", compile({})}}));
    for (const char* name : {"mod/pak0.pak/maps/A.bsp", "mod/maps/a.bsp"}) {
        const Loaded loaded = game.open(name);
        CHECK((placed_area(loaded.scene) == 2 * 6 * 64 && loaded.says(".lit file")));
    }
    const Loaded whole = game.open("mod/pak0.pak");
    CHECK((placed_area(whole.scene) == room_area && whole.says("pak0.pak/maps/a.bsp")));
    CHECK(game.open("mod/pak0.pak/maps/b.bsp").says("the archive has no such file"));
    CHECK(game.load(pak({{"a.bsp", "BSP2"}})).says("/a.bsp: byte 4: truncated"));
    CHECK(game.load(pak({{"a.txt", "a"}})).says("the archive holds no map"));
    CHECK(game.load(pak({{"a.bsp", "a"}}).substr(0, 40)).says("byte 4: truncated"));
}

TEST_CASE("A damaged map is an error or a sound scene", "[quake]") {
    const Game game;
    const char* rounds = std::getenv("RAYKILN_MUTATIONS");
    std::mt19937 random(4);
    const std::array<std::string, 6> values{packed(-1),   packed(INT32_MAX), packed(NAN),
                                            packed(1e9F), packed(0),         packed(short{3})};
    int sound = 0;
    for (int round = 0; round < (rounds != nullptr ? std::atoi(rounds) : 300); ++round) {
        const Map map{
            .version = all_versions[round % 4],
            .textures = {{.name = "{wall", .right = 255, .side = 8},
                         {.name = round % 64 < 2 ? "sky" : "*lava", .side = 8}},
            .rooms = {{{V3f(0), V3f(32)}, 0, 1}},
            .brushes = {{{V3f(4), V3f(8)}}},
            .worldspawn = "'_sunlight' '200' 'light' '9'",
            .entities =
                "{'classname' 'light' 'origin' '16 16 16' 'wait' '1e-9' 'mangle' '0 -90 0'}{'model' '*1'}",
            .light = evenly_lit};
        std::string bytes = compile(map);
        for (int change = 0; change < 1 + round % 3; ++change) {
            const std::string value =
                random() % 2 == 0 ? values[random() % values.size()] : packed(static_cast<char>(random()));
            bytes.replace(random() % (bytes.size() - 4) / value.size() * value.size(), value.size(), value);
        }
        bytes.resize(round % 16 == 15 ? random() % bytes.size() : bytes.size());
        const Loaded loaded =
            game.load(bytes, {.lighting = round % 8 < 4 ? Lighting::traced : Lighting::baked});
        CAPTURE(round);
        if (loaded.scene.bsp) {
            check_bsp(*loaded.scene.bsp);
            ++sound;
        } else {
            CHECK(loaded.says("room.bsp: "));
        }
    }
    CHECK(sound > 100);
}

}  // namespace
}  // namespace raykiln::test::quake

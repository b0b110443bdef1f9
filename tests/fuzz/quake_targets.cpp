#include "fuzz/quake_targets.h"

#include "formats/quake/reader.h"
#include "fuzz/scene_checks.h"
#include "raykiln/scene/bsp.h"
#include "support/quake_map.h"
#include "support/temp_folder.h"

namespace raykiln::test::fuzz {
namespace {

using namespace quake;

/// A folder of its own for the maps, since their reader looks into the one above too.
const std::filesystem::path& game_folder() {
    static const TempFolder parent;
    static const std::filesystem::path folder = [] {
        std::filesystem::create_directory(parent / "game");
        write_file(parent / "game/palette.lmp", palette());
        return parent / "game";
    }();
    return folder;
}

std::optional<Scene> read_map(std::string_view map) { return read_sound_scene(map, game_folder() / "a.bsp"); }

std::optional<Scene> read_map_beside(std::string_view map, const char* name, std::string_view file) {
    write_file(game_folder() / name, file);
    std::optional<Scene> scene = read_map(map);
    std::filesystem::remove(game_folder() / name);
    return scene;
}

/// As small as can be, for the sake of runs a second.
Map small_room(Version version = Version::bsp29) {
    return {.version = version,
            .textures = {{.name = "wall", .right = 224, .side = 8}},
            .rooms = {{{V3f(0), V3f(16)}}},
            .light = [](const V3f& point) { return 40 + static_cast<int>(point.x); }};
}

Map furnished_room(Version version, const std::string& ceiling) {
    Map map = small_room(version);
    // Without its texels, a sky is spared painting, which takes as long as a thousand other runs.
    map.textures.push_back({.name = ceiling, .right = 255, .external = ceiling == "sky", .side = 8});
    map.rooms[0].top_texture = 1;
    map.brushes = {{{V3f(2), V3f(6)}, 1}};
    map.entities =
        "{'classname' 'func_wall' 'model' '*1'}{'classname' 'info_player_start' 'origin' '8 8 -9'}";
    return map;
}

/// The test compiler leaves out what drawing does not need.
Lumps with_hulls_and_visibility(const Map& map) {
    Lumps lumps = Compiler(map).lumps();
    const bool is_wide = map.version == Version::bsp2 || map.version == Version::psb2;
    lumps[clipnodes] =
        is_wide ? packed(0, 1, -2, 1, -1, -2) : packed(0, short{1}, short{-2}, 1, short{-1}, short{-2});
    lumps[leaf_faces] = packed(0, 1);
    lumps[visibility] = std::string("\1\0\1", 3);
    const std::size_t leaf_size = lumps[leaves].size() / (1 + map.rooms.size() + map.brushes.size());
    lumps[leaves].replace(leaf_size + 4, 4, packed(0));
    return lumps;
}

std::size_t small_room_samples() { return Compiler(small_room()).lumps()[lighting].size(); }

}  // namespace

bool run_bsp(std::string_view input) {
    return io::quake::recognises(input) && !input.starts_with("PACK") && read_map(input);
}

Inputs bsp_seeds() {
    Inputs seeds;
    for (const auto& [version, ceiling] :
         {std::pair(Version::bsp29, "sky"), std::pair(Version::psb2, "*lava"),
          std::pair(Version::bsp2, "{bars"), std::pair(Version::bsp30, "!a")}) {
        Map map = furnished_room(version, ceiling);
        seeds.push_back(assemble(with_hulls_and_visibility(map), version));
        map.entities += "{'classname' 'light' 'origin' '9 9 9'}";
        seeds.push_back(compile(map));
    }
    Map cracked = small_room();
    cracked.has_t_junctions = true;
    seeds.push_back(compile(cracked));

    const Lumps lumps = Compiler(small_room()).lumps();
    const std::size_t samples = lumps[lighting].size();
    constexpr std::size_t face_count = 6;
    seeds.push_back(assemble(lumps, Version::bsp29,
                             {{"RGBLIGHTING", std::string(3 * samples, 'a')},
                              {"LMSHIFT", std::string(face_count, 4)},
                              {"LMOFFSET", std::string(4 * face_count, 0)},
                              {"LMSTYLE", std::string(4 * face_count, 1)}}));
    std::string decoupled;
    for (std::size_t face = 0; face < face_count; ++face) {
        decoupled += packed(short{2}, short{2}, 0, 0.1F, 0, 0, 0, 0, 0.1F, 0, 0);
    }
    seeds.push_back(
        assemble(lumps, Version::bsp29,
                 {{"LIGHTING_E5BGR9", std::string(4 * samples, 'a')}, {"DECOUPLED_LM", decoupled}}));
    return seeds;
}

bool run_wad(std::string_view input) {
    Map map = small_room(input.starts_with("WAD3") ? Version::bsp30 : Version::bsp29);
    map.textures = {{.name = "wall", .external = true}, {.name = "{bars", .external = true}};
    map.rooms[0].top_texture = 1;
    map.worldspawn = input.size() % 2 == 0 ? "'wad' 'a.wad'" : "";
    const std::optional<Scene> scene = read_map_beside(compile(map), "a.wad", input);
    require(scene.has_value(), "a map does without its WAD");
    return !scene->bsp->textures[0].mips.empty();
}

Inputs wad_seeds() {
    const std::vector<quake::Texture> contents{{.name = "WALL", .right = 224, .side = 8},
                                               {.name = "{bars", .right = 255, .side = 16}};
    return {wad(contents, false), wad(contents, true)};
}

bool run_pak(std::string_view input) {
    // An archive that is the scene is read from memory, and one beside a map in pieces.
    static const std::string map = compile(small_room());
    read_map_beside(map, "pak0.pak", input);
    return input.starts_with("PACK") && read_sound_scene(input, game_folder() / "a.pak");
}

Inputs pak_seeds() {
    const std::string map = compile(small_room());
    return {pak({{"maps/start.bsp", map}, {"a.lit", lit_seeds()[0]}, {"gfx/palette.lmp", palette()}}),
            pak({{"MAPS\\B_BOX.BSP", "BSP2"}, {"maps/a.bsp", map}, {"lights.rad", "wall 1 2 3"}})};
}

bool run_lit(std::string_view input) {
    // Only a map with as many samples as the file looks past its header, so there is one for each kind.
    static const Lumps room = Compiler(small_room()).lumps();
    constexpr std::size_t header_size = 8;
    const std::size_t sample_size = input.size() > header_size && input[6] == 1 ? 4 : 3;
    Lumps lumps = room;
    lumps[lighting].resize((std::max(input.size(), header_size) - header_size) / sample_size);
    const std::optional<Scene> scene = read_map_beside(assemble(lumps, Version::bsp29), "a.lit", input);
    require(scene.has_value(), "a map does without its .lit file");
    return scene->bsp->lighting_channels == 3;
}

Inputs lit_seeds() {
    return {"QLIT" + packed(1) + std::string(3 * small_room_samples(), 'a'),
            "QLIT" + packed(0x10001) + std::string(4 * small_room_samples(), 'a')};
}

bool run_entities(std::string_view input) {
    // The two games give the same keys other meanings.
    static const Lumps quake_room = Compiler(furnished_room(Version::bsp29, "*lava")).lumps();
    static const Lumps open_room = Compiler(furnished_room(Version::bsp29, "sky")).lumps();
    static const Lumps half_life_room = Compiler(furnished_room(Version::bsp30, "sky")).lumps();
    const auto has = [&](std::string_view word) { return input.find(word) != std::string_view::npos; };
    const bool is_half_life = has("mapversion");
    Lumps lumps = is_half_life ? half_life_room : has("_sun") ? open_room : quake_room;
    lumps[entities] = input;
    if (input.size() % 16 != 0) {
        lumps[lighting].clear();  // Fitting the lights to it takes most of a run.
    }
    const std::optional<Scene> scene =
        read_map(assemble(lumps, is_half_life ? Version::bsp30 : Version::bsp29));
    return scene && !scene->bsp->entities.empty();
}

}  // namespace raykiln::test::fuzz

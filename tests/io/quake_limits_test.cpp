// Maps that no compiler writes: huge, or small with records that point at the same data.

#include "io/quake_game.h"
#include "raykiln/scene/placement.h"
#include "support/catch.h"

namespace raykiln::test::quake {
namespace {

std::string repeated(const std::string& bytes, std::size_t count) {
    std::string result;
    for (std::size_t i = 0; i < count; ++i) {
        result += bytes;
    }
    return result;
}

Lumps lit_room(const std::string& entities = "") {
    return Compiler({.version = Version::bsp2, .entities = entities, .light = evenly_lit}).lumps();
}

Loaded load_lumps(const Lumps& lumps) { return Game().load(assemble(lumps, Version::bsp2)); }

/// Refused, and not only warned of.
void check_refusal(const Loaded& loaded, const std::string& message) {
    CAPTURE(loaded.messages, message);
    CHECK((loaded.says(message) && !loaded.scene.bsp));
}

/// On the first plane, with the first texinfo.
std::string face_record(int first_edge, int corners, int light_offset = -1) {
    return packed(0, 0, first_edge, corners, 0, ~0xFF, light_offset);
}

TEST_CASE("Faces may not have or share too many edges", "[quake][limits]") {
    const auto with_faces = [](int count, int corners) {
        Lumps lumps = lit_room();
        lumps[face_edges] += repeated(packed(1), 1025);
        lumps[faces] += repeated(face_record(24, corners), count);
        return load_lumps(lumps);
    };
    CHECK(with_faces(65, 1024).messages.empty());
    check_refusal(with_faces(66, 1024),
                  "lump faces: more than the limit of 65536 corners from edges that faces share");
    check_refusal(with_faces(1, 1025), "lump faces: entry 6 has more than the limit of 1024 corners");
    check_refusal(with_faces(1, -1), "limit of 1024 corners");
}

TEST_CASE("Faces may not share too much of a lightmap", "[quake][limits]") {
    Lumps lumps = lit_room();
    lumps[lighting] = std::string(1 << 20, 1);
    const auto with_lightmaps = [&](short width, short height) {
        const std::string layout = packed(width, height, 0) + std::string(32, '\0');
        return Game().load(assemble(lumps, Version::bsp2, {{"DECOUPLED_LM", repeated(layout, 6)}}));
    };
    check_refusal(with_lightmaps(1024, 1024), "lump lighting: more than the limit of 4194304 samples");
    CHECK(with_lightmaps(4097, 1).says("over the limit of 4096 samples a side"));
}

TEST_CASE("Entities may not be too many, or repeat a model too often", "[quake][limits]") {
    const auto with_walls = [](std::size_t count) {
        return Game().load(
            compile({.brushes = {{{V3f(0), V3f(8)}}}, .entities = repeated("{model *1}", count)}));
    };
    CHECK(placed_triangle_count(with_walls(1000).scene) == 12UL * 1001);
    check_refusal(with_walls(20'000), "lump entities: more than the limit of 524288 corners from models");
    check_refusal(load_lumps(lit_room(repeated("{}", 1 << 18))), "limit of 262144 entities");
    check_refusal(load_lumps(lit_room(std::string(1 << 25, ' '))), "limit of 33554432 bytes of text");
}

TEST_CASE("Lights may not be too many, unless the lightmaps are shown", "[quake][limits]") {
    const Game game;
    // Each is copied 16 times over the walls, floor and ceiling.
    const std::string copied = compile({.entities = repeated("{classname light _surface wall}", 20'000)});
    check_refusal(game.load(copied), "limit of 262144 lights");
    CHECK(game.load(copied, {.lighting = Lighting::baked}).messages.empty());
    check_refusal(load_lumps(lit_room(repeated("{classname light _sun 1}", 257))), "limit of 256 suns");
}

TEST_CASE("Textures may not be too many, too large or overlap too much", "[quake][limits]") {
    const std::string texture = miptex({.name = "wall", .side = 512}, false);
    const auto with_slots = [](int count, const std::string& shared) {
        Lumps lumps = lit_room();
        lumps[textures] = packed(count) + repeated(packed(4 + 4 * count), count) + shared;
        return load_lumps(lumps);
    };
    CHECK(with_slots(64, texture).messages.empty());
    check_refusal(with_slots(70, texture), "lump textures: more than the limit of 16777216 texels");
    check_refusal(with_slots(65'537, miptex({.name = "wall", .side = 8}, false)), "limit of 65536 textures");
    CHECK(with_slots(1, padded("wall", 16) + packed(-1, -1, 40, 0, 0, 0)).says("limit of 16384 a side"));

    Map map{.textures = {}, .rooms = {}};
    std::string directory;
    for (int i = 0; i < 70; ++i) {
        map.textures.push_back({.name = std::to_string(i), .external = true, .side = 8});
        map.rooms.push_back({{V3f(0), V3f(8)}, i});
        directory += packed(12, 0, 0, 0x44) + padded(std::to_string(i), 16);
    }
    const Game game;
    game.put("id1/a.wad", "WAD2" + packed(70, 12 + size_of(texture)) + texture + directory);
    check_refusal(game.load(compile(map)), "'a.wad': more than the limit of 16777216 texels");
    game.put("id1/a.wad", "WAD2" + packed(-1, 12));
    CHECK(game.load(compile(map)).says("'a.wad' is damaged: truncated"));
    map.worldspawn = "'wad' '" + repeated("a;", 257) + "'";
    check_refusal(game.load(compile(map)), "limit of 256 WADs");
}

TEST_CASE("The files of a PAK may not be too many, or overlap too much", "[quake][limits]") {
    const auto with_files = [](int count, int size) {
        return Game().load("PACK" + packed(12, 64 * count) +
                           repeated(padded("a.bsp", 56) + packed(0, size), count));
    };
    check_refusal(with_files((1 << 18) + 1, 0), "byte 12: more than the limit of 262144 files");
    check_refusal(with_files(4096, 64 * 4096), "limit of 268435456 bytes from files that overlap");
}

TEST_CASE("A tree that cuts a line into countless pieces is given up, and the map is drawn",
          "[quake][limits]") {
    // Both links of each node lead to the next, and the planes are as many walls across the room.
    constexpr int depth = 20'000;
    Lumps lumps = lit_room("{classname light origin '0 0 64'}{classname info_player_start}");
    for (int i = 0; i < depth; ++i) {
        const int next = i + 1 < depth ? 7 + i : ~1;
        lumps[planes] += packed(1.0F, 0.0F, 0.0F, static_cast<float>(i) / 100 - 100, 0);
        lumps[nodes] += padded(packed(6 + i, next, next), 44);
    }
    lumps[models].replace(36, 4, packed(6));
    const Loaded loaded = load_lumps(lumps);
    CHECK(loaded.says("lump nodes: the tree is too deep to fit all lights to the lightmaps"));
    CHECK(placed_triangle_count(loaded.scene) == 12);
}

}  // namespace
}  // namespace raykiln::test::quake

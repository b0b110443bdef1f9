#include "raykiln/scene/bsp.h"

#include <cmath>
#include <functional>
#include <stdexcept>

#include "raykiln/scene/diagnostics.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

using LeafList = std::vector<std::uint32_t>;

/// World leaf i is the slab from x = i to i + 1, with solid at both ends. A second model is water above z =
/// 0.
BspWorld slab_world(std::uint32_t slabs) {
    BspWorld world{.leaves = {BspLeaf{}}, .world_leaves = slabs};
    const auto count = static_cast<std::int32_t>(slabs);
    for (std::int32_t i = 0; i <= count; ++i) {
        world.planes.push_back({V3f(1, 0, 0), static_cast<float>(i + 1)});
        world.nodes.push_back({static_cast<std::uint32_t>(i), {i < count ? i + 1 : ~0, ~i}});
        world.leaves.push_back({i < count ? BspContents::empty : BspContents::water});
    }
    world.planes.push_back({V3f(0, 0, 1), 0});
    world.nodes.push_back({slabs + 1, {~(count + 1), ~0}});
    world.hull_nodes = {{2, {-1, -2}}};
    world.models = {{.root = 0, .hull_roots = {0, -3}}, {.root = count + 1}};
    return world;
}

TEST_CASE("Points find their leaf and contents in each model and hull", "[bsp]") {
    const BspWorld world = slab_world(40);
    check_bsp(world);
    CHECK(leaf_at(world, {7.5F, 0, 0}) == 7);
    CHECK(leaf_at(world, {7, 0, 0}) == 7);  // On a plane is in front of it.
    CHECK(leaf_at(world, {0, 0, 1}, 1) == 41);
    CHECK(contents_at(world, {99, 0, 0}) == BspContents::solid);
    CHECK(contents_at(world, {0, 0, 1}, 1) == BspContents::water);
    CHECK(hull_contents_at(world, 0, {2, 0, 0}) == BspContents::empty);
    CHECK(hull_contents_at(world, 1, {2, 0, 0}) == BspContents::solid);
    CHECK(hull_contents_at(world, 2, {2, 0, 0}) == BspContents::water);
    CHECK(plane_at(world, 3).distance == 4);
    CHECK_THROWS_AS(hull_contents_at(world, 3, V3f(0)), std::out_of_range);
    CHECK_THROWS_AS(leaf_at(world, V3f(0), 2), std::out_of_range);
    CHECK_THROWS_AS(plane_at(world, 42), std::out_of_range);
}

TEST_CASE("A box touches the leaves that it overlaps", "[bsp]") {
    BspWorld world = slab_world(40);
    CHECK(leaves_touching(world, {{-5, 0, 0}, {3.5F, 1, 1}}) == LeafList{1, 2, 3});
    CHECK(leaves_touching(world, {V3f(-1), V3f(1)}, 1) == LeafList{41});
    CHECK(leaves_touching(world, Box3f()).empty());
    world.leaves[2].bounds = {{2, 5, 5}, {3, 6, 6}};
    CHECK(leaves_touching(world, {{-5, 0, 0}, {3.5F, 1, 1}}) == LeafList{1, 3});
}

TEST_CASE("Visibility rows are decoded within their bounds", "[bsp]") {
    BspWorld world = slab_world(40);
    world.visibility = {0x05, 0, 3, 0x80, 0, 200, 0x02, 0};
    world.leaves[0].visibility = 0;
    world.leaves[1].visibility = 0;
    world.leaves[9].visibility = 4;
    world.leaves[10].visibility = 6;
    CHECK(visible_leaves(world, 1) == LeafList{1, 3, 40});
    CHECK(visible_leaves(world, 9) == LeafList{9});
    CHECK(visible_leaves(world, 10) == LeafList{2, 10});
    CHECK(visible_leaves(world, 0).size() == 40);
    CHECK(visible_leaves(world, 41).size() == 40);
    for (std::uint32_t from = 0; from <= 41; ++from) {
        LeafList seen;
        for (std::uint32_t to = 0; to <= 41; ++to) {
            if (leaf_sees(world, from, to)) {
                seen.push_back(to);
            }
        }
        CHECK(seen == visible_leaves(world, from));
    }
}

TEST_CASE("A long chain with shared links is checked and searched in linear time", "[bsp]") {
    BspWorld world = slab_world(200'000);
    for (std::int32_t i = 0; i < 199'999; ++i) {
        world.nodes[i].children = {i + 1, i + 1};
    }
    check_bsp(world);
    CHECK(leaves_touching(world, {V3f(-1e6F), V3f(1e6F)}) == LeafList{199'999, 200'000});
}

TEST_CASE("A faulty world is refused with the list and the entry", "[bsp]") {
    const std::vector<std::pair<std::function<void(BspWorld&)>, std::string>> faults{
        {[](BspWorld& w) { w.nodes[3].children[1] = 1; }, "nodes: entry 3 closes a cycle"},
        {[](BspWorld& w) { w.hull_nodes[0].children[0] = 0; }, "clipnodes: entry 0 closes a cycle"},
        {[](BspWorld& w) { w.nodes[1].children[1] = ~6; }, "nodes: entry 1 names leaf 6, but there are 6"},
        {[](BspWorld& w) {
             w.nodes[2].faces = {bsp_none, 2};
         },
         "nodes: entry 2 names face 4294967296, but there are 0"},
        {[](BspWorld& w) { w.planes[1].distance = INFINITY; },
         "planes: entry 1 has a number that is not finite"},
        {[](BspWorld& w) { w.world_leaves = 6; }, "models: entry 0 names leaf 6, but there are 6"},
        {[](BspWorld& w) { w.models.clear(); }, "models: entry 0 (the world) is missing"},
        {[](BspWorld& w) {
             w.faces = {{.lightmap = {0, 2, 2}}};
         },
         "faces: entry 0 has a lightmap outside the lighting"},
        {[](BspWorld& w) { w.textures = {{.width = 2, .height = 2, .mips = {{1}}}}; },
         "textures: entry 0 has a mip of the wrong size"},
    };
    for (const auto& [damage, message] : faults) {
        BspWorld world = slab_world(4);
        damage(world);
        CHECK_THROWS_WITH(check_bsp(world), message);
    }
}

}  // namespace
}  // namespace raykiln::test

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "io/scene_bytes.h"
#include "raykiln/scene/placement.h"
#include "support/catch.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

bool is_sound(const Mesh& mesh, std::size_t material_count) {
    const auto is_finite = [](const V3f& v) { return std::isfinite(V3d(v).length2()); };
    return std::all_of(mesh.positions.begin(), mesh.positions.end(), is_finite) &&
           std::all_of(mesh.normals.begin(), mesh.normals.end(),
                       [&](const V3f& n) { return is_finite(n) && n != V3f(0); }) &&
           std::all_of(mesh.triangles.begin(), mesh.triangles.end(),
                       [&](const Triangle& t) {
                           return std::max({t[0], t[1], t[2]}) < mesh.positions.size();
                       }) &&
           mesh.materials.size() == mesh.triangles.size() &&
           std::all_of(mesh.materials.begin(), mesh.materials.end(),
                       [&](std::uint32_t m) { return m < material_count; });
}

TEST_CASE("A BMT error names the file, the byte and the cause", "[bmt]") {
    const std::string open = "i" + u32(0) + moved_by(0, 0, 0);
    const std::string vertices = floats({0, 0, 0, 1, 0, 0, 0, 1, 0});
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "byte 0: the file is empty"},
        {"\x89PNG\r\n", "byte 0: not a BMT file"},
        {"BMT" + u8(2), "byte 3: BMT version 2 needs a later version of raykiln"},
        {bmt_file("q"), "byte 4: unknown record tag 'q'"},
        {bmt_file(u8(200)), "byte 4: unknown record tag 0xc8"},
        {bmt_file("xNAME" + u32(0)), "byte 4: unknown record tag 'x'"},
        {bmt_file("c" + u8(1)), "byte 5: unknown camera type 1"},
        {bmt_file(camera_record({1, 2, 3}, {1, 2, 3})), "byte 18: the camera looks at its own eye"},
        {bmt_file(camera_record({NAN, 0, 0}, {1, 2, 3})), "byte 6: a coordinate of the camera's eye is nan"},
        {bmt_file(camera_record({0, 0, 0}, {1, 2, 3}, 180)), "byte 30: the camera's field of view is 180"},
        {bmt_file(camera_record({0, 0, 0}, {1, 2, 3}, 40, 0)), "byte 34: the camera's aspect ratio is 0"},
        {bmt_file(camera_record({0, 0, 0}, {1, 2, 3}, 40, 1, -1)), "byte 38: the camera's lens radius is -1"},
        {bmt_file("i" + u32(0) + floats({1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0}) +
                  camera_record({0, 0, 1}, {0, 0, 0})),
         "byte 58: the camera, as its instance moves it: it looks at its own eye, or along its up vector"},
        {bmt_file("l" + u16(6)), "byte 5: unknown light type 6"},
        {bmt_file("l" + u16(1) + floats({1, INFINITY, 1})), "byte 11: the light's strength is inf"},
        {bmt_file("l" + u16(2) + floats({1, 1, 1, 0, 0, 0})), "byte 19: the light's direction is zero"},
        {bmt_file("p" + u8(4)), "byte 5: unknown vertex format 4"},
        {bmt_file("m" + u8(0) + u32(3) + u32(1) + vertices + u32(0) + u32(3) + u32(1)),
         "byte 54: vertex index 3 is out of range"},
        {bmt_file("m" + u8(3) + u32(~0U) + u32(~0U)), "byte 6: truncated: a mesh of 4294967295 vertices"},
        {bmt_file("b" + u32(0) + u32(~0U)), "byte 13: truncated: a material needs 4294967295 more bytes"},
        {bmt_file(material_record(1, u16(1))), "byte 4: material id 1 is out of order"},
        {bmt_file("B" + u32(0)), "byte 4: material 0 is selected before it is defined"},
        {bmt_file("i" + u32(1)), "byte 4: instance id 1 is out of order"},
        {bmt_file("i" + u32(0) + moved_by(NAN, 0, 0)), "byte 21: an element of the matrix is nan"},
        {bmt_file(open), "byte 57: truncated: instance 0, opened at byte 4, is never closed"},
        {bmt_file(open + "I" + u32(0)), "byte 57: instance 0 is placed inside its own definition"},
        {bmt_file("I" + u32(0)), "byte 4: instance 0 is placed before it is defined"},
    };
    for (const auto& [bytes, message] : cases) {
        const std::string expected = "a.bmt: " + message;
        CHECK(try_reading(bytes).error.substr(0, expected.size()) == expected);
    }
    CHECK(try_reading("hello", "a.txt")
              .error.starts_with("a.txt: byte 0: not a scene in a supported format (.bmt, "));
}

TEST_CASE("A path that is no file is an error", "[bmt]") {
    const TempFolder folder;
    Warnings warnings;
    CHECK_THROWS_WITH(read_scene(folder / "a.bmt", warnings),
                      (folder / "a.bmt").string() + ": cannot read: No such file or directory");
    CHECK_THROWS_WITH(read_scene(folder.path(), warnings),
                      folder.path().string() + ": cannot read: it is a folder");
}

TEST_CASE("Instances that double fifty times are refused", "[bmt]") {
    std::string records = "i" + u32(0) + moved_by(0, 0, 0) + triangle_record() + "i" + u32(0);
    for (std::uint32_t id = 1; id <= 50; ++id) {
        const std::string placement = "I" + u32(id - 1) + moved_by(1, 0, 0);
        for (const std::string& part :
             {"i" + u32(id) + moved_by(0, 0, 0), placement, placement, "i" + u32(id)}) {
            records += part;
        }
    }
    CHECK(try_reading(bmt_file(records)).error ==
          "a.bmt: the scene places more meshes than the limit of 20000000");
}

TEST_CASE("A BMT file cut anywhere but between records is an error", "[bmt]") {
    std::set<std::size_t> whole_sizes{4};
    for (const std::string& record : records_of_every_kind()) {
        whole_sizes.insert(*whole_sizes.rbegin() + record.size());
    }
    const std::string bytes = bmt_of_every_kind();
    for (std::size_t size = 1; size <= bytes.size(); ++size) {
        const std::string error = try_reading(bytes.substr(0, size)).error;
        CAPTURE(size, error);
        REQUIRE((whole_sizes.contains(size)
                     ? error.empty()
                     : error.starts_with("a.bmt: byte ") && mentions(error, "truncated")));
    }
}

TEST_CASE("A BMT file with changed bytes gives an error or a sound scene", "[bmt]") {
    const std::string original = bmt_of_every_kind();
    std::mt19937 random(1);
    int survivors = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
        std::string bytes = original;
        for (int change = 0; change <= trial % 3; ++change) {
            const std::string patch =
                change == 1 ? u16(0x7F80 + random() % 128) : u8(static_cast<std::uint32_t>(random()));
            bytes.replace(random() % bytes.size(), patch.size(), patch);
        }
        const Outcome outcome = try_reading(bytes);
        CAPTURE(trial, outcome.error);
        const Scene& scene = outcome.scene;
        REQUIRE((outcome.error.empty() || outcome.error.starts_with("a.bmt: ")));
        REQUIRE(std::all_of(scene.meshes.begin(), scene.meshes.end(),
                            [&](const Mesh& mesh) { return is_sound(mesh, scene.materials.size()); }));
        REQUIRE(std::isfinite(placed_area(scene)));
        survivors += outcome.error.empty() ? 1 : 0;
    }
    CHECK(survivors > 1000);
}

}  // namespace
}  // namespace raykiln::test

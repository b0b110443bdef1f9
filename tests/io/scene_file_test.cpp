#include <sys/stat.h>

#include <thread>

#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

TEST_CASE("Content decides the format, and then the extension", "[scene_file]") {
    const std::string obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    CHECK(try_reading(bmt_file(triangle_record()), "misnamed.ply").scene.format == "bmt");
    CHECK(try_reading("# note\ng part\n" + obj, "misnamed.stl").scene.format == "obj");
    CHECK(try_reading("lod 1\n" + obj, "a.OBJ").scene.format == "obj");
    CHECK(mentions(try_reading("lod 1\n" + obj, "obj").error, "not a scene in a supported format"));
}

TEST_CASE("A scene may come from a pipe, but not from a device", "[scene_file]") {
    const TempFolder folder;
    REQUIRE(mkfifo((folder / "pipe").c_str(), S_IRWXU) == 0);
    const std::jthread writer([&] { write_file(folder / "pipe", bmt_file(triangle_record())); });
    Warnings warnings;
    CHECK(placed_area(read_scene(folder / "pipe", warnings)) == 0.5);
    CHECK_THROWS_WITH(read_scene("/dev/zero", warnings), "/dev/zero: cannot read: it is a device");
}

}  // namespace
}  // namespace raykiln::test

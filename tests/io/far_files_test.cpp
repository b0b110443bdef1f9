// Files whose coordinates are too large for floats to tell their vertices apart.

#include <sstream>

#include "io/bmt_whole_scene.h"
#include "io/gltf_file.h"
#include "raykiln/scene/placement.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// Floats are half a unit apart here.
const V3d survey_point(4157222.54, 664789.31, 4774952.1);
constexpr double survey_tolerance = 1e-5;

bool is_at(const V3d& point, const V3d& offset) {
    UNSCOPED_INFO(point - survey_point);
    return (point - survey_point).equalWithAbsError(offset, survey_tolerance);
}

bool spans(const Scene& scene, const V3d& least, const V3d& most) {
    const Box3d bounds = placed_bounds(scene);
    return is_at(bounds.min, least) && is_at(bounds.max, most);
}

std::string survey_text(const V3d& offset, const char* separator = " ") {
    std::ostringstream text;
    text.precision(17);
    const V3d point = survey_point + offset;
    text << point.x << separator << point.y << separator << point.z;
    return text.str();
}

std::string survey_json(const V3d& offset = V3d(0)) { return "[" + survey_text(offset, ",") + "]"; }

Scene read_without_warnings(const std::string& bytes) {
    Outcome outcome = try_reading(bytes);
    require_clean(outcome);
    return std::move(outcome.scene);
}

TEST_CASE("A small concave polygon of a far PLY file keeps its shape", "[far][ply]") {
    // An arrowhead of area 0.03, which floats would round to a point.
    const std::vector<V3d> corners{{0, 0, 0}, {0.2, 0, 0}, {0.2, 0.2, 0}, {0.1, 0.1, 0}, {0, 0.2, 0}};
    const auto header = [](const std::string& format, const std::string& type) {
        return "ply\nformat " + format + " 1.0\nelement vertex 5\nproperty " + type + " x\nproperty " + type +
               " y\nproperty " + type +
               " z\nelement face 1\nproperty list uchar uchar vertex_indices\nend_header\n";
    };
    std::string text;
    std::vector<V3d> points;
    for (const V3d& corner : corners) {
        text += survey_text(corner) + "\n";
        points.push_back(survey_point + corner);
    }
    text += "5 0 1 2 3 4\n";
    const std::string binary = little_endian(points) + little_endian<std::uint8_t>({5, 0, 1, 2, 3, 4});
    for (const std::string& bytes : {header("ascii", "float") + text, header("ascii", "double") + text,
                                     header("binary_little_endian", "double") + binary}) {
        const Scene scene = read_without_warnings(bytes);
        CHECK(spans(scene, V3d(0), {0.2, 0.2, 0}));
        CHECK(placed_area(scene) == Approx(0.03).epsilon(1e-4));
    }
}

TEST_CASE("A far text STL file keeps its shape, and a near one its floats", "[far][stl]") {
    const auto solid = [](const std::string& a, const std::string& b, const std::string& c) {
        return read_without_warnings("solid my part \nfacet normal 0 0 1\nouter loop\nvertex " + a +
                                     "\nvertex " + b + "\nvertex " + c + "\nendloop\nendfacet\nendsolid\n");
    };
    const Scene far = solid(survey_text(V3d(0)), survey_text({0.1, 0, 0}), survey_text({0, 0.2, 0.01}));
    CHECK(spans(far, V3d(0), {0.1, 0.2, 0.01}));
    CHECK(far.meshes.at(0).name == "my part");
    const Scene near = solid("0.1 0 0", "1.1 0 0", "0 1.3 0.7");
    CHECK(near.meshes.at(0).positions == std::vector<V3f>{{0.1F, 0, 0}, {1.1F, 0, 0}, {0, 1.3F, 0.7F}});
    CHECK(near.groups.empty());
}

/// A triangle, a camera 4.05 above its first corner, a point light and a spot light, all below node 0.
GltfFile gltf_with_far_parts() {
    GltfFile file;
    return file
        .set("/nodes", R"([{"children": [1, 2, 3, 4]}, {"mesh": 0, "translation": [0.03, 0, 0]},
            {"camera": 0, "translation": [0.03, 0, 4.05]},
            {"translation": [0, 0.07, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"translation": [0, 0.09, 1], "extensions": {"KHR_lights_punctual": {"light": 1}}}])")
        .set("/cameras/0", R"({"type": "perspective", "perspective": {"yfov": 1}})")
        .set("/extensions/KHR_lights_punctual/lights", R"([{"type": "point"}, {"type": "spot"}])");
}

void check_far_parts(const Scene& scene) {
    CHECK(spans(scene, {0.03, 0, 0}, {1.03, 1, 0}));
    CHECK(is_at(scene.cameras.at(0).eye, {0.03, 0, 4.05}));
    CHECK(is_at(scene.cameras.at(0).look_at, {0.03, 0, 0}));
    const std::vector<Light> lights = place_lights(scene);
    CHECK(is_at(exact_position(std::get<PointLight>(lights.at(0))), {0, 0.07, 1}));
    CHECK(is_at(exact_position(std::get<SpotLight>(lights.at(1))), {0, 0.09, 1}));
}

TEST_CASE("Far glTF meshes, cameras and lights keep their places, in both versions of BMT too",
          "[far][gltf][bmt]") {
    const std::vector<std::pair<std::string, std::string>> ways{
        {"/nodes/0/translation", survey_json()},
        {"/nodes/0/matrix", "[1,0,0,0, 0,1,0,0, 0,0,1,0, " + survey_text(V3d(0), ",") + ",1]"},
        {"/extensions/CESIUM_RTC/center", survey_json()}};
    for (const auto& [place, value] : ways) {
        CAPTURE(place);
        const Scene scene = gltf_with_far_parts().set(place, value).read_clean();
        check_far_parts(scene);

        std::ostringstream whole;
        write_bmt(scene, whole);
        check_far_parts(read_without_warnings(whole.str()));

        std::ostringstream old;
        Warnings warnings;
        write_bmt_version_0(scene, old, warnings);
        check_far_parts(read_without_warnings(old.str()));
    }
}

TEST_CASE("Far glTF instances and skins keep their places", "[far][gltf]") {
    GltfFile file;
    file.set("/nodes/0/translation", survey_json())
        .set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION",
             file.add<float>("VEC3", {0.01F, 0, 0, 0, 0, 0.02F}));
    const Scene instanced = file.read_clean();
    CHECK(spans(instanced, V3d(0), {1.01, 1, 0.02}));
    std::ostringstream old;
    Warnings warnings;
    write_bmt_version_0(instanced, old, warnings);
    CHECK(spans(read_without_warnings(old.str()), V3d(0), {1.01, 1, 0.02}));

    file.set("/nodes", R"([{"mesh": 0, "skin": 0}, {}, {}])")
        .set("/nodes/1/translation", survey_json())
        .set("/nodes/2/translation", survey_json({0, 0, 0.06}))
        .set("/skins/0/joints", "[1, 2]")
        .set_primitive("attributes/JOINTS_0",
                       file.add<std::uint8_t>("VEC4", {0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}))
        .set_primitive("attributes/WEIGHTS_0",
                       file.add<float>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0}));
    CHECK(spans(file.read_clean(), V3d(0), {1, 1, 0.03}));
}

TEST_CASE("A stored BMT 1 file with far coordinates and names opens whole", "[far][bmt]") {
    const std::string bytes = file_contents(RAYKILN_SOURCE_DIR "/tests/data/version_1_far.bmt");
    const Scene scene = read_without_warnings(bytes);
    check_far_parts(scene);
    CHECK(scene.meshes.at(0).name == "roof");
    CHECK(scene.materials.at(0).name == "slate");
    CHECK(scene.root.placements.at(0).name == "\xC3\xA9glise");
    CHECK(scene.cameras.at(0).name == "drone");
}

TEST_CASE("A scene without names or far coordinates is written without their fields", "[far][bmt]") {
    const std::string stored = file_contents(RAYKILN_SOURCE_DIR "/tests/data/version_1.bmt");
    const std::string written = whole_bytes(scene_with_every_field());
    CHECK((written.substr(0, written.find("xCAMR")) == stored.substr(0, stored.find("xCAMR"))));
    // The stored file leaves off the exposures of its two cameras too.
    CHECK(written.size() == stored.size() + 2 * sizeof(float));
}

}  // namespace
}  // namespace raykiln::test

// What pbrt files come to as a `Scene`. Their pictures are tested with the program.

#include <cmath>
#include <numbers>

#include "io/scene_folder.h"
#include "raykiln/scene/internal/texture_lookup.h"
#include "raykiln/scene/placement.h"
#include "support/archives.h"

namespace raykiln::test::pbrt {
namespace {

using std::numbers::pi;

const std::string triangle = R"( Shape "trianglemesh" "point3 P" [0 0 0  1 0 0  0 1 0] )";

Outcome read_world(const std::string& text) { return try_reading("WorldBegin\n" + text, "a.pbrt"); }

Scene world(const std::string& text) {
    Outcome outcome = read_world(text);
    require_clean(outcome);
    return std::move(outcome.scene);
}

Material material_of(const std::string& text) { return world("Material " + text + triangle).materials.at(0); }

bool is_near(const V3d& a, const V3d& b, double tolerance = 1e-5) { return (a - b).length() < tolerance; }

V3f front_of(const Mesh& mesh) {
    const auto [a, b, c] = mesh.triangles.at(0);
    return (mesh.positions[b] - mesh.positions[a]).cross(mesh.positions[c] - mesh.positions[a]).normalized();
}

Rgb color_at(const Scene& scene, const V2f& uv) {
    const Textured<Rgb>& color = scene.materials.at(0).base_color;
    return color.factor * rgb_of(look_up(scene.textures.at(color.texture), uv));
}

TEST_CASE("A pbrt height field without heights is refused", "[pbrt]") {
    const std::string text = "WorldBegin\n" + triangle + R"(Shape "heightfield" "float Pz" [0 0 0 1])";
    CHECK(placed_bounds(try_reading(text, "a.pbrt").scene).max == V3d(1));
    CHECK(read_world(triangle + R"(Shape "heightfield")").error.find("needs the heights") !=
          std::string::npos);
}

TEST_CASE(
    "pbrt's transforms act from the last one written, and an instance takes its shapes' whole transform",
    "[pbrt]") {
    const auto corner = [](const std::string& text) { return placed_bounds(world(text)).max; };
    CHECK(is_near(corner("Translate 5 0 0 Scale 2 3 1" + triangle), {7, 3, 0}));
    CHECK(is_near(corner("Rotate 90 1 0 0" + triangle), {1, 0, 1}));
    CHECK(is_near(corner("Scale 9 9 9 Transform [1 0 0 0 0 1 0 0 0 0 1 0 4 5 6 1]" + triangle), {5, 6, 6}));
    CHECK(is_near(corner("Scale 2 2 2 ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 4 5 6 1]" + triangle),
                  {10, 12, 12}));
    CHECK(is_near(corner(R"(Translate 0 0 3 CoordinateSystem "a" Identity CoordSysTransform "a")" + triangle),
                  {1, 1, 3}));
    CHECK(is_near(corner("AttributeBegin Translate 0 0 3 AttributeEnd" + triangle), {1, 1, 0}));
    CHECK(is_near(corner(R"(Scale 2 2 2 ObjectInstance "o" Identity Translate 1 0 0 ObjectBegin "o")" +
                         triangle + "ObjectEnd"),
                  {4, 2, 0}));
}

TEST_CASE("pbrt's text may be spaced, commented and saved in any way", "[pbrt]") {
    const std::string text = GENERATE(
        as<std::string>(), "\xEF\xBB\xBFWorldBegin\r\n\r\nShape\t\"disk\"\r\n\"float radius\" [ 2 ]\r\n",
        R"(WorldBegin Shape"disk""float  radius"[+2.])",
        "# a \"comment\nWorldBegin Shape \"disk\" \"float radius\" [ # 3\r2e0]",
        R"(WorldBegin Shape "disk" "float radius" 3 "float radius" 2)",
        R"(WorldBegin Attribute "shape" "float radius" 2 "float zmin" 0 Shape "disk")");
    const Outcome outcome = try_reading(text, "no extension");
    require_clean(outcome);
    CHECK((outcome.scene.format == "pbrt" && placed_bounds(outcome.scene).max.x == 2));
}

TEST_CASE("A fault in a pbrt file is named with its line", "[pbrt]") {
    const auto [text, cause] = GENERATE(table<std::string, std::string>({
        {R"(shape "sphere")", "expected a directive, such as Shape, but found 'shape'"},
        {R"(Shape "blob")", "there is no shape of the type 'blob'"},
        {R"(Shape "sphere)", "a string is not closed"},
        {R"(Shape "sphere" "radius" 1)", "expected a parameter's type and name"},
        {R"(Shape "sphere" "float radius" [1,5])", "expected a finite number, but found '1,5'"},
        {R"(Shape "sphere" "float radius" [1)", "found the end of the file"},
        {R"(Shape "sphere" "float radius" [1 2])", "'radius' has 2 numbers, but needs 1"},
        {R"(Shape "sphere" "string radius" "a")", "'radius' must be a number"},
        {R"(Shape "trianglemesh" "point3 P" [0 0 0 1])", "no multiple of 3"},
        {triangle + R"("integer indices" [0 1 3])", "has the number 3, but there are 3 points"},
        {triangle + R"("point2 uv" [0 0])", "'uv' has 2 numbers, but needs 6"},
        {R"(NamedMaterial "oak")" + triangle, "the material 'oak' is not defined"},
        {R"(MediumInterface "fog" "")" + triangle, "the medium 'fog' is not defined"},
        {R"(ObjectInstance "tree")", "the object 'tree' is not defined"},
        {R"(ObjectBegin "a" ObjectInstance "a")", "objects do not nest"},
        {R"(ObjectBegin "a" ObjectEnd ObjectBegin "a")", "defines 'a' a second time"},
        {"AttributeBegin", "AttributeBegin is never ended"},
        {R"(Camera "perspective")", "must come before WorldBegin"},
        {"LookAt 0 0 0  0 1 0  0 1 0", "along its up vector"},
        {R"(Include "absent.pbrt")", "the file 'absent.pbrt' is missing"},
        {R"(Texture "a" "float" "scale" "texture tex" "a")" + triangle + R"("texture alpha" "a")",
         "is made from itself"},
        {R"(MakeNamedMaterial "a" "string type" "mix" "string materials" ["a" "a"] NamedMaterial "a")" +
             triangle,
         "holds itself"},
        {R"(Shape "loopsubdiv" "integer levels" 11 "point3 P" [0 0 0 1 0 0 0 1 0])", "must be from 0 to 10"},
        {R"(Shape "loopsubdiv" "integer levels" 10 "point3 P" [0 0 0] "integer indices" [0 0 0 0 0 0 0 0 0 0 0 0])",
         "more triangles than the limit"},
        {R"(MakeNamedMedium "m" "string type" "uniformgrid" "integer nx" 8192 "integer ny" 8192 "float density" [1] MediumInterface "m")" +
             triangle,
         "has 1 numbers, but needs 67108864"},
    }));
    const Outcome outcome = read_world("\n" + text);
    CAPTURE(text, outcome.error);
    CHECK((mentions(outcome.error, "a.pbrt: line 3: ") && mentions(outcome.error, cause)));
}

TEST_CASE("What we do not model of pbrt is a warning that names it", "[pbrt]") {
    const auto [text, cause] = GENERATE(table<std::string, std::string>(
        {{R"(Material "hair")" + triangle, "'hair' is not modelled"},
         {R"(Material "measured" "string filename" "a.bsdf")" + triangle, "'measured' is not modelled"},
         {R"(Shape "curve" "point3 P" [0 0 0 0 1 0 1 1 0 1 2 0])", "'curve' is not modelled"},
         {"ActiveTransform EndTime Translate 1 0 0" + triangle, "motion blur is not modelled"},
         {R"(LightSource "goniometric")" + triangle, "'goniometric' is not modelled"},
         {triangle + R"("float radios" 2)", "ignored the parameter 'radios' of the shape 'trianglemesh'"}}));
    const Outcome outcome = read_world(text);
    CAPTURE(text, outcome.error, outcome.warnings);
    CHECK((mentions(outcome.warnings, "line 2: ") && mentions(outcome.warnings, cause)));
    CHECK(placed_bounds(outcome.scene).min.x < 0.5);
}

TEST_CASE("pbrt's files are found from the main one, within what the scene may read", "[pbrt]") {
    const SceneFolder folder;
    folder.put("scene/parts/a.pbrt.gz", gzipped("Translate 0 0 5\n"
                                                R"(Include "parts\table.pbrt")"));
    folder.put("scene/parts/table.pbrt", R"(Shape "plymesh" "string filename" "Top.PLY")");
    folder.put(
        "scene/top.ply",
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n2 0 0\n2 2 0\n0 2 0\n4 0 "
        "1 2 3\n");
    const auto open = [&](const std::string& text, const ReadOptions& options = {}) {
        folder.put("scene/main.pbrt", "WorldBegin " + text);
        return folder.open("scene/main.pbrt", options);
    };
    const Outcome included = open(R"(Include "parts/a.pbrt.gz" Include "parts/a.pbrt.gz")");
    require_clean(included);
    CHECK((placed_bounds(included.scene).max.z == 10 && placed_area(included.scene) == 8));
    CHECK((included.scene.meshes.size() == 1 && folder.is_kept(included, "scene/top.ply")));
    CHECK(placed_bounds(open(R"(Import "parts/a.pbrt.gz" Import "parts/a.pbrt.gz")").scene).max.z == 5);

    CHECK(mentions(open(R"(Include "main.pbrt")").error, "includes itself"));
    folder.put("scene/bad.pbrt", "\n\nRotate 1 2");
    CHECK(mentions(open(R"(Include "bad.pbrt")").error, "bad.pbrt: line 3: expected a finite number"));
    folder.put("other/b.pbrt", triangle);
    CHECK(mentions(open(R"(Include "../other/b.pbrt")").error, "--allow"));
    require_clean(open(R"(Include "../other/b.pbrt")", {.allow = {folder / "other"}}));

    for (int level = 0; level < 40; ++level) {
        const std::string next = "Include \"" + std::to_string(level + 1) + ".pbrt\"\n";
        folder.put("scene/" + std::to_string(level) + ".pbrt", level < 39 ? next + next : "");
    }
    CHECK(mentions(open(R"(Include "0.pbrt")").error, "the included text passes the limit"));
}

TEST_CASE("pbrt's curved shapes have their areas and their fronts", "[pbrt]") {
    const auto [text, area] = GENERATE(table<std::string, double>(
        {{R"("sphere" "float radius" 2)", 16 * pi},
         {R"("sphere" "float zmin" 0.5 "float phimax" 90)", pi / 4},
         {R"("cylinder" "float radius" 3 "float zmax" 2)", 18 * pi},
         {R"("disk" "float radius" 2 "float innerradius" 1 "float phimax" 180)", 1.5 * pi},
         {R"("cone" "float radius" 3 "float height" 4)", 15 * pi},
         // The saddle z = x y over the unit square.
         {R"("bilinearmesh" "point3 P" [0 0 0  1 0 0  0 1 0  1 1 1])", 1.28079}}));
    CAPTURE(text);
    CHECK(placed_area(world("Translate 0 0 50 Shape " + text)) == Approx(area).epsilon(0.003));
}

TEST_CASE("The front of a pbrt face is chosen by its normals, and then reversed", "[pbrt]") {
    const std::string down = R"("normal N" [0 0 -1  0 0 -1  0 0 -1])";
    CHECK(front_of(world(triangle).meshes[0]).z == 1);
    CHECK(front_of(world(triangle + down).meshes[0]).z == -1);
    CHECK(front_of(world("ReverseOrientation" + triangle + down).meshes[0]).z == 1);
    CHECK(front_of(world(R"(Shape "disk")").meshes[0]).z == 1);
    CHECK(front_of(world(R"(Shape "cylinder")").meshes[0]).x > 0.99F);
    CHECK(front_of(world(R"(Shape "sphere")").meshes[0]).z < -0.99F);
}

TEST_CASE("A sphere is cut finely enough for the picture, and thousands of them fit", "[pbrt]") {
    const auto triangles_at = [](const std::string& distance) {
        return placed_triangle_count(world("Translate 0 0 " + distance + R"( Shape "sphere")"));
    };
    CHECK(triangles_at("1.5") >= 16 * triangles_at("100"));
    std::string many;
    for (int i = 0; i < 3000; ++i) {
        many += R"(Translate 0 0 1 Shape "sphere" "float radius" 0.)" + std::to_string(1000 + i) + "\n";
    }
    CHECK(world(many).meshes.size() < 8);
    many.clear();
    for (int i = 0; i < 3000; ++i) {
        many += R"(Translate 0 0 1 Material "diffuse" Shape "sphere" "float radius" 0.1 )";
    }
    CHECK(placed_triangle_count(world(many)) < 3'000'000);
}

TEST_CASE("Loop's surface has the same limit at every level", "[pbrt]") {
    const int levels = GENERATE(0, 1, 3);
    const Mesh mesh = world(R"(Shape "loopsubdiv" "point3 P" [1 0 0  0 1 0  -1 0 0  0 -1 0  0 0 1  0 0 -1]
        "integer indices" [0 1 4  1 2 4  2 3 4  3 0 4  1 0 5  2 1 5  3 2 5  0 3 5] "integer levels" )" +
                            std::to_string(levels))
                          .meshes.at(0);
    CHECK(mesh.triangles.size() == 8U << 2 * levels);
    // Four neighbours, whose weights of 1/8 sum to a half.
    CHECK((is_near(mesh.positions[0], {0.5, 0, 0}) && is_near(mesh.normals[0], {1, 0, 0})));
}

TEST_CASE("pbrt's spectra become the colours that it gives them", "[pbrt]") {
    const auto emitted = [](const std::string& color) {
        return V3d(
            std::get<PointLight>(world(R"(LightSource "point" )" + color).root.lights.at(0)).intensity);
    };
    CHECK(is_near(emitted(R"("blackbody I" 2700)"), {1.935, 0.804, 0.192}, 0.03));
    CHECK(is_near(emitted(R"("blackbody I" 6500 "float scale" 2)"), V3d(1.043, 0.984, 1.035) * 2, 0.02));
    CHECK(is_near(emitted(R"("spectrum I" [300 7 900 7])"), {1.205, 0.948, 0.909}, 0.01));
    CHECK(is_near(emitted(R"("spectrum I" "stdillum-F11")"), {1.412, 0.925, 0.532}, 0.005));
    CHECK(is_near(emitted(R"("rgb I" [1 2 3] "float power" 2)"), V3d(1, 2, 3) / (2 * pi)));
    CHECK(is_near(material_of(R"("diffuse" "spectrum reflectance" [300 0.4 900 0.4])").base_color.factor,
                  V3d(0.4)));
    CHECK(is_near(material_of(R"("conductor")").base_color.factor, {0.955, 0.638, 0.538}));
    CHECK(material_of(R"("dielectric" "spectrum eta" "glass-BK7")").dispersion == Approx(20 / 64.2));
}

TEST_CASE("pbrt's textures are worked out from each other", "[pbrt]") {
    const std::string checks = R"(Texture "c" "spectrum" "checkerboard" "float uscale" 4 "float vscale" 2
        "rgb tex1" [0.8 0.6 0.4] "rgb tex2" [0.2 0.2 0.2] Texture "h" "float" "checkerboard" "float udelta" 0.5 )";
    const auto with = [&](const std::string& texture) {
        return world(checks + R"(Material "diffuse" "texture reflectance" "t" Texture "t" "spectrum" )" +
                     texture + triangle);
    };
    const Scene scaled = with(R"("scale" "texture tex" "c" "float scale" 0.5)");
    CHECK(is_near(color_at(scaled, {0.1F, 0.1F}), {0.4, 0.3, 0.2}));
    CHECK(is_near(color_at(scaled, {-0.1F, 0.1F}), V3d(0.1)));
    CHECK(scaled.meshes[0].uvs == std::vector<V2f>{{0, 0}, {1, 0}, {1, 1}});
    const Scene mixed = with(R"("mix" "texture tex1" "c" "rgb tex2" [0 0 1] "texture amount" "h")");
    CHECK(is_near(color_at(mixed, {0.1F, 0.1F}), {0, 0, 1}, 0.01));
    CHECK(is_near(color_at(mixed, {0.6F, 0.1F}), {0.8, 0.6, 0.4}, 0.01));
    CHECK(is_near(color_at(mixed, {5.3F, -1.9F}), V3d(0.2), 0.01));
    CHECK(is_near(color_at(with(R"("bilerp" "rgb v11" [1 0 0])"), {0.5F, 0.25F}), {0.25, 0.125, 0.125}));
    const Scene planar =
        with(R"("checkerboard" "string mapping" "planar" "vector3 v1" [0 3 0] "vector3 v2" [2 0 0])");
    CHECK(planar.meshes[0].second_uvs == std::vector<V2f>{{0, 0}, {0, 2}, {3, 0}});
}

TEST_CASE("The spellings of pbrt's version 3 are read", "[pbrt]") {
    const Outcome outcome = try_reading(R"(Film "image" WorldBegin
        LightSource "point" "color I" [1 1 1] "color scale" [1 2 3] "point from" [0 0 4]
        TransformBegin Translate 9 0 0 Material "matte" "color Kd" [0.1 0.2 0.3] TransformEnd
        Shape "trianglemesh" "point P" [0 0 0 1 0 0 0 1 0] "float st" [0 0 2 0 0 2]
        Material "glass" "float index" 1.3 "bool remaproughness" "false" "float uroughness" 0.25 "float vroughness" 0.25)" +
                                            triangle + "WorldEnd",
                                        "a.pbrt");
    require_clean(outcome);
    const Scene& scene = outcome.scene;
    CHECK(std::get<PointLight>(scene.root.lights.at(0)).intensity == Rgb(1, 2, 3));
    CHECK((scene.materials.at(0).base_color.factor == Rgb(0.1F, 0.2F, 0.3F) &&
           placed_bounds(scene).max.x == 1));
    CHECK((scene.materials.at(1).ior.factor == 1.3F && scene.materials[1].roughness.factor == 0.5F));
    CHECK(scene.meshes.at(0).uvs.at(1) == V2f(2, 0));
}

TEST_CASE("In pbrt's version 3 a name may be defined again, and a shape may change its material", "[pbrt]") {
    const Outcome outcome = try_reading(R"(Film "image" WorldBegin
        Texture "t" "color" "constant" "color value" [1 0 0] Material "matte" "texture Kd" "t")" +
                                            triangle + R"(
        Texture "t" "color" "scale" "texture tex1" "t" "color tex2" [0.5 1 1] Material "matte" "texture Kd" "t")" +
                                            triangle + triangle + R"("color Kd" [0 0 1] WorldEnd)",
                                        "a.pbrt");
    require_clean(outcome);
    const auto color = [&](std::size_t i) { return outcome.scene.materials.at(i).base_color.factor; };
    CHECK((color(0) == Rgb(1, 0, 0) && color(1) == Rgb(0.5F, 0, 0) && color(2) == Rgb(0, 0, 1)));
}

TEST_CASE("In pbrt's version 3 a medium or an object may be defined again", "[pbrt]") {
    const auto defined = [](const std::string& scale) {
        return R"( MakeNamedMedium "m" "string type" "homogeneous" "color sigma_a" [1 1 1] "float scale" )" +
               scale + R"( MediumInterface "m" "" ObjectBegin "o")" + triangle +
               R"(ObjectEnd ObjectInstance "o")";
    };
    const Outcome outcome = try_reading(
        R"(Film "image" WorldBegin Material "none")" + defined("2") + defined("3") + " WorldEnd", "a.pbrt");
    require_clean(outcome);
    const Scene& scene = outcome.scene;
    CHECK((scene.media.at(0).absorption == Rgb(2) && scene.media.at(1).absorption == Rgb(3)));
    CHECK(scene.root.placements.at(1).name == "o");
}

/// NanoVDB's own library wrote the file. Voxel (x, y, z) holds x + 10 y + 100 (z + 1), for x from -3 to 9, y
/// from 2 to 5 and z from -1 to 1. Voxels are half a unit wide, and that of index 0 lies at (10, 20, 30).
TEST_CASE("A NanoVDB grid keeps its values and its place, and damage is an error", "[pbrt]") {
    const SceneFolder folder;
    folder.put(
        "a.pbrt",
        R"(WorldBegin Translate 1 0 0 MakeNamedMedium "m" "string type" "nanovdb" "string filename" "a.nvdb"
        MediumInterface "m" "" Material "interface" Shape "sphere")");
    const std::string bytes = file_contents(RAYKILN_SOURCE_DIR "/tests/data/ramp.nvdb");
    folder.put("a.nvdb", bytes);
    const Outcome outcome = folder.open("a.pbrt");
    require_clean(outcome);
    const DensityGrid grid = outcome.scene.media.at(0).grid.value_or(DensityGrid());
    const auto at_index = [&](const V3f& index) {
        return grid.interpolated((index / 2 + V3f(11, 20, 30)) * grid.world_from_grid.inverse());
    };
    CHECK(at_index({-3, 2, -1}) == Approx(17));
    CHECK(at_index({7.5F, 4.25F, -0.5F}) == Approx(100));
    CHECK(at_index({9.5F, 5, 1}) == Approx(259.0 / 2));

    for (std::size_t size = 0; size < bytes.size(); size += 97) {
        folder.put("a.nvdb", bytes.substr(0, size));
        CHECK(mentions(folder.open("a.pbrt").error, "a.nvdb: "));
    }
}

}  // namespace
}  // namespace raykiln::test::pbrt

#include <map>
#include <numbers>

#include "io/surface_probe.h"

namespace raykiln::test {
namespace {

std::string x3d_file(const std::string& nodes) { return "<X3D><Scene>" + nodes + "</Scene></X3D>"; }

/// Positive if the faces of a closed surface look outward.
double enclosed_volume(const Mesh& mesh) {
    double volume = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        volume += mesh.positions[a].dot(mesh.positions[b].cross(mesh.positions[c])) / 6;
    }
    return volume;
}

TEST_CASE("A VRML scene has its instances, colours, smoothing and viewpoint", "[x3d]") {
    for (const std::string& bytes : spellings_of(seed_file("x3d-classic.wrl"))) {
        const Scene scene = read_cleanly(bytes, "no extension");
        CHECK((scene.format == "wrl" && scene.meshes.size() == 3));
        check_placed_bounds(scene, {-0.5, -1, -1.5}, {10, 2, 6});
        check_color_at(scene, {9.5, 1.5, 1}, {1, 0, 0});
        check_color_at(scene, {0.5, 0.5, 5}, {0, 1, 0});
        CHECK(required_surface_at(scene, {9.5, 1.5, 0}).material->name == "Red");
        // Halfway between the two faces, which meet at 35 degrees.
        CHECK(required_surface_at(scene, {1, 1, 5}).normal.z == Approx(0.95).margin(0.02));
        CHECK((scene.cameras.at(0).eye == V3d(0, 0, 20) && scene.cameras[0].fov_degrees == Approx(28.6479)));
    }
}

TEST_CASE("X3D's solids are closed, and have their volumes", "[x3d]") {
    constexpr double pi = std::numbers::pi;
    const std::map<std::string, double> volumes{
        {"<Box size='1 2 3'/>", 6},
        {"<Sphere radius='2'/>", 32 * pi / 3},
        {"<Cylinder height='3'/>", 3 * pi},
        {"<Cone bottomRadius='3'/>", 6 * pi},
        {"<Extrusion/>", 4},
        {"<Extrusion spine='0 0 0 3 0 0' scale='1 1 0.5 0.5'/>", 7},
        {"<IndexedTriangleStripSet index='0 2 1 3 0 2'><Coordinate point='0 0 0 1 0 0 0 1 0 0 0 6'/>"
         "</IndexedTriangleStripSet>",
         1}};
    for (const auto& [geometry, volume] : volumes) {
        CAPTURE(geometry);
        const Scene scene = read_cleanly(x3d_file("<Shape>" + geometry + "</Shape>"), "a.x3d");
        CHECK(enclosed_volume(scene.meshes.at(0)) == Approx(volume).epsilon(0.01));
    }
}

TEST_CASE("An X3D node that is not visible or not loaded, or an empty grid, adds nothing", "[x3d]") {
    const std::string nodes =
        GENERATE(as<std::string>(), "<Shape visible='false'><Sphere radius='5'/></Shape>",
                 "<Group visible='false'><Shape><Sphere radius='5'/></Shape></Group>",
                 "<Inline load='false' url='none.x3d'/>", "<Shape><ElevationGrid/></Shape>");
    CAPTURE(nodes);
    check_placed_bounds(read_cleanly(x3d_file(nodes + "<Shape><Box/></Shape>"), "a.x3d"), V3d(-1), V3d(1));
}

TEST_CASE("X3D finds its images and inlined scenes, and keeps far coordinates", "[x3d]") {
    const TempFolder folder;
    std::filesystem::create_directory(folder / "parts");
    write_file(folder / "parts/red.tga", targa_file(1, {{255, 0, 0, 255}}));
    write_file(folder / "parts/card.x3d",
               x3d_file(R"(<Shape><Appearance><ImageTexture url='"none.png" "red.tga"'/>
        <TextureTransform scale='2 1'/></Appearance><IndexedFaceSet coordIndex='0 1 2'>
        <Coordinate point='0 5400000.1 0, 4 5400000.1 0, 0 5400002.1 0'/></IndexedFaceSet></Shape>)"));
    const Scene scene = read_cleanly(x3d_file("<Inline url='parts/card.x3d'/>"), folder / "a.x3d");
    check_placed_bounds(scene, {0, 5400000.1, 0}, {4, 5400002.1, 0});
    CHECK((required_surface_at(scene, {1, 5400001.1, 0}).uv - V2f(0.5F, 0.25F)).length() < 1e-4F);
    CHECK((std::get<ImageTexture>(scene.textures.at(0)).image != nullptr && scene.files.size() == 3));

    write_file(folder / "loop.x3d", x3d_file("<Inline url='loop.x3d'/>"));
    CHECK(mentions(try_reading(file_contents(folder / "loop.x3d"), folder / "loop.x3d").error,
                   "includes itself"));
}

TEST_CASE("X3D's angles are in the unit that the file states", "[x3d]") {
    const std::string text = R"(#X3D V3.3 utf8
        UNIT angle degrees 0.017453292519943295
        Viewpoint { fieldOfView 30 } Viewpoint {}
        Transform { rotation 0 0 1 90 children Shape { geometry Box { size 2 4 6 } } })";
    const Scene scene = read_cleanly(text, "a.x3dv");
    check_placed_bounds(scene, {-2, -1, -3}, {2, 1, 3});
    CHECK((scene.cameras.at(0).fov_degrees == Approx(30) && scene.cameras.at(1).fov_degrees == Approx(45)));
    check_faults(text, "a.x3dv", &Outcome::error, {{"0.017", "-0.017", "line 2: the factor of a unit"}});
    check_faults(text, "a.x3dv", &Outcome::warnings, {{"UNIT", "UNIT size a 2 UNIT", "'size'"}});
}

TEST_CASE("An inlined X3D scene is scaled to the unit of the one that names it", "[x3d]") {
    const auto file_in = [](const std::string& metres, const std::string& nodes) {
        return with_all(
            x3d_file(nodes), "<Scene>",
            "<head><unit category='length' name='a' conversionFactor='" + metres + "'/></head><Scene>");
    };
    const TempFolder folder;
    write_file(folder / "box.x3d", file_in("2", "<Shape><Box size='2 2 2'/></Shape>"));
    write_file(folder / "metres.x3d",
               x3d_file("<Transform translation='5 0 0'><Inline url='box.x3d'/></Transform>"));
    const std::string text = file_in("0.5", "<Inline url='box.x3d'/><Inline url='metres.x3d'/>");
    check_placed_bounds(read_cleanly(text, folder / "a.x3d"), V3d(-4), {14, 4, 4});
}

TEST_CASE("A damaged VRML or X3D file is refused with its line", "[x3d]") {
    const std::string text = seed_file("x3d-classic.wrl");
    std::string deep;
    for (int i = 0; i < 300; ++i) {
        deep += "Group { children ";
    }
    check_faults(text, "a.wrl", &Outcome::error,
                 {{"2, 3, -1", "2, 4, -1", "line 8: coordIndex 4 is out of range"},
                  {"1 1 0,", "1 1,", "no multiple of 3"},
                  {"V2.0", "V1.0", "VRML 1.0 is not supported"},
                  {"ROUTE a.b TO c.d", "Group {", "the end of the file"},
                  {"ROUTE", deep, "deeper than the limit of 256"}});
    check_faults(text, "a.wrl", &Outcome::warnings,
                 {{"Box", "Text", "'Text'"}, {"USE Card", "USE Cart", "not defined"}});
    check_mutations(text, "a.wrl", 200);
    check_mutations(seed_file("x3d-xml.x3d"), "a.x3d", 200);
}

}  // namespace
}  // namespace raykiln::test

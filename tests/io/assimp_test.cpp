#include <algorithm>
#include <cstdlib>

#include "assimp/child_process.h"
#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/decimal_commas.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// A triangle of area 3 placed twice, in centimetres with z up, under a lamp and a camera that look down.
std::string collada_scene() {
    return R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_cameras><camera id="c" name="c"><optics><technique_common><perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio>
</perspective></technique_common></optics></camera></library_cameras>
<library_lights><light id="l"><technique_common><point><color>1 0.5 0</color></point></technique_common></light></library_lights>
<library_images><image id="i"><init_from>C:/art/red.tga</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert><emission><color>0 0 2 1</color></emission>
<diffuse><texture texture="i" texcoord="uv"/></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="9">0 0 0 2 0 0 0 3 0</float_array>
<technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#p" offset="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s">
<node id="one"><translate>10 0 0</translate><instance_geometry url="#g"/>
<node id="two"><rotate>0 0 1 90</rotate><instance_geometry url="#g"/></node>
<node id="top"><translate>0 0 20</translate><instance_camera url="#c"/><instance_light url="#l"/></node></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>
)";
}

TEST_CASE("A Collada scene keeps its coordinates, hierarchy, material, camera and light", "[assimp]") {
    const TempFolder folder;
    write_file(folder / "red.tga", targa_file(1, {{255, 0, 0, 255}}));
    const Outcome outcome = try_reading(collada_scene(), folder / "a.xml");
    require_clean(outcome);
    const Scene& scene = outcome.scene;
    const Box3d bounds = placed_bounds(scene);
    CHECK((scene.format == "dae" && scene.up_axis == UpAxis::z && scene.meshes.size() == 1));
    CHECK((bounds.min - V3d(7, 0, 0)).length() + (bounds.max - V3d(12, 3, 0)).length() < 1e-5);

    const Material& material = scene.materials.at(scene.meshes[0].materials.at(0));
    CHECK((material.emission.factor == Rgb(0, 0, 2) &&
           std::get<ImageTexture>(scene.textures.at(material.base_color.texture)).image != nullptr));
    const Camera& camera = scene.cameras.at(0);
    CHECK((camera.eye == V3f(10, 0, 20) && camera.look_at == V3f(10, 0, 0) &&
           camera.fov_degrees == Approx(53.1301)));
    // Enough to show a white surface in the middle of the scene in the light's colour.
    const auto light = std::get<PointLight>(scene.root.lights.at(0));
    CHECK((light.position == camera.eye && light.intensity.y == Approx(0.5 * 3.14159265 * 402.5)));

    const Outcome unnamed = try_reading(with_all(collada_scene(), " name=\"c\"", ""), folder / "a.xml");
    CHECK(unnamed.scene.cameras.at(0).fov_degrees > 30);
}

TEST_CASE("Every spelling of a Collada file and its paths gives the same scene, in any locale", "[assimp]") {
    const TempFolder folder;
    std::filesystem::create_directory(folder / "Mes données");
    write_file(folder / "Mes données/Été.tga", targa_file(1, {{255, 0, 0, 255}}));
    const std::string text =
        with_all(with_all(collada_scene(), "<aspect_ratio>2", "<aspect_ratio>1.5"), "10 0 0", "10.5 0 0");
    const auto naming = [&](const char* path) { return with_all(text, "C:/art/red.tga", path); };
    std::vector<std::string> spellings = spellings_of(naming("Mes%20donn%C3%A9es/%C3%89t%C3%A9.tga"));
    spellings.insert(spellings.end(),
                     {"\n" + naming("\r\n\tMes données/Été.tga\r\n"), naming("MES DONNÉES\\été.TGA"),
                      naming("file:///C:/art/Mes données/Été.tga")});
    const DecimalCommas german;
    for (const std::string& bytes : spellings) {
        CAPTURE(bytes);
        const Outcome outcome = try_reading(bytes, folder / "Scène 1.DAE");
        require_clean(outcome);
        const Scene& scene = outcome.scene;
        CHECK((scene.up_axis == UpAxis::z && placed_area(scene) == Approx(6) &&
               placed_bounds(scene).max.x == Approx(12.5)));
        CHECK(scene.cameras.at(0).aspect == 1.5F);
        CHECK(std::get<ImageTexture>(scene.textures.at(0)).image != nullptr);
    }
}

/// `collada_scene` with more nodes in a library, of which the scene places "n0".
Outcome read_with_nodes(const std::string& nodes) {
    const std::string text = with_all(collada_scene(), "<library_visual_scenes>",
                                      "<library_nodes>" + nodes + "</library_nodes><library_visual_scenes>");
    return try_reading(
        with_all(text, "</visual_scene>", R"(<node><instance_node url="#n0"/></node></visual_scene>)"),
        "a.dae");
}

/// Each level places the next `copies` times.
std::string collada_levels(int levels, int copies) {
    std::string nodes;
    for (int level = 0; level < levels; ++level) {
        nodes += R"(<node id="n)" + std::to_string(level) + R"(">)";
        for (int copy = 0; copy < copies; ++copy) {
            nodes += R"(<instance_node url="#n)" + std::to_string(level + 1) + R"("/>)";
        }
        nodes += "</node>";
    }
    return nodes + R"(<node id="n)" + std::to_string(levels) + R"("><instance_geometry url="#g"/></node>)";
}

TEST_CASE("Each placement of a Collada node has its own light", "[assimp]") {
    const Scene scene = read_with_nodes(R"(<node id="lamp"><instance_light url="#l"/></node><node id="n0">
        <node><translate>1 0 0</translate><instance_node url="#lamp"/></node>
        <node><translate>2 0 0</translate><instance_node url="#lamp"/></node></node>)")
                            .scene;
    CHECK(std::get<PointLight>(scene.root.lights.at(1)).position == V3f(1, 0, 0));
    CHECK(std::get<PointLight>(scene.root.lights.at(2)).position == V3f(2, 0, 0));
}

TEST_CASE("Collada nodes that nest too deep or in a cycle are refused", "[assimp]") {
    CHECK(placed_triangle_count(read_with_nodes(collada_levels(10, 2)).scene) == 2 + 1024);
    CHECK(mentions(read_with_nodes(collada_levels(4100, 1)).error, "deeper than the limit of 4096"));
    CHECK(mentions(read_with_nodes(R"(<node id="n0"><instance_node url="#n0"/></node>)").error,
                   "form a cycle"));
}

TEST_CASE("Counts and instances that Assimp would unpack without end are refused", "[assimp][memory-cap]") {
    const std::string limit = "more memory than the limit of 500 MB plus 500 times";
    CHECK(mentions(read_with_nodes(collada_levels(50, 2)).error, limit));
    CHECK(mentions(try_reading("OFF\n200000000 1 0\n", "a.off").error, limit));
}

TEST_CASE("Vertex colours come through Assimp", "[assimp]") {
    const Scene scene =
        try_reading("COFF\n3 1 0\n0 0 0 1 0.2 0 1\n1 0 0 1 1 1 1\n0 1 0 1 1 1 1\n3 0 1 2\n", "a.off").scene;
    CHECK(scene.meshes.at(0).colors.at(0).g == Approx(0.033105));
    CHECK(scene.materials.at(0).base_color.factor == Rgb(1));
}

TEST_CASE("What goes wrong in a child process is an error in its parent", "[assimp]") {
    CHECK(io::run_in_child_process([] { return std::string(1 << 20, 'x'); }).size() == 1 << 20);
    CHECK_THROWS_WITH(io::run_in_child_process([]() -> std::string { throw Error("why"); }), "why");
    CHECK_THROWS_AS(io::run_in_child_process([]() -> std::string { std::abort(); }), Error);
    check_mutations(collada_scene(), "a.dae", 25);
}

}  // namespace
}  // namespace raykiln::test

#include <algorithm>

#include "io/surface_probe.h"
#include "support/archives.h"
#include "support/decimal_commas.h"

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
    CHECK(unnamed.scene.cameras.at(0).fov_degrees == Approx(53.1301));
    const std::string ortho =
        with_all(with_all(collada_scene(), "perspective", "orthographic"), "xfov", "xmag");
    CHECK(read_cleanly(ortho, folder / "a.xml").cameras.at(0).ortho_height == 90);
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
    CHECK(mentions(
        try_reading(with_all(collada_scene(), "count=\"9\"", "count=\"900000000\""), "a.dae").error, limit));
}

TEST_CASE("Damage to a file that Assimp reads is an error or a sound scene", "[assimp]") {
    check_mutations(collada_scene(), "a.dae", 25);
}

/// `collada_scene` without its texture.
std::string plain_collada() {
    return with_all(collada_scene(), R"(<texture texture="i" texcoord="uv"/>)", "<color>1 0 0 1</color>");
}

TEST_CASE("Collada's values may have blanks and comments around them, in UTF-16 or zipped", "[assimp]") {
    const std::string text = plain_collada();
    std::string utf16 = "\xFE\xFF";
    for (const char c : text) {
        utf16 += {0, c};
    }
    for (const std::string& bytes :
         {with_all(with_all(text, ">", ">\n\t"), "<", " <"),
          with_all(with_all(text, "=\"", "=\" "), "\">", " \">"),
          with_all(text, "2 0 0 0 3", "2 0 0<!-- c -->0 3"), with_all(text, "1 0 0 1", "1 0 0"), utf16,
          zipped({{"manifest.xml", "<dae_root> ./b%20c.dae#s </dae_root>"},
                  {"a.dae", ""},
                  {"b c.dae", text}})}) {
        CAPTURE(bytes);
        const Scene scene = read_cleanly(bytes, bytes.starts_with("PK") ? "a.zae" : "a.dae");
        CHECK(scene.up_axis == UpAxis::z);
        check_placed_bounds(scene, {7, 0, 0}, {12, 3, 0});
        check_color_at(scene, {10.5, 0.5, 0}, {1, 0, 0});
    }
}

TEST_CASE("Collada keeps names, far coordinates and flat scales, and notes unused images", "[assimp]") {
    const TempFolder folder;
    write_file(folder / "red.tga", "never read");
    const Scene named = read_cleanly(with_all(with_all(plain_collada(), R"(id="g")", R"(id="g" name="Sail")"),
                                              R"(id="one")", R"(name="Mast")"),
                                     folder / "a.dae");
    CHECK((named.meshes.at(0).name == "Sail" && named.root.placements.at(0).name == "Mast" &&
           named.materials.at(0).name == "m" && named.files.back().filename() == "red.tga"));

    const Scene far_node = read_cleanly(with_all(plain_collada(), "10 0 0", "500000.1 5400000.1 0"), "a.dae");
    check_placed_bounds(far_node, {499997.1, 5400000.1, 0}, {500002.1, 5400003.1, 0});
    CHECK((far_node.cameras.at(0).eye - V3d(500000.1, 5400000.1, 20)).length() < 1e-6);
    const std::string far_points =
        with_all(plain_collada(), "0 0 0 2 0 0 0 3 0", "0 0 5400000.1 2 0 5400000.1 0 3 5400000.2");
    check_placed_bounds(try_reading(far_points, "a.dae").scene, {7, 0, 5400000.1}, {12, 3, 5400000.2});

    const std::string flat = with_all(plain_collada(), "<rotate>", "<scale>1 1 0</scale><rotate>");
    CHECK(placed_area(read_cleanly(flat, "a.dae")) == Approx(6));
}

TEST_CASE("Instances of a Collada geometry may bind some of its materials alike", "[assimp]") {
    const auto instance = [](const std::string& second) {
        return R"(<instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="a" target="#m"/>
            <instance_material symbol="b" target="#)" +
               second + R"("/></technique_common></bind_material></instance_geometry>)";
    };
    std::string text =
        with_all(plain_collada(), R"(count="9">0 0 0 2 0 0 0 3 0)", R"(count="12">0 0 0 2 0 0 0 3 0 0 0 1)");
    text = with_all(with_all(text, R"(count="3" stride)", R"(count="4" stride)"), R"(material="m")",
                    R"(material="a")");
    text = with_all(text, "</mesh>",
                    R"(<triangles count="1" material="b"><input semantic="VERTEX" source="#v" offset="0"/>
        <p>0 1 3</p></triangles></mesh>)");
    text = with_all(text, "</library_materials>",
                    R"(<material id="n"><instance_effect url="#e"/></material></library_materials>)");
    text = with_all(text, "</translate><instance_geometry url=\"#g\"/>", "</translate>" + instance("m"));
    text = with_all(text, "</rotate><instance_geometry url=\"#g\"/>", "</rotate>" + instance("n"));
    CHECK(placed_area(read_cleanly(text, "a.dae")) == Approx(8));
}

TEST_CASE("A Collada polygon may have holes, wound either way", "[assimp]") {
    std::string text =
        with_all(plain_collada(), R"(count="9">0 0 0 2 0 0 0 3 0)",
                 R"(count="30">0 0 0 9 0 0 9 4 0 0 4 0  1 1 0 3 1 0 1 3 0  4 1 0 4 3 0 6 1 0)");
    text = with_all(with_all(text, R"(count="3" stride)", R"(count="10" stride)"), "triangles", "polygons");
    const Scene scene = read_cleanly(
        with_all(text, "<p>0 1 2</p>", "<ph><p>0 1 2 3</p><h>4 5 6</h><h>7 8 9</h></ph>"), "a.dae");
    CHECK(placed_area(scene) == Approx(2 * (36 - 2 - 2)));
    CHECK((!surface_at(scene, {11.5, 1.5, 0}) && !surface_at(scene, {14.5, 1.5, 0})));
}

TEST_CASE("A hole may touch an edge of a tilted Collada polygon", "[assimp]") {
    // With one corner, and with two. They are rounded to the outside.
    const auto [points, hole_area] = GENERATE(table<std::string, double>(
        {{"0 0 0 -8.129341 -3.861840 0 -6.506728 -7.277512 1.303958 1.622614 -3.415672 1.303958 "
          "-1.575916 -0.748638 0 -4.986723 -3.930881 0.486494 -0.183242 -2.643730 0.796324",
          5.7626},
         {"0 0 0 -8.991232 -0.397171 0 -9.139019 2.948462 -2.187442 -0.147787 3.345633 -2.187442 "
          "-6.206362 -0.274154 0 -7.098048 -0.313543 0 -2.003606 1.940731 -1.324171",
          1.08062}}));
    std::string text = with_all(plain_collada(), R"(9">0 0 0 2 0 0 0 3 0)", R"(21">)" + points);
    text = with_all(with_all(text, R"(count="3" stride)", R"(count="7" stride)"), "triangles", "polygons");
    const Scene scene =
        read_cleanly(with_all(text, "<p>0 1 2</p>", "<ph><p>0 1 2 3</p><h>4 5 6</h></ph>"), "a.dae");
    CHECK(placed_area(scene) == Approx(2 * (36 - hole_area)));
}

TEST_CASE("A Collada polygon may have over a thousand holes", "[assimp]") {
    constexpr int side = 40;
    std::string points = "0 0 0 81 0 0 81 81 0 0 81 0";
    std::string holes;
    int count = 4;
    for (int i = 0; i < side * side; ++i) {
        holes += "<h>";
        for (const V2i& corner : {V2i(1, 1), V2i(2, 1), V2i(2, 2), V2i(1, 2)}) {
            const V2i point = V2i(i % side, i / side) * 2 + corner;
            points += " " + std::to_string(point.x) + " " + std::to_string(point.y) + " 0";
            holes += std::to_string(count++) + " ";
        }
        holes += "</h>";
    }
    std::string text = with_all(plain_collada(), R"(9">0 0 0 2 0 0 0 3 0)", R"(19212">)" + points);
    text = with_all(with_all(text, R"(count="3" stride)", R"(count="6404" stride)"), "triangles", "polygons");
    const Scene scene =
        read_cleanly(with_all(text, "<p>0 1 2</p>", "<ph><p>0 1 2 3</p>" + holes + "</ph>"), "a.dae");
    CHECK(placed_area(scene) == Approx(2 * (81 * 81 - side * side)));
}

TEST_CASE("A skin takes the pose of its own skeleton", "[assimp]") {
    const auto source = [](const std::string& id, const std::string& array, int count, int stride,
                           const std::string& values) {
        return "<source id='" + id + "'><" + array + " id='" + id + "s' count='" +
               std::to_string(count * stride) + "'>" + values + "</" + array +
               "><technique_common><accessor source='#" + id + "s' count='" + std::to_string(count) +
               "' stride='" + std::to_string(stride) + "'/></technique_common></source>";
    };
    // The bone was bound at x = 1, and holds the second corner. The first rig has a bone of the same name.
    const std::string skin =
        "<library_controllers><controller id='z'><morph source='#g'/></controller>"
        "<controller id='k'><skin source='#z'>" +
        source("j", "Name_array", 1, 1, "bone") +
        source("b", "float_array", 1, 16, "1 0 0 -1 0 1 0 0 0 0 1 0 0 0 0 1") +
        source("w", "float_array", 1, 1, "1") +
        "<joints><input semantic='JOINT' source='#j'/><input semantic='INV_BIND_MATRIX' "
        "source='#b'/></joints>"
        "<vertex_weights count='3'><input semantic='JOINT' source='#j' offset='0'/><input semantic='WEIGHT' "
        "source='#w' "
        "offset='1'/><vcount>0 1 0</vcount><v>0 "
        "0</v></vertex_weights></skin></controller></library_controllers>";
    const std::string text = plain_collada();
    const Scene scene = read_cleanly(
        text.substr(0, text.find("<library_visual")) + skin +
            "<library_visual_scenes><visual_scene id='s'><node id='other' name='bone' sid='bone'/>"
            "<node id='own' sid='bone'><translate>1 0 0</translate><rotate>0 1 0 -90</rotate></node>"
            "<node><instance_controller "
            "url='#k'><skeleton>#own</skeleton></instance_controller></node></visual_scene>"
            "</library_visual_scenes><scene><instance_visual_scene url='#s'/></scene></COLLADA>",
        "a.dae");
    check_placed_bounds(scene, {0, 0, 0}, {1, 3, 1});
}

/// In millimetres: a slab of 2 x 4 x 3 whose middle stands at `slab`, on a site at `site` that is turned by
/// 90 degrees.
std::string ifc_building(const std::string& site, const std::string& slab) {
    return R"(ISO-10303-21;
HEADER;
FILE_SCHEMA(('IFC2X3'));
ENDSEC;
DATA;
#1= IFCPROJECT('p',#2,'It''s; #7',$,$,$,$,(#3),#4);
#2=IFCOWNERHISTORY($,$,$,$,$,$,$,0);
#3=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,#7,$);
#4=IFCUNITASSIGNMENT((#5));
#5=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);
#6=IFCCARTESIANPOINT((0.,0.,0.));
#7=IFCAXIS2PLACEMENT3D(#6,$,$);
#8=IFCDIRECTION((0.,0.,1.));
#9=IFCDIRECTION((0.,1.,0.));
#10=IFCCARTESIANPOINT(()" +
           site + R"());
#11=IFCAXIS2PLACEMENT3D(#10,#8,#9);
#12=IFCLOCALPLACEMENT($,#11);
#13=IFCSITE('s',#2,'Site',$,$,#12,$,$,.ELEMENT.,$,$,$,$,$);
#14=IFCRELAGGREGATES('a',#2,$,$,#1,(#13));
#15=IFCLOCALPLACEMENT(#12,#7);
#16=IFCCARTESIANPOINT((0.,0.));
#17=IFCAXIS2PLACEMENT2D(#16,$);
#18=IFCRECTANGLEPROFILEDEF(.AREA.,$,#17,2.,4.);
#19=IFCCARTESIANPOINT(()" +
           slab + R"());
#20=IFCAXIS2PLACEMENT3D(#19,$,$);
#21=IFCEXTRUDEDAREASOLID(#18,#20,#8,3.);
#22=IFCSHAPEREPRESENTATION(#3,'Body','SweptSolid',(#21));
#23=IFCPRODUCTDEFINITIONSHAPE($,$,(#22));
#24=IFCSLAB('b',#2,'Slab',$,$,#15,#23,$,$);
#25=IFCRELCONTAINEDINSPATIALSTRUCTURE('c',#2,$,$,(#24),#13);
ENDSEC;
END-ISO-10303-21;
)";
}

TEST_CASE("An IFC building keeps its own coordinates, wherever on the map it is", "[assimp]") {
    const V3d middle(500000.1, 5400000.1, 0);
    for (const std::string& bytes : {ifc_building("500000.1,5400000.1,0.", "0.,0.,0."),
                                     ifc_building("0.,0.,0.", "5400000.1,-500000.1,0.")}) {
        const Scene scene = read_cleanly(bytes, "no extension");
        CHECK((scene.format == "ifc" && scene.up_axis == UpAxis::z));
        check_placed_bounds(scene, middle - V3d(2, 1, 0), middle + V3d(2, 1, 3));
    }
    const std::string archive = zipped({{"house.ifc", ifc_building("10.,0.,0.", "0.,0.,0.")}});
    check_placed_bounds(read_cleanly(archive, "a.ifczip"), {8, -1, 0}, {12, 1, 3});
}

TEST_CASE("AC3D surfaces are smooth up to their object's crease angle", "[assimp]") {
    const auto normal_on_ridge = [](const std::string& crease, const std::string& flags) {
        const Scene scene = read_cleanly(
            "AC3Db\nMATERIAL \"a\" rgb 1 1 1 amb 0 0 0 emis 0 0 0 spec 0 0 0 shi 0 trans 0\nOBJECT "
            "world\nkids 1\n"
            "OBJECT poly\nname \"Roof top\"\ncrease " +
                crease + "\nnumvert 4\n0 0 1\n0 1 1\n-2 0 0\n2 0 0\nnumsurf 2\nSURF " + flags +
                "\nmat 0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\nSURF " + flags +
                "\nmat 0\nrefs 3\n1 0 0\n0 0 0\n3 0 0\nkids 0\n",
            "a.ac");
        CHECK(scene.root.placements.at(0).name == "Roof top");
        return required_surface_at(scene, {0, 0.5, 1}).normal;
    };
    CHECK(normal_on_ridge("60", "0x10").z == Approx(1));
    CHECK(normal_on_ridge("45", "0x10").z == Approx(0.894427));
    CHECK(normal_on_ridge("60", "0x20") == V3f(0));
}

TEST_CASE("Assimp gets the files that a scene names from the library", "[assimp]") {
    const TempFolder folder;
    write_file(
        folder / "Card.LWO",
        "FORM" + sized("LWOB"
                       "PNTS" +
                       sized(floats({0, 0, 0, 2, 0, 0, 0, 3, 0})) + "SRFS" + sized(std::string("a\0", 2)) +
                       "POLS" + sized(u16(3) + u16(0) + u16(1) + u16(2) + u16(1)) + "SURF" +
                       sized(std::string("a\0", 2) + "COLR" + u16(4) + u32(0xFF000000))));
    const Scene scene =
        read_cleanly(R"(<irr_scene><node type="mesh"><attributes><string name="Mesh" value="card.lwo"/>
        <vector3d name="Position" value="0, 0, 5"/></attributes></node></irr_scene>)",
                     folder / "a.irr");
    check_placed_bounds(scene, {0, 0, -5}, {2, 3, -5});
    CHECK(scene.files.back().filename() == "Card.LWO");
    std::filesystem::create_directory(folder / "download");
    const Outcome confined = try_reading(R"(<irr_scene><node type="cube"/><node type="mesh"><attributes>
        <string name="Mesh" value="../Card.LWO"/></attributes></node></irr_scene>)",
                                         folder / "download/a.irr");
    CHECK((placed_triangle_count(confined.scene) == 12 && mentions(confined.warnings, "allow")));
    const std::string only_model = R"(<irr_scene><node type="mesh"><attributes>
        <string name="Mesh" value="../Card.LWO"/></attributes></node></irr_scene>)";
    CHECK(mentions(try_reading(only_model, folder / "download/a.irr").error, "allow"));
    check_color_at(read_cleanly(file_contents(folder / "Card.LWO"), "no extension"), {0.5, 0.5, 0},
                   {1, 0, 0});
}

}  // namespace
}  // namespace raykiln::test

#include <map>

#include "io/surface_probe.h"
#include "support/archives.h"

namespace raykiln::test {
namespace {

/// The triangle (0, 0), (4, 0), (0, 4), with these attributes.
std::string threemf_mesh(const std::string& attributes = "") {
    return R"(<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x=" 4 " y="0" z="0"/><vertex x="0" y="4e0" z="0"/>
        </vertices><triangles><triangle v1="0" v2="1" v3="2" )" +
           attributes + "/></triangles></mesh>";
}

std::string threemf_model(const std::string& resources,
                          const std::string& build = R"(<item objectid="1"/>)") {
    return R"(<?xml version="1.0"?><model unit="millimeter"><resources>)" + resources +
           "</resources><build>" + build + "</build></model>";
}

Outcome read_threemf(const std::string& model, std::vector<ZippedFile> parts = {}) {
    parts.push_back({"3D/3dmodel.model", model});
    return try_reading(zipped(parts), "a.3mf");
}

Scene clean_threemf(const std::string& model, const std::vector<ZippedFile>& parts = {}) {
    const Outcome outcome = read_threemf(model, parts);
    require_clean(outcome);
    return outcome.scene;
}

std::vector<ZippedFile> bambu_parts(const std::string& settings = "") {
    return {{"Metadata/project_settings.config",
             R"({"filament_colour": ["#FF0000", "#00FF00FF", "#0000FF", "#FFFFFF"]})"},
            {"Metadata/model_settings.config", "<config>" + settings + "</config>"}};
}

TEST_CASE("3MF components in other parts are placed as instances, in the root's unit", "[3mf]") {
    const std::string root = threemf_model(
        R"(<object id="1" name="pair"><components><component p:path="/3D/Objects/a%20b.model" objectid="1"/>
           <component q:path="/3d/objects/a b.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 7"/></components></object>)",
        R"(<item objectid="1" transform="1 0 0 0 1 0 0 0 1 5400000.25 0 0"/>)");
    const std::string part = with_all(
        threemf_model(R"(<object id="1" name="card">)" + threemf_mesh() + "</object>", ""), "milli", "centi");
    const Scene scene = read_cleanly(
        zipped({{"_rels/.rels", R"(<Relationships><Relationship Target="/x.png" Type="a/thumbnail"/>
                         <Relationship Target="/main.model" Type="a/3dmodel"/></Relationships>)"},
                {"main.model", root},
                {"3D/Objects/a b.model", part}}),
        "no extension");
    CHECK((scene.format == "3mf" && scene.up_axis == UpAxis::z && scene.meshes.size() == 1));
    CHECK((scene.meshes[0].name == "card" && scene.root.placements.at(0).name == "pair"));
    check_placed_bounds(scene, {5399960.25, 0, 0}, {5400040.25, 40, 7});
}

TEST_CASE("3MF vertices far from the origin keep their precision, and a flat scale its faces", "[3mf]") {
    const std::string mesh =
        with_all(with_all(threemf_mesh(), R"(y="0")", R"(y="5400000.1")"), "4e0", "5400000.2");
    const Scene scene =
        clean_threemf(threemf_model(R"(<object id="1">)" + mesh + "</object>",
                                    R"(<item objectid="1" transform="1 0 0 0 1 0 0 0 0 0 0 0"/>)"));
    check_placed_bounds(scene, {0, 5400000.1, 0}, {4, 5400000.2, 0});
}

TEST_CASE("3MF properties give colours from sRGB, by object, triangle and corner", "[3mf]") {
    const std::string groups = R"(
        <basematerials id="5"><base name="Brick" displaycolor="#C82828"/><base name="Sky" displaycolor="#0000ff00"/></basematerials>
        <m:colorgroup id="6"><m:color color="#FF0000"/><m:color color="#00FF00"/><m:color color="#FFFFFF33"/></m:colorgroup>
        <m:compositematerials id="7" matid="5" matindices="0 1"><m:composite values="0.25 0.25"/></m:compositematerials>
        <m:multiproperties id="8" pids="5 6"><m:multi pindices="1 2"/></m:multiproperties>)";
    const std::map<std::string, Rgb> colors{{"", {0.578F, 0.021F, 0.021F}},
                                            {R"(p1="1")", {0, 0, 1}},
                                            {R"(pid="6" p1="1")", {0, 1, 0}},
                                            {R"(pid="6" p1="0" p2="1" p3="2")", {0.75F, 0.5F, 0.25F}},
                                            {R"(pid="7" p1="0")", {0.289F, 0.0106F, 0.5106F}},
                                            {R"(pid="8" p1="0")", {0.2F, 0.2F, 1}}};
    for (const auto& [attributes, color] : colors) {
        const Scene scene = clean_threemf(threemf_model(groups + R"(<object id="1" pid="5" pindex="0">)" +
                                                        threemf_mesh(attributes) + "</object>"));
        check_color_at(scene, {1, 1, 0}, color);
        const Material& material = *required_surface_at(scene, {1, 1, 0}).material;
        CHECK(
            (material.alpha_mode == AlphaMode::opaque && (!attributes.empty() || material.name == "Brick")));
    }
}

TEST_CASE("A 3MF texture comes from the package, and its alpha makes no holes", "[3mf]") {
    const std::string model = threemf_model(
        R"(<m:texture2d id="2" path="/3D/Textures/t.tga" tilestyleu="mirror"/><m:texture2dgroup id="3" texid="2">
           <m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/><m:tex2coord u="0" v="2"/></m:texture2dgroup><object id="1">)" +
        threemf_mesh(R"(pid="3" p1="0" p2="1" p3="2")") + "</object>");
    const Scene scene =
        clean_threemf(model, {{"3D/Textures/t.tga", targa_file(2, {{255, 0, 0, 255}, {0, 0, 0, 0}})}});
    const SurfacePoint point = required_surface_at(scene, {1, 1, 0});
    const auto& texture = std::get<ImageTexture>(scene.textures.at(point.material->base_color.texture));
    CHECK((point.uv == V2f(0.25F, 0.5F) && point.material->alpha_mode == AlphaMode::opaque));
    CHECK((texture.image != nullptr && texture.srgb && texture.wrap_u == Wrap::mirror));
    CHECK(mentions(read_threemf(model).warnings, "'/3D/Textures/t.tga' is missing"));
}

TEST_CASE("Bambu Studio's parts have their filaments, and only its solids are shown", "[3mf]") {
    std::string components;
    for (const char* z : {"0", "1", "2", "3"}) {
        components +=
            R"(<component objectid="9" transform="1 0 0 0 1 0 0 0 1 0 0 )" + std::string(z) + R"("/>)";
    }
    const Outcome outcome = read_threemf(
        threemf_model(R"(<object id="9">)" + threemf_mesh() + R"(</object><object id="1"><components>)" +
                      components + "</components></object>"),
        bambu_parts(R"(<object id="1"><metadata key="name" value="Boat"/><metadata key="extruder" value="2"/>
            <part id="9" subtype="normal_part"><metadata key="name" value="Hull"/></part>
            <part id="9" subtype="normal_part"><metadata key="extruder" value="3"/></part>
            <part id="9" subtype="modifier_part"/><part id="9" subtype="negative_part"/></object>)"));
    CHECK((mentions(outcome.warnings, "negative part") && placed_triangle_count(outcome.scene) == 2));
    check_color_at(outcome.scene, {1, 1, 0}, {0, 1, 0});
    check_color_at(outcome.scene, {1, 1, 1}, {0, 0, 1});
    CHECK((outcome.scene.root.placements.at(0).name == "Boat" && outcome.scene.meshes.at(0).name == "Hull"));
}

TEST_CASE("PrusaSlicer's volumes are ranges of triangles, and Cura's modifiers are left out", "[3mf]") {
    const std::string mesh = with_all(
        with_all(threemf_mesh(), "</vertices>",
                 R"(<vertex x="4" y="4" z="0"/><vertex x="0" y="0" z="9"/></vertices>)"),
        "</triangles>", R"(<triangle v1="1" v2="3" v3="2"/><triangle v1="0" v2="1" v3="4"/></triangles>)");
    const Scene scene = clean_threemf(
        threemf_model(R"(<object id="1">)" + mesh + R"(</object><object id="2"><metadatagroup>
                          <metadata name="cura:infill_mesh">True</metadata></metadatagroup>)" +
                          mesh + "</object>",
                      R"(<item objectid="1"/><item objectid="2"/>)"),
        {{"Metadata/Slic3r_PE.config",
          "; extruder_colour = \"\";#0000FF\r\n; filament_colour = #FF0000;#00FF00\r\n"},
         {"Metadata/Slic3r_PE_model.config", R"(<config><object id="1"><volume firstid="0" lastid="0"/>
              <volume firstid="1" lastid="1"><metadata key="extruder" value="2"/></volume><volume firstid="2" lastid="2">
              <metadata key="volume_type" value="SupportBlocker"/></volume></object></config>)"}});
    check_placed_bounds(scene, {0, 0, 0}, {4, 4, 0});
    check_color_at(scene, {1, 1, 0}, {1, 0, 0});
    check_color_at(scene, {3, 3, 0}, {0, 0, 1});
}

TEST_CASE("Paint cuts a 3MF triangle as the slicer does", "[3mf]") {
    const auto painted = [](const std::string& attribute) {
        return read_threemf(threemf_model(R"(<object id="1">)" + threemf_mesh(attribute) + "</object>"),
                            bambu_parts());
    };
    const Rgb red(1, 0, 0);
    const Rgb green(0, 1, 0);
    const Rgb blue(0, 0, 1);
    check_color_at(painted(R"(paint_color="8")").scene, {1, 1, 0}, green);
    check_color_at(painted(R"(slic3rpe:mmu_segmentation="1C")").scene, {1, 1, 0}, Rgb(1));
    // Read from the left, a code lists the children in order and then the cut.
    const Scene quarters = painted(R"(paint_color="080C1C3")").scene;
    check_color_at(quarters, {0.5, 0.5, 0}, red);
    check_color_at(quarters, {3, 0.5, 0}, green);
    check_color_at(quarters, {0.5, 3, 0}, blue);
    check_color_at(quarters, {1.5, 1.5, 0}, Rgb(1));
    const Scene halves = painted(R"(paint_color="80C5")").scene;  // From the second corner.
    check_color_at(halves, {0.5, 3, 0}, green);
    check_color_at(halves, {0.5, 0.5, 0}, blue);
    const Scene thirds = painted(R"(paint_color="480C2")").scene;
    check_color_at(thirds, {0.5, 0.5, 0}, red);
    check_color_at(thirds, {2.5, 0.25, 0}, green);
    check_color_at(thirds, {0.5, 3, 0}, blue);
    // Each corner of a piece is a corner of the pieces beside it: the middle one is cut in four, the rest in
    // two.
    const Scene nested = painted(R"(paint_color="444888833")").scene;
    CHECK((placed_triangle_count(nested) == 10 && placed_area(nested) == Approx(8)));
    CHECK(mentions(painted(R"(paint_color="43")").warnings, "its code is damaged"));
}

TEST_CASE("A damaged or endless 3MF file is refused with its place", "[3mf]") {
    const std::string model = threemf_model(R"(<object id="1">)" + threemf_mesh() + "</object>");
    for (const TextFault& fault : std::vector<TextFault>{
             {"4e0", "4,5", "of '3D/3dmodel.model': expected a number as the y of 'vertex', but found '4,5'"},
             {R"(v3="2")", R"(v3="3")", "vertex index 3 is out of range"},
             {"</model>", "", "the XML is damaged"},
             {R"(objectid="1")", R"(objectid="2")", "no object with the id 2"},
             {R"(objectid="1")", R"(objectid="1" p:path="/b.model")", "'/b.model' is missing"},
             {R"(objectid="1")", R"(objectid="1" transform="1 2")", "2 numbers in place of 12"},
             {threemf_mesh(), R"(<components><component objectid="1"/></components>)",
              "a component of itself"}}) {
        const std::string error = read_threemf(with_all(model, fault.from, fault.to)).error;
        CAPTURE(error);
        CHECK(mentions(error, fault.message));
    }
    const auto doubling = [](int levels) {
        std::string objects;
        for (int id = 1; id <= levels; ++id) {
            const std::string next = R"(<component objectid=")" + std::to_string(id + 1) + R"("/>)";
            objects.append(R"(<object id=")" + std::to_string(id) + R"("><components>)")
                .append(next)
                .append(next);
            objects += "</components></object>";
        }
        return read_threemf(threemf_model(objects + R"(<object id=")" + std::to_string(levels + 1) + R"(">)" +
                                          threemf_mesh() + "</object>"));
    };
    CHECK(placed_triangle_count(doubling(10).scene) == 1024);
    CHECK(mentions(doubling(60).error, "limit"));
    CHECK(mentions(doubling(300).error, "deeper than the limit of 256"));
}

}  // namespace
}  // namespace raykiln::test

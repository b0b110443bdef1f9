#include <algorithm>
#include <cmath>

#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// From pairs of a name and its values.
std::string fbx_properties(const std::vector<std::pair<std::string, std::string>>& properties) {
    std::string text = "Properties70: {\n";
    for (const auto& [name, values] : properties) {
        text.append("P: \"").append(name).append(R"(", "", "", "", )").append(values).append("\n");
    }
    return text + "}\n";
}

/// Node 1 holds geometry 2: two triangles that meet in a ridge along y.
struct FbxText {
    std::string node{};
    std::string layers{};
    std::string objects{};
    std::string connections{};
    std::string parent = "0";
    std::string vertices = "0,0,0, 0,1,0, 1,0,-1, -1,0,-1";

    [[nodiscard]] std::string text() const {
        return "; FBX 7.4.0 project file\nObjects: {\nModel: 1, \"Model::house\", \"Mesh\" {\n" + node +
               "}\nGeometry: 2, \"Geometry::roof\", \"Mesh\" {\nVertices: *12 {\na: " + vertices +
               "\n}\nPolygonVertexIndex: *6 {\na: 0,2,-2, 0,1,-4\n}\n" + layers + "}\n" + objects +
               "}\nConnections: {\nC: \"OO\",1," + parent + "\nC: \"OO\",2,1\n" + connections + "}\n";
    }

    [[nodiscard]] Scene read(const std::filesystem::path& path = "a.fbx") const {
        const Outcome outcome = try_reading(text(), path);
        require_clean(outcome);
        return outcome.scene;
    }
};

std::string fbx_object(const std::string& type, int id, const std::string& subtype, const std::string& body) {
    return type + ": " + std::to_string(id) + ", \"" + type + "::n" + std::to_string(id) + "\", \"" +
           subtype + "\" {\n" + body + "}\n";
}

std::string fbx_layer(const std::string& kind, const std::string& mapping, const std::string& body) {
    return "LayerElement" + kind + ": 0 {\nMappingInformationType: \"" + mapping + "\"\n" + body + "\n}\n";
}

bool places_at(const FbxText& file, const V3d& point, const V3d& expected) {
    const V3d placed = point * place_meshes(file.read()).at(0).world_from_mesh;
    UNSCOPED_INFO("placed at " << placed);
    return placed.equalWithAbsError(expected, 1e-5);
}

Material fbx_material(const std::vector<std::pair<std::string, std::string>>& properties) {
    return FbxText{.objects = fbx_object("Material", 3, "", fbx_properties(properties)),
                   .connections = "C: \"OO\",3,1\n"}
        .read()
        .materials.at(0);
}

std::string fbx_seed(const std::string& name) {
    return file_contents(RAYKILN_SOURCE_DIR "/tests/fuzz/seeds/" + name);
}

std::string fbx_integer(std::uint64_t value, int size) {
    std::string bytes;
    for (int i = 0; i < size; ++i) {
        bytes += static_cast<char>(value >> (8 * i));
    }
    return bytes;
}

/// A record of a binary file.
struct FbxNode {
    std::string name;
    std::string values{};
    std::vector<FbxNode> children{};
};

void append_fbx_records(std::string& file, const std::vector<FbxNode>& records, int width) {
    for (const FbxNode& record : records) {
        const std::size_t start = file.size();
        file += fbx_integer(0, width) + fbx_integer(1, width) + fbx_integer(record.values.size(), width) +
                fbx_integer(record.name.size(), 1) + record.name + record.values;
        append_fbx_records(file, record.children, width);
        file.replace(start, static_cast<std::size_t>(width), fbx_integer(file.size(), width));
    }
    file.append(3 * static_cast<std::size_t>(width) + 1, '\0');
}

/// One triangle. `vertices` is the value of that record.
std::string binary_fbx(std::uint32_t version, const std::string& vertices) {
    const auto id = [](std::uint64_t number) { return "L" + fbx_integer(number, 8); };
    const auto text = [](const std::string& letters) {
        return "S" + fbx_integer(letters.size(), 4) + letters;
    };
    const std::string corners = "I" + fbx_integer(0, 4) + "Y" + fbx_integer(1, 2) + "I" + fbx_integer(~2U, 4);
    std::string file = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + fbx_integer(version, 4);
    append_fbx_records(
        file,
        {{"Objects",
          "",
          {{"Model", id(1) + text({"leaf\0\1Model", 11}) + text("Mesh")},
           {"Geometry",
            id(2) + text("") + text("Mesh"),
            {{"Vertices", vertices}, {"PolygonVertexIndex", corners}}}}},
         {"Connections", "", {{"C", text("OO") + id(1) + id(0)}, {"C", text("OO") + id(2) + id(1)}}}},
        version >= 7500 ? 8 : 4);
    return file;
}

TEST_CASE("An ASCII FBX file reads the same however it is saved", "[fbx]") {
    std::vector<std::string> texts =
        spellings_of(with_all(FbxText().text(), "; FBX 7.4.0 project file", ";note:{\""));
    texts.push_back(with_all(FbxText().text(), "0,1,0, ", "0,1, ; why: \"\n0,"));
    texts.push_back(with_all(
        FbxText{.node = R"(Properties70: { P: "Size", "Number", "", "AU",0,-1e-999,LARGEST })"}.text(),
        "LARGEST", "1.79769313486232e+308"));
    for (const std::string& text : texts) {
        CAPTURE(text);
        const Outcome outcome = try_reading(text, "a.FBX");
        require_clean(outcome);
        const Scene& scene = outcome.scene;
        CHECK((scene.format == "fbx" && placed_area(scene) == Approx(std::sqrt(2))));
        CHECK((scene.meshes.at(0).name == "roof" && scene.root.placements.at(0).name == "house"));
    }
}

TEST_CASE("Binary FBX files have offsets of 32 or 64 bits, and arrays that must hold what they declare",
          "[fbx]") {
    const auto array = [](std::uint32_t count, std::uint32_t encoding, const std::string& bytes) {
        return "f" + fbx_integer(count, 4) + fbx_integer(encoding, 4) + fbx_integer(bytes.size(), 4) + bytes;
    };
    std::string numbers;
    for (const float number : {0.F, 0.F, 0.F, 2.F, 0.F, 0.F, 0.F, 3.F, 0.F}) {
        numbers += fbx_integer(std::bit_cast<std::uint32_t>(number), 4);
    }
    for (const std::uint32_t version : {7400U, 7700U}) {
        const Outcome outcome = try_reading(binary_fbx(version, array(9, 0, numbers)), "a");
        require_clean(outcome);
        CHECK((placed_area(outcome.scene) == 3 && outcome.scene.meshes.at(0).name == "leaf"));
    }
    CHECK(mentions(try_reading(binary_fbx(7400, array(12, 0, numbers)), "a").error,
                   "the 12 numbers that it declares"));
    CHECK(mentions(try_reading(binary_fbx(7400, array(9, 1, numbers)), "a").error, "an array is damaged"));
    CHECK(mentions(try_reading(binary_fbx(7400, array(0xFFFFFFFF, 1, numbers)), "a").error,
                   "the limit of 500 MB"));
}

TEST_CASE("FBX 6 keeps meshes in their nodes, and connects objects by name", "[fbx]") {
    const Outcome outcome = try_reading(R"(; FBX 6.1.0 project file
Objects: {
    Model: "Model::Card", "Mesh" {
        Properties60: { Property: "Lcl Scaling", "Lcl Scaling", "A+",2,2,2 Property: "Wide", "Number", "A",50 }
        Shading: Y
        Vertices: 0,0,0,1,0,0
                  ,0,1,0
        PolygonVertexIndex: 0,1,-3
        Shape: "Wide" { Indexes: 1 Vertices: 2,0,0 }
    }
    Model: "Model::Producer Top", "Camera" { }
    Material: "Material::Red", "" { Properties60: { Property: "DiffuseColor", "ColorRGB", "",1,0,0 } }
    GlobalSettings: { Properties60: { Property: "UpAxis", "int", "",2 } }
}
Connections: {
    Connect: "OO", "Model::Card", "Model::Scene"
    Connect: "OO", "Model::Producer Top", "Model::Scene"
    Connect: "OO", "Material::Red", "Model::Card"
})",
                                        "a.fbx");
    require_clean(outcome);
    const Scene& scene = outcome.scene;
    CHECK((placed_area(scene) == 4 && scene.up_axis == UpAxis::z && scene.cameras.empty()));
    CHECK((scene.materials.at(0).name == "Red" && scene.materials[0].base_color.factor == Rgb(1, 0, 0)));
}

TEST_CASE("An FBX node is scaled and turned about its pivots", "[fbx]") {
    const auto moves = [](const std::vector<std::pair<std::string, std::string>>& properties, const V3d& to) {
        return places_at({.node = fbx_properties(properties)}, {1, 2, 3}, to);
    };
    CHECK(moves({{"Lcl Translation", "10,0,0"}, {"Lcl Rotation", "0,0,90"}, {"Lcl Scaling", "2,1,1"}},
                {8, 2, 3}));
    CHECK(moves({{"Lcl Rotation", "90,0,90"}}, {3, 1, 2}));
    CHECK(moves({{"Lcl Rotation", "90,0,90"}, {"RotationOrder", "5"}}, {-2, -3, 1}));
    CHECK(moves({{"Lcl Rotation", "0,0,90"}, {"PreRotation", "90,0,0"}}, {-2, -3, 1}));
    CHECK(moves({{"Lcl Rotation", "0,0,90"}, {"PostRotation", "-90,0,0"}}, {3, 1, 2}));
    CHECK(moves({{"PreRotation", "90,0,0"}, {"RotationActive", "0"}}, {1, 2, 3}));
    CHECK(moves({{"Lcl Rotation", "0,0,90"}, {"RotationPivot", "1,0,0"}, {"RotationOffset", "0,0,1"}},
                {-1, 0, 4}));
    CHECK(
        moves({{"Lcl Scaling", "2,2,2"}, {"ScalingPivot", "1,0,0"}, {"ScalingOffset", "0,1,0"}}, {1, 5, 6}));
    CHECK(moves({{"GeometricTranslation", "1,0,0"}, {"GeometricScaling", "1,3,1"}, {"Lcl Scaling", "2,1,1"}},
                {4, 6, 3}));
}

TEST_CASE("An FBX node inherits its parent's scale in one of three ways, and never its geometric transform",
          "[fbx]") {
    const std::string parent = fbx_object(
        "Model", 3, "Null", fbx_properties({{"Lcl Scaling", "2,1,1"}, {"GeometricTranslation", "9,9,9"}}));
    for (const auto& [type, expected] :
         std::vector<std::pair<std::string, V3d>>{{"0", {1, 2, 0}}, {"1", {0, 1, 0}}, {"2", {1, 1, 0}}}) {
        const std::string node =
            fbx_properties({{"Lcl Translation", "1,0,0"}, {"Lcl Rotation", "0,0,90"}, {"InheritType", type}});
        CHECK(places_at({.node = node, .objects = parent, .connections = "C: \"OO\",3,0\n", .parent = "3"},
                        {1, 1, 0}, expected));
    }
}

TEST_CASE("An FBX object takes what it leaves out from its type's template", "[fbx]") {
    const std::string definitions = R"(Definitions: { ObjectType: "Model" { PropertyTemplate: "FbxNode" {)" +
                                    fbx_properties({{"Lcl Scaling", "3,3,3"}}) + "} } }";
    CHECK(placed_area(try_reading(FbxText().text() + definitions, "a.fbx").scene) ==
          Approx(9 * std::sqrt(2)));
}

TEST_CASE("FBX coordinates far from the origin keep their precision", "[fbx]") {
    const Scene scene =
        FbxText{.node = fbx_properties({{"Lcl Translation", "500000.01,0,0"}}),
                .vertices = "0,5400000.2,0, 0,5400000.3,0, 0.1,5400000.2,-0.1, -0.1,5400000.2,-0.1"}
            .read();
    CHECK(placed_area(scene) == Approx(0.01 * std::sqrt(2)));
    CHECK(placed_bounds(scene).min.equalWithAbsError({499999.91, 5400000.2, -0.1}, 1e-5));
}

TEST_CASE("FBX nodes share a mesh unless their materials differ, and hidden ones are left out", "[fbx]") {
    FbxText file{
        .objects = fbx_object("Model", 3, "Mesh", "") + fbx_object("Model", 4, "Mesh", "") +
                   fbx_object("Material", 5, "", ""),
        .connections = "C: \"OO\",3,0\nC: \"OO\",4,1\nC: \"OO\",2,3\nC: \"OO\",2,4\nC: \"OO\",5,3\n"};
    const Scene scene = file.read();
    CHECK((placed_triangle_count(scene) == 6 && scene.meshes.size() == 2));
    CHECK(scene.materials.at(scene.meshes.at(1).materials.at(0)).name == "n5");
    file.node = fbx_properties({{"Visibility", "0"}});
    CHECK(placed_triangle_count(file.read()) == 2);
}

TEST_CASE("FBX layers reach the corners in every mapping, directly or through indices", "[fbx]") {
    const auto us_of = [](const std::string& mapping, const std::string& indices) {
        const std::string reference =
            indices.empty() ? "" : "ReferenceInformationType: \"IndexToDirect\"\nUVIndex: " + indices;
        const Mesh mesh =
            FbxText{.layers = fbx_layer("UV", mapping, "UV: 1,0,2,0,3,0,4,0,5,0,6,0\n" + reference)}
                .read()
                .meshes.at(0);
        std::string digits;
        for (const Triangle& triangle : mesh.triangles) {
            for (const std::uint32_t vertex : triangle) {
                digits += std::to_string(static_cast<int>(mesh.uvs.at(vertex).x));
            }
        }
        return digits;
    };
    CHECK(us_of("ByPolygonVertex", "") == "123456");
    CHECK(us_of("ByPolygonVertex", "5,4,3,2,1,-1") == "654320");
    CHECK(us_of("ByVertice", "") == "132124");
    CHECK(us_of("ByControlPoint", "3,2,1,0") == "423431");
    CHECK(us_of("ByPolygon", "") == "111222");
    CHECK(us_of("ByPolygon", "4,2") == "555333");
    CHECK(us_of("AllSame", "1") == "222222");
}

TEST_CASE("FBX meshes without normals are smooth where their groups or edges say", "[fbx]") {
    const auto ridge_normal = [](const std::string& mapping, const std::string& values) {
        return FbxText{.layers =
                           "Edges: 0,1,2,4,5\n" + fbx_layer("Smoothing", mapping, "Smoothing: " + values)}
            .read()
            .meshes.at(0)
            .normals.at(0);
    };
    const V3f flat = V3f(1, 0, 1).normalized();
    CHECK(ridge_normal("ByPolygon", "3,6").equalWithAbsError({0, 0, 1}, 1e-6F));
    CHECK(ridge_normal("ByPolygon", "1,6").equalWithAbsError(flat, 1e-6F));
    CHECK(ridge_normal("ByEdge", "0,0,1,0,0").equalWithAbsError({0, 0, 1}, 1e-6F));
    CHECK(ridge_normal("ByEdge", "1,1,0,1,1").equalWithAbsError(flat, 1e-6F));
}

TEST_CASE("An FBX blend shape passes through its in-between shapes", "[fbx]") {
    for (const auto& [percent, top] :
         std::vector<std::pair<std::string, double>>{{"0", 1}, {"25", 2}, {"75", 7}}) {
        const Scene scene =
            FbxText{.objects = fbx_object("Deformer", 3, "BlendShape", "") +
                               fbx_object("Deformer", 4, "BlendShapeChannel",
                                          "FullWeights: 50,100\nDeformPercent: " + percent) +
                               fbx_object("Geometry", 5, "Shape", "Indexes: 1\nVertices: 0,2,0") +
                               fbx_object("Geometry", 6, "Shape", "Indexes: 1\nVertices: 0,10,0"),
                    .connections = "C: \"OO\",3,2\nC: \"OO\",4,3\nC: \"OO\",5,4\nC: \"OO\",6,4\n"}
                .read();
        CHECK(placed_bounds(scene).max.y == top);
    }
}

TEST_CASE("The Phong and physically based materials of Maya and 3ds Max", "[fbx]") {
    const Material phong = fbx_material({{"DiffuseColor", "1,0.5,0"},
                                         {"DiffuseFactor", "0.5"},
                                         {"SpecularColor", "0.5,0.5,0.5"},
                                         {"ShininessExponent", "30"},
                                         {"ReflectionFactor", "0.5"},
                                         {"TransparentColor", "0.25,0.25,0.25"},
                                         {"TransparencyFactor", "1"}});
    CHECK((phong.base_color.factor == Rgb(0.5F, 0.25F, 0) && phong.roughness.factor == 0.5F &&
           phong.specular.factor == 1));
    CHECK((phong.metallic.factor == 0 && phong.opacity.factor == 0.75F));
    for (const std::vector<std::pair<std::string, std::string>>& properties :
         std::vector<std::vector<std::pair<std::string, std::string>>>{
             {{"Maya|baseColor", "1,0.5,0"}, {"Maya|metalness", "0.75"}, {"Maya|specularRoughness", "0.25"}},
             {{"Maya|base_color", "1,0.5,0"}, {"Maya|metallic", "0.75"}, {"Maya|roughness", "0.25"}},
             {{"3dsMax|Parameters|base_color", "1,0.5,0,1"},
              {"3dsMax|Parameters|metalness", "0.75"},
              {"3dsMax|Parameters|roughness", "0.75"},
              {"3dsMax|Parameters|roughness_inv", "1"}},
             {{"3dsMax|main|basecolor", "1,0.5,0,1"},
              {"3dsMax|main|metalness", "0.75"},
              {"3dsMax|main|roughness", "0.25"},
              {"3dsMax|main|useGlossiness", "2"}}}) {
        CAPTURE(properties[0].first);
        const Material material = fbx_material(properties);
        CHECK((material.base_color.factor == Rgb(1, 0.5F, 0) && material.metallic.factor == 0.75F &&
               material.roughness.factor == 0.25F));
    }
}

TEST_CASE("FBX textures keep their coordinates and transform, and all their files are noted", "[fbx]") {
    const TempFolder folder;
    write_file(folder / "gloss.tga", targa_file(1, {{55, 55, 55, 255}}));
    write_file(folder / "unused.tga", "");
    const auto uvs = [](const std::string& name, const std::string& values) {
        return fbx_layer("UV", "AllSame", "Name: \"" + name + "\"\nUV: " + values);
    };
    const Scene scene =
        FbxText{
            .layers = uvs("a", "1,1") + uvs("b", "2,2") + uvs("c", "3,3"),
            .objects =
                fbx_object("Material", 3, "",
                           fbx_properties(
                               {{"3dsMax|main|basecolor", "1,0,0"}, {"3dsMax|main|useGlossiness", "1"}})) +
                fbx_object(
                    "Texture", 4, "",
                    "FileName: \"C:\\art\\gloss.tga\"\n" + fbx_properties({{"UVSet", "\"c\""},
                                                                           {"WrapModeV", "1"},
                                                                           {"Scaling", "2,3,1"},
                                                                           {"Translation", "0.5,0,0"}})) +
                fbx_object("Texture", 5, "", "RelativeFilename: \"gone.ppm\"\n") +
                fbx_object("Video", 6, "Clip",
                           "RelativeFilename: \"gone.ppm\"\nContent: ,\n\"UDYgMSAx\",\n\"IDI1NQphYmM=\"\n") +
                fbx_object("Video", 7, "Clip", "RelativeFilename: \"unused.tga\"\n"),
            .connections =
                "C: \"OO\",3,1\nC: \"OP\",4,3,\"3dsMax|main|roughness_map\"\nC: "
                "\"OP\",5,3,\"3dsMax|main|base_color_map\"\n"}
            .read(folder / "a.fbx");
    const auto first_texel = [](const ImageTexture& texture) {
        return std::get<std::vector<std::uint8_t>>(texture.image->texels).at(0);
    };
    const Material& material = scene.materials.at(0);
    const auto& roughness = std::get<ImageTexture>(scene.textures.at(material.roughness.texture));
    CHECK((first_texel(roughness) == 200 && roughness.second_uvs &&
           scene.meshes.at(0).second_uvs.at(0) == V2f(3)));
    CHECK((roughness.wrap_u == Wrap::repeat && roughness.wrap_v == Wrap::clamp &&
           V2f(1, 1) * roughness.image_from_uv == V2f(2.5F, 3)));
    CHECK(first_texel(std::get<ImageTexture>(scene.textures.at(material.base_color.texture))) == 'a');
    CHECK(std::ranges::any_of(scene.files, [](const auto& path) { return path.filename() == "unused.tga"; }));
}

TEST_CASE("An FBX camera looks along x or at its target, and a light down y", "[fbx]") {
    const auto scene_with = [](const std::string& type,
                               const std::vector<std::pair<std::string, std::string>>& settings,
                               const std::string& more = "") {
        return FbxText{
            .objects = fbx_object("Model", 3, type, fbx_properties({{"Lcl Translation", "-9,1,0"}})) +
                       fbx_object("NodeAttribute", 4, type, fbx_properties(settings)),
            .connections = "C: \"OO\",3,0\nC: \"OO\",4,3\n" + more}
            .read();
    };
    const Camera vertical =
        scene_with("Camera", {{"ApertureMode", "2"}, {"FieldOfView", "30"}}).cameras.at(0);
    CHECK((vertical.name == "n3" && vertical.fov_degrees == Approx(30) && vertical.look_at.y == 1));
    const Camera aimed = scene_with("Camera",
                                    {{"ApertureMode", "3"},
                                     {"FocalLength", "25.4"},
                                     {"FilmWidth", "4"},
                                     {"AspectWidth", "200"},
                                     {"AspectHeight", "100"}},
                                    "C: \"OP\",1,3,\"LookAtProperty\"\n")
                             .cameras.at(0);
    CHECK((aimed.fov_degrees == Approx(90) &&
           V3d(aimed.look_at - aimed.eye).normalized().equalWithAbsError(V3d(9, -1, 0).normalized(), 1e-6)));
    const auto spot = std::get<SpotLight>(
        scene_with("Light", {{"LightType", "2"}, {"OuterAngle", "60"}}).root.lights.at(0));
    CHECK((spot.direction == V3f(0, -1, 0) && spot.position == V3f(-9, 1, 0) &&
           spot.outer_degrees == Approx(30)));
}

TEST_CASE("Damage in an FBX file is an error or a warning, and never misread", "[fbx]") {
    const std::string text = FbxText().text();
    std::string deep;
    for (int i = 0; i < 100; ++i) {
        deep += "a: {";
    }
    check_faults(text, "a.fbx", &Outcome::error,
                 {{"0,1,0, ", "0,1x,0, ", "line 7: '1x' is not a number"},
                  {"0,1,0, ", "0,1, ", "line 6: 'Vertices' declares '12' numbers, but has 11"},
                  {"0,1,-4", "0,1,-5", "line 9: vertex 4 is out of range"},
                  {"0,1,-4", "0,1.5,-4", "line 10: 1.5 is not a whole number"},
                  {"2,1\n}", "2,1\n", "nothing closes the record 'Connections'"},
                  {"Objects: {", "Objects: {}}", "line 2: this '}' closes no record"},
                  {"Objects: {", deep, "the limit of 64"},
                  {"Connections", "Others", "truncated or older"},
                  {"\"OO\",1,0", "\"OO\",1,1", "no faces"}});
    check_faults(
        text, "a.fbx", &Outcome::warnings,
        {{"0,1,-4", "0,1,3", "closed the last polygon"},
         {"1,0,-1, -1", "1,0,-1, nan", "dropped a face"},
         {"\"OO\",1,0", R"("OO",1,0 C: "OO",1,1)", "several parents"},
         {"Vertices:", fbx_layer("Normal", "ByPolygon", "Normals: 0,0,1") + "Vertices:",
          "has no value for a corner"},
         {"Vertices:", fbx_layer("Normal", "ByMagic", "Normals: 0,0,1") + "Vertices:", "'ByMagic'"}});
    check_mutations(fbx_seed("fbx-ascii.fbx"), "a.fbx", 500);
    check_mutations(fbx_seed("fbx-binary.fbx"), "a.fbx", 200);
}

}  // namespace
}  // namespace raykiln::test

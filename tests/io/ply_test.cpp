#include <algorithm>
#include <random>

#include "io/surface_probe.h"
#include "raykiln/scene/placement.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

std::string ply_header(const std::string& format, const std::string& vertices = "4",
                       const std::string& faces = "2") {
    return "ply\nformat " + format + " 1.0\ncomment a square\nelement vertex " + vertices +
           "\nproperty float x\nproperty float y\nproperty float z\nelement face " + faces +
           "\nproperty list uchar int vertex_indices\nend_header\n";
}

std::string ascii_square() { return ply_header("ascii") + "0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 2 3 0\n3 0 1 2\n"; }

std::string binary_square(bool big_endian, float first_x = 0) {
    const auto ordered = [&](std::string words) {
        for (auto word = words.begin(); !big_endian && word != words.end(); word += 4) {
            std::reverse(word, word + 4);
        }
        return words;
    };
    return ply_header(big_endian ? "binary_big_endian" : "binary_little_endian") +
           ordered(floats({first_x, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0})) + u8(3) +
           ordered(u32(2) + u32(3) + u32(0)) + u8(3) + ordered(u32(0) + u32(1) + u32(2));
}

TEST_CASE("Every spelling of a PLY file gives the same mesh", "[ply]") {
    const std::string text = ascii_square();
    for (const std::string& bytes :
         {text, binary_square(true), binary_square(false), with_all(text, "\n1 1", "\n+1.0 10e-1"),
          with_all(text, "vertex_indices", "vertex_index"), with_all(text, "uchar int", "uint64 int64"),
          with_all(binary_square(true), "\n", "\r\n"),
          with_all(text, "end_header", "element edge 1\nproperty list int int ends\nend_header") +
              "2 0 1\n"}) {
        const Outcome outcome = try_reading(bytes, "a.ply");
        CAPTURE(bytes);
        require_clean(outcome);
        CHECK(outcome.scene.format == "ply");
        CHECK(outcome.scene.meshes.at(0).positions ==
              std::vector<V3f>{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}});
        CHECK(outcome.scene.meshes.at(0).triangles == std::vector<Triangle>{{2, 3, 0}, {0, 1, 2}});
    }
}

TEST_CASE("A binary PLY body may start with any byte", "[ply]") {
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
        const auto x = std::bit_cast<float>(0x3F800000 + byte);
        const std::string header = ply_header("binary_little_endian");
        const std::string body = binary_square(false, x).substr(header.size());
        for (const std::string line_end : {"\n", "\r\n", "\r"}) {
            const Outcome outcome = try_reading(with_all(header, "\n", line_end) + body, "a.ply");
            REQUIRE(outcome.scene.meshes.at(0).positions.at(0).x == x);
        }
    }
}

TEST_CASE("PLY normals, texture coordinates and concave faces", "[ply]") {
    const Outcome outcome = try_reading(
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty short "
        "z\nproperty uchar red\n"
        "property float s\nproperty float t\nproperty float nx\nproperty float ny\nproperty float nz\n"
        "element face 3\nproperty int flags\nproperty list uchar uint vertex_indices\nend_header\n"
        "0 0 0 9 0 0 0 0 1\n2 1 0 9 0.25 0.75 0 1 2\n0 2 0 9 0 0 0 0 1\n1 1 0 9 0 0 0 0 1\n7 0\n7 2 0 1\n7 4 "
        "0 1 2 3\n",
        "a.ply");
    CHECK(outcome.scene.meshes.at(0).uvs.at(1) == V2f(0.25F, 0.75F));
    CHECK(outcome.scene.meshes.at(0).normals.at(1) == V3f(0, 1, 2));
    CHECK(placed_area(outcome.scene) == 1);
    CHECK(outcome.warnings == "a.ply: dropped a face with fewer than three corners (2 times)\n");
}

TEST_CASE("PLY vertices and faces keep their colours and textures", "[ply]") {
    const auto square = [](const std::string& vertex_properties, const std::string& vertex_values,
                           const std::string& face_properties, const std::string& first,
                           const std::string& second) {
        std::string text = with_all(ply_header("ascii"), "element face", vertex_properties + "element face");
        text = with_all(text, "end_header", face_properties + "end_header");
        text += with_all("0 0 0\n1 0 0\n1 1 0\n0 1 0\n", "\n", vertex_values + "\n");
        return try_reading(text + "3 2 3 0 " + first + "\n3 0 1 2 " + second, "a.ply").scene;
    };
    const std::string bytes = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    for (const Scene& scene :
         {square(bytes, " 255 51 0", "", "", ""),
          square(with_all(bytes, "uchar", "float"), " 1 0.2 0", "", "", ""),
          square("property uchar r\nproperty uchar g\nproperty uchar b\n", " 255 51 0", "", "", ""),
          square("", "", bytes, "0 0 0", "255 51 0")}) {
        const Mesh& mesh = scene.meshes.at(0);
        const Rgba color = mesh.colors.at(mesh.triangles.at(1)[0]);
        CHECK((color.r == 1 && color.g == Approx(0.033105) &&
               scene.materials.at(0).base_color.factor == Rgb(1)));
    }
    const Scene scan = square("comment TextureFile a.png\ncomment TextureFile b c.png\n", "",
                              "property list uchar float texcoord\nproperty int texnumber\n",
                              "6 0 0 0 0 0 0 0", "6 1 2 3 4 5 6 1");
    const Mesh& mesh = scan.meshes.at(0);
    CHECK(mesh.uvs.at(mesh.triangles.at(1)[1]) == V2f(3, 4));
    CHECK(std::get<ImageTexture>(scan.textures.at(scan.materials.at(mesh.materials.at(1)).base_color.texture))
              .path == "b c.png");
}

TEST_CASE("A PLY face with the texture number -1 has its colours and no texture", "[ply]") {
    const TempFolder folder;
    write_file(folder / "a.tga", targa_file(1, {{255, 0, 0, 255}}));
    const std::string textures =
        GENERATE("comment TextureFile a.tga\n", "comment TextureFile a.tga\ncomment TextureFile a.tga\n");
    const Scene scene = read_cleanly(
        "ply\nformat ascii 1.0\n" + textures +
            "element vertex 4\nproperty float x\nproperty float y\nproperty float z\nproperty uchar red\n"
            "property uchar green\nproperty uchar blue\nelement face 2\nproperty list uchar int "
            "vertex_indices\n"
            "property list uchar float texcoord\nproperty int texnumber\nend_header\n"
            "0 0 0 0 255 0\n1 0 0 0 255 0\n1 1 0 0 255 0\n0 1 0 0 255 0\n"
            "3 0 1 2 6 0 0 1 0 1 1 0\n3 2 3 0 6 0 0 0 0 0 0 -1\n",
        folder / "a.ply");
    const Mesh& mesh = scene.meshes.at(0);
    const auto color_of = [&](std::size_t face) {
        return scene.materials.at(mesh.materials.at(face)).base_color;
    };
    CHECK((color_of(0).texture < scene.textures.size() && mesh.colors.at(mesh.triangles[0][0]) == Rgba(1)));
    CHECK((color_of(1).texture == Material().base_color.texture && color_of(1).factor == Rgb(1)));
    CHECK(mesh.colors.at(mesh.triangles[1][0]) == Rgba(0, 1, 0, 1));
}

TEST_CASE("PLY triangle strips keep their winding", "[ply]") {
    const std::string text = with_all(ply_header("ascii", "5", "1"), "face", "tristrips") +
                             "0 1 0\n0 0 0\n1 1 0\n1 0 0\n2 1 0\n13 0 1 2 3 4 -1 1 -1 0 0 2 1 1\n";
    const Outcome outcome = try_reading(text, "a.ply");
    require_clean(outcome);
    CHECK(outcome.scene.meshes.at(0).triangles ==
          std::vector<Triangle>{{0, 1, 2}, {2, 1, 3}, {2, 3, 4}, {2, 0, 1}});
    check_faults(text, "a.ply", &Outcome::error,
                 {{"4 -1", "5 -1", "vertex index 5 is out of range"},
                  {"4 -1", "4 -2", "vertex index -2 is out of range"}});
    check_mutations(text, "a.ply", 500);
}

TEST_CASE("A PLY file may list its faces first", "[ply]") {
    const Outcome outcome = try_reading(
        "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int vertex_indices\nelement vertex 3\n"
        "property float z\nproperty float y\nproperty float x\nend_header\n3 0 1 2\n0 0 0\n0 0 2\n0 3 0\n");
    require_clean(outcome);
    CHECK(placed_bounds(outcome.scene).max == V3d(2, 3, 0));
}

TEST_CASE("A PLY error names the file, the place and the cause", "[ply]") {
    check_faults(
        ascii_square(), "a.PLY", &Outcome::error,
        {{"ply\n", "", "a.PLY: line 1: not a PLY file"},
         {"ascii", "utf8", "line 2: expected ascii, binary_little_endian or binary_big_endian"},
         {"vertex 4", "vertex -4", "line 4: expected a count"},
         {"face 2", "face 99999999999", "line 8: truncated: the 40 bytes after the header cannot hold"},
         {"face 2", "face 3", "line 16: truncated: the element 'face' of 3 rows ends after 2"},
         {"float y", "float w", "line 4: the vertices lack the property"},
         {"3 2 3 0", "3 2 4 0", "line 15: vertex index 4 is out of range"},
         {"3 2 3 0", "3 2 -1 0", "line 15: vertex index -1 is out of range"},
         {"3 2 3 0", "3 2 0.5 0", "line 15: vertex index 0.5 is out of range"},
         {"3 2 3 0", "100001 2 3 0", "line 15: corner count 100001 is out of range"},
         {"1 1 0", "1 1 0 1", "line 13: a line of the element 'vertex' of 4 rows has too many"}});
    check_faults(binary_square(true), "a.ply", &Outcome::error,
                 {{"vertex 4", "vertex 2000000000", "line 4: truncated: the 74 bytes after the header"},
                  {u32(3), u32(4), "byte 236: vertex index 4 is out of range"}});
}

bool names_a_place(const std::string& error) {
    return error.starts_with("a.ply: byte ") || error.starts_with("a.ply: line ");
}

TEST_CASE("A PLY file cut anywhere is an error", "[ply]") {
    const std::string text = ascii_square();
    for (const std::string& bytes : {text.substr(0, text.size() - 1), binary_square(false)}) {
        for (std::size_t size = 0; size < bytes.size(); ++size) {
            CAPTURE(size);
            REQUIRE(names_a_place(try_reading(bytes.substr(0, size), "a.ply").error));
        }
    }
}

TEST_CASE("A PLY file with a changed byte gives a mesh or an error with its place", "[ply]") {
    std::mt19937 random(1);
    for (int trial = 0; trial < 3000; ++trial) {
        std::string bytes = trial % 2 == 0 ? ascii_square() : binary_square(false);
        bytes.replace(random() % bytes.size(), 1, u8(static_cast<std::uint32_t>(random())));
        const Outcome outcome = try_reading(bytes, "a.ply");
        CAPTURE(trial, outcome.error);
        REQUIRE((outcome.scene.meshes.size() == 1 || names_a_place(outcome.error)));
    }
}

}  // namespace
}  // namespace raykiln::test

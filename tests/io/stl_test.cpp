#include <algorithm>

#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

std::string ascii_stl() {
    return "solid a b\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 0\n"
           "endloop\nendfacet\nendsolid a b\n";
}

std::string reversed_bytes(std::string bytes) {
    std::reverse(bytes.begin(), bytes.end());
    return bytes;
}

/// The same triangle, once for each attribute.
std::string binary_stl(std::string title, const std::vector<std::uint16_t>& attributes = {0}) {
    title.resize(80, ' ');
    std::string bytes = title + reversed_bytes(u32(static_cast<std::uint32_t>(attributes.size())));
    for (const std::uint16_t attribute : attributes) {
        for (const float value : std::array<float, 12>{0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 3, 0}) {
            bytes += reversed_bytes(floats({value}));
        }
        bytes += reversed_bytes(u16(attribute));
    }
    return bytes;
}

TEST_CASE("Every form of an STL file gives the same triangle", "[stl]") {
    for (const std::string& bytes :
         {ascii_stl(), binary_stl("solid"), binary_stl("PLY to STL"), binary_stl("{"),
          with_all(ascii_stl(), "vertex", "VERTEX"), with_all(ascii_stl(), "\n", " "),
          with_all(ascii_stl(), "normal 0 0 0", "normal -1.#IND00 nan 0"),
          with_all(ascii_stl(), "end", "End "), "solid\nendsolid\n" + ascii_stl()}) {
        CAPTURE(bytes);
        const Outcome outcome = try_reading(bytes, "a");
        require_clean(outcome);
        const Scene& scene = outcome.scene;
        CHECK((scene.format == "stl" && scene.up_axis == UpAxis::z && placed_area(scene) == 3));
        CHECK(scene.meshes.at(0).positions == std::vector<V3f>{{0, 0, 0}, {2, 0, 0}, {0, 3, 0}});
    }
}

TEST_CASE("A large binary STL file is known by its size", "[stl]") {
    const TempFolder folder;
    write_file(folder / "part", binary_stl("", std::vector<std::uint16_t>(2000)));
    Warnings warnings;
    CHECK(placed_triangle_count(read_scene(folder / "part", warnings)) == 2000);
}

TEST_CASE("A binary STL file may be coloured as VisCAM or as Magics does it", "[stl]") {
    struct Case {
        std::string title;
        std::vector<std::uint16_t> attributes;
        std::array<Rgb, 2> colors;
    };
    const std::string green = "part COLOR=" + u8(0) + u8(255) + u8(0) + u8(255);
    for (const Case& test :
         {Case{"", {0, 0x001F}, {Rgb(0.5F), Rgb(0.5F)}}, Case{"", {0, 0x801F}, {Rgb(0.5F), Rgb(0, 0, 1)}},
          Case{"", {0xFC00, 0x83E0}, {Rgb(1, 0, 0), Rgb(0, 1, 0)}},
          Case{green, {0, 0x8000}, {Rgb(0, 1, 0), Rgb(0, 1, 0)}},
          Case{green, {0x001F, 0x801F}, {Rgb(1, 0, 0), Rgb(0, 1, 0)}}}) {
        CAPTURE(test.attributes);
        const Scene scene = try_reading(binary_stl(test.title, test.attributes), "a.stl").scene;
        const Mesh& mesh = scene.meshes.at(0);
        for (std::size_t facet = 0; facet < 2; ++facet) {
            const Rgba own = mesh.colors.empty() ? Rgba(1) : mesh.colors.at(mesh.triangles.at(facet)[2]);
            const Rgb color = scene.materials.at(0).base_color.factor * Rgb(own.r, own.g, own.b);
            CHECK((color - test.colors[facet]).length() < 1e-6F);
        }
    }
}

TEST_CASE("A damaged STL file is refused with the place and the cause", "[stl]") {
    check_faults(ascii_stl(), "a.stl", &Outcome::error,
                 {{"endsolid a b\n", "", "line 8: expected 'facet' or 'endsolid', but found the end"},
                  {"2 0 0", "2x 0 0", "line 5: '2x' is not a number"},
                  {"vertex 0 3 0\n", "", "line 6: expected 'vertex'"},
                  {ascii_stl(), "solid\nendsolid\n", "no faces"}});
    check_faults(ascii_stl(), "a.stl", &Outcome::warnings, {{"2 0 0", "inf 0 0", "dropped a face"}});
    CHECK(mentions(try_reading(binary_stl("solid").substr(0, 120), "a.stl").error, "byte 120: truncated"));
    CHECK(mentions(try_reading(std::string(80, '\0') + u32(0xFFFFFFFF), "a.stl").error, "4294967295 facets"));
    CHECK(mentions(try_reading(binary_stl("") + "x", "a.stl").warnings, "byte 134: ignored data"));
    check_mutations(ascii_stl(), "a.stl", 1000);
    check_mutations(binary_stl("", {0, 0x801F}), "a.stl", 1000);
}

}  // namespace
}  // namespace raykiln::test

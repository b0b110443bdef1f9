#include "io/surface_probe.h"

namespace raykiln::test {
namespace {

TEST_CASE("DXF surfaces are placed by nested blocks, and coloured by entity or layer", "[dxf]") {
    const std::string text = seed_file("dxf-text.dxf");
    for (const std::string& bytes : {text, with_all(text, "\n", " \r\n "),
                                     "\xEF\xBB\xBF"
                                     "999\nHello\n" +
                                         text}) {
        const Scene scene = read_cleanly(bytes, "no extension");
        CHECK((scene.format == "dxf" && scene.up_axis == UpAxis::z && placed_area(scene) == Approx(10)));
        check_placed_bounds(scene, {-1, 0, -4}, {15, 4, 3});
        check_color_at(scene, {9.9, 3, 1}, {0, 1, 0});
        check_color_at(scene, {14.9, 3, 1}, {0, 1, 0});
        check_color_at(scene, {0.5, 0.5, 0}, {1, 0, 0});
        check_color_at(scene, {0.5, 0.5, 2}, {0, 0, 1});
        check_color_at(scene, {0.5, 0.5, 3}, {0.578F, 0.021F, 0.021F});
        check_color_at(scene, {-0.9, 0.9, -4}, Rgb(0.5F));
        CHECK((scene.meshes.at(0).name == "Roof" && scene.root.placements.at(0).name == "Twig"));
    }
    // Colour 30 is #FF7F00.
    check_color_at(read_cleanly(with_all(text, "62\n5\n", "62\n30\n"), "a.dxf"), {0.5, 0.5, 2},
                   {1, 0.214F, 0});
}

TEST_CASE("A DXF survey keeps its precision, as text and binary", "[dxf]") {
    const std::vector<std::pair<int, double>> groups{{10, 500000.1},  {20, 5400000.1}, {11, 500000.2},
                                                     {21, 5400000.1}, {12, 500000.1},  {22, 5400000.3}};
    const auto binary_text = [](char code, const std::string& value) {
        return std::string{code, 0} + value + '\0';
    };
    std::string text = "0\nSECTION\n2\nENTITIES\n0\n3DFACE\n";
    std::string binary = std::string("AutoCAD Binary DXF\r\n\x1A") + '\0' + binary_text(0, "SECTION") +
                         binary_text(2, "ENTITIES") + binary_text(0, "3DFACE");
    for (const auto& [code, value] : groups) {
        text += std::to_string(code) + "\n" + std::to_string(value) + "\n";
        binary += {static_cast<char>(code), 0};
        for (int shift = 0; shift < 64; shift += 8) {
            binary += static_cast<char>(std::bit_cast<std::uint64_t>(value) >> shift);
        }
    }
    for (const std::string& bytes : {text + "0\nENDSEC\n", binary + binary_text(0, "ENDSEC")}) {
        check_placed_bounds(read_cleanly(bytes, "a.dxf"), {500000.1, 5400000.1, 0}, {500000.2, 5400000.3, 0});
    }
}

TEST_CASE("A thickness extrudes DXF's lines, polylines and solids", "[dxf]") {
    const auto file_of = [](const std::string& entity) {
        return with_all("0 SECTION 2 ENTITIES 0 " + entity + " 0 ENDSEC ", " ", "\n");
    };
    const auto check = [&](const std::string& entity, double area, const V3d& least, const V3d& most) {
        CAPTURE(entity);
        const Scene scene = read_cleanly(file_of(entity), "a.dxf");
        CHECK(placed_area(scene) == Approx(area));
        check_placed_bounds(scene, least, most);
    };
    const std::string light = "LWPOLYLINE 39 2 38 1 70 1 10 0 20 0 10 3 20 0 10 3 20 4";
    check("LINE 39 2 10 1 11 4 230 -1", 6, {1, 0, -2}, {4, 0, 0});
    check("SOLID 39 -2 11 3 22 4 13 3 23 4", 52, {0, 0, -2}, {3, 4, 0});
    check("TRACE 39 2 11 3 22 4", 36, V3d(0), {3, 4, 2});
    check(light, 24, {0, 0, 1}, {3, 4, 3});
    check("POLYLINE 39 2 30 1 230 -1 0 VERTEX 10 0 0 VERTEX 10 3 0 VERTEX 10 3 20 4 0 SEQEND", 14,
          {-3, 0, -3}, {0, 4, -1});
    check_faults(file_of(light), "a.dxf", &Outcome::warnings,
                 {{"20\n4", "20\n4\n42\n1", "without its arcs and widths"},
                  {"38\n1", "43\n1", "without its arcs and widths"},
                  {"LWPOLYLINE", "CIRCLE\n39\n1\n0\nLWPOLYLINE", "that has a thickness"}});
}

TEST_CASE("What a DXF file cannot show is named, and damage is refused", "[dxf]") {
    const std::string text = seed_file("dxf-text.dxf");
    check_faults(text, "a.dxf", &Outcome::warnings,
                 {{"SOLID", "3DSOLID", "ACIS"},
                  {"SOLID", "LINE", "no surface"},
                  {"62\n1\n", "62\n-1\n", "off or frozen"},
                  {"LEAF", "Bud", "'Bud', which the file does not define"}});
    check_faults(text, "a.dxf", &Outcome::error,
                 {{"LEAF", "Twig", "inserts itself"},
                  {"50\n90", "50\n9,5", "'9,5' is not a number"},
                  {"73\n3", "73\n4", "not among the 3"},
                  {"0\nENDSEC\n0\nEOF\n", "", "cut off"},
                  {"70\n2\n44", "70\n30000\n71\n30000\n44", "the limit of 4000000"}});
    check_mutations(text, "a.dxf", 300);
}

}  // namespace
}  // namespace raykiln::test

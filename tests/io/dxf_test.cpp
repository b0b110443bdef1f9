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

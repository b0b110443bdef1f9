#include "raykiln/io/scene_file.h"
#include "raykiln/scene/placement.h"
#include "support/catch.h"

namespace raykiln::test {

TEST_CASE("An AMF model far from the origin keeps its precision", "[assimp]") {
    const auto vertex = [](const std::string& x, const std::string& y) {
        return "<vertex><coordinates><x>" + x + "</x><y>" + y + "</y><z>120</z></coordinates></vertex>";
    };
    const std::string text =
        R"(<?xml version="1.0"?><amf unit="millimeter"><object id="0"><mesh><vertices>)" +
        vertex("-612345.67", "5400000.21") + vertex("-612345.47", "5400000.21") +
        vertex("-612345.67", "5400000.31") +
        "</vertices><volume><triangle><v1>0</v1><v2>1</v2><v3>2</v3></triangle></volume>"
        "</mesh></object></amf>";
    Warnings warnings;
    const Scene scene = read_scene(std::as_bytes(std::span(text)), "far.amf", warnings);
    CHECK(placed_area(scene) == Approx(0.01).epsilon(1e-4));
    CHECK((placed_bounds(scene).min - V3d(-612345.67, 5400000.21, 120)).length() < 1e-5);
}

}  // namespace raykiln::test

#include <random>

#include "io/scene_bytes.h"

namespace raykiln::test {
namespace {

TEST_CASE("Warnings of one kind are summed up, and the first few name their subject", "[warnings]") {
    Warnings warnings;
    for (int i = 0; i < 100; ++i) {
        const std::string name(1 + i, 'x');
        warnings.add("a" + name + ".mtl", "the texture 'Ann's " + name + " oak' is missing", 1);
        warnings.add("skipped face " + std::to_string(i % 50) + " of maps/" + name.substr(0, 1 + i % 50));
    }
    warnings.add("a.mtl", "the texture 'b' is damaged", 3);
    const std::vector<std::string> lines = warnings.lines();
    REQUIRE(lines.size() == 17);
    CHECK(lines[0] == "ax.mtl: the texture 'Ann's x oak' is missing");
    CHECK(lines[1] == "skipped face 0 of maps/x (2 times)");
    CHECK(lines[14].ends_with("oak' is missing (and 92 more like it)"));
    CHECK(lines[15] == "skipped face 7 of maps/xxxxxxxx (2 times) (and 84 more like it)");
    CHECK(lines[16] == "a.mtl: the texture 'b' is damaged (3 times)");
}

TEST_CASE("No text makes 100 lines of warnings", "[warnings]") {
    constexpr std::string_view letters = "ab '\",1";
    std::mt19937 random(1);
    Warnings warnings;
    for (int i = 0; i < 5000; ++i) {
        std::string message(random() % 20, ' ');
        for (char& c : message) {
            c = letters[random() % letters.size()];
        }
        warnings.add(message);
    }
    CHECK(warnings.lines().size() < 100);
    CHECK(mentions(warnings.lines().back(), "more of other kinds"));
}

}  // namespace
}  // namespace raykiln::test

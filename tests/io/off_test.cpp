#include "io/surface_probe.h"

namespace raykiln::test {
namespace {

TEST_CASE("OFF faces have their colours, from sRGB, in every spelling", "[off]") {
    const std::string text = seed_file("off-text.off");
    std::vector<std::string> spellings = spellings_of(text);
    spellings.insert(
        spellings.end(),
        {with_all(text, "OFF\n5", "OFF5"), with_all(text, "OFF\n5 2 0", "OFF 5 2"),
         with_all(text, "OFF\n", ""), with_all(text, "OFF\n", "nOFF\n3\n"),
         with_all(text, "0.0 0.0 1.0 0.5", "0 0 255"), with_all(text, "200 40 40", "0.7843 0.1569 0.1569")});
    for (const std::string& bytes : spellings) {
        CAPTURE(bytes);
        const Scene scene = read_cleanly(bytes, "a.off");
        CHECK((scene.format == "off" && placed_area(scene) == Approx(6)));
        check_color_at(scene, {1, 1, 0}, {0.578F, 0.021F, 0.021F});
        check_color_at(scene, {0.5, 0, 0.5}, {0, 0, 1});
    }
}

TEST_CASE("OFF vertices have what their keyword announces", "[off]") {
    const auto triangle = [](const std::string& keyword, const std::string& rest) {
        return read_cleanly(
            keyword + " 3 1 0\n0 0 0 " + rest + "\n4 0 0 " + rest + "\n0 4 0 " + rest + "\n3 0 1 2\n",
            "no extension");
    };
    for (const char* color : {"1 0 0", "255 0 0 255", "1.0 0 0 1", "255.0 0.0 0.0"}) {
        check_color_at(triangle("COFF", color), {1, 1, 0}, {1, 0, 0});
    }
    const SurfacePoint point =
        required_surface_at(triangle("STCNOFF", "0 0.5 1  0 1 0 1  0.25 0.75"), {1, 1, 0});
    CHECK((point.normal == V3f(0, 0.5F, 1) && point.color == Rgb(0, 1, 0) && point.uv == V2f(0.25F, 0.75F)));
    CHECK(placed_area(triangle("4OFF", "2")) == Approx(2));
}

TEST_CASE("OFF is read from binary files, and far from the origin", "[off]") {
    const Scene binary =
        read_cleanly("OFF BINARY\n" + u32(3) + u32(1) + u32(0) + floats({0, 0, 0, 4, 0, 0, 0, 4, 0}) +
                         u32(3) + u32(0) + u32(1) + u32(2) + u32(3) + floats({0, 1, 0}),
                     "a.off");
    check_color_at(binary, {1, 1, 0}, {0, 1, 0});
    check_placed_bounds(
        read_cleanly("OFF 3 1\n0 5400000.1 0\n1 5400000.1 0\n0 5400000.2 0\n3 0 1 2", "a.off"),
        {0, 5400000.1, 0}, {1, 5400000.2, 0});
}

TEST_CASE("A damaged OFF file is refused with its line", "[off]") {
    const std::string text = seed_file("off-text.off");
    check_faults(text, "a.off", &Outcome::error,
                 {{"2 2 0", "2 2,5 0", "line 6: '2,5' is not a number"},
                  {"2 2 0", "2 2", "line 6: a vertex has 2 numbers in place of 3"},
                  {"1 4 0.0", "1 5 0.0", "line 10: vertex index 5 is out of range"},
                  {"5 2 0", "5 3 0", "but found the end of the file"},
                  {"5 2 0", "2000000000 2 0", "the file ends before its last vertex"}});
    check_faults(text, "a.off", &Outcome::warnings,
                 {{"5 2 0", "5 1 0", "ignored what follows"}, {"200 40 40", "7", "colour map"}});
    check_mutations(text, "a.off", 300);
}

}  // namespace
}  // namespace raykiln::test

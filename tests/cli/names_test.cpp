#include "cli/run.h"
#include "raykiln/io/internal/messages.h"
#include "shapes.h"

namespace raykiln::test {
namespace {

TEST_CASE("Printable text keeps what is harmless, and escapes the rest", "[names]") {
    CHECK(printable("é 木 \"a\" 'b' c\\d $(e) 5% {}") == "é 木 \"a\" 'b' c\\d $(e) 5% {}");
    CHECK(printable("a\nb\r\x1b[2J\x7f") == R"(a\nb\r\x1b[2J\x7f)");
    CHECK(printable("caf\xE9.png") == R"(caf\xe9.png)");
    CHECK(printable("\xE6\x9C") == R"(\xe6\x9c)");
    CHECK(printable("\u009b\u202e") == R"(\x9b\u202e)");
    CHECK(printable(std::string("a\0b", 3)) == R"(a\x00b)");
}

TEST_CASE("Names stay text in messages and EXR attributes", "[names]") {
    const std::string name = "\"a\"\n$(b) %s {} \xFF\x1b[2J";
    const std::string shown = R"("a"\n$(b) %s {} \xff\x1b[2J)";
    const TempFolder folder;
    Scene scene{.textures = {ImageTexture{.path = name}}, .cameras = {{.name = name}}};
    samples::put(scene, samples::quad(V3f(0), {1, 0, 0}, {0, 1, 0}), {.base_color = {Rgb(1), 0}});
    const std::string path = saved(scene, folder / (name + ".bmt"));
    const std::string out = folder / (name + ".exr");
    const std::string picture = folder / (name + ".png");

    for (const auto& [arguments, code] : std::vector<std::pair<Arguments, int>>{
             {{path, "-o", out, "--size", "4x4", "--camera", name, "--time", "1e-9", "--spp", "2"}, 0},
             {{path, "-o", out, "--size", "4x4", "--resume"}, 0},
             {{path, "-o", out, "--camera", name + '?'}, 1},
             {{path, "-o", out, "--spp", name}, 2},
             {{path, "-o", out, name}, 2},
             {{"info", path}, 0},
             {{"convert", path, "-o", folder / (name + "2.bmt")}, 0},
             {{"develop", out, "-o", picture, "--exposure", "0.01"}, 0},
             {{"diff", out, picture}, 0},
             {{"merge", out, out, "-o", picture}, 1}}) {
        const Outcome outcome = run(arguments);
        const std::string text = outcome.out + outcome.err;
        CAPTURE(printable(text));
        CHECK(outcome.code == code);
        CHECK(mentions(text, shown));
        CHECK((!mentions(text, "\n$(b)") && text.find_first_of("\xFF\x1b") == std::string::npos));
    }
    const Rendering rendering = read_rendering(out);
    CHECK(rendering.settings.camera.name == shown);
}

}  // namespace
}  // namespace raykiln::test

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/run.h"
#include "support/data.h"

namespace raykiln::test {
namespace {

/// The pixels in which one channel is more than twice another.
int pixels_tinted(const Rendering& rendering, std::size_t strong, std::size_t weak) {
    int count = 0;
    for (const FilmPixel& pixel : rendering.film.pixels()) {
        count += pixel.mean[strong] > 2 * pixel.mean[weak] ? 1 : 0;
    }
    return count;
}

TEST_CASE("An OBJ file without a stage is a coloured picture, and a grey one without its library", "[obj]") {
    const TempFolder folder;
    write_file(
        folder / "a.obj",
        "mtllib paints.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nusemtl red\nf 1 2 3\nusemtl blue\nf 1 3 4\n");
    const Outcome outcome =
        run(with_options({folder / "a.obj", "-o", folder / "grey.exr"}, "--size 32x24 --spp 4"));
    CHECK((outcome.code == 0 && mentions(outcome.err, "'paints.mtl' is missing")));
    const Rendering grey = read_rendering(folder / "grey.exr");
    CHECK(pixels_tinted(grey, 0, 2) + pixels_tinted(grey, 2, 0) == 0);

    write_file(folder / "paints.mtl", "newmtl red\nKd 0.8 0 0\nnewmtl blue\nKd 0 0 0.8\n");
    const Rendering colored = rendered(folder / "a.obj", "--size 32x24 --spp 4");
    CHECK(std::min(pixels_tinted(colored, 0, 2), pixels_tinted(colored, 2, 0)) > 40);
}

TEST_CASE("The four spellings of one ViewBSP model give one picture", "[viewbsp]") {
    const std::optional<std::filesystem::path> samples = data_file("viewbsp");
    if (!samples) {
        return;
    }
    const TempFolder folder;
    const std::string first =
        render_to(folder / "a.exr", *samples / "two_boxes.aod", "--size 48x36 --spp 16");
    for (const char* name : {"two_boxes.bsp", "two_boxes_oldtree.bsp", "two_boxes_trace.bsp"}) {
        const std::string other =
            render_to(folder / "b.exr", *samples / name, "--size 48x36 --spp 16 --seed 1");
        CAPTURE(name);
        CHECK(run({"diff", first, other}).code == 0);
    }
}

TEST_CASE("info says whether a point is inside a MindRender tree", "[mindrender]") {
    const TempFolder folder;
    write_file(folder / "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    write_file(
        folder / "a.bsp",
        "#SURFACES 1\n#HEAD 0\n#POLYGONS 4\n#IN 1 #OUT -1\n#IN 2 #OUT -1\n#IN 3 #OUT -1\n#IN -1 #OUT -1\n");
    for (const auto& [point, inside] :
         {std::pair("0.3,0.3,0.3", true), {"0.4,0.4,0.4", false}, {"-0.1,0.1,0.1", false}}) {
        const Outcome outcome = run({"info", folder / "a.bsp", "--json", std::string("--at=") + point});
        CAPTURE(point, outcome.err);
        CHECK(nlohmann::json::parse(outcome.out).at("at").at("inside") == inside);
    }
}

}  // namespace
}  // namespace raykiln::test

// Scene files against closed forms and against another renderer.

#include <OpenImageIO/imageio.h>

#include <array>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>

#include "pictures.h"
#include "raykiln/io/scene_file.h"
#include "support/data.h"

namespace raykiln::test {
namespace {

Film read_reference(const std::filesystem::path& path) {
    const auto input = OIIO::ImageInput::open(path.string());
    REQUIRE(input);
    Film film({0, 0, input->spec().width, input->spec().height});
    REQUIRE(input->read_image(0, 0, 0, 3, OIIO::TypeDesc::FLOAT, film.pixels()[0].mean.data(),
                              sizeof(FilmPixel)));
    return film;
}

}  // namespace

TEST_CASE("The analytic scenes have their closed-form values on every instruction set", "[reference]") {
    const accel::Isa isa = GENERATE(from_range(accel::supported_isas()));
    const std::filesystem::path folder = RAYKILN_ANALYTIC_SCENES;
    const nlohmann::json expected = nlohmann::json::parse(std::ifstream(folder / "expected.json"));
    REQUIRE(expected.size() == 10);
    for (const auto& entry : expected.items()) {
        const std::string& file = entry.key();
        Warnings warnings;
        const Scene scene = read_scene(folder / file, warnings);
        for (const nlohmann::json& check : entry.value()["checks"]) {
            CAPTURE(accel::name(isa), file, check.dump());
            RenderSettings settings = settings_for(scene, 64);
            settings.isa = accel::name(isa);
            if (!check["depth"].is_null()) {
                settings.max_depth = check["depth"].get<std::uint32_t>();
            }
            const auto region = check["region"].get<std::array<int, 4>>();
            const auto mean = check["mean"].get<std::array<float, 3>>();
            Film film({region[0], region[1], region[2], region[3]});
            CHECK(Renderer(scene, settings, warnings).add_samples(film, 0, 256).bad_samples == 0);
            check_color(mean_of(film), {mean[0], mean[1], mean[2]}, file == "thin_lens.bmt" ? 0.05 : 0.02,
                        0.003);
        }
        CHECK(warnings.lines().empty());
    }
}

TEST_CASE("Real scenes agree with Cycles", "[reference]") {
    const std::string name = GENERATE("cornell", "sponza");
    CAPTURE(name);
    const auto path = data_file("bmt/" + name + ".bmt");
    if (!path) {
        return;
    }
    const Film reference = read_reference(path->parent_path() / (name + ".reference.exr"));
    Warnings warnings;
    const Scene scene = read_scene(*path, warnings);
    RenderSettings settings = settings_for(scene, 0);
    settings.size = {reference.window().width(), reference.window().height()};
    check_blocks(render(scene, settings, 256), reference, 0.02);
}

}  // namespace raykiln::test

#include <nlohmann/json.hpp>

#include "cli/run.h"
#include "support/data.h"

namespace raykiln::test {
namespace {

void check_five_percent_shows(const std::string& path) {
    Warnings warnings;
    Scene brighter = read_scene(path, warnings);
    Scene paler = brighter;
    for (Material& material : brighter.materials) {
        material.emission.factor *= 1.05F;
    }
    for (Material& material : paler.materials) {
        Rgb& color = material.base_color.factor;
        const bool is_white = std::min({color.x, color.y, color.z}) > 0.5F;
        color *= is_white ? 1.05F : 1;
    }

    const TempFolder folder;
    const std::string first = render_to(folder / "a.exr", path, "--size 96x96 --spp 64");
    const auto diff_with = [&](const std::string& scene, const std::string& options) {
        return run({"diff", first, render_to(folder / "b.exr", scene, "--size 96x96 --seed 1 " + options)});
    };
    const Outcome other_seed = diff_with(path, "--spp 64");
    CHECK(other_seed.code == 0);
    CHECK(other_seed.out.starts_with("The renders agree within their noise."));
    CHECK(diff_with(path, "--spp 3").code == 0);
    CHECK(diff_with(saved(brighter, folder / "brighter.bmt"), "--spp 64").code == 3);
    CHECK(diff_with(saved(paler, folder / "paler.bmt"), "--spp 64").code == 3);
}

TEST_CASE("In our box another seed passes, and 5% more light or paler walls fail", "[diff]") {
    check_five_percent_shows(sample_scene("box"));
}

TEST_CASE("In the Cornell box another seed passes, and 5% more light or paler walls fail", "[diff]") {
    if (const auto path = data_file("bmt/cornell.bmt")) {
        check_five_percent_shows(*path);
    }
}

TEST_CASE("A quiet diff answers by its exit code", "[diff]") {
    const TempFolder folder;
    const Outcome outcome =
        run({"diff", "--quiet", render_to(folder / "a.exr", sample_scene("box"), "--size 16x16"),
             render_to(folder / "b.exr", sample_scene("box"), "--size 16x16 --depth 1")});
    CHECK(outcome.code == 3);
    CHECK(outcome.out.empty());
}

TEST_CASE("A diff can be JSON and a picture", "[diff]") {
    const TempFolder folder;
    const std::string a = render_to(folder / "a.exr", sample_scene("box"), "--size 16x16");
    Rendering changed = read_rendering(a);
    changed.film.at(3, 9).mean[1] += 12;
    write_image(changed, folder / "b.exr");
    const Outcome outcome = run({"diff", a, folder / "b.exr", "--json", "-o", folder / "where.png"});
    CHECK(outcome.code == 3);
    const nlohmann::json report = nlohmann::json::parse(outcome.out);
    CHECK(report["differs"] == true);
    CHECK(report["changed_pixels"] == 1);
    CHECK(report["worst"]["crop"] == nlohmann::json{3, 9, 4, 10});
    CHECK(report["worst"]["channel"] == "green");
    CHECK(std::abs(report["rms_difference"].get<double>() - std::sqrt(12.0 * 12 / (3 * 256))) < 1e-5);
    CHECK(file_contents(folder / "where.png").starts_with("\x89PNG"));
    CHECK(run({"diff", a, folder / "b.exr", "-o", a}).code == 1);
}

TEST_CASE("A PNG compares with a render or another PNG", "[diff]") {
    const TempFolder folder;
    const auto box = [&](const std::string& name, const std::string& options) {
        return render_to(folder / name, sample_scene("box"), "--size 48x48 " + options);
    };
    const std::string png = box("a.png", "");
    CHECK(run({"diff", png, box("a.exr", "")}).out == "The renders are identical.\n");
    CHECK(run({"diff", box("b.exr", "--seed 1"), png}).code == 0);
    CHECK(run({"diff", png, box("b.png", "--seed 1 --exposure 0.15")}).code == 3);
}

TEST_CASE("Files that cannot be compared are exit 1, and are named", "[diff]") {
    const TempFolder folder;
    const auto box = [&](const std::string& name, const std::string& options) {
        return render_to(folder / name, sample_scene("box"), options);
    };
    const std::string first = box("first.exr", "--size 8x8");
    for (const std::string& second :
         {box("wider.exr", "--size 9x8"), box("crop.exr", "--size 8x8 --crop 0,0,4,4"),
          box("corner.exr", "--size 16x16 --crop 0,0,8,8"), box("picture.jpg", "--size 8x8"),
          box("wider.png", "--size 9x8"), (folder / "absent.exr").string()}) {
        const Outcome outcome = run({"diff", first, second});
        CAPTURE(outcome.err);
        CHECK(outcome.code == 1);
        CHECK(mentions(outcome.err, second));
    }
}

}  // namespace
}  // namespace raykiln::test

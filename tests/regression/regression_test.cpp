#include <algorithm>
#include <cmath>

#include "cli/run.h"
#include "raykiln/accel/isa.h"
#include "raykiln/renderer/internal/compare.h"
#include "samples.h"

namespace raykiln::test {
namespace {

struct Shot {
    std::string name;
    std::string scene;
    std::string options;
};

std::vector<Shot> shots() {
    return {{"box", "box", "--size 32x32"},
            {"box_direct", "box", "--size 32x32 --depth 1 --filter box"},
            {"knot", "knot", "--size 40x30"},
            {"knot_cutout", "knot", "--size 32x32 --ortho 2.8 --transparent --filter tent"},
            {"lamps", "lamps", "--size 40x30"},
            {"materials", "materials", "--size 60x24"},
            {"showpiece", "showpiece", "--size 56x28"}};
}

// The seeds differ, so that the tests rely on no likeness of noise, which a change to the sampler would end.
constexpr const char* reference_options = " --spp 8192 --seed 1";
constexpr const char* test_options = " --spp 256 --seed 0";

std::string reference_path(const Shot& shot) {
    return RAYKILN_SOURCE_DIR "/tests/regression/references/" + shot.name + ".exr";
}

/// The reference, the render, and 8 times their difference with the worst block in blue, side by side.
Film difference_picture(const Film& reference, const Film& film, const PixelWindow& worst) {
    constexpr int zoom = 8;
    constexpr float gain = 8;
    const int width = film.window().width();
    Film picture({0, 0, 3 * zoom * width, zoom * film.window().height()});
    for (int row = 0; row < picture.window().y1; ++row) {
        for (int column = 0; column < zoom * width; ++column) {
            const int x = column / zoom;
            const int y = row / zoom;
            const auto& a = reference.at(x, y).mean;
            const auto& b = film.at(x, y).mean;
            const float change = gain * (b[0] + b[1] + b[2] - a[0] - a[1] - a[2]) / 3;
            const bool is_worst = x >= worst.x0 && x < worst.x1 && y >= worst.y0 && y < worst.y1;
            picture.at(column, row).add(a);
            picture.at(column + zoom * width, row).add(b);
            picture.at(column + 2 * zoom * width, row)
                .add({std::max(-change, 0.0F), std::max(change, 0.0F), is_worst ? 0.05F : 0, 1});
        }
    }
    return picture;
}

/// Compares, and on failure writes `picture`.
Comparison compare_with_reference(const Shot& shot, const Film& film, const std::filesystem::path& picture) {
    const Film reference = read_rendering(reference_path(shot)).film;
    Comparison comparison = compare(reference, film);
    std::filesystem::remove(picture);
    if (comparison.differs()) {
        Rendering rendering{difference_picture(reference, film, comparison.worst.block)};
        rendering.settings.size = {rendering.film.window().x1, rendering.film.window().y1};
        std::filesystem::create_directories(picture.parent_path());
        write_image(rendering, picture);
    }
    return comparison;
}

TEST_CASE("The scene files are what their program writes", "[regression]") {
    for (const auto& [file_name, scene] : samples::all_scenes()) {
        std::ostringstream bytes;
        Warnings warnings;
        write_bmt_version_0(scene, bytes, warnings);
        const bool is_current = bytes.str() == file_contents(RAYKILN_SOURCE_DIR "/scenes/" + file_name);
        INFO(file_name << ": if the change is meant, run ./dev update-images");
        CHECK(is_current);
        CHECK(warnings.lines().empty());
    }
}

TEST_CASE("Renders match their references on every instruction set", "[regression]") {
    for (const Shot& shot : shots()) {
        for (const accel::Isa isa : accel::supported_isas()) {
            const std::string isa_name(accel::name(isa));
            const Film film =
                rendered(sample_scene(shot.scene), shot.options + test_options + " --isa " + isa_name).film;
            const std::string picture = RAYKILN_FAILURES_DIR "/" + shot.name + "-" + isa_name + ".png";
            const Comparison comparison = compare_with_reference(shot, film, picture);
            INFO(describe(comparison)
                 << "See " << picture << ". If the change is meant, run ./dev update-images");
            CHECK_FALSE(comparison.differs());
        }
    }
}

TEST_CASE("Every reference rejects a render that is 3% too dark, and leaves a picture", "[regression]") {
    constexpr float darkening = 0.97F;
    const TempFolder folder;
    for (const Shot& shot : shots()) {
        Film film = rendered(sample_scene(shot.scene), shot.options + test_options).film;
        for (FilmPixel& pixel : film.pixels()) {
            for (std::size_t c = 0; c < pixel.m2.size(); ++c) {
                pixel.mean[c] *= darkening;
                pixel.m2[c] *= darkening * darkening;
            }
        }
        const Comparison comparison = compare_with_reference(shot, film, folder / "difference.png");
        INFO(shot.name << '\n' << describe(comparison));
        CHECK(comparison.differs());
        CHECK(file_contents(folder / "difference.png").starts_with("\x89PNG"));
    }
}

// Hidden, because it takes minutes. It checks the rate of false alarms on real renders.
TEST_CASE("Renders of one picture are seldom told apart", "[.false-alarms]") {
    for (const Shot& shot : shots()) {
        std::vector<Film> films;
        for (int seed = 0; seed < 120; ++seed) {
            const int samples = 1 << (2 * (seed % 6));
            const std::string options =
                " --spp " + std::to_string(samples) + " --seed " + std::to_string(seed);
            films.push_back(rendered(sample_scene(shot.scene), shot.options + options).film);
        }
        int pairs = 0;
        int alarms = 0;
        double closest = 0;
        for (std::size_t a = 0; a < films.size(); ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                const Comparison comparison = compare(films[a], films[b]);
                ++pairs;
                alarms += comparison.differs() ? 1 : 0;
                closest = std::max(closest, comparison.worst.score / comparison.worst.limit);
            }
        }
        WARN(shot.name << ": " << alarms << " of " << pairs << " pairs; the worst reached " << closest
                       << " of its limit");
        CHECK(alarms * 1000 < pairs);
    }
}

// Hidden: `./dev update-images` runs it. A reference that still passes is kept, so that only real changes
// show in the history; delete one to renew it.
TEST_CASE("Update the references", "[.update]") {
    for (const Shot& shot : shots()) {
        const Rendering fresh = rendered(sample_scene(shot.scene), shot.options + reference_options);
        if (std::filesystem::exists(reference_path(shot))) {
            const Film old = read_rendering(reference_path(shot)).film;
            if (old.window() == fresh.film.window() && !compare(old, fresh.film).differs()) {
                continue;
            }
        }
        write_image(fresh, reference_path(shot));
        WARN("Wrote " << reference_path(shot));
    }
}

}  // namespace
}  // namespace raykiln::test

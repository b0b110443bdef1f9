// Measures what many small views of one scene cost through an `Engine`, beyond their sampling, and checks
// that each equals that view rendered alone. docs/library.md has the figures.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <numbers>

#include "raykiln/engine/engine.h"
#include "raykiln/scene/placement.h"
#include "stopwatch.h"

using namespace raykiln;

namespace {

constexpr int view_count = 50;

RenderOptions orbit_view(const Box3d& bounds, int number) {
    const double angle = 2 * std::numbers::pi * number / view_count;
    const V3d offset = V3d(std::sin(angle), 0.35, std::cos(angle)) * (1.2 * bounds.size().length());
    return {.view = {.eye = bounds.center() + offset, .look_at = bounds.center(), .size = V2i(128)},
            .samples = 16};
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        fmt::print(stderr, "usage: views SCENE\n");
        return 2;
    }
    const Box3d bounds = placed_bounds(Engine(argv[1]).scene());
    std::vector<JobResult> results;
    const double total = bench::seconds_for([&] {
        Engine engine(argv[1]);
        for (int i = 0; i < view_count; ++i) {
            results.push_back(engine.render(orbit_view(bounds, i)));
        }
    });
    const double once = results[0].measured.load_seconds + results[0].measured.prepare_seconds;
    double sampling = 0;
    int equal = 0;
    for (int i = 0; i < view_count; ++i) {
        sampling += results[i].rendering.render_seconds;
        const JobResult alone = Engine(argv[1]).render(orbit_view(bounds, i));
        equal +=
            std::ranges::equal(alone.rendering.film.pixels(), results[i].rendering.film.pixels()) ? 1 : 0;
    }
    fmt::print("{} views: {:.3f} s, of which {:.3f} s to load and build, and {:.3f} s to sample\n",
               view_count, total, once, sampling);
    fmt::print("after loading and building, they take {:.3f} times their sampling\n",
               (total - once) / sampling);
    fmt::print("{} equal the same view rendered alone, to the bit\n", equal);
    return equal == view_count ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}

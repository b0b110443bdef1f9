#include "measurements.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <tbb/info.h>

#include <ostream>

namespace raykiln::cli {

void print_measurements(const JobResult& result, std::optional<int> threads, std::ostream& out) {
    const JobMeasurements& measured = result.measured;
    const auto row = [&](std::string_view label, const std::string& value) {
        out << fmt::format("{:<17}{}\n", label, value);
    };
    constexpr double million = 1e6;
    const auto rays = static_cast<double>(measured.work.path_rays + measured.work.shadow_rays);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);

    row("threads", fmt::to_string(threads.value_or(tbb::info::default_concurrency())));
    row("instruction set", result.rendering.settings.isa);
    row("load", fmt::format("{:.3f} s", measured.load_seconds));
    row("prepare", fmt::format("{:.3f} s", measured.prepare_seconds));
    row("render", fmt::format("{:.3f} s", measured.render_seconds));
    row("write", fmt::format("{:.3f} s", measured.write_seconds));
    row("samples", fmt::to_string(measured.work.samples));
    row("path rays", fmt::to_string(measured.work.path_rays));
    row("shadow rays", fmt::to_string(measured.work.shadow_rays));
    row("rays per second",
        fmt::format("{:.2f} million", rays > 0 ? rays / measured.render_seconds / million : 0));
    row("peak memory", fmt::format("{:.0f} MB", static_cast<double>(usage.ru_maxrss) * 1024 / million));
    row("trees built", fmt::to_string(measured.trees_built));
    row("tree triangles", fmt::to_string(measured.tree.triangles));
    row("tree instances", fmt::to_string(measured.tree.instances));
    row("tree nodes", fmt::to_string(measured.tree.nodes));
    row("tree leaves", fmt::to_string(measured.tree.leaves));
    row("tree depth", fmt::to_string(measured.tree.depth));
    row("tree SAH cost", fmt::format("{:.2f}", measured.tree.sah_cost));
    row("tree bytes", fmt::to_string(measured.tree.bytes));
}

}  // namespace raykiln::cli

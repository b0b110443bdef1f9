#pragma once

#include <chrono>
#include <iosfwd>
#include <string>
#include <utility>

#include "raykiln/renderer/renderer.h"

namespace raykiln::cli {

class Stopwatch {
public:
    /// The seconds since the last lap, or the start.
    double lap() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// What `--stats` prints.
struct Measurements {
    double load_seconds = 0;
    double prepare_seconds = 0;
    double render_seconds = 0;
    double write_seconds = 0;
    std::string isa{};
    RenderStatistics work{};
    accel::Statistics tree{};
};

void print_measurements(const Measurements& measured, int threads, std::ostream& out);

}  // namespace raykiln::cli

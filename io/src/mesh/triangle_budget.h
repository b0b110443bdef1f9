#pragma once

#include <fmt/format.h>

#include <cstdint>

#include "report.h"

namespace raykiln::io {

/// For formats in which a small file can ask for many copies of a mesh that differ in colour, and so cannot
/// be instances.
class TriangleBudget {
public:
    void add_input(std::uint64_t bytes) { left_ += bytes * per_input_byte; }

    /// Fails past the limit.
    void take(std::uint64_t triangles, const Report& report) {
        if (triangles > left_) {
            report.fail(
                fmt::format("its shapes unfold to more triangles than the limit of {} plus {} for each "
                            "byte of its files",
                            base, per_input_byte));
        }
        left_ -= triangles;
    }

private:
    static constexpr std::uint64_t base = 4'000'000;
    static constexpr std::uint64_t per_input_byte = 16;
    std::uint64_t left_ = base;
};

}  // namespace raykiln::io

#include "queries.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "forks.h"

namespace raykiln::python {

std::size_t chunk_size_for(std::size_t items, int threads, std::size_t largest) {
    constexpr std::size_t chunks_each = 2;
    const auto sharers = static_cast<std::size_t>(thread_count(threads));
    const std::size_t share = sharers == 1 ? items : divide_up(items, sharers * chunks_each);
    return std::clamp(divide_up(share, bundle_size) * bundle_size, 2 * bundle_size, largest);
}

void check_reach(const V3d& local_point, const char* what, std::size_t number) {
    const double farthest =
        std::max({std::abs(local_point.x), std::abs(local_point.y), std::abs(local_point.z)});
    if (farthest > accel::max_coordinate && std::isfinite(farthest)) {
        throw std::invalid_argument(fmt::format("{} {} is past the largest coordinate, 2^60", what, number));
    }
}

}  // namespace raykiln::python

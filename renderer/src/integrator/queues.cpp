#include "integrator/queues.h"

#include <algorithm>
#include <cassert>

namespace raykiln {

std::size_t PathQueue::add_copies(const PathQueue& from, std::size_t first, std::size_t count) {
    assert(size + count + max_lanes <= queue_capacity);
    const auto copy = [&](const auto& source, auto& target) {
        // Most calls copy one path, for which a call of memmove would take longer than all else.
        target[size] = source[first];
        std::copy_n(&source[first + 1], std::max<std::size_t>(count, 1) - 1, &target[size + 1]);
    };
    copy(from.rays, rays);
    copy(from.hits, hits);
    copy(from.pass_through_chance, pass_through_chance);
    copy(from.throughput.x, throughput.x);
    copy(from.throughput.y, throughput.y);
    copy(from.throughput.z, throughput.z);
    copy(from.depth, depth);
    copy(from.sampler_seed, sampler_seed);
    copy(from.reversed_index, reversed_index);
    copy(from.slot, slot);
    copy(from.interior, interior);
    copy(from.arrival, arrival);
    copy(from.history, history);
    size += count;
    return size - count;
}

}  // namespace raykiln

#pragma once

// Loops that go to TBB only when there is enough work, so that a tiny mesh costs no tasks.
//
// Each has an isolated context. TBB would otherwise cancel it when a loop around it throws, be that ours or
// the caller's, and it would return as if it had done its work.

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace raykiln::accel::builder {

/// Fewer primitives than this are not worth a task.
inline constexpr std::size_t task_size = 2048;

/// Long arrays are processed in chunks of a fixed size, so that no result depends on the number of threads.
inline constexpr std::size_t chunk_size = 16384;

constexpr std::size_t chunk_count(std::size_t size) { return (size + chunk_size - 1) / chunk_size; }

template <class Body>
void for_each_index(std::size_t count, bool in_parallel, const Body& body) {
    if (in_parallel) {
        tbb::task_group_context context(tbb::task_group_context::isolated);
        tbb::parallel_for(std::size_t{0}, count, body, context);
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        body(i);
    }
}

template <class First, class Second>
void invoke_both(bool in_parallel, const First& first, const Second& second) {
    if (in_parallel) {
        tbb::task_group_context context(tbb::task_group_context::isolated);
        tbb::parallel_invoke(first, second, context);
        return;
    }
    first();
    second();
}

/// Calls `body(chunk, begin, end)` for the chunks of `[0, size)`.
template <class Body>
void for_each_chunk(std::size_t size, const Body& body) {
    for_each_index(chunk_count(size), size > chunk_size, [&](std::size_t chunk) {
        body(chunk, chunk * chunk_size, std::min(size, (chunk + 1) * chunk_size));
    });
}

/// Combines the results of `body(begin, end)` for the chunks of `[0, size)` in a fixed order, with their
/// `extend`.
template <class Body>
auto reduce_chunks(std::size_t size, const Body& body, std::size_t begin = 0) -> decltype(body(size, size)) {
    if (size <= chunk_size) {
        return body(begin, begin + size);
    }
    const std::size_t half = chunk_count(size) / 2 * chunk_size;
    std::optional<decltype(body(size, size))> first;
    std::optional<decltype(body(size, size))> second;
    invoke_both(
        true, [&] { first = reduce_chunks(half, body, begin); },
        [&] { second = reduce_chunks(size - half, body, begin + half); });
    first->extend(*second);
    return *first;
}

}  // namespace raykiln::accel::builder

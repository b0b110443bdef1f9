#pragma once

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <optional>

namespace raykiln::cli {

[[nodiscard]] inline int thread_count(std::optional<int> asked) {
    return asked.value_or(tbb::info::default_concurrency());
}

template <class Work>
auto run_on_threads(int threads, const Work& work) {
    // An arena alone gets no more threads than there are cores.
    const tbb::global_control pool(tbb::global_control::max_allowed_parallelism, threads);
    return tbb::task_arena(threads).execute(work);
}

}  // namespace raykiln::cli

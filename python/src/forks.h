#pragma once

// A child of `fork` has none of its parent's threads, but all of their locks. So TBB's workers are ended
// before each fork, and start again on either side when they are next needed. Where that cannot be done, the
// child refuses to work, since it might hang.

#include <tbb/task_arena.h>

namespace raykiln::python {

/// Marks work that may use TBB, for as long as it lives. It is made with the GIL, and may end on any thread.
class ParallelWork {
public:
    /// Throws `Error` in a child that may not use TBB.
    ParallelWork();
    ParallelWork(const ParallelWork&) = delete;
    ParallelWork& operator=(const ParallelWork&) = delete;
    ~ParallelWork();
};

/// How many threads work when so many are asked for. 0 asks for all cores.
[[nodiscard]] int thread_count(int threads);

/// The calling thread's arena for those. It is kept, since a new one would cost more than a small query.
[[nodiscard]] tbb::task_arena& arena_of(int threads);

}  // namespace raykiln::python

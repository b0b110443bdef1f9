#include "forks.h"

#include <tbb/global_control.h>
#include <tbb/info.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>

#include "gil.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln::python {
namespace {

std::atomic<int> works_under_way = 0;
/// The GIL guards these.
bool may_have_workers = false;
bool is_unsafe_child = false;

thread_local std::map<int, tbb::task_arena> arenas;

/// It fails while another thread that has used TBB is alive. One that Python has just joined still is,
/// briefly.
bool end_workers() {
    constexpr int attempts = 50;
    for (int i = 0; i < attempts; ++i) {
        if (tbb::task_scheduler_handle handle{tbb::attach{}}; tbb::finalize(handle, std::nothrow)) {
            return true;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
}

/// Work that was interrupted has mostly ended within this time.
void let_work_end() {
    constexpr int steps = 100;
    const ReleasedGil released;
    for (int i = 0; i < steps && works_under_way > 0; ++i) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

/// Work that goes on must not see the static objects of the libraries destroyed, and nobody wants to wait for
/// it.
void skip_destructors_if_busy(int status, void* /*unused*/) {
    if (works_under_way > 0) {
        std::fflush(nullptr);
        _exit(status);
    }
}

/// Returns whether the process is quiet.
bool before_fork() {
    if (works_under_way > 0 && !is_unsafe_child) {
        let_work_end();
    }
    if (may_have_workers && works_under_way == 0 && !is_unsafe_child) {
        arenas.clear();
        may_have_workers = !end_workers();
    }
    return !may_have_workers;
}

}  // namespace

ParallelWork::ParallelWork() {
    if (is_unsafe_child) {
        throw Error(
            "this process was forked while another thread of its parent was using raykiln, or had used it "
            "and was still alive, so raykiln cannot work in it. Start it with multiprocessing's \"spawn\" or "
            "\"forkserver\" method");
    }
    may_have_workers = true;
    ++works_under_way;
}

ParallelWork::~ParallelWork() { --works_under_way; }

int thread_count(int threads) {
    static const int cores = tbb::info::default_concurrency();
    return threads == 0 ? cores : std::min(threads, cores);
}

tbb::task_arena& arena_of(int threads) {
    const int count = thread_count(threads);
    return arenas.try_emplace(count, count).first->second;
}

void bind_forks(nb::module_& module) {
    module.def("before_exit", [] { on_exit(skip_destructors_if_busy, nullptr); });
    module.def("before_fork", before_fork);
    module.def("after_fork_in_child", [] { is_unsafe_child = may_have_workers; });
}

}  // namespace raykiln::python

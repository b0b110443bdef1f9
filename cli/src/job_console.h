#pragma once

#include <optional>

#include "console.h"
#include "progress_bar.h"
#include "raykiln/engine/job.h"
#include "signals.h"

namespace raykiln::cli {

/// Connects a job to the console and to signals. From the time that the job has something to lose, it puts
/// signals off for as long as it lives.
class JobConsole {
public:
    JobConsole(const Console& console, bool quiet) : console_(console), quiet_(quiet) {}

    /// They refer to this.
    [[nodiscard]] JobCallbacks callbacks();

    /// Even a quiet command says where finished work has gone.
    void say_saved(const JobResult& result) const;

private:
    void enter(JobPhase phase);

    const Console& console_;
    bool quiet_;
    std::optional<DeferredSignals> deferred_;
    std::optional<ProgressBar> bar_;
};

}  // namespace raykiln::cli

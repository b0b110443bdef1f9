#pragma once

namespace raykiln::cli {

/// Makes SIGINT and SIGTERM end the program with a message and the exit code 128 + n, and a file size limit
/// a failed write in place of a signal.
void handle_signals();

/// Puts off those two signals for its lifetime, so that they leave no temporary file behind.
class DeferredSignals {
public:
    DeferredSignals();
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;
    ~DeferredSignals();
};

}  // namespace raykiln::cli

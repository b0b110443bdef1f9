#pragma once

namespace raykiln::cli {

/// Makes the signals that ask a program to stop end it with a message and the exit code 128 + n, and a file
/// size limit a failed write in place of a signal.
void handle_signals();

/// Puts off those signals for its lifetime, so that work is saved and no temporary file is left. If an
/// exception ends it, that is reported in their place.
class DeferredSignals {
public:
    DeferredSignals();
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;
    ~DeferredSignals();
};

template <class Step>
auto without_signals(const Step& step) {
    const DeferredSignals deferred;
    return step();
}

/// Whether one has been put off.
[[nodiscard]] bool signal_is_pending();

}  // namespace raykiln::cli

#pragma once

#include <chrono>
#include <string>

#include "bindings.h"

namespace raykiln::python {

/// What the caller sees of long work: its progress, and that Ctrl-C ends it. Every use needs the GIL.
class Watch {
public:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds interval{50};

    /// `progress` is a function, or says whether to draw a bar. None draws one in a terminal or a notebook.
    explicit Watch(nb::handle progress) : progress_(progress) {}
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    /// Throws what a signal's handler or the function raises.
    void tick(double share);
    /// Makes room for other output, until the next tick.
    void clear();

private:
    [[nodiscard]] bool shows_bar() const;
    void draw(std::string line, const char* end);

    nb::handle progress_;
    Clock::time_point start_ = Clock::now();
    /// The last time that nothing was done yet. Loading says nothing about the time that sampling will take.
    Clock::time_point idle_until_ = start_;
    std::size_t drawn_length_ = 0;
};

}  // namespace raykiln::python

#pragma once

// Turns what the libraries refuse into words of the command line.

#include <stdexcept>
#include <string>
#include <string_view>

#include "console.h"
#include "raykiln/io/internal/stored_work.h"

namespace raykiln::cli {

/// What a user can do about work that is in the way of an output.
struct Advice {
    std::string_view if_resumable;
    std::string_view otherwise;
};

inline constexpr Advice use_force{"--force overwrites it", "--force overwrites it"};
inline constexpr Advice resume_or_force{"--resume continues it, and --force starts again",
                                        use_force.otherwise};

/// Runs a step. Its `WorkInTheWay` gets the advice, and its bad arguments are wrong usage.
template <class Step>
auto advising(const Advice& advice, const Step& step) {
    try {
        return step();
    } catch (const WorkInTheWay& error) {
        throw Error(std::string(error.what()) + "; " +
                    std::string(error.can_resume() ? advice.if_resumable : advice.otherwise));
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
}

}  // namespace raykiln::cli

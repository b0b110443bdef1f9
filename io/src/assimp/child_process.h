#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace raykiln::io {

/// Returns what `work` returns, having run it in a child process, where it cannot harm the caller. There it
/// has the "C" locale, and little time and memory until it calls `allow_for_input`.
///
/// If it throws, crashes or passes one of those limits, this throws an `Error` with the bare cause. If it is
/// the caller's own memory that runs out, this throws `std::bad_alloc`.
[[nodiscard]] std::string run_in_child_process(const std::function<std::string()>& work);

/// For the child only: raises its limits by what this many bytes of input may need.
void allow_for_input(std::size_t bytes);

}  // namespace raykiln::io

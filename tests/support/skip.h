#pragma once

// A test that lacks what it needs counts as skipped, never as passed.

#include <string>

namespace raykiln::test {

/// Counts the running test as skipped, unless it fails. It goes on, to check what it still can.
void mark_skipped(const std::string& reason);

/// The same, but it ends the test.
[[noreturn]] void skip(const std::string& reason);

}  // namespace raykiln::test

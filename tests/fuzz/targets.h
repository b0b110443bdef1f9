#pragma once

// A fuzz target for each parser of ours. docs/testing.md says how to run them.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace raykiln::test::fuzz {

using Inputs = std::vector<std::string>;

struct Target {
    std::string_view name;
    /// Returns whether the input was accepted. Any exception is a fault.
    bool (*run)(std::string_view input);
    /// Good inputs to start from.
    Inputs (*seeds)();
};

[[nodiscard]] std::span<const Target> all_targets();

/// The inputs in tests/fuzz/findings, each of which once showed a fault.
[[nodiscard]] Inputs findings_of(const Target& target);

}  // namespace raykiln::test::fuzz

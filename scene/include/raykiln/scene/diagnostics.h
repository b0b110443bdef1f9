#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace raykiln {

/// Bad input or a failed write. The message is for the user, and names the file, the place and the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What was dropped, repaired, missing or unsupported. Each message is kept once, with a count.
class Warnings {
public:
    /// Does nothing when `count` is 0.
    void add(const std::string& message, std::size_t count = 1);

    /// In the order of first occurrence. A count above 1 follows its message: "... (3 times)".
    [[nodiscard]] std::vector<std::string> lines() const;

private:
    std::vector<std::string> messages_;
    std::unordered_map<std::string, std::size_t> counts_;
};

}  // namespace raykiln

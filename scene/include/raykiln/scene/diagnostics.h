#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace raykiln {

/// Bad input or a failed write. The message is for the user, and names the file, the place and the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What was dropped, repaired, missing or unsupported. Each message is kept once, with a count. Messages that
/// differ only in quoted text, numbers or paths are of one kind, of which the first few are kept and the rest
/// counted. There are never more than 100 lines.
class Warnings {
public:
    /// Does nothing when `count` is 0.
    void add(const std::string& message, std::size_t count = 1);
    /// Adds "place: cause". Its kind is that of the cause, wherever it occurs.
    void add(std::string_view place, std::string_view cause, std::size_t count);

    /// In the order of first occurrence. Counts follow their message: "... (3 times)", and on the last one of
    /// a kind "... (and 20 more like it)".
    [[nodiscard]] std::vector<std::string> lines() const;

private:
    struct Line {
        std::string message;
        std::size_t count = 0;
        std::size_t similar_count = 0;
    };

    void add_of_kind(const std::string& message, std::string_view cause, std::size_t count);

    std::vector<Line> lines_;
    std::unordered_map<std::string, std::vector<std::size_t>> lines_of_kind_;
    /// Of the kinds that came too late to get a line.
    std::size_t unlisted_count_ = 0;
};

}  // namespace raykiln

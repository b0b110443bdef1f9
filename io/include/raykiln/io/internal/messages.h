#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "raykiln/scene/diagnostics.h"

namespace raykiln {

/// The text as one line of valid UTF-8 that cannot steer a terminal: other bytes become escapes such as \n
/// and \x1b.
[[nodiscard]] std::string printable(std::string_view text);

/// An error with more to say, on lines of their own. A line break inside a message belongs to a file's name.
class DetailedError : public Error {
public:
    DetailedError(const std::string& message, std::vector<std::string> details)
        : Error(message), details_(std::move(details)) {}

    [[nodiscard]] const std::vector<std::string>& details() const { return details_; }

private:
    std::vector<std::string> details_;
};

}  // namespace raykiln

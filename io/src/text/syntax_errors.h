#pragma once

// The wording that the readers of text formats share.

#include <string>
#include <string_view>

#include "report.h"

namespace raykiln::io {

/// For a file that does not start as its format does.
[[nodiscard]] inline std::string with_encoding_advice(std::string_view cause) {
    return std::string(cause) + " (text must be ASCII or UTF-8, not UTF-16)";
}

/// `absence` stands for an empty `found`.
[[nodiscard]] inline std::string expected_but_found(std::string_view expected, std::string_view found,
                                                    std::string_view absence = "nothing") {
    return "expected " + std::string(expected) + ", but found " +
           (found.empty() ? std::string(absence) : quote(found));
}

[[nodiscard]] inline std::string not_a_number(std::string_view word) {
    const bool has_comma = word.find(',') != std::string_view::npos;
    return quote(word) + " is not a number" +
           (has_comma ? "; write decimals with a point, and blanks between numbers" : "");
}

}  // namespace raykiln::io

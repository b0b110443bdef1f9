#pragma once

#include <string>

namespace raykiln::io {

/// Changes ASCII letters only, whatever the locale.
[[nodiscard]] inline std::string lower_case(std::string text) {
    for (char& c : text) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return text;
}

}  // namespace raykiln::io

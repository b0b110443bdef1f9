#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace raykiln::io {

/// RFC 3986, section 2.1. A percent sign that starts no escape stands for itself.
[[nodiscard]] inline std::string percent_decoded(std::string_view uri) {
    std::string text;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        const std::string_view digits = uri.substr(i + 1, 2);
        unsigned char code = 0;
        const bool is_escape =
            uri[i] == '%' && digits.size() == 2 &&
            std::from_chars(digits.data(), digits.data() + 2, code, 16).ptr == digits.data() + 2;
        text += is_escape ? static_cast<char>(code) : uri[i];
        i += is_escape ? 2 : 0;
    }
    return text;
}

}  // namespace raykiln::io

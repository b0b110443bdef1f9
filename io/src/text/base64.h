#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "text/text_lines.h"

namespace raykiln::io {

/// RFC 4648, in either of its alphabets. It skips blanks and line ends, and stops at anything else.
[[nodiscard]] inline std::string base64_decoded(std::string_view text) {
    static constexpr std::array<std::int8_t, 256> digit_of_byte = [] {
        constexpr std::string_view digits =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::array<std::int8_t, 256> table{};
        table.fill(-1);
        for (std::size_t i = 0; i < digits.size(); ++i) {
            table[static_cast<unsigned char>(digits[i])] = static_cast<std::int8_t>(i);
        }
        table['-'] = table['+'];
        table['_'] = table['/'];
        return table;
    }();
    std::string bytes(text.size() * 3 / 4, '\0');
    std::size_t size = 0;
    std::uint32_t bits = 0;
    unsigned bit_count = 0;
    for (const char c : text) {
        if (const std::int8_t digit = digit_of_byte[static_cast<unsigned char>(c)]; digit >= 0) {
            bits = bits << 6U | static_cast<std::uint8_t>(digit);
            bit_count += 6;
            if (bit_count >= 8) {
                bit_count -= 8;
                bytes[size++] = static_cast<char>(bits >> bit_count);
            }
        } else if (!is_blank(c) && !is_line_end(c)) {
            break;
        }
    }
    bytes.resize(size);
    return bytes;
}

}  // namespace raykiln::io

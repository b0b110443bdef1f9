#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace raykiln::io {

[[nodiscard]] inline std::string_view without_byte_order_mark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

[[nodiscard]] inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

[[nodiscard]] inline std::string_view without_outer_blanks(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// Removes the first word from `text`. It is empty if there is none.
template <class IsSeparator = decltype(&is_blank)>
std::string_view take_word(std::string_view& text, IsSeparator is_separator = is_blank) {
    const char* const end = text.data() + text.size();
    const char* const first = std::find_if_not(text.data(), end, is_separator);
    const char* const last = std::find_if(first, end, is_separator);
    text = {last, end};
    return {first, last};
}

/// None unless the whole word is a number that `T` can hold.
template <class T>
[[nodiscard]] std::optional<T> word_as(std::string_view word) {
    word.remove_prefix(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0);
    T value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc{} && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

/// The lines of a text, whether they end in LF, CRLF or CR.
class NumberedLines {
public:
    explicit NumberedLines(std::string_view text) : rest_(without_byte_order_mark(text)) {}

    /// None at the end of the text.
    std::optional<std::string_view> next() {
        if (rest_.empty()) {
            return std::nullopt;
        }
        const std::string_view line(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), [](char c) {
                                        return c == '\n' || c == '\r';
                                    }));
        rest_.remove_prefix(line.size());
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
        ++number_;
        return line;
    }

    /// Of the line that was returned last, from 1.
    [[nodiscard]] std::size_t number() const { return number_; }

private:
    std::string_view rest_;
    std::size_t number_ = 0;
};

}  // namespace raykiln::io

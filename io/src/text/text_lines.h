#pragma once

// The lines and words of text formats. Their syntax is ASCII, so nothing is decoded: a name is its bytes.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>

namespace raykiln::io {

[[nodiscard]] inline std::string_view without_byte_order_mark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

/// DOS ends text with Ctrl-Z, and a C program may write its string's NUL. More than one is damage.
[[nodiscard]] inline std::string_view without_end_mark(std::string_view text) {
    text.remove_suffix(text.ends_with('\x1A') || text.ends_with('\0') ? 1 : 0);
    return text;
}

[[nodiscard]] inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
[[nodiscard]] inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

[[nodiscard]] inline std::string_view without_outer_blanks(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

[[nodiscard]] inline std::string_view without_quotes(std::string_view name) {
    const bool is_quoted = name.size() > 2 && name.starts_with('"') && name.ends_with('"');
    return is_quoted ? name.substr(1, name.size() - 2) : name;
}

[[nodiscard]] inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// Removes the first word from `text`. It is empty if there is none.
template <class IsSeparator>
std::string_view take_word(std::string_view& text, IsSeparator is_separator) {
    const char* const end = text.data() + text.size();
    const char* const first = std::find_if_not(text.data(), end, is_separator);
    const char* const last = std::find_if(first, end, is_separator);
    text = {last, end};
    return {first, last};
}

inline std::string_view take_word(std::string_view& text) {
    return take_word(text, [](char c) { return is_blank(c); });
}

/// The first word near the start of a file, on whichever line.
[[nodiscard]] inline std::string_view first_word_of(std::string_view bytes) {
    constexpr std::size_t searched = 256;
    std::string_view start = without_byte_order_mark(bytes).substr(0, searched);
    return take_word(start, [](char c) { return is_blank(c) || is_line_end(c); });
}

/// None unless the whole word is a number that `T` can hold. The locale has no say.
template <class T>
[[nodiscard]] std::optional<T> word_as(std::string_view word) {
    word.remove_prefix(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0);
    T value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc{} && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

/// The same for a value in a mesh, which may be NaN or infinite as Windows prints them: `-1.#IND00`.
[[nodiscard]] inline std::optional<double> word_as_mesh_value(std::string_view word) {
    const std::optional<double> number = word_as<double>(word);
    const bool is_not_finite = !number && (word.starts_with("1.#") || word.starts_with("-1.#"));
    return is_not_finite ? std::numeric_limits<double>::quiet_NaN() : number;
}

/// The lines of a text, whether they end in LF, CRLF or CR.
class NumberedLines {
public:
    explicit NumberedLines(std::string_view text) : rest_(without_end_mark(without_byte_order_mark(text))) {}

    /// None at the end of the text.
    std::optional<std::string_view> next() {
        if (rest_.empty()) {
            return std::nullopt;
        }
        const std::string_view line(
            rest_.begin(), std::find_if(rest_.begin(), rest_.end(), [](char c) { return is_line_end(c); }));
        rest_.remove_prefix(line.size());
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
        ++number_;
        return line;
    }

    /// Of the line that was returned last, from 1.
    [[nodiscard]] std::size_t number() const { return number_; }
    /// What follows that line.
    [[nodiscard]] std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
    std::size_t number_ = 0;
};

}  // namespace raykiln::io

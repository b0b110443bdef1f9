#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "raykiln/scene/vectors.h"
#include "report.h"

namespace raykiln::io::viewbsp {

[[nodiscard]] inline bool is_separator(char c) { return c == ' ' || c == '\t' || c == ',' || c == '/'; }

inline constexpr std::string_view decimal_commas_error =
    "the numbers seem to have decimal commas; a comma separates numbers, so write 0.5";

/// The words of one line, without its comment. What is not as expected fails, naming the line.
class Record {
public:
    Record(std::string_view text, std::size_t line, Report& report);

    [[nodiscard]] std::size_t line() const { return line_; }
    [[nodiscard]] std::string_view peek() const;
    [[nodiscard]] bool at_end() const { return peek().empty(); }
    /// From the next word on.
    [[nodiscard]] std::string_view rest() const;
    /// Such a line has decimal commas if it also has too many numbers.
    [[nodiscard]] bool has_comma_between_digits() const;

    std::string_view word();
    /// In lower case.
    std::string keyword();
    std::int64_t integer(std::string_view expected);
    double real();
    V3d vector() { return {real(), real(), real()}; }
    /// Clamped, with a warning, to the range from 0 to 1.
    float fraction();
    /// None if there is no text in double quotes.
    std::optional<std::string_view> name();
    /// The format ignores further words, but they may be the decimals of numbers that were cut at a comma.
    void finish() const { refuse_decimals(peek()); }

    [[noreturn]] void fail(std::string_view cause) const { report_.fail_on_line(line_, cause); }
    [[noreturn]] void fail_expecting(std::string_view expected, std::string_view found) const;

private:
    void refuse_decimals(std::string_view surplus_word) const;

    std::string_view text_;
    std::string_view rest_;
    std::size_t line_;
    Report& report_;
};

}  // namespace raykiln::io::viewbsp

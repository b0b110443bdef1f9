#include "formats/viewbsp/record.h"

#include <algorithm>
#include <cmath>

#include "raykiln/scene/internal/limits.h"
#include "text/lower_case.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::viewbsp {
namespace {

std::string_view without_comment(std::string_view line) {
    bool is_quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        is_quoted = is_quoted != (line[i] == '"');
        if (line[i] == ';' && !is_quoted) {
            return line.substr(0, i);
        }
    }
    return line;
}

}  // namespace

Record::Record(std::string_view text, std::size_t line, Report& report)
    : text_(without_comment(text)), rest_(text_), line_(line), report_(report) {}

std::string_view Record::peek() const {
    std::string_view rest = rest_;
    return take_word(rest, is_separator);
}

std::string_view Record::rest() const {
    return without_outer_blanks({peek().data(), rest_.data() + rest_.size()});
}

bool Record::has_comma_between_digits() const {
    for (std::size_t i = 2; i < text_.size(); ++i) {
        if (text_[i - 1] == ',' && is_digit(text_[i - 2]) && is_digit(text_[i])) {
            return true;
        }
    }
    return false;
}

std::string_view Record::word() { return take_word(rest_, is_separator); }

std::string Record::keyword() { return lower_case(std::string(word())); }

std::int64_t Record::integer(std::string_view expected) {
    const std::string_view text = word();
    const std::optional<std::int32_t> value = word_as<std::int32_t>(text);
    if (!value) {
        fail(expected_but_found(expected, text));
    }
    return *value;
}

double Record::real() {
    const std::string_view text = word();
    const std::optional<double> value = word_as<double>(text);
    if (!value || !(std::abs(*value) <= max_coordinate)) {
        fail(expected_but_found(value ? "a finite number up to 1e18" : "a number", text));
    }
    return *value;
}

float Record::fraction() {
    const double value = real();
    if (value < 0 || value > 1) {
        report_.warn_on_line(line_, "clamped a colour or material value to the range from 0 to 1");
    }
    return static_cast<float>(std::clamp(value, 0.0, 1.0));
}

std::optional<std::string_view> Record::name() {
    constexpr std::size_t kept_length = 31;
    const std::string_view text = rest();
    const std::size_t end = text.find('"', 1);
    if (!text.starts_with('"') || end == std::string_view::npos) {
        return std::nullopt;
    }
    rest_ = text.substr(end + 1);
    return text.substr(1, std::min(end - 1, kept_length));
}

void Record::fail_expecting(std::string_view expected, std::string_view found) const {
    refuse_decimals(found);
    fail(expected_but_found(expected, found));
}

void Record::refuse_decimals(std::string_view surplus_word) const {
    if (!surplus_word.empty() && (is_digit(surplus_word[0]) || surplus_word[0] == '-') &&
        has_comma_between_digits()) {
        fail(decimal_commas_error);
    }
}

}  // namespace raykiln::io::viewbsp

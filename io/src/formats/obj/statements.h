#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "text/lower_case.h"
#include "text/text_lines.h"

namespace raykiln::io::obj {

/// The statements of an OBJ or MTL file: a keyword and its arguments, which may run over several lines.
class Statements {
public:
    explicit Statements(std::string_view text) : lines_(text) {}

    /// False at the end of the text.
    bool next() {
        while (std::optional<std::string_view> text = lines_.next()) {
            line_ = lines_.number();
            arguments_ = without_outer_blanks(*text);
            if (arguments_.empty() || arguments_.starts_with('#')) {
                continue;
            }
            if (continues(arguments_)) {
                join_lines();
            }
            keyword_ = lower_case(std::string(take_word(arguments_)));
            arguments_ = without_outer_blanks(arguments_);
            return true;
        }
        return false;
    }

    [[nodiscard]] std::size_t line() const { return line_; }
    /// In lower case.
    [[nodiscard]] std::string_view keyword() const { return keyword_; }
    /// With any comment, since a name may hold a `#`.
    [[nodiscard]] std::string_view name() const { return arguments_; }
    [[nodiscard]] std::string_view arguments() const {
        return without_outer_blanks(arguments_.substr(0, arguments_.find('#')));
    }

private:
    /// A backslash that touches a word may also end a Windows path, so it joins only a line of numbers.
    [[nodiscard]] bool continues(std::string_view line) const {
        if (!line.ends_with('\\')) {
            return false;
        }
        line.remove_suffix(1);
        const std::string_view next = first_word_of(lines_.rest());
        return line.empty() || is_blank(line.back()) || next.find_first_of("+-.0123456789") == 0;
    }

    void join_lines() {
        joined_ = arguments_;
        while (continues(joined_)) {
            joined_.back() = ' ';
            joined_ += without_outer_blanks(lines_.next().value_or(""));
        }
        arguments_ = joined_;
    }

    NumberedLines lines_;
    std::size_t line_ = 0;
    std::string keyword_;
    std::string_view arguments_;
    std::string joined_;
};

}  // namespace raykiln::io::obj

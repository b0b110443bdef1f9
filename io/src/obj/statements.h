#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "text.h"
#include "text_lines.h"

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
            if (arguments_.ends_with('\\')) {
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
    void join_lines() {
        joined_ = arguments_;
        while (joined_.ends_with('\\')) {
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

#include "formats/fbx/ascii.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "byte_reader.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::fbx {
namespace {

bool separates_values(char c) { return is_blank(c) || is_line_end(c) || c == ','; }
bool is_punctuation(char c) { return c == ':' || c == '{' || c == '}' || c == '"' || c == ';'; }

std::size_t end_of_line(std::string_view text, std::size_t from) {
    return std::min(text.find_first_of("\r\n", from), text.size());
}

/// The largest double, printed to 15 digits as a property's limit, is too large to be read back.
Value value_beyond_doubles(std::string_view word) {
    double number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc::result_out_of_range || end != word.data() + word.size()) {
        return word;
    }
    const bool is_tiny = word.find('-', 1) != std::string_view::npos;
    return is_tiny ? 0.0 : word.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
}

class AsciiParser {
public:
    explicit AsciiParser(std::string_view text)
        : text_(without_end_mark(text)), at_(text.size() - without_byte_order_mark(text).size()) {}

    /// Reads up to and past the brace that closes `parent`, or at depth 1 up to the end.
    void read_children(Record& parent, int depth) {
        if (depth > max_record_depth) {
            throw FormatError(at_, fmt::format("records nest deeper than the limit of {}", max_record_depth));
        }
        for (skip_to_name(); at_ < text_.size() && text_[at_] != '}'; skip_to_name()) {
            read_record(parent.children.emplace_back(), depth);
        }
        if (at_ == text_.size() && depth > 1) {
            throw FormatError(parent.offset, "truncated: nothing closes the record " + quote(parent.name));
        }
        if (at_ < text_.size() && depth == 1) {
            throw FormatError(at_, "this '}' closes no record");
        }
        ++at_;
        sort_children(parent);
    }

private:
    void read_record(Record& record, int depth) {
        const std::size_t colon = text_.find(':', at_);
        if (colon == std::string_view::npos || colon == at_ || start_of_word(colon) != at_) {
            fail_for_no_name();
        }
        record.name = text_.substr(at_, colon - at_);
        record.offset = at_ = colon + 1;
        skip_values();
        record.data = text_.substr(record.offset, at_ - record.offset);
        if (at_ < text_.size() && text_[at_] == '{') {
            ++at_;
            read_children(record, depth + 1);
        }
    }

    [[noreturn]] void fail_for_no_name() const {
        const std::string cause =
            expected_but_found("the name of a record and a colon", first_word_of(text_.substr(at_)));
        throw FormatError(at_, at_ == 0 ? with_encoding_advice(cause) : cause);
    }

    void skip_to_name() {
        while (at_ < text_.size() && (separates_values(text_[at_]) || text_[at_] == ';')) {
            at_ = text_[at_] == ';' ? end_of_line(text_, at_) : at_ + 1;
        }
    }

    /// Goes on to the next name or brace, or to the end.
    void skip_values() {
        while (true) {
            const std::string_view rest = text_.substr(at_);
            at_ += static_cast<std::size_t>(
                std::ranges::find_if(rest, [](char c) { return is_punctuation(c); }) - rest.begin());
            const char found = at_ < text_.size() ? text_[at_] : '}';
            if (found == ';') {
                at_ = end_of_line(text_, at_);
            } else if (found == '"') {
                const std::size_t closing = text_.find('"', at_ + 1);
                if (closing == std::string_view::npos) {
                    throw FormatError(at_, "truncated: nothing closes this quotation mark");
                }
                at_ = closing + 1;
            } else {
                at_ = found == ':' ? start_of_word(at_) : at_;
                return;
            }
        }
    }

    [[nodiscard]] std::size_t start_of_word(std::size_t end) const {
        const std::size_t first = text_.size() - without_byte_order_mark(text_).size();
        while (end > first && !separates_values(text_[end - 1]) && !is_punctuation(text_[end - 1])) {
            --end;
        }
        return end;
    }

    std::string_view text_;
    std::size_t at_;
};

}  // namespace

Record parse_ascii(std::string_view text) {
    Record top;
    AsciiParser(text).read_children(top, 1);
    return top;
}

std::optional<Value> take_ascii_value(std::string_view& data) {
    while (!data.empty() && (separates_values(data[0]) || data[0] == ';')) {
        data.remove_prefix(data[0] == ';' ? end_of_line(data, 0) : 1);
    }
    if (data.empty()) {
        return std::nullopt;
    }
    if (data[0] == '"') {
        const std::string_view text = data.substr(1, data.find('"', 1) - 1);
        data.remove_prefix(text.size() + 2);
        return text;
    }
    const std::string_view word =
        take_word(data, [](char c) { return separates_values(c) || c == ';' || c == '"'; });
    if (const std::optional<std::int64_t> integer = word_as<std::int64_t>(word)) {
        return *integer;
    }
    const std::optional<double> real = word_as_mesh_value(word);
    return real ? Value(*real) : value_beyond_doubles(word);
}

}  // namespace raykiln::io::fbx

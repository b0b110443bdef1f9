#include "formats/ply/body.h"

#include <fmt/format.h>

#include <limits>

#include "text/syntax_errors.h"

namespace raykiln::io::ply {

Body::Body(std::string_view bytes, const Header& header, const Report& report)
    : report_(report),
      is_binary_(header.byte_order.has_value()),
      binary_(bytes.substr(header.body_offset), header.byte_order.value_or(std::endian::native),
              header.body_offset),
      lines_(header.body_lines) {}

double Body::number(const NumberType& type) {
    if (is_binary_) {
        offset_ = binary_.offset();
        return type.read(binary_);
    }
    const std::string_view word = take_word(rest_of_line_);
    const std::optional<double> value = word_as_mesh_value(word);
    if (!value) {
        fail(word.empty() ? fmt::format("truncated: a line of {} has too few values", subject_)
                          : not_a_number(word));
    }
    return *value;
}

std::uint32_t Body::as_whole_number(double value, std::string_view what, std::uint64_t most) const {
    if (!(value >= 0 && value <= static_cast<double>(most) && value == static_cast<std::uint32_t>(value))) {
        fail(fmt::format("{} {} is out of range: it must be a whole number from 0 to {}", what, value, most));
    }
    return static_cast<std::uint32_t>(value);
}

std::uint32_t Body::list_length(const Property& list) {
    return whole_number(*list.count_type, "list length", std::numeric_limits<std::uint32_t>::max());
}

void Body::skip(const Property& property) {
    const std::uint32_t count = property.count_type != nullptr ? list_length(property) : 1;
    for (std::uint32_t i = 0; i < count; ++i) {
        number(*property.type);
    }
}

bool Body::has_more() {
    return is_binary_ ? binary_.take(binary_.remaining()).find_first_not_of("\r\n") != std::string_view::npos
                      : next_line();
}

void Body::start_element(const Element& element) {
    subject_ = fmt::format("the element {} of {} rows", quote(element.name), element.count);
    binary_.expect(subject_);
}

void Body::start_row(std::uint64_t row) {
    if (!is_binary_ && !next_line()) {
        fail(fmt::format("truncated: {} ends after {}", subject_, row));
    }
}

void Body::finish_row() {
    if (!rest_of_line_.empty()) {
        fail(fmt::format("a line of {} has too many values", subject_));
    }
}

bool Body::next_line() {
    while (const std::optional<std::string_view> line = lines_.next()) {
        rest_of_line_ = without_outer_blanks(*line);
        if (!rest_of_line_.empty()) {
            return true;
        }
    }
    return false;
}

void Body::fail(std::string_view cause) const {
    if (is_binary_) {
        report_.fail_at(offset_, cause);
    }
    report_.fail_on_line(lines_.number(), cause);
}

}  // namespace raykiln::io::ply

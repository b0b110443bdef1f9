#include "ply/header.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "report.h"
#include "text.h"
#include "text_lines.h"

namespace raykiln::io::ply {
namespace {

constexpr std::string_view blanks = " \t";

template <class T>
double read_as_double(ByteReader& in) {
    return static_cast<double>(in.read<T>());
}

constexpr std::array number_types{
    NumberType{"char", "int8", read_as_double<std::int8_t>},
    NumberType{"uchar", "uint8", read_as_double<std::uint8_t>},
    NumberType{"short", "int16", read_as_double<std::int16_t>},
    NumberType{"ushort", "uint16", read_as_double<std::uint16_t>},
    NumberType{"int", "int32", read_as_double<std::int32_t>},
    NumberType{"uint", "uint32", read_as_double<std::uint32_t>},
    NumberType{"float", "float32", read_as_double<float>},
    NumberType{"double", "float64", read_as_double<double>},
};

Lines lines_after_byte_order_mark(std::string_view bytes) {
    return {bytes, bytes.size() - without_byte_order_mark(bytes).size()};
}

[[noreturn]] void throw_unexpected(const Lines& lines, std::string_view word, const std::string& expected) {
    throw FormatError(lines.offset_of(word), "expected " + expected + " in the PLY header, but found " +
                                                 (word.empty() ? "nothing" : quote(word)));
}

std::optional<std::endian> read_byte_order(Lines& lines) {
    const std::string_view word = lines.next_word();
    if (word == "binary_little_endian") {
        return std::endian::little;
    }
    if (word == "binary_big_endian") {
        return std::endian::big;
    }
    if (word != "ascii") {
        throw_unexpected(lines, word, "ascii, binary_little_endian or binary_big_endian");
    }
    return std::nullopt;
}

const NumberType* number_type(const Lines& lines, std::string_view word) {
    for (const NumberType& type : number_types) {
        if (word == type.name || word == type.other_name) {
            return &type;
        }
    }
    throw_unexpected(lines, word, "a number type");
}

Element read_element(Lines& lines) {
    Element element{lines.next_word()};
    const std::string_view word = lines.next_word();
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), element.count);
    if (error != std::errc{} || end != word.data() + word.size()) {
        throw_unexpected(lines, word, "a count");
    }
    return element;
}

Property read_property(Lines& lines) {
    Property property;
    std::string_view word = lines.next_word();
    if (word == "list") {
        property.count_type = number_type(lines, lines.next_word());
        word = lines.next_word();
    }
    property.type = number_type(lines, word);
    property.name = lines.next_word();
    return property;
}

}  // namespace

bool Lines::next_line() {
    while (end_ < bytes_.size()) {
        const std::size_t line_end = std::min(bytes_.find_first_of("\r\n", end_), bytes_.size());
        rest_of_line_ = bytes_.substr(end_, line_end - end_);
        end_ = std::min(line_end + (bytes_.substr(line_end).starts_with("\r\n") ? 2 : 1), bytes_.size());
        if (rest_of_line_.find_first_not_of(blanks) != std::string_view::npos) {
            return true;
        }
    }
    return false;
}

std::string_view Lines::next_word() {
    rest_of_line_.remove_prefix(std::min(rest_of_line_.find_first_not_of(blanks), rest_of_line_.size()));
    const std::string_view word = rest_of_line_.substr(0, rest_of_line_.find_first_of(blanks));
    rest_of_line_.remove_prefix(word.size());
    return word;
}

bool has_signature(std::string_view bytes) {
    constexpr std::size_t enough = 256;
    Lines lines = lines_after_byte_order_mark(bytes.substr(0, enough));
    return lines.next_line() && lower_case(std::string(lines.next_word())) == "ply";
}

Header read_header(std::string_view bytes) {
    if (!has_signature(bytes)) {
        throw FormatError(0, "not a PLY file: it does not start with 'ply'");
    }
    Lines lines = lines_after_byte_order_mark(bytes);
    lines.next_line();
    Header header;
    bool has_format = false;
    while (lines.next_line()) {
        const std::string_view keyword = lines.next_word();
        if (keyword == "format") {
            header.byte_order = read_byte_order(lines);
            has_format = true;
        } else if (keyword == "element") {
            header.elements.push_back(read_element(lines));
        } else if (keyword == "property" && !header.elements.empty()) {
            header.elements.back().properties.push_back(read_property(lines));
        } else if (keyword == "comment" && lower_case(std::string(lines.next_word())) == "texturefile") {
            header.texture_files.push_back(without_outer_blanks(lines.rest_of_line()));
        } else if (keyword == "end_header" && has_format) {
            header.size = lines.end();
            return header;
        } else if (keyword == "property" || keyword == "end_header") {
            throw_unexpected(lines, keyword, has_format ? "an element" : "the format");
        }
        // Any other line is a comment, whether or not its writer said so.
    }
    throw FormatError(bytes.size(), "truncated: the PLY header has no line 'end_header'");
}

}  // namespace raykiln::io::ply

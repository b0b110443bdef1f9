#include "formats/ply/header.h"

#include <fmt/format.h>

#include <array>

#include "text/lower_case.h"
#include "text/syntax_errors.h"

namespace raykiln::io::ply {
namespace {

template <class T>
constexpr NumberType number_type(std::string_view name, std::string_view other_name) {
    return {name, other_name, sizeof(T), [](ByteReader& in) { return static_cast<double>(in.read<T>()); }};
}

/// Integers of 64 bits are not in the specification, but NumPy's users write them.
constexpr std::array number_types{
    number_type<std::int8_t>("char", "int8"),    number_type<std::uint8_t>("uchar", "uint8"),
    number_type<std::int16_t>("short", "int16"), number_type<std::uint16_t>("ushort", "uint16"),
    number_type<std::int32_t>("int", "int32"),   number_type<std::uint32_t>("uint", "uint32"),
    number_type<std::int64_t>("int64", "int64"), number_type<std::uint64_t>("uint64", "uint64"),
    number_type<float>("float", "float32"),      number_type<double>("double", "float64"),
};

class HeaderParser {
public:
    HeaderParser(std::string_view bytes, const Report& report)
        : bytes_(bytes), report_(report), header_{NumberedLines(bytes)} {}

    Header parse() {
        if (!has_signature(bytes_)) {
            report_.fail_on_line(1, with_encoding_advice("not a PLY file: it does not start with 'ply'"));
        }
        for (std::string_view keyword = next_keyword(); keyword != "end_header"; keyword = next_keyword()) {
            read_statement(keyword);
        }
        if (!has_format_) {
            fail_expecting("the format", "end_header");
        }
        find_body();
        check_counts();
        return std::move(header_);
    }

private:
    [[nodiscard]] std::size_t line() const { return header_.body_lines.number(); }

    [[noreturn]] void fail_expecting(std::string_view expected, std::string_view found) const {
        report_.fail_on_line(line(), expected_but_found(expected, found));
    }

    std::string_view next_keyword() {
        const std::optional<std::string_view> text = header_.body_lines.next();
        if (!text) {
            report_.fail_on_line(line(), "truncated: the PLY header has no line 'end_header'");
        }
        rest_ = *text;
        return take_word(rest_);
    }

    /// Any other line is a comment, whether or not its writer said so.
    void read_statement(std::string_view keyword) {
        if (keyword == "format") {
            read_format();
        } else if (keyword == "element") {
            read_element();
        } else if (keyword == "property") {
            read_property();
        } else if (keyword == "comment" && lower_case(std::string(take_word(rest_))) == "texturefile") {
            header_.texture_files.push_back(without_quotes(without_outer_blanks(rest_)));
        }
    }

    void read_format() {
        const std::string_view word = take_word(rest_);
        if (word == "binary_little_endian") {
            header_.byte_order = std::endian::little;
        } else if (word == "binary_big_endian") {
            header_.byte_order = std::endian::big;
        } else if (word != "ascii") {
            fail_expecting("ascii, binary_little_endian or binary_big_endian", word);
        }
        has_format_ = true;
    }

    void read_element() {
        const std::string_view name = take_word(rest_);
        const std::string_view word = take_word(rest_);
        const std::optional<std::uint64_t> count = word_as<std::uint64_t>(word);
        if (!count) {
            fail_expecting("a count", word);
        }
        header_.elements.push_back({line(), name, *count});
    }

    void read_property() {
        if (header_.elements.empty()) {
            fail_expecting("an element", "property");
        }
        Property& property = header_.elements.back().properties.emplace_back();
        std::string_view word = take_word(rest_);
        if (word == "list") {
            property.count_type = type_named(take_word(rest_));
            word = take_word(rest_);
        }
        property.type = type_named(word);
        property.name = take_word(rest_);
    }

    [[nodiscard]] const NumberType* type_named(std::string_view word) const {
        for (const NumberType& type : number_types) {
            if (word == type.name || word == type.other_name) {
                return &type;
            }
        }
        fail_expecting("a number type", word);
    }

    void find_body() {
        header_.body_offset = static_cast<std::size_t>(header_.body_lines.rest().data() - bytes_.data());
        // Where lines end in CR alone, an LF after the last one is a binary body's first byte.
        if (header_.byte_order && bytes_.find('\n') == header_.body_offset - 1 &&
            bytes_[header_.body_offset - 2] == '\r') {
            --header_.body_offset;
        }
    }

    [[nodiscard]] std::uint64_t least_row_size(const Element& element) const {
        constexpr std::size_t digit_and_blank = 2;
        std::uint64_t size = 0;
        for (const Property& property : element.properties) {
            const NumberType& first = property.count_type != nullptr ? *property.count_type : *property.type;
            size += header_.byte_order ? first.size : digit_and_blank;
        }
        return size;
    }

    void check_counts() const {
        const std::uint64_t body_size = bytes_.size() - header_.body_offset;
        std::uint64_t room = body_size + (header_.byte_order ? 0 : 1);  // Text may lack its last line end.
        for (const Element& element : header_.elements) {
            const std::uint64_t row_size = least_row_size(element);
            if (row_size > 0 && element.count > room / row_size) {
                report_.fail_on_line(
                    element.line,
                    fmt::format("truncated: the {} bytes after the header cannot hold {} rows of {}",
                                body_size, element.count, quote(element.name)));
            }
            room -= element.count * row_size;
        }
    }

    std::string_view bytes_;
    const Report& report_;
    Header header_;
    /// Of the current line.
    std::string_view rest_;
    bool has_format_ = false;
};

}  // namespace

bool has_signature(std::string_view bytes) { return lower_case(std::string(first_word_of(bytes))) == "ply"; }

Header read_header(std::string_view bytes, const Report& report) {
    return HeaderParser(bytes, report).parse();
}

}  // namespace raykiln::io::ply

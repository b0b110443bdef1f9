#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/ply/header.h"

namespace raykiln::io::ply {

/// The numbers after a file's header, in either encoding. Damage is an `Error` that names the line or the
/// byte, or a `FormatError`.
class Body {
public:
    Body(std::string_view bytes, const Header& header, const Report& report);

    /// Calls `read_row()`, which must take the numbers of all properties, for each row.
    template <class ReadRow>
    void read_rows(const Element& element, ReadRow read_row) {
        start_element(element);
        for (std::uint64_t row = 0; row < element.count && !element.properties.empty(); ++row) {
            start_row(row);
            read_row();
            finish_row();
        }
    }

    double number(const NumberType& type);
    /// From 0 to `most`, which is below 2^32.
    std::uint32_t whole_number(const NumberType& type, std::string_view what, std::uint64_t most) {
        return as_whole_number(number(type), what, most);
    }
    /// The same for the number that was read last.
    [[nodiscard]] std::uint32_t as_whole_number(double value, std::string_view what,
                                                std::uint64_t most) const;
    std::uint32_t list_length(const Property& list);
    void skip(const Property& property);

    /// Whether more follows than the ends of lines.
    [[nodiscard]] bool has_more();

private:
    void start_element(const Element& element);
    void start_row(std::uint64_t row);
    void finish_row();
    /// Skips blank lines. False at the end of the text.
    bool next_line();
    [[noreturn]] void fail(std::string_view cause) const;

    const Report& report_;
    bool is_binary_;
    ByteReader binary_;
    /// Of the binary number that was read last.
    std::size_t offset_ = 0;
    NumberedLines lines_;
    std::string_view rest_of_line_;
    /// The current element, for messages.
    std::string subject_;
};

}  // namespace raykiln::io::ply

#pragma once

// A DXF file is a list of groups, each a code and a value. Code 0 starts a record, such as an entity.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "byte_reader.h"
#include "raykiln/scene/vectors.h"
#include "report.h"
#include "text/text_lines.h"

namespace raykiln::io::dxf {

inline constexpr std::string_view binary_signature{"AutoCAD Binary DXF\r\n\x1A\0", 22};

struct CodedValue {
    int code = 0;
    std::string_view text{};
    /// None for a text that is no number.
    std::optional<double> number{};
    /// A line, or a byte of a binary file.
    std::size_t place = 0;
};

/// Goes through the records of a text or binary file. Whatever fails here names the place.
class Records {
public:
    Records(std::string_view bytes, const Report& report);

    /// Moves to the next record. False at the end of the file.
    bool next();

    [[nodiscard]] std::string_view type() const { return first_.text; }
    [[nodiscard]] const std::vector<CodedValue>& values() const { return values_; }

    // These take the record's first group of a code.

    [[nodiscard]] bool has(int code) const { return find(code) != nullptr; }
    [[nodiscard]] std::string_view text(int code, std::string_view fallback = "") const;
    [[nodiscard]] double number(int code, double fallback = 0) const;
    [[nodiscard]] std::int32_t integer(int code, std::int32_t fallback = 0) const;
    /// From the groups `code`, `code + 10` and `code + 20`.
    [[nodiscard]] V3d point(int code, const V3d& fallback = V3d(0)) const;

    [[nodiscard]] double number_of(const CodedValue& value) const;
    [[nodiscard]] std::int32_t integer_of(const CodedValue& value) const;

    [[noreturn]] void fail(std::string_view cause) const { fail_at(first_.place, cause); }

private:
    [[noreturn]] void fail_at(std::size_t place, std::string_view cause) const;
    [[nodiscard]] const CodedValue* find(int code) const;
    [[nodiscard]] std::optional<CodedValue> read_text_group();
    [[nodiscard]] std::optional<CodedValue> read_binary_group();

    const Report& report_;
    std::string_view bytes_;
    NumberedLines lines_;
    std::optional<ByteReader> binary_;
    CodedValue first_;
    std::vector<CodedValue> values_;
    /// The start of the next record.
    std::optional<CodedValue> ahead_;
};

}  // namespace raykiln::io::dxf

#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "byte_reader.h"
#include "report.h"
#include "text/text_lines.h"

namespace raykiln::io::ply {

struct NumberType {
    std::string_view name;
    std::string_view other_name;
    std::size_t size;
    double (*read)(ByteReader& in);
};

struct Property {
    std::string_view name;
    const NumberType* type = nullptr;
    /// Null unless the property is a list.
    const NumberType* count_type = nullptr;
};

struct Element {
    std::size_t line = 0;
    std::string_view name;
    /// If there are properties, the file is large enough for this many rows.
    std::uint64_t count = 0;
    std::vector<Property> properties{};
};

/// Its names point into the file's bytes.
struct Header {
    /// The file's lines, from the first after the header.
    NumberedLines body_lines;
    std::size_t body_offset = 0;
    /// None for ASCII.
    std::optional<std::endian> byte_order{};
    std::vector<Element> elements{};
    /// From `comment TextureFile NAME`.
    std::vector<std::string_view> texture_files{};
};

[[nodiscard]] bool has_signature(std::string_view bytes);

/// Fails, naming the line, for damage or a count that the file is too small for.
[[nodiscard]] Header read_header(std::string_view bytes, const Report& report);

}  // namespace raykiln::io::ply

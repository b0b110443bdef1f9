#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "byte_reader.h"

namespace raykiln::io::ply {

struct NumberType {
    std::string_view name;
    std::string_view other_name;
    double (*read)(ByteReader& in);
};

struct Property {
    std::string_view name;
    const NumberType* type = nullptr;
    /// Null unless the property is a list.
    const NumberType* count_type = nullptr;
};

struct Element {
    std::string_view name;
    std::uint64_t count = 0;
    std::vector<Property> properties{};
};

/// Its names point into the file's bytes.
struct Header {
    /// None for ASCII.
    std::optional<std::endian> byte_order;
    std::vector<Element> elements;
    /// From `comment TextureFile NAME`.
    std::vector<std::string_view> texture_files;
    /// The offset of the body.
    std::size_t size = 0;
};

/// Splits text into lines, and those into words. Blank lines are skipped.
class Lines {
public:
    Lines(std::string_view bytes, std::size_t offset) : bytes_(bytes), end_(offset) {}

    /// False at the end of the text.
    bool next_line();
    /// Empty at the end of the line.
    std::string_view next_word();
    [[nodiscard]] std::string_view rest_of_line() const { return rest_of_line_; }

    [[nodiscard]] std::size_t offset_of(std::string_view word) const {
        return static_cast<std::size_t>(word.data() - bytes_.data());
    }
    /// The offset after the line and its end mark.
    [[nodiscard]] std::size_t end() const { return end_; }

private:
    std::string_view bytes_;
    std::string_view rest_of_line_;
    std::size_t end_;
};

[[nodiscard]] bool has_signature(std::string_view bytes);

/// Throws `FormatError`.
[[nodiscard]] Header read_header(std::string_view bytes);

}  // namespace raykiln::io::ply

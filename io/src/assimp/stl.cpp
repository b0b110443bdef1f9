#include "assimp/stl.h"

#include <fmt/core.h>

#include <cstdint>

#include "byte_reader.h"
#include "text.h"
#include "text_lines.h"

namespace raykiln::io::assimp {
namespace {

constexpr std::size_t stl_title_size = 80;
constexpr std::size_t stl_header_size = 84;
constexpr std::size_t stl_facet_size = 50;
constexpr std::size_t stl_searched = 512;

std::uint64_t counted_facets(std::string_view bytes) {
    ByteReader in(bytes, std::endian::little);
    in.take(stl_title_size);
    return in.read<std::uint32_t>();
}

bool has_binary_size(std::string_view bytes) {
    return bytes.size() >= stl_header_size &&
           bytes.size() == stl_header_size + stl_facet_size * counted_facets(bytes);
}

/// Binary files may start with "solid" too, but soon have a zero byte.
bool is_text_stl(std::string_view bytes) {
    const std::string start = lower_case(std::string(without_byte_order_mark(bytes).substr(0, stl_searched)));
    return start.find("solid") == start.find_first_not_of(" \t\r\n") &&
           start.find("solid") != std::string::npos && start.find('\0') == std::string::npos;
}

void append_little_endian(std::string& bytes, std::uint32_t value) {
    for (int shift = 0; shift < 32; shift += 8) {
        bytes += static_cast<char>(value >> shift & 0xFF);
    }
}

class TextStl {
public:
    TextStl(std::string_view bytes, Report& report) : lines_(bytes), report_(report) {}

    std::string as_binary() {
        std::string facets;
        bool is_open = false;
        for (std::string word = next_keyword(); is_open || !word.empty(); word = next_keyword()) {
            if (is_open && word == "facet") {
                copy_facet(facets);
            } else if (word.starts_with(is_open ? "endsolid" : "solid")) {
                is_open = !is_open;
                // The name, unless the whole file is one line.
                rest_ = rest_.substr(std::min(rest_.find("facet normal"), rest_.size()));
            } else {
                fail_expecting(is_open ? "'facet' or 'endsolid'" : "'solid'", word);
            }
        }
        std::string header(stl_title_size, ' ');
        append_little_endian(header, static_cast<std::uint32_t>(facets.size() / stl_facet_size));
        return header + facets;
    }

private:
    std::string_view next_word() {
        std::string_view word = take_word(rest_);
        for (std::optional<std::string_view> line; word.empty() && (line = lines_.next());) {
            rest_ = *line;
            word = take_word(rest_);
        }
        return word;
    }

    std::string next_keyword() { return lower_case(std::string(next_word())); }

    [[noreturn]] void fail_expecting(std::string_view expected, std::string_view found) const {
        report_.fail_on_line(lines_.number(),
                             fmt::format("expected {}, but found {}", expected,
                                         found.empty() ? "the end of the file" : quote(found)));
    }

    void expect(std::string_view keyword) {
        if (const std::string word = next_keyword(); word != keyword) {
            fail_expecting(quote(keyword), word);
        }
    }

    void copy_facet(std::string& facets) {
        // The normal, which is not used, may be absent or damaged.
        for (int skipped = 0;; ++skipped) {
            const std::string word = next_keyword();
            if (word == "outer") {
                break;
            }
            if (skipped == 4) {
                fail_expecting("'outer'", word);
            }
        }
        expect("loop");
        facets.append(3 * sizeof(float), '\0');
        for (int i = 0; i < 9; ++i) {
            if (i % 3 == 0) {
                expect("vertex");
            }
            const std::string_view word = next_word();
            const std::optional<double> number = word_as<double>(word);
            if (!number) {
                fail_expecting("a number with a decimal point", word);
            }
            append_little_endian(facets, std::bit_cast<std::uint32_t>(static_cast<float>(*number)));
        }
        facets.append(2, '\0');
        expect("endloop");
        expect("endfacet");
    }

    NumberedLines lines_;
    std::string_view rest_;
    Report& report_;
};

}  // namespace

bool is_stl(std::string_view bytes) {
    return (has_binary_size(bytes) && bytes.size() > stl_header_size) ||
           (is_text_stl(bytes) &&
            lower_case(std::string(bytes.substr(0, stl_searched))).find("facet") != std::string::npos);
}

std::string checked_stl(std::string_view bytes, Report& report) {
    if (!has_binary_size(bytes) && is_text_stl(bytes)) {
        return TextStl(bytes, report).as_binary();
    }
    const std::uint64_t count = counted_facets(bytes);
    const std::uint64_t size = stl_header_size + stl_facet_size * count;
    if (size > bytes.size()) {
        report.fail_at(bytes.size(),
                       fmt::format("truncated: an STL file of {} facets has {} bytes", count, size));
    }
    if (size < bytes.size()) {
        report.warn_at(size, "ignored data after the facets that the header counts");
    }
    return std::string(bytes.substr(0, size));
}

}  // namespace raykiln::io::assimp

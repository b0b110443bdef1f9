#include "gltf/resources.h"

#include <fmt/core.h>

#include <array>
#include <cstdint>

#include "input_file.h"
#include "text_lines.h"
#include "uri.h"

namespace raykiln::io::gltf {
namespace {

/// RFC 4648, in either of its alphabets. It skips blanks and line ends, and stops at anything else.
std::string base64_decoded(std::string_view text) {
    static constexpr std::array<std::int8_t, 256> digit_of_byte = [] {
        constexpr std::string_view digits =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::array<std::int8_t, 256> table{};
        table.fill(-1);
        for (std::size_t i = 0; i < digits.size(); ++i) {
            table[static_cast<unsigned char>(digits[i])] = static_cast<std::int8_t>(i);
        }
        table['-'] = table['+'];
        table['_'] = table['/'];
        return table;
    }();
    std::string bytes(text.size() * 3 / 4, '\0');
    std::size_t size = 0;
    std::uint32_t bits = 0;
    unsigned bit_count = 0;
    for (const char c : text) {
        if (const std::int8_t digit = digit_of_byte[static_cast<unsigned char>(c)]; digit >= 0) {
            bits = bits << 6U | static_cast<std::uint8_t>(digit);
            bit_count += 6;
            if (bit_count >= 8) {
                bit_count -= 8;
                bytes[size++] = static_cast<char>(bits >> bit_count);
            }
        } else if (!is_blank(c) && !is_line_end(c)) {
            break;
        }
    }
    bytes.resize(size);
    return bytes;
}

}  // namespace

std::string_view Resources::data_of(std::string_view uri) {
    const std::size_t comma = uri.find(',');
    if (comma == std::string_view::npos) {
        return {};
    }
    const std::string_view data = uri.substr(comma + 1);
    if (!uri.substr(0, comma).ends_with(";base64")) {
        return data_.emplace_back(percent_decoded(data));
    }
    const bool has_escapes = data.find('%') != std::string_view::npos;
    return data_.emplace_back(has_escapes ? base64_decoded(percent_decoded(data)) : base64_decoded(data));
}

const std::string& Resources::file_name_of(std::string_view uri) {
    const auto [entry, is_new] = file_name_of_uri_.try_emplace(std::string(uri));
    auto& [literal, name] = *entry;
    if (is_new) {
        const std::string decoded = percent_decoded(uri);
        name = files_.locate({}, decoded);
        if (decoded != literal && !files_.find(decoded)) {
            const std::string other = files_.locate({}, literal);
            name = files_.find(literal) || (!files_.find(name) && files_.find(other)) ? other : name;
        }
    }
    return name;
}

void Resources::note(std::string_view uri) {
    if (!holds_data(uri)) {
        files_.note(file_name_of(uri));
    }
}

std::string_view Resources::bytes_of(std::string_view uri, const JsonValue& buffer) {
    if (holds_data(uri)) {
        return data_of(uri);
    }
    const std::string& name = file_name_of(uri);
    const std::optional<std::filesystem::path> path = files_.find_data(name);
    if (!path) {
        buffer.fail(fmt::format("the file {} is {}", quote(name), files_.why_absent(name)));
    }
    const auto [entry, is_new] = contents_of_file_.try_emplace(*path);
    if (is_new) {
        entry->second = read_whole_file(report_.about(*path));
    }
    return entry->second;
}

std::size_t Resources::total_file_size() const {
    std::size_t size = 0;
    for (const auto& [path, contents] : contents_of_file_) {
        size += contents.size();
    }
    return size;
}

}  // namespace raykiln::io::gltf

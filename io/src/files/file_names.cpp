#include "files/file_names.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>

#include "text/lower_case.h"
#include "text/text_encoding.h"

namespace raykiln::io {
namespace {

bool is_ascii_name(std::string_view name) {
    return std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; });
}

/// Nothing if the name is not UTF-8.
std::optional<std::string> fold_utf8(std::string_view name) {
    if (is_ascii_name(name)) {
        return lower_case(std::string(name));
    }
    utf8proc_uint8_t* letters = nullptr;
    const utf8proc_ssize_t size =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &letters,
                     static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD));
    const std::unique_ptr<void, void (*)(void*)> cleanup(letters, std::free);
    if (size == UTF8PROC_ERROR_NOMEM) {
        throw std::bad_alloc();
    }
    if (size < 0) {
        return std::nullopt;
    }
    return std::string(reinterpret_cast<const char*>(letters), size);
}

}  // namespace

std::filesystem::path folder_of(const std::filesystem::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

std::string extension_of(std::string_view name) {
    const std::size_t dot = name.find_last_of("./");
    return dot == std::string_view::npos || name[dot] == '/' ? ""
                                                             : lower_case(std::string(name.substr(dot + 1)));
}

std::string_view without_gzip_extension(std::string_view name) {
    return extension_of(name) == "gz" ? name.substr(0, name.rfind('.')) : name;
}

std::string with_forward_slashes(std::string_view name) {
    std::string result(name);
    std::ranges::replace(result, '\\', '/');
    return result;
}

std::string path_in_archive(std::string_view name) {
    const std::string whole = with_forward_slashes(name);
    std::string path;
    for (std::string_view rest = whole; !rest.empty();) {
        const std::string_view part = rest.substr(0, rest.find('/'));
        rest.remove_prefix(std::min(part.size() + 1, rest.size()));
        if (part == "..") {
            const std::size_t slash = path.rfind('/');
            path.resize(slash == std::string::npos ? 0 : slash);
        } else if (!part.empty() && part != ".") {
            path.append(path.empty() ? "" : "/").append(part);
        }
    }
    return path;
}

std::string folded_name(std::string_view name) {
    std::optional<std::string> folded = fold_utf8(name);
    return folded ? std::move(*folded) : lower_case(std::string(name));
}

std::vector<std::string> folded_readings(std::string_view name) {
    std::vector<std::string> readings{folded_name(name)};
    if (is_ascii_name(name)) {
        return readings;
    }
    const auto add_reading = [&](const TextEncoding& code_page) {
        std::string_view rest = name;
        if (const std::string text = code_page.take_text(rest); rest.empty()) {
            readings.push_back(folded_name(text));
        }
    };
    // A short name in this one is often valid UTF-8 by chance.
    thread_local const TextEncoding simplified_chinese("CP936");
    add_reading(simplified_chinese);
    if (!fold_utf8(name)) {
        // Windows writes text in its ANSI code page, and the names in a zip archive in its OEM one: here
        // Western, Central European and Cyrillic. Chinese, Japanese and Korean use one for both.
        thread_local const std::array others{
            TextEncoding("CP1252"), TextEncoding("CP850"),  TextEncoding("CP1250"),
            TextEncoding("CP852"),  TextEncoding("CP1251"), TextEncoding("CP866"),
            TextEncoding("CP950"),  TextEncoding("CP932"),  TextEncoding("CP949")};
        std::ranges::for_each(others, add_reading);
    }
    return readings;
}

}  // namespace raykiln::io

#include "named_files.h"

#include <algorithm>
#include <climits>
#include <clocale>
#include <cwctype>
#include <system_error>

namespace raykiln::io {
namespace {

std::filesystem::path with_forward_slashes(std::string name) {
    std::replace(name.begin(), name.end(), '\\', '/');
    return name;
}

/// Accented letters too, whatever the user's locale. A name that is not UTF-8 is taken byte by byte.
std::u32string folded_name(const std::filesystem::path& name) {
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    std::u32string letters;
    try {
        letters = name.u32string();
    } catch (const std::filesystem::filesystem_error&) {
        for (const unsigned char byte : name.native()) {
            letters += byte;
        }
    }
    for (char32_t& letter : letters) {
        letter = unicode != nullptr ? towlower_l(letter, unicode) : std::towlower(letter);
    }
    return letters;
}

std::filesystem::path canonical_or_empty(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::canonical(path, ignored);
}

}  // namespace

NamedFiles::NamedFiles(const Report& report)
    : report_(report), folder_(report.path().has_parent_path() ? report.path().parent_path() : ".") {}

void NamedFiles::note(const std::string& name) { static_cast<void>(locate({}, name)); }

std::vector<std::string> NamedFiles::names_beside(const std::string& name) {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator
             entry(resolve((with_forward_slashes(name).parent_path() / ".").string()), error),
         end;
         entry != end; entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    std::ranges::sort(names);
    return names;
}

std::optional<std::filesystem::path> NamedFiles::find(const std::string& name) {
    const std::filesystem::path path = resolve(name);
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) {
        return std::nullopt;
    }
    report_.named_files().insert(path);
    return path;
}

std::string NamedFiles::why_absent(const std::string& name) {
    return resolve(name).empty() ? "missing" : "not a regular file";
}

std::string NamedFiles::locate(const std::filesystem::path& folder, const std::string& name) {
    const std::filesystem::path path = with_forward_slashes(name);
    for (const std::filesystem::path& ending : {path, path.parent_path().filename() / path.filename(),
                                                path.filename(), "textures" / path.filename()}) {
        for (const std::filesystem::path& candidate : {folder / ending, ending}) {
            if (find(candidate.string())) {
                return candidate.string();
            }
        }
    }
    return name;
}

std::filesystem::path NamedFiles::resolve(const std::string& name) {
    if (name.empty() || name.size() > PATH_MAX || name.find('\0') != std::string::npos) {
        return {};
    }
    const std::filesystem::path parts = with_forward_slashes(name);
    if (std::filesystem::path exact = canonical_or_empty(folder_ / parts); !exact.empty()) {
        return exact;
    }
    std::filesystem::path path = canonical_or_empty(folder_ / parts.root_path());
    for (const std::filesystem::path& part : parts.relative_path()) {
        path = path.empty() ? path : entry_in_any_case(path, part);
    }
    return path;
}

/// Of several entries that differ only in case, the exact one or else the first in order.
std::filesystem::path NamedFiles::entry_in_any_case(const std::filesystem::path& folder,
                                                    const std::filesystem::path& name) {
    if (std::filesystem::path exact = canonical_or_empty(folder / name); !exact.empty()) {
        return exact;
    }
    const auto [listed, is_new] = entries_of_folder_.try_emplace(folder);
    Entries& entries = listed->second;
    if (is_new) {
        std::error_code error;
        for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
             entry.increment(error)) {
            const std::filesystem::path own = entry->path().filename();
            std::filesystem::path& first = entries.try_emplace(folded_name(own), own).first->second;
            first = std::min(first, own);
        }
    }
    const auto match = entries.find(folded_name(name));
    return match != entries.end() ? canonical_or_empty(folder / match->second) : std::filesystem::path();
}

}  // namespace raykiln::io

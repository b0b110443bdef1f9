#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string_view>

namespace raykiln::io {

/// The file that a write to `path` replaces or creates: a link stays, and its target changes.
[[nodiscard]] std::filesystem::path destination_of(const std::filesystem::path& path);

/// The path with more at the end of its name. A name that would grow too long is cut short first.
[[nodiscard]] std::filesystem::path with_suffix(const std::filesystem::path& path, std::string_view suffix);

/// Throws `Error` unless `replace_file` could write to `path` now. It changes nothing, but clears away what a
/// killed `replace_file` of that path left.
void check_replaceable(const std::filesystem::path& path);

/// Has `write` fill a new file beside `path`, flushes that to the disk and renames it to `path`. After a
/// failure, which throws `Error`, or a crash, `path` is as it was.
void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace raykiln::io

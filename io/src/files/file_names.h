#pragma once

// The many ways to spell one file's name.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace raykiln::io {

/// "." for a bare name.
[[nodiscard]] std::filesystem::path folder_of(const std::filesystem::path& file);

/// In lower case, and without its dot.
[[nodiscard]] std::string extension_of(std::string_view name);

[[nodiscard]] std::string_view without_gzip_extension(std::string_view name);

[[nodiscard]] std::string with_forward_slashes(std::string_view name);

/// With forward slashes, and without `.`, `..` or a leading slash, so that it cannot lead out of the archive.
[[nodiscard]] std::string path_in_archive(std::string_view name);

/// The same for names that differ only in letter case or Unicode form, whatever the user's locale.
[[nodiscard]] std::string folded_name(std::string_view name);

/// The folded name and, in case it is not UTF-8, what it reads as in each of the common code pages. Two
/// names can mean the same file if they share one of these.
[[nodiscard]] std::vector<std::string> folded_readings(std::string_view name);

}  // namespace raykiln::io

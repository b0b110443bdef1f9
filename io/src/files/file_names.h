#pragma once

// The many ways to spell one file's name.

#include <string>
#include <string_view>
#include <vector>

namespace raykiln::io {

[[nodiscard]] std::string with_forward_slashes(std::string_view name);

/// With forward slashes, and without `.`, `..` or a leading slash, so that it cannot lead out of the archive.
[[nodiscard]] std::string path_in_archive(std::string_view name);

/// The same for names that differ only in letter case or Unicode form, whatever the user's locale.
[[nodiscard]] std::string folded_name(std::string_view name);

/// The folded name. For one that is not UTF-8, also what it reads as in each of the common code pages. Two
/// names can mean the same file if they share one of these.
[[nodiscard]] std::vector<std::string> folded_readings(std::string_view name);

}  // namespace raykiln::io

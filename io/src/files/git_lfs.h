#pragma once

// A repository that was cloned without Git LFS, or downloaded as an archive, has a few lines of text in place
// of each large file.

#include <cstddef>
#include <string>
#include <string_view>

#include "report.h"

namespace raykiln::io {

inline constexpr std::size_t max_lfs_pointer_size = 1024;
inline constexpr std::string_view lfs_pointer_description =
    "only a Git LFS pointer ('git lfs pull' fetches the real file)";

[[nodiscard]] inline bool is_lfs_pointer(std::string_view bytes) {
    return bytes.size() <= max_lfs_pointer_size &&
           bytes.find("version https://git-lfs.github.com/spec/") <= std::string_view("\xEF\xBB\xBF").size();
}

inline void refuse_lfs_pointer(std::string_view bytes, const Report& report) {
    if (is_lfs_pointer(bytes)) {
        report.fail("it is " + std::string(lfs_pointer_description));
    }
}

}  // namespace raykiln::io

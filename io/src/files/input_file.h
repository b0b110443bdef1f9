#pragma once

// The one way to read a file, whether it lies on the disk or in the scene's archive. Several threads may read
// at once.

#include <cstdint>
#include <string>

#include "report.h"

namespace raykiln::io {

/// The contents of the regular file that `report` is about, unpacked if it is a `.gz` file. Fails for a Git
/// LFS pointer.
[[nodiscard]] std::string read_whole_file(const Report& report);

/// For a large file of which little is needed: its size as it is stored, and as much of a range as it has.
[[nodiscard]] std::uint64_t size_of_file(const Report& report);
[[nodiscard]] std::string read_file_part(const Report& report, std::uint64_t offset, std::uint64_t size);

}  // namespace raykiln::io

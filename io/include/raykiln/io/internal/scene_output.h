#pragma once

#include <filesystem>

namespace raykiln {

/// Throws `Error` unless `path` ends in .bmt and can be written now. Changes nothing.
void check_bmt_output(const std::filesystem::path& path);

}  // namespace raykiln

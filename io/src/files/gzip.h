#pragma once

#include <string>
#include <string_view>

#include "report.h"

namespace raykiln::io {

[[nodiscard]] bool is_gzip(std::string_view bytes);

/// Unpacks the file that `report` is about. Fails if it is damaged, or would take the scene past its limit on
/// unpacked bytes.
[[nodiscard]] std::string gunzip(std::string_view bytes, const Report& report);

}  // namespace raykiln::io

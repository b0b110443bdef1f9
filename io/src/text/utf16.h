#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "report.h"

namespace raykiln::io {

/// None unless the text starts with a byte order mark of UTF-16. Fails if it is damaged.
[[nodiscard]] std::optional<std::string> utf8_of_utf16(std::string_view bytes, const Report& report);

}  // namespace raykiln::io

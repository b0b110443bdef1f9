#pragma once

// The syntax of ASCII files: `Name: value, value { children }`, with comments from a semicolon.

#include "formats/fbx/record.h"

namespace raykiln::io::fbx {

/// A record whose children are those at the top of the file. Throws `FormatError`.
[[nodiscard]] Record parse_ascii(std::string_view text);

/// Removes the first value from a record's `data`. A bare word that is no number is a text.
[[nodiscard]] std::optional<Value> take_ascii_value(std::string_view& data);

}  // namespace raykiln::io::fbx

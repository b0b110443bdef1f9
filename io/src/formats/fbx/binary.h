#pragma once

// The syntax of binary files. Each function throws `FormatError` for damage.

#include <string>

#include "byte_reader.h"
#include "formats/fbx/record.h"

namespace raykiln::io::fbx {

inline constexpr std::string_view binary_signature = "Kaydara FBX Binary";

/// A record whose children are those at the top of the file.
[[nodiscard]] Record parse_binary(std::string_view bytes);

/// Removes the first value from `data`, which starts at `offset` in the file. None if it is empty.
[[nodiscard]] std::optional<Value> take_binary_value(std::string_view& data, std::size_t offset);

[[nodiscard]] Value read_binary_number(char type, ByteReader& reader);

/// The bytes of the array's elements.
[[nodiscard]] std::string unpack(const PackedArray& array, std::size_t offset);

}  // namespace raykiln::io::fbx

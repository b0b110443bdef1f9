#pragma once

// The numbers at fixed places in a file. Past its end, they are zero.

#include <bit>
#include <cstdint>
#include <string_view>

#include "byte_reader.h"

namespace raykiln::io {

template <class T>
[[nodiscard]] std::int64_t number_at(std::string_view file, std::size_t offset, std::endian order) {
    const std::string_view bytes = bytes_at(file, offset, sizeof(T));
    return bytes.size() == sizeof(T) ? ByteReader(bytes, order).read<T>() : 0;
}

template <class T>
[[nodiscard]] std::int64_t big_at(std::string_view file, std::size_t offset) {
    return number_at<T>(file, offset, std::endian::big);
}

template <class T>
[[nodiscard]] std::int64_t little_at(std::string_view file, std::size_t offset) {
    return number_at<T>(file, offset, std::endian::little);
}

[[nodiscard]] inline std::uint8_t byte_at(std::string_view file, std::size_t offset) {
    return offset < file.size() ? file[offset] : 0;
}

}  // namespace raykiln::io

#include "image/declared_size.h"

#include <array>
#include <cstdlib>
#include <string_view>

#include "byte_reader.h"

namespace raykiln::io {
namespace {

/// Past the end of the file it gives zeros.
template <class T>
std::int64_t number_at(OIIO::Filesystem::IOProxy& file, std::size_t offset, std::endian order) {
    std::array<char, sizeof(T)> bytes{};
    if (offset + bytes.size() <= file.size()) {
        file.pread(bytes.data(), bytes.size(), static_cast<std::int64_t>(offset));
    }
    return ByteReader({bytes.data(), bytes.size()}, order).read<T>();
}

template <class T>
DeclaredSize size_at(OIIO::Filesystem::IOProxy& file, std::size_t offset, std::endian order) {
    return {std::abs(number_at<T>(file, offset, order)),
            std::abs(number_at<T>(file, offset + sizeof(T), order))};
}

/// Steps from one marker segment to the next, up to the frame header (ITU-T T.81, annex B).
std::optional<DeclaredSize> jpeg_frame_size(OIIO::Filesystem::IOProxy& file) {
    const auto word_at = [&](std::size_t offset) {
        return number_at<std::uint16_t>(file, offset, std::endian::big);
    };
    for (std::size_t segment = 2;; segment += 2 + word_at(segment + 2)) {
        const std::int64_t marker = word_at(segment);
        if (marker < 0xFFC0 || marker == 0xFFFF) {
            return std::nullopt;
        }
        if (marker <= 0xFFCF && marker != 0xFFC4 && marker != 0xFFCC) {  // Those two are tables.
            return DeclaredSize{word_at(segment + 7), word_at(segment + 5)};
        }
    }
}

}  // namespace

std::optional<DeclaredSize> declared_size(OIIO::Filesystem::IOProxy& file) {
    constexpr std::int64_t os2_header_size = 12;  // Its sizes have 16 bits.
    std::array<char, 4> bytes{};
    const std::string_view start(bytes.data(), file.pread(bytes.data(), bytes.size(), 0));
    if (start == "\x89PNG") {
        return size_at<std::uint32_t>(file, 16, std::endian::big);
    }
    if (start.starts_with("\xFF\xD8")) {
        return jpeg_frame_size(file);
    }
    if (start.starts_with("GIF8")) {
        return size_at<std::uint16_t>(file, 6, std::endian::little);
    }
    if (start.starts_with("BM")) {
        return number_at<std::uint32_t>(file, 14, std::endian::little) == os2_header_size
                   ? size_at<std::uint16_t>(file, 18, std::endian::little)
                   : size_at<std::int32_t>(file, 18, std::endian::little);
    }
    return std::nullopt;
}

}  // namespace raykiln::io

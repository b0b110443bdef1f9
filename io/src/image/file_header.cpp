#include "image/file_header.h"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <vector>

#include "image/header_fields.h"
#include "image/substitute_files.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

using namespace std::string_view_literals;

[[noreturn]] void throw_no_size() { throw Error("it is damaged or truncated: its header gives no size"); }

FileHeader png_header(std::string_view file) {
    constexpr std::array channels_of_color_type{1, 1, 3, 1, 2, 1, 4, 1};
    if (bytes_at(file, 12, 4) != "IHDR") {
        throw_no_size();
    }
    const int bits = std::max(1, byte_at(file, 24) * channels_of_color_type[byte_at(file, 25) % 8]);
    return {"png", DeclaredSize{big_at<std::uint32_t>(file, 16), big_at<std::uint32_t>(file, 20),
                                bits / deflate_best_ratio, file.size()}};
}

/// Steps from one marker to the next, up to the frame header (ITU-T T.81, annex B). Like libjpeg, it passes
/// over stray bytes between them.
FileHeader jpeg_header(std::string_view file) {
    constexpr double huffman_least_bits = 1.0 / 64;  // One for the mean of each block.
    for (std::size_t at = file.find('\xFF'); at < file.size(); at = file.find('\xFF', at)) {
        const int marker = byte_at(file, at + 1);
        const bool is_table = marker == 0xC4 || marker == 0xCC;
        if (marker >= 0xC0 && marker <= 0xCF && !is_table) {
            const bool is_arithmetic = marker > 0xC8;
            return {"jpeg",
                    DeclaredSize{big_at<std::uint16_t>(file, at + 7), big_at<std::uint16_t>(file, at + 5),
                                 is_arithmetic ? 0 : huffman_least_bits, file.size()}};
        }
        const bool has_length = marker > 1 && marker != 0xFF && (marker < 0xD0 || marker > 0xD9);
        at += has_length ? 2 + big_at<std::uint16_t>(file, at + 2) : 1;
    }
    throw_no_size();
}

/// Where a chain of a GIF's data blocks ends.
std::size_t end_of_gif_blocks(std::string_view file, std::size_t at) {
    while (byte_at(file, at) != 0) {
        at += 1 + byte_at(file, at);
    }
    return std::min(at + 1, file.size());
}

/// The palette that starts at `at`, if the flags announce one.
std::string_view gif_palette(std::string_view file, std::size_t at, std::uint8_t flags) {
    return bytes_at(file, at, (flags & 0x80) != 0 ? std::size_t{6} << (flags & 7) : 0);
}

/// The screen is held against the data of the first frame, which is all that is drawn on it.
FileHeader gif_header(std::string_view file) {
    constexpr double lzw_least_bits = 12.0 / 4096;
    constexpr std::size_t screen_end = 13;
    constexpr std::size_t frame_header_size = 10;
    FileHeader header{"gif", DeclaredSize{little_at<std::uint16_t>(file, 6),
                                          little_at<std::uint16_t>(file, 8), lzw_least_bits}};
    const std::string_view global_palette = gif_palette(file, screen_end, byte_at(file, 10));
    std::optional<std::size_t> transparent_index;
    std::size_t at = screen_end + global_palette.size();
    for (; byte_at(file, at) == '!'; at = end_of_gif_blocks(file, at + 2)) {
        const bool is_graphic_control = byte_at(file, at + 1) == 0xF9;
        if (is_graphic_control && (byte_at(file, at + 3) & 1) != 0) {
            transparent_index = byte_at(file, at + 6);
        }
    }
    if (byte_at(file, at) != ',') {
        return header;
    }
    const std::string_view own_palette = gif_palette(file, at + frame_header_size, byte_at(file, at + 9));
    const std::size_t data = std::min(at + frame_header_size + own_palette.size() + 1, file.size());
    const auto frame_texels =
        static_cast<double>(little_at<std::uint16_t>(file, at + 5) * little_at<std::uint16_t>(file, at + 7));
    header.size->data_bytes = std::min(end_of_gif_blocks(file, data) - data,
                                       static_cast<std::size_t>(frame_texels * lzw_least_bits / 8) + 1);
    if (transparent_index) {
        const std::string_view color =
            bytes_at(own_palette.empty() ? global_palette : own_palette, 3 * *transparent_index);
        header.transparent_color = {byte_at(color, 0), byte_at(color, 1), byte_at(color, 2)};
    }
    return header;
}

FileHeader bmp_header(std::string_view file) {
    constexpr std::int64_t os2_header_size = 12;
    constexpr double run_least_bits = 16.0 / 255;
    if (little_at<std::uint32_t>(file, 14) == os2_header_size) {
        return {"bmp", DeclaredSize{little_at<std::uint16_t>(file, 18), little_at<std::uint16_t>(file, 20), 1,
                                    file.size()}};
    }
    const std::int64_t compression = little_at<std::uint32_t>(file, 30);
    const bool has_runs = compression == 1 || compression == 2;
    const double bits = std::max(1.0, static_cast<double>(little_at<std::uint16_t>(file, 28)));
    return {"bmp", DeclaredSize{std::abs(little_at<std::int32_t>(file, 18)),
                                std::abs(little_at<std::int32_t>(file, 22)), has_runs ? run_least_bits : bits,
                                file.size()}};
}

/// OpenImageIO 2.4 crashes on an icon that holds a damaged PNG, and does not check the indices into a
/// palette.
FileHeader icon_header(std::string_view file) {
    constexpr int least_bits_without_palette = 24;
    const std::string_view image = bytes_at(file, little_at<std::uint32_t>(file, 18));
    if (image.starts_with(png_signature)) {
        FileHeader header = png_header(image);
        header.substitute = image;
        return header;
    }
    if (little_at<std::uint32_t>(image, 0) != 40 ||
        little_at<std::uint16_t>(image, 14) < least_bits_without_palette) {
        throw Error("it is an icon that is damaged, or has a palette, which is not supported");
    }
    return {"ico"};
}

/// The contents of each box of this type, in a sequence of boxes (ISO/IEC 14496-12, section 4.2).
std::vector<std::string_view> boxes_of_type(std::string_view boxes, std::string_view type) {
    std::vector<std::string_view> found;
    while (boxes.size() >= 8) {
        const std::int64_t short_size = big_at<std::uint32_t>(boxes, 0);
        const std::size_t header_size = short_size == 1 ? 16 : 8;
        const auto size =
            static_cast<std::size_t>(short_size == 1 ? big_at<std::int64_t>(boxes, 8) : short_size);
        const std::string_view box = size < header_size ? boxes : boxes.substr(0, size);
        if (box.substr(4, 4) == type) {
            found.push_back(bytes_at(box, header_size));
        }
        boxes.remove_prefix(box.size());
    }
    return found;
}

std::string_view first_box(std::string_view boxes, std::string_view type) {
    const std::vector<std::string_view> found = boxes_of_type(boxes, type);
    return found.empty() ? std::string_view() : found.front();
}

constexpr std::string_view jpeg2000_stream_signature = "\xFF\x4F\xFF\x51";

/// From the SIZ marker that starts the code stream (ITU-T T.800, section A.5.1).
FileHeader jpeg2000_header(std::string_view file) {
    const std::string_view stream =
        file.starts_with(jpeg2000_stream_signature) ? file : first_box(file, "jp2c");
    if (!stream.starts_with(jpeg2000_stream_signature)) {
        throw_no_size();
    }
    if (big_at<std::uint16_t>(stream, 40) > 4) {
        throw Error("it is a JPEG 2000 image with more than 4 channels, which is not supported");
    }
    const auto side = [&](std::size_t at) {
        return std::abs(big_at<std::uint32_t>(stream, at) - big_at<std::uint32_t>(stream, at + 8));
    };
    return {"jpeg2000", DeclaredSize{side(8), side(12), 0, stream.size()}};
}

/// The largest of the file's images: the others are its tiles and thumbnails.
FileHeader heif_header(std::string_view file) {
    constexpr std::size_t version_size = 4;
    const std::string_view properties =
        first_box(first_box(bytes_at(first_box(file, "meta"), version_size), "iprp"), "ipco");
    DeclaredSize size{.data_bytes = file.size()};
    for (const std::string_view extent : boxes_of_type(properties, "ispe")) {
        size.width = std::max(size.width, big_at<std::uint32_t>(extent, version_size));
        size.height = std::max(size.height, big_at<std::uint32_t>(extent, version_size + 4));
    }
    if (size.width == 0) {
        throw_no_size();
    }
    return {"heif", size};
}

}  // namespace

FileHeader read_file_header(std::string_view file) {
    const auto starts_with_any = [&](std::initializer_list<std::string_view> signatures) {
        return std::ranges::any_of(signatures,
                                   [&](std::string_view start) { return file.starts_with(start); });
    };
    if (file.starts_with(png_signature)) {
        return png_header(file);
    }
    if (file.starts_with("\xFF\xD8")) {
        return jpeg_header(file);
    }
    if (file.starts_with("\xABKTX 20")) {
        throw Error(std::string("it is ") + ktx2_advice);
    }
    if (file.starts_with("GIF")) {
        return gif_header(file);
    }
    if (starts_with_any({"BM", "BA", "CI", "CP", "PT"})) {
        return bmp_header(file);
    }
    if (file.starts_with("DDS ")) {
        return dds_header(file);
    }
    if (file.starts_with("8BPS")) {
        return psd_header(file);
    }
    if (starts_with_any({"\0\0\0\x0CjP  "sv, jpeg2000_stream_signature})) {
        return jpeg2000_header(file);
    }
    if (bytes_at(file, 4, 4) == "ftyp") {
        return heif_header(file);
    }
    if (file.starts_with(exr_signature)) {
        return {"openexr"};
    }
    if (starts_with_any({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) {
        return {"tiff"};
    }
    if (file.starts_with("RIFF") && bytes_at(file, 8, 4) == "WEBP") {
        return {"webp"};
    }
    if (file.starts_with("#?")) {
        return {"hdr"};
    }
    if (starts_with_any({"P1", "P2", "P3", "P4", "P5", "P6", "PF", "Pf"})) {
        return {"pnm"};
    }
    // A Targa with a palette starts 0, 1, and one without has no type 1.
    return file.starts_with("\0\0\1\0"sv) ? icon_header(file) : FileHeader{"targa"};
}

}  // namespace raykiln::io

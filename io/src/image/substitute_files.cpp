#include "image/substitute_files.h"

#include "big_endian.h"
#include "image/header_fields.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t dds_flags_at = 80;

/// OpenImageIO 2.4 never returns from a channel whose mask has no bits. It takes the masks in order, so in a
/// grey image, the second is that of alpha.
std::string with_every_dds_mask(std::string_view file) {
    constexpr std::size_t masks_at = 92;
    constexpr std::size_t masks_size = 16;
    constexpr std::string_view none = "\0\0\0\0"sv;
    constexpr int color_flag = 0x40;
    const auto mask = [&](std::size_t channel, std::string_view otherwise) {
        const std::string_view bits = bytes_at(file, masks_at + 4 * channel, 4);
        return bits == none ? otherwise : bits;
    };
    const bool is_color = (byte_at(file, dds_flags_at) & color_flag) != 0;
    // Pillow gives a grey of one byte a mask that lies outside it.
    const bool is_grey_byte = !is_color && byte_at(file, masks_at - 4) == 8 && mask(3, none) == none;
    const std::string_view first = is_grey_byte ? "\xFF\0\0\0"sv : mask(0, mask(3, none));
    if (file.size() < masks_at + masks_size || first == none ||
        (is_color && (mask(0, none) == none || mask(1, none) == none || mask(2, none) == none))) {
        throw Error("it is a DDS image whose channels are damaged or not supported");
    }
    std::string masks;
    masks.append(first).append(mask(1, mask(3, first))).append(mask(2, first)).append(mask(3, first));
    return std::string(file).replace(masks_at, masks_size, masks);
}

std::string psd_short(std::size_t value) { return big_endian(static_cast<std::uint16_t>(value)); }
std::string psd_long(std::size_t value) { return big_endian(static_cast<std::uint32_t>(value)); }

/// A Photoshop file's section on layers, with one layer of one texel. Its count of -1 is how such a file says
/// that the merged image has transparency.
std::string psd_layers_of_transparency(std::size_t colors) {
    constexpr std::size_t channel_size = 6;  // The compression, and a sample of any depth.
    const auto sized = [](const std::string& data) { return psd_long(data.size()) + data; };
    std::string layers =
        psd_short(0xFFFF) + psd_long(0) + psd_long(0) + psd_long(1) + psd_long(1) + psd_short(colors + 1);
    for (std::size_t channel = 0; channel <= colors; ++channel) {
        layers += psd_short(channel - 1) + psd_long(channel_size);
    }
    layers += "8BIMnorm" + psd_long(0) + sized(std::string(12, '\0'));
    layers.append((colors + 1) * channel_size, '\0');
    return sized(sized(layers) + psd_long(0));
}

}  // namespace

/// OpenImageIO divides DXT2 and DXT4 by alpha, but lets the bytes overflow. So it is told that they are DXT3
/// and DXT5, which have the same blocks.
FileHeader dds_header(std::string_view file) {
    constexpr std::size_t code_at = 84;
    constexpr std::size_t alpha_mode_at = 144;
    constexpr int premultiplied_mode = 2;
    FileHeader header{"dds"};
    const std::string_view code = bytes_at(file, code_at, 4);
    if (constexpr int code_flag = 4; (byte_at(file, dds_flags_at) & code_flag) == 0) {
        header.substitute = with_every_dds_mask(file);
    } else if (code == "DXT2" || code == "DXT4") {
        header.is_premultiplied = true;
        header.substitute = file;
        ++header.substitute[code_at + 3];
    } else if (code == "DX10") {
        header.is_premultiplied = (byte_at(file, alpha_mode_at) & 7) == premultiplied_mode;
    }
    return header;
}

/// The decoder gets only the merged image. It would take memory by the declared size of each layer, and
/// unpack a thumbnail by trying every format that it knows.
FileHeader psd_header(std::string_view file) {
    // Bitmap, grey, indexed, RGB and CMYK.
    constexpr std::array<std::size_t, 5> colors_of_mode{1, 1, 1, 3, 4};
    const auto end_of_section = [&](std::size_t start) {
        return start + 4 + big_at<std::uint32_t>(file, start);
    };
    const std::size_t resources_at = end_of_section(26);
    const std::size_t layers_at = end_of_section(resources_at);
    const std::size_t image_at = end_of_section(layers_at);
    const auto channels = static_cast<std::size_t>(big_at<std::uint16_t>(file, 12));
    const auto mode = static_cast<std::size_t>(big_at<std::uint16_t>(file, 24));
    if (big_at<std::uint16_t>(file, 4) != 1 || mode >= colors_of_mode.size() ||
        channels < colors_of_mode[mode] || image_at >= file.size()) {
        throw Error("it is a Photoshop file that is damaged, or of a kind that is not supported");
    }
    // Files of more than 8 bits say it with a block of its own.
    const std::string_view layers = file.substr(layers_at, image_at - layers_at);
    const bool has_transparency =
        channels > colors_of_mode[mode] &&
        (big_at<std::int16_t>(layers, 8) < 0 || layers.find("8BIMMt") != std::string::npos);
    FileHeader header{"psd"};
    header.substitute.append(file.substr(0, resources_at))
        .append(psd_long(0))
        .append(has_transparency ? psd_layers_of_transparency(colors_of_mode[mode]) : psd_long(0))
        .append(file.substr(image_at));
    return header;
}

}  // namespace raykiln::io

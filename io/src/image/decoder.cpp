#include "image/decoder.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>

#include "byte_reader.h"
#include "report.h"

namespace raykiln::io {
namespace {

/// Left to itself OpenImageIO would also try video playlists, which can name URLs. Targa has no signature, so
/// it comes last.
constexpr std::array still_formats{"png", "jpeg", "openexr", "tiff", "hdr",  "bmp",
                                   "gif", "webp", "pnm",     "dds",  "targa"};

/// Enough for `check_declared_size`.
constexpr std::size_t image_start_size = 26;

void check_texture_size(std::int64_t width, std::int64_t height) {
    if (std::max(width, height) > max_texture_side || width * height > std::int64_t{max_texture_texels}) {
        throw ImageTooLarge(fmt::format("{} x {} is more than the limit of {} texels, or of {} on a side",
                                        width, height, max_texture_texels, max_texture_side));
    }
}

/// OpenImageIO 2.4 unpacks GIF and BMP files as it opens them, into a buffer whose size may have overflowed.
void check_declared_size(std::string_view start) {
    constexpr std::uint32_t os2_header_size = 12;  // Its sizes have 16 bits, and it is never packed.
    if (start.size() < image_start_size) {
        return;
    }
    if (start.starts_with("GIF8")) {
        ByteReader in(start.substr(6), std::endian::little);
        const int width = in.read<std::uint16_t>();
        check_texture_size(width, in.read<std::uint16_t>());
    } else if (ByteReader in(start.substr(14), std::endian::little);
               start.starts_with("BM") && in.read<std::uint32_t>() != os2_header_size) {
        const std::int64_t width = in.read<std::int32_t>();
        const std::int64_t height = in.read<std::int32_t>();
        check_texture_size(std::abs(width), std::abs(height));
    }
}

void check_texture_shape(const OIIO::ImageSpec& spec) {
    if (spec.width < 1 || spec.height < 1 || spec.nchannels < 1 || spec.depth != 1 || spec.deep) {
        throw Error("it is not a flat image");
    }
    check_texture_size(spec.width, spec.height);
    check_texture_size(spec.tile_width, spec.tile_height);
    if (spec.nchannels > max_texture_channels) {
        throw ImageTooLarge(
            fmt::format("{} channels are more than the limit of {}", spec.nchannels, max_texture_channels));
    }
}

[[noreturn]] void throw_damage(const OIIO::ImageInput& input) {
    const std::string errors = input.geterror();
    throw Error(errors.empty() ? "it is damaged"
                               : "it is damaged: " + quote(errors.substr(0, errors.find('\n'))));
}

/// From `memory`, unless that is null.
std::unique_ptr<OIIO::ImageInput> open_texture(const std::string& path, OIIO::Filesystem::IOProxy* memory) {
    OIIO::ImageSpec config;
    config.attribute("oiio:UnassociatedAlpha", 1);
    for (const char* format : still_formats) {
        std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create(format);
        if (OIIO::ImageSpec spec;
            input &&
            (memory != nullptr ? memory->seek(0) && input->set_ioproxy(memory) : input->valid_file(path)) &&
            input->open(path, spec, config)) {
            return input;
        }
        // Unread errors are printed at exit.
        static_cast<void>(input ? input->geterror() : OIIO::geterror());
    }
    throw Error("it is damaged, or not in a supported image format");
}

/// In bands, so that a file that holds less than it declares fails before much memory is touched.
template <class Texel>
std::vector<Texel> read_texels(OIIO::ImageInput& input, int channels) {
    constexpr int band_of_scanlines = 256;  // A whole number of blocks, in each of OpenEXR's compressions.
    constexpr OIIO::TypeDesc type = OIIO::BaseTypeFromC<Texel>::value;
    const OIIO::ImageSpec spec = input.spec_dimensions(0, 0);
    const bool is_tiled = spec.tile_width > 0 && spec.tile_height > 0;
    const int band = is_tiled ? spec.tile_height : band_of_scanlines;
    const std::size_t row_size = static_cast<std::size_t>(spec.width) * channels;
    std::vector<Texel> texels;
    texels.reserve(row_size * spec.height);
    for (int top = 0; top < spec.height; top += band) {
        const int bottom = std::min(top + band, spec.height);
        texels.resize(row_size * bottom);
        Texel* const rows = &texels[row_size * top];
        const bool is_read =
            is_tiled ? input.read_tiles(0, 0, spec.x, spec.x + spec.width, spec.y + top, spec.y + bottom,
                                        spec.z, spec.z + 1, 0, channels, type, rows)
                     : input.read_scanlines(0, 0, spec.y + top, spec.y + bottom, spec.z, 0, channels, type,
                                            rows);
        if (!is_read || input.has_error()) {
            throw_damage(input);
        }
    }
    return texels;
}

Image read_texture(OIIO::ImageInput& input) {
    const OIIO::ImageSpec& spec = input.spec();
    check_texture_shape(spec);
    Image image{spec.width, spec.height, std::min(spec.nchannels, 4)};
    if (spec.format == OIIO::TypeDesc::UINT8) {
        image.texels = read_texels<std::uint8_t>(input, image.channels);
    } else if (spec.format == OIIO::TypeDesc::UINT16) {
        image.texels = read_texels<std::uint16_t>(input, image.channels);
    } else {
        image.texels = read_texels<float>(input, image.channels);
    }
    return image;
}

Image decode_image(std::string_view start, const std::string& path, OIIO::Filesystem::IOProxy* memory) {
    check_declared_size(start);
    try {
        return read_texture(*open_texture(path, memory));
    } catch (const std::bad_alloc&) {
        throw ImageTooLarge("out of memory for its texels");
    } catch (const std::logic_error& error) {  // Such as a negative length, deep in a decoder.
        throw Error("it is damaged: " + quote(error.what()));
    }
}

}  // namespace

Image decode_image_file(const std::filesystem::path& path) {
    std::string start(image_start_size, 0);
    start.resize(OIIO::Filesystem::read_bytes(path.string(), start.data(), start.size()));
    return decode_image(start, path.string(), nullptr);
}

Image decode_image_bytes(std::string_view bytes) {
    OIIO::Filesystem::IOMemReader memory(const_cast<char*>(bytes.data()), bytes.size());
    return decode_image(bytes, "embedded", &memory);
}

}  // namespace raykiln::io

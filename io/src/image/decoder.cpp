#include "image/decoder.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "image/declared_size.h"
#include "report.h"

namespace raykiln::io {
namespace {

using OIIO::Filesystem::IOProxy;

/// Left to itself OpenImageIO would also try video playlists, which can name URLs. Targa has no signature, so
/// it comes last.
constexpr std::array still_formats{"png", "jpeg", "openexr", "tiff", "hdr",  "bmp",
                                   "gif", "webp", "pnm",     "dds",  "targa"};

void check_texture_size(std::int64_t width, std::int64_t height) {
    if (std::max(width, height) > max_texture_side || width * height > std::int64_t{max_texture_texels}) {
        throw ImageTooLarge(fmt::format("{} x {} is more than the limit of {} texels, or of {} on a side",
                                        width, height, max_texture_texels, max_texture_side));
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

/// OpenImageIO and libjpeg turn a lack of memory into a message like any other.
std::string take_errors(const OIIO::ImageInput& input) {
    std::string errors = input.geterror();
    for (const char* sign : {"bad_alloc", "Insufficient memory", "Cannot allocate"}) {
        if (errors.find(sign) != std::string::npos) {
            throw std::bad_alloc();
        }
    }
    return errors;
}

[[noreturn]] void throw_damage(const OIIO::ImageInput& input) {
    const std::string errors = take_errors(input);
    throw Error(errors.empty() ? "it is damaged"
                               : "it is damaged: " + quote(errors.substr(0, errors.find('\n'))));
}

std::unique_ptr<IOProxy> open_encoded(const EncodedImage& encoded) {
    if (const auto* bytes = std::get_if<std::string_view>(&encoded)) {
        if (bytes->empty()) {
            throw Error("it has no data");
        }
        return std::make_unique<OIIO::Filesystem::IOMemReader>(const_cast<char*>(bytes->data()),
                                                               bytes->size());
    }
    auto file = std::make_unique<OIIO::Filesystem::IOFile>(std::get<std::filesystem::path>(encoded).string(),
                                                           IOProxy::Read);
    if (!file->opened()) {
        throw Error(file->error());
    }
    return file;
}

std::unique_ptr<OIIO::ImageInput> open_texture(IOProxy& file) {
    OIIO::ImageSpec config;
    config.attribute("oiio:UnassociatedAlpha", 1);
    for (const char* format : still_formats) {
        std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create(format);
        if (OIIO::ImageSpec spec;
            input && file.seek(0) && input->set_ioproxy(&file) && input->open("texture", spec, config)) {
            check_texture_shape(spec);
            return input;
        }
        // Unread errors are printed at exit.
        static_cast<void>(input ? take_errors(*input) : OIIO::geterror());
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
            is_tiled
                ? input.read_tiles(0, 0, spec.x, spec.x + spec.width, spec.y + top, spec.y + bottom, spec.z,
                                   spec.z + 1, 0, channels, type, rows)
                : input.read_scanlines(0, 0, spec.y + top, spec.y + bottom, spec.z, 0, channels, type, rows);
        if (!is_read || input.has_error()) {
            throw_damage(input);
        }
    }
    return texels;
}

Image read_texture(OIIO::ImageInput& input) {
    const OIIO::ImageSpec& spec = input.spec();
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

/// Calls `read` with the open file and the size that it declares, if we can tell that.
template <class Read>
auto with_checked_file(const EncodedImage& encoded, Read read) {
    try {
        const std::unique_ptr<IOProxy> file = open_encoded(encoded);
        const std::optional<DeclaredSize> size = declared_size(*file);
        if (size) {
            check_texture_size(size->width, size->height);
        }
        return read(*file, size);
    } catch (const std::bad_alloc&) {
        throw ImageTooLarge("out of memory for its texels");
    } catch (const std::logic_error& error) {  // Such as a negative length, deep in a decoder.
        throw Error("it is damaged: " + quote(error.what()));
    }
}

}  // namespace

ImageExtent measure_image(const EncodedImage& encoded) {
    return with_checked_file(encoded, [](IOProxy& file, const std::optional<DeclaredSize>& size) {
        return ImageExtent{size ? size->width * size->height : open_texture(file)->spec().image_pixels(),
                           file.size()};
    });
}

Image decode_image(const EncodedImage& encoded) {
    return with_checked_file(encoded, [](IOProxy& file, const std::optional<DeclaredSize>& /*size*/) {
        return read_texture(*open_texture(file));
    });
}

}  // namespace raykiln::io

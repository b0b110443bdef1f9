#include "raykiln/io/internal/any_image.h"

#include <OpenImageIO/imageio.h>

#include <algorithm>

#include "image/codec.h"
#include "image/exr.h"
#include "image/picture.h"
#include "image/texture_files.h"

namespace raykiln {
namespace {

/// From 1 to 4 channels, as in `Image`.
template <class Value>
AnyImage picture_of(const std::vector<Value>& values, const V2i& size, std::size_t channels) {
    AnyImage image{{.film = Film({0, 0, size.x, size.y}), .settings = {.size = size}}, ImageKind::picture};
    const Value* stored = values.data();
    for (FilmPixel& pixel : image.rendering.film.pixels()) {
        const auto value = [&](std::size_t c) { return OIIO::convert_type<Value, float>(stored[c]); };
        for (std::size_t c = 0; c < 3; ++c) {
            pixel.mean[c] = value(channels < 3 ? 0 : c);
        }
        pixel.mean[3] = channels % 2 == 0 ? value(channels - 1) : 1;
        stored += channels;
    }
    return image;
}

AnyImage read_png(const std::filesystem::path& path, OIIO::ImageInput& input) {
    Warnings unused;
    io::Report report(path, unused);
    if (OIIO::ImageSpec spec; !input.open(path.string(), spec)) {
        report.fail("damaged or truncated: " + io::codec_failure(input.geterror()));
    }
    try {
        io::check_image_size(input.spec());
    } catch (const Error& error) {
        report.fail(error.what());
    }
    const std::shared_ptr<const Image> image = io::read_required_image(report);
    return std::visit(
        [&](const auto& texels) {
            return picture_of(texels, {image->width, image->height}, image->channels);
        },
        image->texels);
}

}  // namespace

AnyImage read_any_image(const std::filesystem::path& path) {
    const std::unique_ptr<OIIO::ImageInput> png = OIIO::ImageInput::create("png");
    std::error_code absent;
    const bool is_png =
        png && std::filesystem::is_regular_file(path, absent) && png->valid_file(path.string());
    return is_png ? read_png(path, *png) : io::read_any_exr(path);
}

AnyImage as_picture(AnyImage image) {
    if (image.kind == ImageKind::picture) {
        return image;
    }
    const PixelWindow& window = image.rendering.film.window();
    const bool with_alpha = image.rendering.settings.transparent;
    return picture_of(io::develop(image.rendering, 0, with_alpha), {window.width(), window.height()},
                      with_alpha ? 4 : 3);
}

}  // namespace raykiln

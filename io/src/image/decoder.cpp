#include "image/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <new>

#include "conventions/primaries.h"
#include "image/codecs.h"
#include "image/file_header.h"
#include "image/straight_alpha.h"
#include "raykiln/io/internal/messages.h"

namespace raykiln::io {
namespace {

void check_texture_size(std::int64_t width, std::int64_t height) {
    if (std::max(width, height) > max_texture_side || width * height > std::int64_t{max_texture_texels}) {
        throw ImageTooLarge(fmt::format("{} x {} is more than the limit of {} texels, or of {} on a side",
                                        width, height, max_texture_texels, max_texture_side));
    }
}

void check_texture_shape(const ImageHeader& header) {
    const ImageRegion& window = header.data_window;
    if (window.width < 1 || window.height < 1 || header.channels.empty() || !header.is_flat) {
        throw Error("it is not a flat image");
    }
    check_texture_size(window.width, window.height);
    check_texture_size(header.tile_size.x, header.tile_size.y);
    if (header.channels.size() > max_texture_channels) {
        throw ImageTooLarge(fmt::format("{} channels are more than the limit of {}", header.channels.size(),
                                        max_texture_channels));
    }
}

/// Some compressions store one colour at any size in a few bytes, so no size can be proved false. Those may
/// declare 8192 x 8192 texels, and more only as the file grows. An image with any detail is far inside that.
void check_file_can_hold(const DeclaredSize& size) {
    constexpr double unbounded_texels_per_byte = 1 << 15;
    const auto bytes = static_cast<double>(size.data_bytes);
    const double most_texels = size.least_bits_per_texel > 0
                                   ? 1024 * 1024 + 8 * bytes / size.least_bits_per_texel
                                   : 8192 * 8192 + bytes * unbounded_texels_per_byte;
    check_texture_size(size.width, size.height);
    if (static_cast<double>(size.width * size.height) > most_texels) {
        throw Error(fmt::format("it is damaged or truncated: it declares {} x {} texels, but holds far fewer",
                                size.width, size.height));
    }
}

/// The most by which the file's compression can shrink its data. Zero if there is no bound.
double best_compression_ratio(const std::string& format, const std::string& compression) {
    constexpr double run_length = 128;
    constexpr double dictionary = 4 * deflate_best_ratio;  // It covers LZW and OpenEXR's variants too.
    const auto is_any_of = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::find(names, compression) != names.end();
    };
    if (format == "hdr" || format == "psd" || is_any_of({"rle", "packbits"})) {
        return run_length;
    }
    if (is_any_of({"zip", "zips", "lzw", "piz", "pxr24", "b44", "b44a"})) {
        return dictionary;
    }
    if (format == "dds" || format == "ico" || format == "pnm" || format == "targa" || compression == "none") {
        return 8;  // For blocks, and for bits that the decoder presents as bytes.
    }
    return 0;
}

DeclaredSize size_declared_by(const ImageHeader& header, const std::string& format, std::size_t file_bytes) {
    // A palette, or chroma at a lower resolution, stores less than the decoder presents.
    constexpr double least_stored_share = 0.25;
    const int type_bits = header.channels.front().type == SampleType::uint8 ? 8 : 16;
    const int sample_bits =
        std::clamp(int_attribute(header.attributes, "oiio:BitsPerSample", type_bits), 1, type_bits);
    const double texel_bits = least_stored_share * sample_bits * static_cast<double>(header.channels.size());
    const double ratio = best_compression_ratio(format, string_attribute(header.attributes, "compression"));
    // A decoder takes memory for a whole tile, even if the image is smaller.
    return {std::max(header.data_window.width, header.tile_size.x),
            std::max(header.data_window.height, header.tile_size.y), ratio > 0 ? texel_bits / ratio : 0,
            file_bytes};
}

/// A decoder's own words may quote the file.
[[noreturn]] void throw_decoder_failure(const Error& error) {
    constexpr std::size_t longest = 200;
    const std::string_view message = error.what();
    throw Error("it is " + printable(message.substr(0, std::min(message.find('\n'), longest))));
}

/// For an OpenEXR image with other primaries. A colour beyond our gamut loses its negative part.
void convert_to_rec709(Image& image, const ImageHeader& header) {
    const auto* const declared = find_attribute<std::vector<float>>(header.attributes, "chromaticities");
    auto* const samples = std::get_if<std::vector<float>>(&image.texels);
    Primaries primaries{};
    if (declared == nullptr || declared->size() != primaries.size() || samples == nullptr ||
        image.channels < 3) {
        return;
    }
    std::ranges::copy(*declared, primaries.begin());
    const Imath::M33f matrix(rec709_from(primaries));
    for (std::size_t i = 0; matrix != Imath::M33f() && i < samples->size(); i += image.channels) {
        float* const texel = &(*samples)[i];
        const V3f color = V3f(texel[0], texel[1], texel[2]) * matrix;
        std::transform(&color.x, &color.x + 3, texel, [](float value) { return std::max(value, 0.0F); });
    }
}

/// An image file whose declared size has been held against the limits and against the file.
class CheckedImage {
public:
    explicit CheckedImage(std::string_view file) : file_(file), header_(read_file_header(file)) {
        if (file.empty()) {
            throw Error("it has no data");
        }
        if (!header_.size) {
            open();
            header_.size = size_declared_by(reader_->header(), header_.format, file.size());
        }
        check_file_can_hold(*header_.size);
    }
    CheckedImage(const CheckedImage&) = delete;
    CheckedImage& operator=(const CheckedImage&) = delete;
    ~CheckedImage() = default;

    [[nodiscard]] std::uint64_t texel_count() const { return header_.size->width * header_.size->height; }

    Image decode() {
        if (!reader_) {
            open();
        }
        const ImageHeader& header = reader_->header();
        if (header.data_window.area() > texel_count()) {
            throw Error("it is damaged: it declares two different sizes");
        }
        Image image{header.data_window.width, header.data_window.height,
                    std::min(static_cast<int>(header.channels.size()), 4)};
        const auto is_all = [&](SampleType type) {
            return std::ranges::count(header.channels, type, &ImageChannel::type) ==
                   std::ssize(header.channels);
        };
        if (is_all(SampleType::uint8)) {
            image.texels = read_texels<std::uint8_t>(image.channels, SampleType::uint8);
        } else if (is_all(SampleType::uint16)) {
            image.texels = read_texels<std::uint16_t>(image.channels, SampleType::uint16);
        } else {
            image.texels = read_texels<float>(image.channels, SampleType::float32);
        }
        make_alpha_straight(image, header_, header);
        convert_to_rec709(image, header);
        return image;
    }

private:
    void open() {
        try {
            const std::string_view bytes = header_.substitute.empty() ? file_ : header_.substitute;
            reader_ = image_codecs().open(header_.format, bytes);
        } catch (const Error& error) {
            if (header_.format == "targa") {
                throw Error("it is damaged, or not in a supported image format");
            }
            throw_decoder_failure(error);
        }
        check_texture_shape(reader_->header());
    }

    /// In bands, so that a file that holds less than it declares fails before much memory is touched.
    template <class Texel>
    std::vector<Texel> read_texels(int channels, SampleType type) {
        // A whole number of blocks, in each of OpenEXR's compressions.
        constexpr int band_of_scanlines = 256;
        const ImageHeader& header = reader_->header();
        const ImageRegion& window = header.data_window;
        const int band = header.tile_size.y > 0 ? header.tile_size.y : band_of_scanlines;
        const std::size_t row_size = static_cast<std::size_t>(window.width) * channels;
        std::vector<Texel> texels;
        texels.reserve(row_size * window.height);
        try {
            for (int top = 0; top < window.height; top += band) {
                const int rows = std::min(band, window.height - top);
                texels.resize(row_size * (top + rows));
                reader_->read({window.x, window.y + top, window.width, rows}, channels, type,
                              &texels[row_size * top]);
            }
        } catch (const Error& error) {
            throw_decoder_failure(error);
        }
        return texels;
    }

    std::string_view file_;
    FileHeader header_;
    std::unique_ptr<ImageReader> reader_;
};

template <class Use>
auto with_checked_image(std::string_view file, const Use& use) {
    try {
        CheckedImage image(file);
        return use(image);
    } catch (const std::bad_alloc&) {
        throw ImageTooLarge("out of memory for its texels");
    }
}

}  // namespace

std::uint64_t measure_image(std::string_view file) {
    return with_checked_image(file, [](const CheckedImage& image) { return image.texel_count(); });
}

Image decode_image(std::string_view file) {
    return with_checked_image(file, [](CheckedImage& image) { return image.decode(); });
}

}  // namespace raykiln::io

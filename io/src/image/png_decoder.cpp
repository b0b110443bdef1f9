#include "image/png_decoder.h"

#include <png.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csetjmp>
#include <cstdio>
#include <new>

#include "report.h"

namespace raykiln::io {
namespace {

class PngDecoder {
public:
    explicit PngDecoder(OIIO::Filesystem::IOProxy& file)
        : png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
          info_(png_create_info_struct(png_)) {
        png_set_read_fn(png_, &file, on_read);
    }
    PngDecoder(const PngDecoder&) = delete;
    PngDecoder& operator=(const PngDecoder&) = delete;
    ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

    Image decode() {
        if (info_ == nullptr) {
            throw std::bad_alloc();
        }
        guarded([&] { read_header(); });
        Image image{static_cast<int>(png_get_image_width(png_, info_)),
                    static_cast<int>(png_get_image_height(png_, info_)), png_get_channels(png_, info_)};
        if (png_get_bit_depth(png_, info_) == 16) {
            image.texels = read_rows<std::uint16_t>(image.height);
        } else {
            image.texels = read_rows<std::uint8_t>(image.height);
        }
        return image;
    }

private:
    static void on_error(png_structp png, const char* cause) {
        auto& kept = static_cast<PngDecoder*>(png_get_error_ptr(png))->cause_;
        std::snprintf(kept.data(), kept.size(), "%s", cause);
        png_longjmp(png, 1);
    }

    /// They are about what the texels do not depend on.
    static void on_warning(png_structp /*png*/, const char* /*cause*/) {}

    static void on_read(png_structp png, png_bytep bytes, std::size_t size) {
        if (static_cast<OIIO::Filesystem::IOProxy*>(png_get_io_ptr(png))->read(bytes, size) != size) {
            png_error(png, "truncated");
        }
    }

    /// An error jumps out of `step`, so that must own nothing with a destructor.
    template <class Step>
    void guarded(const Step& step) {
        if (setjmp(png_jmpbuf(png_)) != 0) {
            throw Error("it is damaged: " + quote(cause_.data()));
        }
        step();
    }

    void read_header() {
        constexpr int all_but_texels_and_palette = -1;
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, all_but_texels_and_palette);
        png_read_info(png_, info_);
        png_set_expand(png_);
        if constexpr (std::endian::native == std::endian::little) {
            png_set_swap(png_);
        }
        passes_ = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
    }

    /// They grow row by row, so that a file that holds less than it declares touches little memory.
    template <class Texel>
    std::vector<Texel> read_rows(std::size_t height) {
        const std::size_t row_size = png_get_rowbytes(png_, info_) / sizeof(Texel);
        std::vector<Texel> texels;
        texels.reserve(row_size * height);
        for (int pass = 0; pass < passes_; ++pass) {
            for (std::size_t y = 0; y < height; ++y) {
                texels.resize(std::max(texels.size(), row_size * (y + 1)));
                guarded(
                    [&] { png_read_row(png_, reinterpret_cast<png_bytep>(&texels[row_size * y]), nullptr); });
            }
        }
        return texels;
    }

    std::array<char, 200> cause_{};
    png_structp png_;
    png_infop info_;
    int passes_ = 1;
};

}  // namespace

bool is_png(OIIO::Filesystem::IOProxy& file) {
    std::array<png_byte, 8> start{};
    file.pread(start.data(), start.size(), 0);
    return png_sig_cmp(start.data(), 0, start.size()) == 0;
}

Image decode_png(OIIO::Filesystem::IOProxy& file) { return PngDecoder(file).decode(); }

}  // namespace raykiln::io

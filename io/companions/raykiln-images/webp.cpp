#include "webp.h"

#include <webp/decode.h>
#include <webp/demux.h>

#include <algorithm>
#include <cassert>
#include <new>

#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

void check_webp(bool is_sound) {
    if (!is_sound) {
        throw Error("damaged or truncated");
    }
}

/// Of an animation it reads the first frame.
class WebpReader : public ImageReader {
public:
    explicit WebpReader(std::string_view file) {
        const WebPData data{reinterpret_cast<const std::uint8_t*>(file.data()), file.size()};
        const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks(WebPDemux(&data), WebPDemuxDelete);
        check_webp(chunks && WebPDemuxGetFrame(chunks.get(), 1, &frame_) != 0);
        const auto property = [&](WebPFormatFeature feature) {
            return static_cast<int>(WebPDemuxGetI(chunks.get(), feature));
        };
        header_.tile_size = {property(WEBP_FF_CANVAS_WIDTH), property(WEBP_FF_CANVAS_HEIGHT)};
        header_.data_window = header_.display_window = {0, 0, header_.tile_size.x, header_.tile_size.y};
        const bool has_alpha = (property(WEBP_FF_FORMAT_FLAGS) & ALPHA_FLAG) != 0;
        for (const char letter : std::string_view(has_alpha ? "RGBA" : "RGB")) {
            header_.channels.push_back({{letter}, SampleType::uint8});
        }
        header_.alpha_channel = has_alpha ? 3 : -1;
    }

    [[nodiscard]] const ImageHeader& header() const override { return header_; }

    void read(const ImageRegion& region, int channels, [[maybe_unused]] SampleType type,
              void* samples) override {
        assert(region.area() == header_.data_window.area() && channels == std::ssize(header_.channels) &&
               type == SampleType::uint8);
        auto* const canvas = static_cast<std::uint8_t*>(samples);
        const std::size_t size = region.area() * channels;
        const int stride = region.width * channels;
        // The demuxer has checked that the frame lies inside the canvas.
        const std::size_t corner = static_cast<std::size_t>(frame_.y_offset) * stride +
                                   static_cast<std::size_t>(frame_.x_offset) * channels;
        std::fill_n(canvas, size, 0);

        WebPDecoderConfig config;
        check_webp(WebPInitDecoderConfig(&config) != 0);
        config.output.colorspace = channels == 4 ? MODE_RGBA : MODE_RGB;
        config.output.is_external_memory = 1;
        config.output.u.RGBA = {canvas + corner, stride, size - corner};
        const VP8StatusCode status = WebPDecode(frame_.fragment.bytes, frame_.fragment.size, &config);
        if (status == VP8_STATUS_OUT_OF_MEMORY) {
            throw std::bad_alloc();
        }
        check_webp(status == VP8_STATUS_OK);
    }

private:
    ImageHeader header_;
    /// Its data is a part of the file.
    WebPIterator frame_{};
};

}  // namespace

std::unique_ptr<ImageReader> open_webp(std::string_view file) { return std::make_unique<WebpReader>(file); }

}  // namespace raykiln::io

#include "image/codec.h"

#include <OpenImageIO/filesystem.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <ostream>
#include <system_error>

#include "output_file.h"
#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/film.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io {
namespace {

/// Takes an encoder's output. It keeps a failure to itself until asked, because not every encoder passes one
/// on, and none gives its cause.
class StreamProxy : public OIIO::Filesystem::IOProxy {
public:
    explicit StreamProxy(std::ostream& stream) : IOProxy("", Write), stream_(stream) {}

    [[nodiscard]] const char* proxytype() const override { return "ostream"; }

    bool seek(std::int64_t offset) override {
        stream_.seekp(offset);
        note_failure();
        return IOProxy::seek(offset);
    }

    std::size_t write(const void* bytes, std::size_t size) override {
        stream_.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
        note_failure();
        m_pos += static_cast<std::int64_t>(size);
        return size;
    }

    void throw_if_failed() const {
        if (failure_) {
            throw std::system_error(failure_);
        }
    }

private:
    void note_failure() {
        if (!stream_ && !failure_) {
            failure_.assign(errno, std::generic_category());
        }
    }

    std::ostream& stream_;
    std::error_code failure_;
};

}  // namespace

void encode_image(const char* format, const OIIO::ImageSpec& spec, const void* pixels,
                  const std::filesystem::path& path) {
    encode_image(
        format, spec, [&](OIIO::ImageOutput& output) { return output.write_image(spec.format, pixels); },
        path);
}

void encode_image(const char* format, const OIIO::ImageSpec& spec,
                  const std::function<bool(OIIO::ImageOutput&)>& write, const std::filesystem::path& path) {
    replace_file(path, [&](std::ostream& stream) {
        StreamProxy proxy(stream);
        const std::unique_ptr<OIIO::ImageOutput> output = OIIO::ImageOutput::create(format, &proxy);
        if (!output || !output->open(path.string(), spec) || !write(*output) || !output->close()) {
            throw Error(fmt::format("{}: cannot write: {}", path.string(),
                                    codec_failure(output ? output->geterror() : OIIO::geterror())));
        }
        proxy.throw_if_failed();
    });
}

void check_image_size(const OIIO::ImageSpec& spec) {
    const int width = std::max(spec.width, spec.full_width);
    const int height = std::max(spec.height, spec.full_height);
    if (std::max(width, height) > max_image_side) {
        throw Error(
            fmt::format("{}x{} is over the limit of {} pixels a side", width, height, max_image_side));
    }
    if (spec.image_pixels() > max_film_pixels) {
        throw Error(
            fmt::format("{}x{} is over the limit of {} pixels", spec.width, spec.height, max_film_pixels));
    }
}

std::string codec_failure(std::string message) {
    if (message.ends_with(std::bad_alloc().what())) {  // Further in, it quotes the file or its name.
        throw std::bad_alloc();
    }
    return message;
}

}  // namespace raykiln::io

#include "raykiln/io/image_file.h"

#include "image/exr.h"
#include "image/picture.h"
#include "image/texture_files.h"
#include "output_file.h"
#include "raykiln/scene/diagnostics.h"
#include "text.h"

namespace raykiln {
namespace {

enum class ImageFormat { exr, png, jpeg };

ImageFormat image_format_of(const std::filesystem::path& path) {
    const std::string extension = io::lower_case(path.extension().string());
    if (extension == ".exr") {
        return ImageFormat::exr;
    }
    if (extension == ".png") {
        return ImageFormat::png;
    }
    if (extension == ".jpg" || extension == ".jpeg") {
        return ImageFormat::jpeg;
    }
    throw Error(path.string() + ": cannot write: the name must end in .exr, .png, .jpg or .jpeg");
}

}  // namespace

void check_image_output(const std::filesystem::path& path) {
    image_format_of(path);
    io::check_replaceable(path);
}

void write_image(const Rendering& rendering, const std::filesystem::path& path, float exposure_stops) {
    switch (image_format_of(path)) {
        case ImageFormat::exr:
            return io::write_exr(rendering, path);
        case ImageFormat::png:
            return io::write_png(rendering, path, exposure_stops);
        case ImageFormat::jpeg:
            return io::write_jpeg(rendering, path, exposure_stops);
    }
}

EnvironmentLight read_environment(const std::filesystem::path& path, Warnings& warnings) {
    io::Report report(path, warnings);
    return {.path = path.string(), .image = io::read_required_image(report)};
}

Rendering read_rendering(const std::filesystem::path& path) {
    try {
        return io::read_exr(path);
    } catch (const Error& error) {
        throw Error(path.string() + ": " + error.what());
    }
}

}  // namespace raykiln

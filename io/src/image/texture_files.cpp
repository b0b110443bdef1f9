#include "image/texture_files.h"

#include <OpenImageIO/imageio.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "text.h"

namespace raykiln::io {
namespace {

constexpr std::uint64_t max_texels = std::uint64_t{1} << 29;  // 32768 x 16384.

/// Of several entries that differ only in case, the exact one or else the first in order.
std::filesystem::path entry_in_any_case(const std::filesystem::path& folder,
                                        const std::filesystem::path& name) {
    std::error_code error;
    std::filesystem::path exact = folder / name;
    if (std::filesystem::exists(exact, error)) {
        return exact;
    }
    const std::string wanted = lower_case(name.string());
    std::vector<std::filesystem::path> matches;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
         entry.increment(error)) {
        if (lower_case(entry->path().filename().string()) == wanted) {
            matches.push_back(entry->path());
        }
    }
    return matches.empty() ? exact : *std::min_element(matches.begin(), matches.end());
}

/// Chooses by content among the still-image formats. Left to itself OpenImageIO would also try video
/// playlists, which can name URLs.
std::unique_ptr<OIIO::ImageInput> open_texture(const std::filesystem::path& path) {
    OIIO::ImageSpec config;
    config.attribute("oiio:UnassociatedAlpha", 1);
    // Targa has no signature, so it comes last.
    for (const char* format :
         {"png", "jpeg", "openexr", "tiff", "hdr", "bmp", "gif", "webp", "pnm", "dds", "targa"}) {
        std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create(format);
        if (OIIO::ImageSpec spec;
            input && input->valid_file(path.string()) && input->open(path.string(), spec, config)) {
            return input;
        }
        static_cast<void>(input ? input->geterror()
                                : OIIO::geterror());  // Unread errors are printed at exit.
    }
    throw Error("it is damaged, or not in a supported image format");
}

template <class Texel>
std::vector<Texel> read_texels(OIIO::ImageInput& input, int channels) {
    std::vector<Texel> texels(input.spec().image_pixels() * static_cast<std::size_t>(channels));
    if (!input.read_image(0, 0, 0, channels, OIIO::BaseTypeFromC<Texel>::value, texels.data()) ||
        input.has_error()) {
        throw Error(quote(input.geterror()));
    }
    return texels;
}

Image decode_texture(const std::filesystem::path& path) {
    const std::unique_ptr<OIIO::ImageInput> input = open_texture(path);
    const OIIO::ImageSpec& spec = input->spec();
    if (spec.width < 1 || spec.height < 1 || spec.nchannels < 1 || spec.depth != 1 || spec.deep) {
        throw Error("it is not a flat image");
    }
    if (spec.image_pixels() > max_texels) {
        throw Error(
            fmt::format("{} x {} is more than the limit of {} texels", spec.width, spec.height, max_texels));
    }
    Image image{spec.width, spec.height, std::min(spec.nchannels, 4)};
    if (spec.format == OIIO::TypeDesc::UINT8) {
        image.texels = read_texels<std::uint8_t>(*input, image.channels);
    } else if (spec.format == OIIO::TypeDesc::UINT16) {
        image.texels = read_texels<std::uint16_t>(*input, image.channels);
    } else {
        image.texels = read_texels<float>(*input, image.channels);
    }
    return image;
}

/// Returns how many values were negative or not finite.
std::size_t zero_unusable_texels(Image& image) {
    std::size_t count = 0;
    if (auto* values = std::get_if<std::vector<float>>(&image.texels)) {
        for (float& value : *values) {
            if (value < 0 || !std::isfinite(value)) {
                value = 0;
                ++count;
            }
        }
    }
    return count;
}

}  // namespace

std::optional<std::filesystem::path> find_named_file(const std::filesystem::path& scene_path,
                                                     std::string name) {
    constexpr std::size_t longest_path = 4096;
    if (name.size() > longest_path || name.find('\0') != std::string::npos) {
        return std::nullopt;
    }
    std::replace(name.begin(), name.end(), '\\', '/');
    std::filesystem::path path = scene_path.has_parent_path() ? scene_path.parent_path() : ".";
    for (const std::filesystem::path& part : std::filesystem::path(name)) {
        path = entry_in_any_case(path, part);
    }
    std::error_code error;
    path = std::filesystem::canonical(path, error);
    return std::filesystem::is_regular_file(path, error) ? std::optional(path) : std::nullopt;
}

std::shared_ptr<const Image> TextureFiles::load(const std::string& name) {
    const auto [entry, is_new] = by_name_.try_emplace(name);
    if (is_new) {
        entry->second = find_and_decode(name);
    }
    return entry->second;
}

std::shared_ptr<const Image> TextureFiles::find_and_decode(const std::string& name) {
    const std::optional<std::filesystem::path> file = find_named_file(report_.path(), name);
    if (!file) {
        report_.warn(fmt::format("the texture {} is missing, so it is grey", quote(name)));
        return nullptr;
    }
    const auto [entry, is_new] = by_file_.try_emplace(*file);
    if (is_new) {
        try {
            Image image = decode_texture(*file);
            report_.warn("zeroed a negative or non-finite value in the texture " + quote(name),
                         zero_unusable_texels(image));
            entry->second = std::make_shared<const Image>(std::move(image));
        } catch (const Error& error) {
            report_.warn(
                fmt::format("the texture {} cannot be read, so it is grey: {}", quote(name), error.what()));
        }
    }
    return entry->second;
}

}  // namespace raykiln::io

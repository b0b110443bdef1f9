#include "image/texture_files.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <fmt/core.h>
#include <tbb/parallel_for_each.h>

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
std::unique_ptr<OIIO::ImageInput> open_texture(const std::string& path, OIIO::Filesystem::IOProxy* memory) {
    OIIO::ImageSpec config;
    config.attribute("oiio:UnassociatedAlpha", 1);
    // Targa has no signature, so it comes last.
    for (const char* format :
         {"png", "jpeg", "openexr", "tiff", "hdr", "bmp", "gif", "webp", "pnm", "dds", "targa"}) {
        std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create(format);
        if (OIIO::ImageSpec spec;
            input &&
            (memory != nullptr ? memory->seek(0) && input->set_ioproxy(memory) : input->valid_file(path)) &&
            input->open(path, spec, config)) {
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

Image decode_texture(const TextureSource& source, const std::filesystem::path& file) {
    const std::string_view bytes = source.embedded.value_or("");
    OIIO::Filesystem::IOMemReader memory(const_cast<char*>(bytes.data()), bytes.size());
    const std::unique_ptr<OIIO::ImageInput> input =
        source.embedded ? open_texture("embedded", &memory) : open_texture(file.string(), nullptr);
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

struct Decoding {
    const TextureSource* source = nullptr;
    std::filesystem::path file{};
    std::shared_ptr<const Image>* image = nullptr;
    std::size_t zeroed = 0;
    std::string failure{};
};

void decode(Decoding& job) {
    try {
        Image image = decode_texture(*job.source, job.file);
        job.zeroed = zero_unusable_texels(image);
        *job.image = std::make_shared<const Image>(std::move(image));
    } catch (const Error& error) {
        job.failure = error.what();
    }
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

std::shared_ptr<const Image> read_required_image(Report& report) {
    if (std::error_code error; !std::filesystem::is_regular_file(report.path(), error)) {
        report.fail(error ? error.message() : "it is not a file");
    }
    const TextureSource source;
    std::shared_ptr<const Image> image;
    Decoding job{&source, report.path(), &image};
    decode(job);
    if (!image) {
        report.fail(job.failure);
    }
    report.warn("zeroed a negative or non-finite value", job.zeroed);
    return image;
}

std::shared_ptr<const Image> TextureFiles::load(const std::string& name) {
    const TextureSource source{name};
    return load_all({&source, 1}).front();
}

std::vector<std::shared_ptr<const Image>> TextureFiles::load_all(std::span<const TextureSource> sources) {
    std::vector<std::shared_ptr<const Image>> images(sources.size());
    std::vector<Decoding> jobs;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (sources[i].embedded) {
            jobs.push_back({.source = &sources[i], .image = &images[i]});
        } else if (const auto& file = find(sources[i].name); file && !image_of_file_.contains(*file)) {
            jobs.push_back({&sources[i], *file, &image_of_file_[*file]});
        }
    }
    tbb::parallel_for_each(jobs, decode);
    for (const Decoding& job : jobs) {
        const std::string name = quote(job.source->name);
        report_.warn("zeroed a negative or non-finite value in the texture " + name, job.zeroed);
        if (!*job.image) {
            report_.warn(fmt::format("the texture {} cannot be read, so it is grey: {}", name, job.failure));
        }
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (!sources[i].embedded) {
            const auto& file = find(sources[i].name);
            images[i] = file ? image_of_file_[*file] : nullptr;
        }
    }
    return images;
}

const std::optional<std::filesystem::path>& TextureFiles::find(const std::string& name) {
    const auto [entry, is_new] = file_of_name_.try_emplace(name);
    if (is_new) {
        entry->second = find_named_file(report_.path(), name);
        if (!entry->second) {
            report_.warn(fmt::format("the texture {} is missing, so it is grey", quote(name)));
        }
    }
    return entry->second;
}

}  // namespace raykiln::io

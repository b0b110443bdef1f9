#include "image/texture_files.h"

#include <fmt/core.h>
#include <tbb/parallel_for_each.h>

#include <cmath>

#include "image/decoder.h"

namespace raykiln::io {
namespace {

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

const char* first_byte(std::string_view bytes) { return bytes.empty() ? nullptr : bytes.data(); }

/// One image to decode on any thread. What there is to report waits here, to come in the scene's order.
struct TextureJob {
    const TextureSource& source;
    /// Unless the source is embedded.
    std::filesystem::path file;
    std::shared_ptr<const Image>& result;
    std::size_t zeroed = 0;
    std::string failure{};
    bool is_too_large = false;

    void decode() {
        try {
            Image image = source.embedded ? decode_image_bytes(*source.embedded) : decode_image_file(file);
            zeroed = zero_unusable_texels(image);
            result = std::make_shared<const Image>(std::move(image));
        } catch (const ImageTooLarge& error) {
            failure = error.what();
            is_too_large = true;
        } catch (const Error& error) {
            failure = error.what();
        }
    }

    void tell(Report& report) const {
        const std::string name = quote(source.name);
        if (is_too_large) {
            report.fail(fmt::format("the texture {}: {}", name, failure));
        }
        if (!result) {
            report.warn(fmt::format("the texture {} cannot be read, so it is grey: {}", name, failure));
        }
        report.warn("zeroed a negative or non-finite value in the texture " + name, zeroed);
    }
};

}  // namespace

std::shared_ptr<const Image> read_required_image(Report& report) {
    if (std::error_code error; !std::filesystem::is_regular_file(report.path(), error)) {
        report.fail(error ? error.message() : "it is not a regular file");
    }
    try {
        Image image = decode_image_file(report.path());
        report.warn("zeroed a negative or non-finite value", zero_unusable_texels(image));
        return std::make_shared<const Image>(std::move(image));
    } catch (const Error& error) {
        report.fail(error.what());
    }
}

std::shared_ptr<const Image> TextureFiles::load(const std::string& name) {
    const TextureSource source{name};
    return load_all({&source, 1}).front();
}

std::vector<std::shared_ptr<const Image>> TextureFiles::load_all(std::span<const TextureSource> sources) {
    std::map<const char*, std::shared_ptr<const Image>> image_at_byte;
    std::vector<TextureJob> jobs;
    for (const TextureSource& source : sources) {
        if (source.embedded) {
            if (const auto [entry, is_new] = image_at_byte.try_emplace(first_byte(*source.embedded)); is_new) {
                jobs.push_back({source, {}, entry->second});
            }
        } else if (const auto& file = find(source.name)) {
            if (const auto [entry, is_new] = image_of_file_.try_emplace(*file); is_new) {
                jobs.push_back({source, *file, entry->second});
            }
        }
    }
    tbb::parallel_for_each(jobs, [](TextureJob& job) { job.decode(); });
    for (const TextureJob& job : jobs) {
        job.tell(report_);
    }

    std::vector<std::shared_ptr<const Image>> images;
    for (const TextureSource& source : sources) {
        if (source.embedded) {
            images.push_back(image_at_byte[first_byte(*source.embedded)]);
        } else {
            const auto& file = find(source.name);
            images.push_back(file ? image_of_file_[*file] : nullptr);
        }
    }
    return images;
}

const std::optional<std::filesystem::path>& TextureFiles::find(const std::string& name) {
    const auto [entry, is_new] = file_of_name_.try_emplace(name);
    if (is_new) {
        entry->second = files_.find(name);
        if (!entry->second) {
            report_.warn(
                fmt::format("the texture {} is {}, so it is grey", quote(name), files_.why_absent(name)));
        }
    }
    return entry->second;
}

}  // namespace raykiln::io

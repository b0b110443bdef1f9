#include "image/texture_files.h"

#include <fmt/format.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <cmath>

#include "files/input_file.h"
#include "image/codecs.h"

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

/// Deflate, the compression of PNG, gains no more than about this.
constexpr std::uint64_t texels_per_file_byte = 1000;

/// One image to decode on any thread. What there is to report waits here, to come in the scene's order.
struct TextureJob {
    const std::string& name;
    std::shared_ptr<const Image>& result;
    std::optional<std::string_view> embedded{};
    /// Of a file, until it is decoded.
    std::string contents{};
    std::uint64_t texels = 0;
    std::size_t zeroed = 0;
    std::string failure{};
    bool is_too_large = false;

    [[nodiscard]] std::string_view encoded() const { return embedded.value_or(contents); }

    void read(const Report& file) {
        try {
            contents = read_whole_file(file);
        } catch (const Error& error) {
            failure = error.what();
        }
    }

    void measure() { texels = measure_image(encoded()); }

    void decode() {
        Image image = decode_image(encoded());
        std::string().swap(contents);
        zeroed = zero_unusable_texels(image);
        result = std::make_shared<const Image>(std::move(image));
    }
};

/// Takes a step of each job that is still sound, in parallel. Fails for an image that is too large.
void advance_jobs(std::vector<TextureJob>& jobs, void (TextureJob::*step)(), const Report& report) {
    tbb::parallel_for_each(jobs, [&](TextureJob& job) {
        try {
            if (job.failure.empty()) {
                (job.*step)();
            }
        } catch (const ImageTooLarge& error) {
            job.failure = error.what();
            job.is_too_large = true;
        } catch (const Error& error) {
            job.failure = error.what();
        }
    });
    for (const TextureJob& job : jobs) {
        if (job.is_too_large) {
            report.fail(fmt::format("the texture {}: {}", quote(job.name), job.failure));
        }
    }
}

/// Adds the jobs' images to `total`, and holds that to its limit before any is decoded.
void run_jobs(std::vector<TextureJob>& jobs, TextureFiles::Total& total, Report& report) {
    if (!jobs.empty()) {
        image_codecs();  // A broken installation is an error, and not a damaged texture.
    }
    advance_jobs(jobs, &TextureJob::measure, report);
    for (const TextureJob& job : jobs) {
        total.texels += job.texels;
        total.file_bytes += job.failure.empty() ? job.encoded().size() : 0;
    }
    if (total.texels > max_texture_texels + texels_per_file_byte * total.file_bytes) {
        report.fail(fmt::format(
            "its textures have {} texels, more than the limit of {} plus {} for each byte of their files",
            total.texels, max_texture_texels, texels_per_file_byte));
    }
    advance_jobs(jobs, &TextureJob::decode, report);
    for (const TextureJob& job : jobs) {
        if (!job.result) {
            report.warn(fmt::format("the texture {} cannot be read, so it is grey or unused: {}",
                                    quote(job.name), job.failure));
        }
        report.warn("zeroed a negative or non-finite value in the texture " + quote(job.name), job.zeroed);
    }
}

}  // namespace

std::shared_ptr<const Image> read_required_image(Report& report) {
    if (std::error_code error; !std::filesystem::is_regular_file(report.path(), error)) {
        report.fail(error ? error.message() : "it is not a regular file");
    }
    const std::string contents = read_whole_file(report);
    image_codecs();  // A broken installation is no fault of this file.
    try {
        Image image = decode_image(contents);
        report.warn("zeroed a negative or non-finite value", zero_unusable_texels(image));
        return std::make_shared<const Image>(std::move(image));
    } catch (const Error& error) {
        report.fail(error.what());
    }
}

void warn_of_absent_texture(const std::string& name, NamedFiles& files, Report& report) {
    report.warn(
        fmt::format("the texture {} is {}, so it is grey or unused", quote(name), files.why_absent(name)));
}

std::shared_ptr<const Image> TextureFiles::load(const std::string& name) {
    const TextureSource source{name};
    return load_all({&source, 1}).front();
}

std::vector<std::shared_ptr<const Image>> TextureFiles::load_all(std::span<const TextureSource> sources) {
    std::map<std::pair<const char*, std::size_t>, std::shared_ptr<const Image>> image_of_bytes;
    const std::shared_ptr<const Image> missing;
    std::vector<const std::shared_ptr<const Image>*> results;
    std::vector<TextureJob> jobs;
    // Returns whether the image is yet to be decoded.
    const auto add = [&](const TextureSource& source, const auto& emplaced) {
        const auto& [entry, is_new] = emplaced;
        results.push_back(&entry->second);
        if (is_new) {
            jobs.push_back({source.name, entry->second, source.embedded});
        }
        return is_new;
    };
    for (const TextureSource& source : sources) {
        if (const auto& bytes = source.embedded) {
            add(source, image_of_bytes.try_emplace({bytes->data(), bytes->size()}));
        } else if (const auto& file = find(source.name)) {
            if (add(source, image_of_file_.try_emplace(*file))) {
                jobs.back().read(report_.about(*file));
            }
        } else {
            results.push_back(&missing);
        }
    }
    run_jobs(jobs, total_, report_);

    std::vector<std::shared_ptr<const Image>> images(results.size());
    std::transform(results.begin(), results.end(), images.begin(), [](const auto* image) { return *image; });
    return images;
}

const std::optional<std::filesystem::path>& TextureFiles::find(const std::string& name) {
    const auto [entry, is_new] = file_of_name_.try_emplace(name);
    if (is_new) {
        entry->second = files_.find(name);
        if (!entry->second) {
            warn_of_absent_texture(name, files_, report_);
        }
    }
    return entry->second;
}

}  // namespace raykiln::io

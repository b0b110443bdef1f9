#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "checkpoint/identity.h"
#include "image/image_format.h"
#include "raykiln/io/internal/checkpoint.h"
#include "report.h"

namespace raykiln {
namespace {

/// An empty file, as `mktemp` leaves one, holds no work.
bool holds_anything(const std::filesystem::path& path) {
    return std::filesystem::exists(path) && !std::filesystem::is_empty(path);
}

std::filesystem::path checkpoint_beside(const std::filesystem::path& picture) {
    return picture.string() + ".checkpoint.exr";
}

std::string shard_text(const Shard& shard) { return fmt::format("{}/{}", shard.index, shard.count); }

/// Another release may read or frame the same file differently, which must not cost the user their work.
bool is_same_source_in_another_release(const RenderOrigin& a, const RenderOrigin& b) {
    return a.version != b.version && a.source && a.source == b.source;
}

void check_resumable(const RenderHeader& stored, const std::filesystem::path& path,
                     const RenderHeader& wanted) {
    if (!stored.rendering.origin) {
        throw Error(path.string() + ": cannot resume, because the file does not say which scene it shows");
    }
    io::Differences found;
    io::add_difference("shard", shard_text(stored.rendering.shard), shard_text(wanted.rendering.shard),
                       found);
    io::add_option_differences(stored, wanted, found);
    if (!is_same_source_in_another_release(io::origin_of(stored), io::origin_of(wanted))) {
        io::add_view_differences(stored, wanted, found);
        io::add_content_differences(stored, wanted, found);
    }
    if (!found.empty()) {
        throw Error(fmt::format("{}: cannot resume, because the file differs from this render in {}",
                                path.string(), io::short_list(found)));
    }
}

void warn_of_changed_content(const RenderHeader& stored, const RenderHeader& wanted, io::Report report) {
    io::Differences found;
    io::add_content_differences(stored, wanted, found);
    if (!found.empty()) {
        report.warn(
            fmt::format("begun by raykiln {} from the same scene file, but with a difference in {}, so "
                        "old and new samples are mixed",
                        io::origin_of(stored).version, io::short_list(found)));
    }
}

}  // namespace

RenderFiles::RenderFiles(std::vector<std::filesystem::path> outputs, float exposure_stops)
    : exposure_stops_(exposure_stops) {
    const auto reserve = [&](const std::filesystem::path& path) {
        check_image_output(path);
        claims_.add(path);
    };
    for (std::filesystem::path& output : outputs) {
        reserve(output);
        const bool is_exr = io::image_format_of(output) == io::ImageFormat::exr;
        (is_exr ? checkpoints_ : pictures_).push_back(std::move(output));
    }
    if (checkpoints_.empty()) {
        has_exr_output_ = false;
        reserve(checkpoints_.emplace_back(checkpoint_beside(pictures_.at(0))));
    }
}

std::optional<Rendering> RenderFiles::resume(RenderHeader wanted, Warnings& warnings) {
    std::optional<RenderHeader> furthest;
    for (const std::filesystem::path& path : checkpoints_) {
        if (!holds_anything(path)) {
            continue;
        }
        RenderHeader stored = read_render_header(path);
        if (std::string& isa = wanted.rendering.settings.isa; isa.empty()) {
            isa = stored.rendering.settings.isa;
        }
        check_resumable(stored, path, wanted);
        if (!furthest || stored.rendering.render_seconds > furthest->rendering.render_seconds) {
            furthest = std::move(stored);
            last_checkpoint_ = path;
        }
    }
    if (!furthest) {
        warn_of_other_checkpoints(warnings);
        return std::nullopt;
    }
    warn_of_changed_content(*furthest, wanted, {last_checkpoint_, warnings});
    return read_rendering(last_checkpoint_);
}

void RenderFiles::warn_of_other_checkpoints(Warnings& warnings) const {
    for (const std::filesystem::path& picture : pictures_) {
        if (const std::filesystem::path other = checkpoint_beside(picture); is_unfinished_render(other)) {
            warnings.add(
                fmt::format("{}: not resumed, because the checkpoint of these outputs is {}; "
                            "rename it to that to go on from it",
                            other.string(), checkpoints_.front().string()));
        }
    }
}

void RenderFiles::save(const Rendering& rendering) { write_all(rendering, {}); }

void RenderFiles::save_copies(const Rendering& rendering) {
    write_all(rendering, std::filesystem::path(last_checkpoint_));
}

void RenderFiles::write_all(const Rendering& rendering, const std::filesystem::path& spared) {
    std::vector<std::string> failures;
    const auto write = [&](const std::filesystem::path& path) {
        try {
            write_image(rendering, path, exposure_stops_);
            return true;
        } catch (const Error& error) {
            failures.emplace_back(error.what());
            return false;
        }
    };
    const auto write_checkpoints = [&] {
        for (const std::filesystem::path& path : checkpoints_) {
            if (path != spared && write(path)) {
                last_checkpoint_ = path;
            }
        }
    };
    const bool keeps_checkpoint = has_exr_output_ || rendering.unfinished_at;
    if (keeps_checkpoint) {
        write_checkpoints();
    }
    std::ranges::for_each(pictures_, write);
    if (!keeps_checkpoint) {
        if (!failures.empty()) {
            write_checkpoints();
        } else if (!last_checkpoint_.empty() || is_unfinished_render(checkpoints_.front())) {
            std::filesystem::remove(checkpoints_.front());
        }
    }
    if (!failures.empty()) {
        throw Error(fmt::format("{}", fmt::join(failures, "; ")));
    }
}

}  // namespace raykiln

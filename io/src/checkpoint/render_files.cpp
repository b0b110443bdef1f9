#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "checkpoint/identity.h"
#include "image/exr_metadata.h"
#include "raykiln/io/internal/checkpoint.h"
#include "report.h"
#include "text.h"

namespace raykiln {
namespace {

/// An empty file, as `mktemp` leaves one, holds no work.
bool holds_anything(const std::filesystem::path& path) {
    return std::filesystem::exists(path) && !std::filesystem::is_empty(path);
}

std::filesystem::path checkpoint_beside(const std::filesystem::path& picture) {
    return picture.string() + ".checkpoint.exr";
}

void check_resumable(const io::ExrHeader& stored, const std::filesystem::path& path,
                     const io::ExrHeader& wanted) {
    std::vector<std::string> found = io::differences(stored, wanted);
    const Shard& there = stored.rendering.shard;
    if (const Shard& here = wanted.rendering.shard; there != here) {
        found.insert(found.begin(), fmt::format("shard ({}/{} against {}/{})", there.index, there.count,
                                                here.index, here.count));
    }
    if (!found.empty()) {
        throw Error(fmt::format("{}: cannot resume, because the file differs from this render in {}",
                                path.string(), io::short_list(found)));
    }
}

}  // namespace

bool is_unfinished_render(const std::filesystem::path& path) {
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent) && io::is_unfinished_exr(path);
}

RenderFiles::RenderFiles(std::vector<std::filesystem::path> outputs, float exposure_stops)
    : exposure_stops_(exposure_stops) {
    for (std::filesystem::path& output : outputs) {
        check_image_output(output);
        const bool is_exr = io::lower_case(output.extension().string()) == ".exr";
        (is_exr ? checkpoints_ : pictures_).push_back(std::move(output));
    }
    if (checkpoints_.empty()) {
        checkpoint_is_output_ = false;
        checkpoints_.push_back(checkpoint_beside(pictures_.at(0)));
        check_image_output(checkpoints_.front());
    }
}

bool RenderFiles::resume(Rendering& rendering, Warnings& warnings) {
    io::ExrHeader wanted{.rendering = {.film = Film({}),
                                       .settings = rendering.settings,
                                       .shard = rendering.shard,
                                       .studio_lights = rendering.studio_lights,
                                       .content = rendering.content},
                         .window = rendering.film.window()};
    std::optional<io::ExrHeader> furthest;
    for (const std::filesystem::path& path : checkpoints_) {
        if (!holds_anything(path)) {
            continue;
        }
        io::ExrHeader stored = io::read_exr_header(path);
        if (std::string& isa = wanted.rendering.settings.isa; isa.empty()) {
            isa = stored.rendering.settings.isa;
        }
        check_resumable(stored, path, wanted);
        if (!furthest || stored.rendering.render_seconds > furthest->rendering.render_seconds) {
            furthest = std::move(stored);
            last_checkpoint_ = path;
        }
    }
    if (furthest) {
        // Another version samples the same picture, so its work is kept.
        if (furthest->software != io::this_software) {
            warnings.add(fmt::format("{}: written by {}, so the noise may differ from that of {} alone",
                                     last_checkpoint_.string(), io::quote(furthest->software),
                                     io::this_software));
        }
        rendering.film = Film({});  // Two films at once might not fit.
        rendering = read_rendering(last_checkpoint_);
    } else {
        for (const std::filesystem::path& picture : pictures_) {
            if (const std::filesystem::path other = checkpoint_beside(picture); is_unfinished_render(other)) {
                warnings.add(
                    fmt::format("{}: not resumed, because the checkpoint of these outputs is {}; "
                                "rename it to that to go on from it",
                                other.string(), checkpoints_.front().string()));
            }
        }
    }
    return furthest.has_value();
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
    const bool keeps_checkpoint = checkpoint_is_output_ || rendering.unfinished_at;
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

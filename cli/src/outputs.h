#pragma once

// What the commands that write images have in common.

#include <filesystem>
#include <string_view>
#include <vector>

#include "console.h"
#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::cli {

/// Throws `Error` unless all outputs can be written, and by this program alone.
[[nodiscard]] RenderFiles open_outputs(const std::vector<std::filesystem::path>& outputs,
                                       float exposure_stops);

/// The same for images that are written once, with no checkpoint.
[[nodiscard]] ImageOutputs open_images(const std::vector<std::filesystem::path>& outputs,
                                       float exposure_stops = 0);

/// What a user can do about work that is in the way of an output.
struct Advice {
    std::string_view if_resumable;
    std::string_view otherwise;
};

inline constexpr Advice use_force{"--force overwrites it", "--force overwrites it"};
inline constexpr Advice resume_or_force{"--resume continues it, and --force starts again",
                                        use_force.otherwise};

/// Runs a step, and adds the advice to its `WorkInTheWay`.
template <class Step>
auto advising(const Advice& advice, const Step& step) {
    try {
        return step();
    } catch (const WorkInTheWay& error) {
        throw Error(std::string(error.what()) + "; " +
                    std::string(error.can_resume() ? advice.if_resumable : advice.otherwise));
    }
}

/// For a rendering that is about to be denoised.
void warn_of_missing_guides(const Rendering& rendering, const std::filesystem::path& file,
                            Warnings& warnings);

/// Sets `Rendering::denoised`. Throws `Error` that names the file.
void add_denoised(Rendering& rendering, const std::filesystem::path& file);

/// Even a quiet command says where finished work has gone.
void say_saved(const Rendering& rendering, const SavedFiles& saved, bool quiet, const Console& console);

}  // namespace raykiln::cli

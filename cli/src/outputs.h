#pragma once

// What the commands that write images have in common.

#include <filesystem>
#include <string_view>
#include <vector>

#include "console.h"
#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::cli {

/// Throws `Error` if one of the outputs is the input.
void refuse_to_overwrite(const std::filesystem::path& input,
                         const std::vector<std::filesystem::path>& outputs);

/// Throws `Error` unless all outputs can be written, and by this program alone.
[[nodiscard]] RenderFiles open_outputs(const std::vector<std::filesystem::path>& outputs,
                                       float exposure_stops);

/// The same for images that are written once, with no checkpoint.
[[nodiscard]] OutputClaims claim_images(const std::vector<std::filesystem::path>& outputs);

/// Throws `Error` if one of the files is an unfinished render. `ways_on` tells the user what to do.
void refuse_to_lose_work(const std::vector<std::filesystem::path>& files, std::string_view ways_on);

/// For a rendering that is about to be denoised.
void warn_of_missing_guides(const Rendering& rendering, const std::filesystem::path& file,
                            Warnings& warnings);

/// Sets `Rendering::denoised`. Throws `Error` that names the file.
void add_denoised(Rendering& rendering, const std::filesystem::path& file);

void say_written(const Rendering& rendering, const std::vector<std::filesystem::path>& outputs,
                 const Console& console);

}  // namespace raykiln::cli

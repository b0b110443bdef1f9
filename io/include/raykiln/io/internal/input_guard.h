#pragma once

// The one place that decides whether an output would replace an input. It goes by the identity of the files,
// so neither the spelling of a name nor a link matters.

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "raykiln/io/image_file.h"

namespace raykiln {

/// The file itself, or the archive that a path such as `pak0.pak/maps/start.bsp` leads into. A pipe or a
/// missing file has none.
[[nodiscard]] std::optional<std::filesystem::path> file_holding(std::filesystem::path path);

/// Throws `Error` if one of the outputs is one of the inputs, or the archive that holds one.
void refuse_to_replace(std::span<const std::filesystem::path> inputs,
                       std::span<const std::filesystem::path> outputs);

/// Hashes of the places of the files, with spaces between. A render stores them to guard its scene from the
/// commands that have only the render, without giving away a path.
[[nodiscard]] std::string hash_places(std::span<const std::filesystem::path> inputs);

/// Throws `Error` if one of the outputs is a file of the scene that a rendering shows, by the places that it
/// stores. `source` is the rendering's file, for the message.
void refuse_to_replace_scene_of(const Rendering& rendering, const std::filesystem::path& source,
                                std::span<const std::filesystem::path> outputs);

}  // namespace raykiln

#pragma once

// What must hold of any input. A breach throws `std::logic_error`.

#include <filesystem>
#include <optional>
#include <string_view>

#include "raykiln/io/scene_file.h"

namespace raykiln::test::fuzz {

void require(bool holds, std::string_view claim);

/// Messages name their file, and no text from it can break their line or steer a terminal.
void check_message(std::string_view message, const std::filesystem::path& folder);

/// Nothing if the bytes are refused. A scene must be valid, answer queries and come back the same from BMT.
std::optional<Scene> read_sound_scene(std::string_view bytes, const std::filesystem::path& path,
                                      const ReadOptions& options = {});

/// Whatever version 0 loses of a scene, the file must be readable.
void check_version_0_export(const Scene& scene);

}  // namespace raykiln::test::fuzz

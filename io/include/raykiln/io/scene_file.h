#pragma once

#include <cstddef>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <span>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/scene.h"

namespace raykiln {

enum class Lighting {
    /// The map's light entities become lights, as bright as its lightmaps.
    traced,
    /// The lightmaps, as the game shows them.
    baked
};

/// Choices for Quake and Half-Life maps.
struct ReadOptions {
    /// By default traced, unless the map has no lights.
    std::optional<Lighting> lighting{};
    /// Quake's `palette.lmp`, or a PAK that holds it. By default it is looked for around the map.
    std::filesystem::path palette{};
};

/// Reads a scene in any supported format, chosen by content and then by extension. Throws `Error`.
[[nodiscard]] Scene read_scene(const std::filesystem::path& path, Warnings& warnings,
                               const ReadOptions& options = {});

/// The same from memory or a stream. `path` is used in messages, and to find the files that the scene names.
[[nodiscard]] Scene read_scene(std::span<const std::byte> bytes, const std::filesystem::path& path,
                               Warnings& warnings, const ReadOptions& options = {});
[[nodiscard]] Scene read_scene(std::istream& stream, const std::filesystem::path& path, Warnings& warnings,
                               const ReadOptions& options = {});

/// Writes a whole scene, with its images, as BMT version 1. Reading it gives the same scene. A file is
/// replaced only once it is whole. Throws `Error`, also for a scene with an index or a value out of range.
void write_bmt(const Scene& scene, std::ostream& stream);
void write_bmt(const Scene& scene, const std::filesystem::path& path);

/// Throws `Error` unless `path` ends in .bmt and can be written now. Changes nothing.
void check_bmt_output(const std::filesystem::path& path);

/// For other programs, which know only the records of version 0. What those cannot hold is a warning.
void write_bmt_version_0(const Scene& scene, std::ostream& stream, Warnings& warnings);
void write_bmt_version_0(const Scene& scene, const std::filesystem::path& path, Warnings& warnings);

}  // namespace raykiln

#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/film.h"
#include "raykiln/scene/light.h"
#include "raykiln/scene/settings.h"
#include "raykiln/scene/shard.h"

namespace raykiln {

/// A hash for each part of a scene, under a name for messages, such as "the geometry".
using ContentHashes = std::map<std::string, std::uint64_t>;

/// A film, and how it came about.
struct Rendering {
    Film film;
    RenderSettings settings{};
    /// The samples that were asked of each pixel.
    std::uint32_t samples = 0;
    double render_seconds = 0;
    /// A colour for each pixel, which pictures show in place of the film's mean; empty unless denoised. To be
    /// cleared when the film changes.
    std::vector<Rgb> denoised{};
    /// Set until the render is finished: every pixel has had its turn at this many samples.
    std::optional<std::uint32_t> unfinished_at{};
    /// The pixels of other shards are all zeros.
    Shard shard{};
    /// Whether studio lights were added to the scene that `content` describes.
    bool studio_lights = false;
    ContentHashes content{};
};

/// Throws `Error` unless `write_image` knows the extension and can create the file. Changes nothing.
void check_image_output(const std::filesystem::path& path);

/// Writes by extension. EXR is linear and holds the whole rendering. PNG and JPEG get the camera's exposure
/// plus `exposure_stops`, and are tone-mapped to sRGB. An existing file is replaced only once the new one is
/// whole.
void write_image(const Rendering& rendering, const std::filesystem::path& path, float exposure_stops = 0);

/// Reads back, without loss, an EXR file that `write_image` wrote. Throws `Error` for any other file.
[[nodiscard]] Rendering read_rendering(const std::filesystem::path& path);

/// Reads a latitude-longitude image, in any format that a texture may have. Throws `Error`.
[[nodiscard]] EnvironmentLight read_environment(const std::filesystem::path& path, Warnings& warnings);

}  // namespace raykiln

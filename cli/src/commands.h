#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include "console.h"
#include "raykiln/io/scene_file.h"
#include "raykiln/renderer/view.h"
#include "raykiln/scene/film.h"
#include "raykiln/scene/settings.h"

namespace raykiln::cli {

/// Twice the width of a 16K image.
inline constexpr int max_image_side = 32768;

struct RenderCommand {
    std::filesystem::path scene{};
    ReadOptions reading{};
    std::vector<std::filesystem::path> outputs{};
    ViewOptions view{};
    /// All but the size and the camera, which follow from `view`.
    RenderSettings settings{};
    std::uint32_t samples = 64;
    std::optional<PixelWindow> crop{};
    std::optional<int> threads{};
    std::optional<bool> studio{};
    std::optional<std::filesystem::path> environment{};
    float exposure_stops = 0;
    bool stats = false;
    bool quiet = false;
    bool strict = false;
};

struct InfoCommand {
    std::filesystem::path scene{};
    ReadOptions reading{};
    std::optional<V3f> at{};
    bool json = false;
    bool strict = false;
};

struct ConvertCommand {
    std::filesystem::path scene{};
    std::filesystem::path output{};
    ReadOptions reading{};
    bool quiet = false;
    bool strict = false;
};

struct DiffCommand {
    std::filesystem::path a{};
    std::filesystem::path b{};
    bool quiet = false;
};

/// Help, or the version.
struct PrintCommand {
    std::string text{};
};

using Command = std::variant<RenderCommand, InfoCommand, ConvertCommand, DiffCommand, PrintCommand>;

[[nodiscard]] ExitCode run(const RenderCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const InfoCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const ConvertCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const DiffCommand& command, const Console& console);

[[nodiscard]] inline ExitCode run(const PrintCommand& command, const Console& console) {
    console.out << command.text;
    return ExitCode::done;
}

}  // namespace raykiln::cli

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
#include "raykiln/scene/shard.h"

namespace raykiln::cli {

inline constexpr std::uint32_t default_samples = 64;
/// With `--noise`, where it ends only the noisiest pixels.
inline constexpr std::uint32_t default_adaptive_samples = 1024;

struct RenderCommand {
    std::filesystem::path scene{};
    ReadOptions reading{};
    std::vector<std::filesystem::path> outputs{};
    ViewOptions view{};
    /// All but the size and the camera, which follow from `view`.
    RenderSettings settings{};
    std::optional<std::uint32_t> samples{};
    std::optional<PixelWindow> crop{};
    std::optional<int> threads{};
    std::optional<bool> studio{};
    std::optional<std::filesystem::path> environment{};
    float exposure_stops = 0;
    std::optional<double> time_seconds{};
    std::optional<double> checkpoint_seconds{};
    Shard shard{};
    bool denoise = false;
    bool resume = false;
    bool force = false;
    /// Whether to fail if the time runs out first.
    bool require_samples = false;
    bool stats = false;
    bool quiet = false;
    bool strict = false;
    /// Those that shape the scene and the view, as they were typed, for `hash_source`.
    std::vector<std::string> source_options{};
};

/// Of the commands that write a film which they did not render.
struct FinishingOptions {
    std::vector<std::filesystem::path> outputs{};
    float exposure_stops = 0;
    std::optional<int> threads{};
    bool denoise = false;
    bool force = false;
    bool quiet = false;
    bool strict = false;
};

struct MergeCommand : FinishingOptions {
    std::vector<std::filesystem::path> parts{};
};

struct DevelopCommand : FinishingOptions {
    std::filesystem::path input{};
};

struct SubmitCommand {
    RenderCommand render{};
    std::uint32_t shards = 0;
    std::vector<std::string> sbatch_options{};
    /// The options of `render` as they were typed, for the job that each concerns.
    std::vector<std::string> shard_options{};
    std::vector<std::string> merge_options{};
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
    std::vector<std::filesystem::path> outputs{};
    bool json = false;
    bool quiet = false;
};

/// Help, or the version.
struct PrintCommand {
    std::string text{};
};

using Command = std::variant<RenderCommand, MergeCommand, DevelopCommand, SubmitCommand, InfoCommand,
                             ConvertCommand, DiffCommand, PrintCommand>;

[[nodiscard]] ExitCode run(const RenderCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const MergeCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const DevelopCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const SubmitCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const InfoCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const ConvertCommand& command, const Console& console);
[[nodiscard]] ExitCode run(const DiffCommand& command, const Console& console);

[[nodiscard]] inline ExitCode run(const PrintCommand& command, const Console& console) {
    console.out << command.text;
    return ExitCode::done;
}

}  // namespace raykiln::cli

#pragma once

// Renders that stop and go on, or are made in shards. docs/long-renders.md describes them.

#include <filesystem>
#include <optional>
#include <vector>

#include "raykiln/io/image_file.h"
#include "raykiln/io/internal/origin.h"
#include "raykiln/io/internal/output_claims.h"

namespace raykiln {

/// All of a rendering but its pixels.
struct RenderHeader {
    /// With an empty film.
    Rendering rendering;
    PixelWindow window{};
};

/// Throws `Error`.
[[nodiscard]] RenderHeader read_render_header(const std::filesystem::path& path);

/// Whether the file is the EXR of a render that stopped short. It reads only the header.
[[nodiscard]] bool is_unfinished_render(const std::filesystem::path& path);

/// The files that one render writes, again and again.
class RenderFiles {
public:
    /// Takes at least one output. Throws `Error` unless all can be written, and by this render alone. Changes
    /// none.
    explicit RenderFiles(std::vector<std::filesystem::path> outputs, float exposure_stops = 0);

    /// The EXR outputs or, without any, a file beside the first picture: `out.png.checkpoint.exr`.
    [[nodiscard]] const std::vector<std::filesystem::path>& checkpoints() const { return checkpoints_; }

    [[nodiscard]] bool has_exr_output() const { return has_exr_output_; }

    /// The one that was last resumed or saved; empty before that.
    [[nodiscard]] const std::filesystem::path& last_checkpoint() const { return last_checkpoint_; }

    /// The checkpoint of a render, if there is one. An empty `isa` matches any. Throws `Error`, with what
    /// differs, for a file of another scene or other settings.
    [[nodiscard]] std::optional<Rendering> resume(RenderHeader wanted, Warnings& warnings);

    /// Writes every output that it can, and then throws `Error` if any failed. A checkpoint beside a picture
    /// is removed once the finished picture is safe.
    void save(const Rendering& rendering);

    /// The same for a finished rendering that has not changed since `resume`, whose own file is left alone.
    void save_copies(const Rendering& rendering);

private:
    void warn_of_other_checkpoints(Warnings& warnings) const;
    void write_all(const Rendering& rendering, const std::filesystem::path& spared);

    std::vector<std::filesystem::path> checkpoints_;
    std::vector<std::filesystem::path> pictures_;
    float exposure_stops_;
    bool has_exr_output_ = true;
    std::filesystem::path last_checkpoint_;
    OutputClaims claims_;
};

/// Joins all the shards of a render, given in any order, into exactly what one machine would have rendered.
/// Throws `DetailedError` that names each one that is missing, repeated, unfinished or from another render.
[[nodiscard]] Rendering merge_shards(const std::vector<std::filesystem::path>& paths, Warnings& warnings);

}  // namespace raykiln

#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "owned_scene.h"
#include "raykiln/engine/batch.h"
#include "raykiln/engine/internal/output_pattern.h"
#include "raykiln/io/internal/scene_search.h"
#include "raykiln/io/poses.h"

namespace raykiln {

/// The scenes of a job.
struct BatchScenes {
    std::vector<FoundScene> found{};
    /// Reads nothing until the scene is needed.
    std::function<std::shared_ptr<OwnedScene>(const FoundScene&)> open{};
    /// Whether the user named a folder or several files.
    bool are_many = false;
    /// The files that all of them read.
    std::vector<std::filesystem::path> other_inputs{};
    Warnings warnings{};
};

/// One picture of a job.
struct PicturePlace {
    std::size_t scene = 0;
    std::uint32_t frame = 0;
};

/// Which pictures a job makes, and where they go. It follows from names alone, without reading a scene.
class BatchPlan {
public:
    /// Throws for wrong options, and for a file of views that cannot be read.
    BatchPlan(BatchScenes scenes, const BatchOptions& options);

    [[nodiscard]] const BatchScenes& scenes() const { return scenes_; }
    [[nodiscard]] const BatchOptions& options() const { return options_; }
    /// Those of a file of views.
    [[nodiscard]] const std::vector<Pose>& given_poses() const { return given_poses_; }

    [[nodiscard]] bool is_sequence() const { return !std::holds_alternative<std::monostate>(options_.views); }
    [[nodiscard]] bool has_many_pictures() const { return scenes_.are_many || is_sequence(); }
    /// Null unless its pictures are the frames of one.
    [[nodiscard]] const Frames* animation() const { return std::get_if<Frames>(&options_.views); }
    /// What `{frame}` stands for.
    [[nodiscard]] std::uint32_t number_of(const PicturePlace& picture) const {
        return picture.frame + (animation() != nullptr ? animation()->first : 0);
    }
    [[nodiscard]] std::uint32_t frame_count() const { return frame_count_; }

    /// Those of this shard, in order.
    [[nodiscard]] const std::vector<PicturePlace>& pictures() const { return pictures_; }

    [[nodiscard]] RenderOptions options_for(const PicturePlace& picture) const;

    /// Whether a layer goes into PNG files.
    [[nodiscard]] bool has_png_of(Aov aov) const;

    /// A scene's file of poses. Without one, it is a file for the names of the ids in its masks, or empty.
    [[nodiscard]] std::filesystem::path description_of(std::size_t scene) const;

    /// Those that the patterns name.
    void make_folders(const PicturePlace& picture) const;

private:
    void add_outputs(const OutputPattern& pattern, const PicturePlace& picture, OutputOptions& output) const;
    void check_patterns() const;
    void list_pictures();

    BatchScenes scenes_;
    const BatchOptions& options_;
    std::vector<OutputPattern> patterns_;
    std::vector<Pose> given_poses_;
    std::uint32_t frame_count_ = 1;
    std::vector<PicturePlace> pictures_;
};

/// The files of a picture, with those of its layers.
[[nodiscard]] std::vector<std::filesystem::path> paths_of(const OutputOptions& output);

/// With any folders above it. Throws `Error`.
void make_folder_of(const std::filesystem::path& file);

}  // namespace raykiln

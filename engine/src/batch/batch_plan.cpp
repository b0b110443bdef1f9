#include "batch/batch_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "raykiln/io/internal/image_outputs.h"
#include "render_options.h"

namespace raykiln {
namespace {

using Field = OutputPattern::Field;

constexpr std::size_t max_pictures = 10'000'000;

/// What `{aov}` stands for in the name of the picture itself.
constexpr std::string_view color_name = "color";

bool is_png_of(const OutputPattern& pattern, Aov aov) {
    return pattern.has(Field::aov) && can_hold_layer(pattern.as_typed(), aov) &&
           !is_exr_name(pattern.as_typed());
}

}  // namespace

BatchPlan::BatchPlan(BatchScenes scenes, const BatchOptions& options)
    : scenes_(std::move(scenes)),
      options_(options),
      patterns_(options.render.output.files.begin(), options.render.output.files.end()) {
    check_render_options(options.render);
    const ViewOptions& view = options.render.view;
    if (const auto* orbit = std::get_if<Orbit>(&options.views)) {
        frame_count_ = orbit->count;
    } else if (const Frames* frames = animation()) {
        if (frames->last < frames->first || !(frames->per_second > 0)) {
            throw std::invalid_argument("frames must go forward in time");
        }
        frame_count_ = std::min(frames->last - frames->first, max_frames) + 1;
    } else if (is_sequence() &&
               (view.eye || view.elevation_degrees || view.camera.value_or("auto") != "auto")) {
        throw std::invalid_argument(
            "a set of views places the camera, so it takes no other camera, eye or elevation");
    } else if (const auto* sphere = std::get_if<SphereOfViews>(&options.views)) {
        frame_count_ = sphere->count;
    } else if (const auto* file = std::get_if<std::filesystem::path>(&options.views)) {
        if (view.look_at) {
            throw std::invalid_argument("a file of views says where each looks");
        }
        given_poses_ = read_poses(*file, scenes_.warnings, view.size);
        frame_count_ = static_cast<std::uint32_t>(given_poses_.size());
        scenes_.other_inputs.push_back(*file);
    }
    if (frame_count_ < 1 || frame_count_ > max_frames || frame_count_ * scenes_.found.size() > max_pictures) {
        throw std::invalid_argument(fmt::format(
            "a job has from 1 to {} views of a scene, and up to {} pictures", max_frames, max_pictures));
    }
    if (!options.poses.empty() && view.ortho_height) {
        throw std::invalid_argument(options.render.output.option_prefix +
                                    "poses cannot describe an orthographic view");
    }
    check_patterns();
    list_pictures();
}

void BatchPlan::check_patterns() const {
    const auto require = [](const OutputPattern& pattern, Field field, std::string_view words) {
        if (!pattern.has(field)) {
            throw std::invalid_argument(
                fmt::format("{}: every {} in it", pattern.as_typed().string(), words));
        }
    };
    // An option whose name is forgotten takes the first model that the shell lists.
    for (const std::filesystem::path& file : {options_.poses, options_.report}) {
        if (!file.empty() && file.extension() != ".json" && file.extension() != ".JSON") {
            throw std::invalid_argument(file.string() +
                                        ": the name of a report or of poses must end in .json");
        }
    }
    const OutputPattern poses(options_.poses);
    if (poses.has(Field::frame) || poses.has(Field::aov)) {
        throw std::invalid_argument(options_.poses.string() +
                                    ": one file holds the poses of all frames and layers");
    }
    const char* const lacks_name = "scene would be written to this one file; put {name}";
    if (scenes_.found.size() > 1 && !options_.poses.empty()) {
        require(poses, Field::name, lacks_name);
    }
    for (const OutputPattern& pattern : patterns_) {
        static_cast<void>(is_exr_name(pattern.as_typed()));  // It throws for an extension that is not known.
        if (scenes_.found.size() > 1) {
            require(pattern, Field::name, lacks_name);
        }
        if (frame_count_ > 1) {
            require(pattern, Field::frame,
                    "view would be written to this one file; put {frame} or {frame:03}");
        }
    }
}

/// Each shard takes a run of them, so that it reads few scenes.
void BatchPlan::list_pictures() {
    const Shard shard = has_many_pictures() ? options_.render.shard : Shard{};
    const std::size_t count = scenes_.found.size() * frame_count_;
    const auto start_of = [&](std::size_t index) { return (count * index + shard.count - 1) / shard.count; };
    for (std::size_t i = start_of(shard.index); i < start_of(shard.index + 1); ++i) {
        pictures_.push_back({i / frame_count_, static_cast<std::uint32_t>(i % frame_count_)});
    }
}

void BatchPlan::add_outputs(const OutputPattern& pattern, const PicturePlace& picture,
                            OutputOptions& output) const {
    const auto path_of = [&](std::string_view layer) {
        return pattern.expand(scenes_.found[picture.scene].name, std::to_string(number_of(picture)), layer);
    };
    output.files.push_back(path_of(color_name));
    for (const AovLayout& layout : aov_layouts) {
        if (pattern.has(Field::aov) && options_.render.settings.aovs.has(layout.aov) &&
            can_hold_layer(pattern.as_typed(), layout.aov)) {
            output.layers.push_back({layout.aov, path_of(layout.name)});
        }
    }
}

RenderOptions BatchPlan::options_for(const PicturePlace& picture) const {
    RenderOptions options = options_.render;
    options.output.files.clear();
    for (const OutputPattern& pattern : patterns_) {
        add_outputs(pattern, picture, options.output);
    }
    if (has_many_pictures()) {
        options.shard = {};
    }
    return options;
}

bool BatchPlan::has_png_of(Aov aov) const {
    return options_.render.settings.aovs.has(aov) &&
           std::ranges::any_of(patterns_,
                               [&](const OutputPattern& pattern) { return is_png_of(pattern, aov); });
}

std::filesystem::path BatchPlan::description_of(std::size_t scene) const {
    const std::string& name = scenes_.found[scene].name;
    if (!options_.poses.empty()) {
        return OutputPattern(options_.poses).expand(name, "", "");
    }
    for (const Aov aov : {Aov::object_id, Aov::material_id}) {
        for (const OutputPattern& pattern : patterns_) {
            if (has_png_of(aov) && is_png_of(pattern, aov)) {
                return pattern.expand(name, "ids", layout_of(aov).name).replace_extension(".json");
            }
        }
    }
    return {};
}

/// A mistyped folder in a plain name stays an error.
void BatchPlan::make_folders(const PicturePlace& picture) const {
    OutputOptions output;
    for (const OutputPattern& pattern : patterns_) {
        if (!pattern.is_plain()) {
            add_outputs(pattern, picture, output);
        }
    }
    std::ranges::for_each(paths_of(output), make_folder_of);
}

std::vector<std::filesystem::path> paths_of(const OutputOptions& output) {
    std::vector<std::filesystem::path> paths = output.files;
    for (const LayerFile& layer : output.layers) {
        paths.push_back(layer.path);
    }
    return paths;
}

void make_folder_of(const std::filesystem::path& file) {
    std::error_code failure;
    if (file.has_parent_path()) {
        std::filesystem::create_directories(file.parent_path(), failure);
    }
    if (failure) {
        throw Error(fmt::format("{}: cannot make its folder: {}", file.string(), failure.message()));
    }
}

}  // namespace raykiln

#pragma once

#include <future>
#include <memory>
#include <optional>

#include "job_steps.h"
#include "owned_scene.h"
#include "raykiln/io/internal/checkpoint.h"
#include "raykiln/renderer/internal/progressive.h"
#include "stopwatch.h"
#include "view_lighting.h"

namespace raykiln {

/// What a picture takes from the job that it is part of.
struct BatchPicture {
    /// A resume then passes over what is finished, without a word.
    bool is_one_of_many = false;
    std::optional<SequenceFrame> frame{};
    /// What has been done for it already.
    JobMeasurements measured{};
};

/// One picture, from checking its outputs to writing them, in three steps. Only the first changes the scene,
/// so the next picture may begin while this one takes the other two.
class RenderJob {
public:
    RenderJob(OwnedScene& scene, const RenderOptions& options, const JobCallbacks& callbacks,
              BatchPicture batch = {});
    RenderJob(const RenderJob&) = delete;
    RenderJob& operator=(const RenderJob&) = delete;
    ~RenderJob() = default;

    /// Checks the outputs, and loads, frames, lights and prepares the scene.
    void begin();
    void sample();
    /// Denoises and writes.
    JobResult finish();

private:
    /// A shard only records the denoiser's features, for its merge.
    [[nodiscard]] bool denoises() const { return options_.output.denoise && options_.shard == Shard{}; }
    [[nodiscard]] bool has_exr_output() const { return files_ && files_->has_exr_output(); }
    [[nodiscard]] std::string about_scene(const std::string& text) const;
    bool is_stopped();

    void open_outputs();
    void load();
    [[nodiscard]] RenderSettings settings_for(const View& view) const;
    void start_rendering(const View& view);
    void leave_finished_pictures();
    Renderer prepare();
    void record_studio(StudioUse studio);

    void take_samples(const Renderer& renderer, RenderPlan plan);

    void write_from_finished_render();
    void denoise_and_save();
    void save();

    void warn_of_missing_layers();
    void warn_of_bad_samples(const RenderStatistics& work);
    void warn_of_black_picture();

    OwnedScene& scene_;
    const RenderOptions& options_;
    const JobCallbacks& callbacks_;
    BatchPicture batch_;
    JobSteps steps_{options_.output, callbacks_};
    JobResult& result_ = steps_.result();
    Rendering& rendering_ = result_.rendering;
    JobMeasurements& measured_ = result_.measured;

    std::optional<RenderFiles> files_;
    std::future<void> codecs_;
    std::optional<ViewLighting> lighting_;
    RenderPlan plan_;
    /// Empty if there are no samples to take.
    std::optional<Renderer> renderer_;
    bool has_finished_render_ = false;

    /// Those before the first sample.
    Warnings warnings_;
    Stopwatch stopwatch_;
    std::size_t trees_before_ = scene_.trees_built();
    bool has_stopped_ = false;
};

}  // namespace raykiln

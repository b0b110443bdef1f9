#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "owned_scene.h"
#include "raykiln/engine/job.h"

namespace raykiln {

/// What all the views of a sequence have in common, so that none flickers.
struct SharedLighting {
    bool uses_studio = false;
    /// The camera that the studio stands around, unless it turns with each view.
    std::optional<Camera> fixed_studio{};
    std::vector<PointLight> fill_lamps{};
    float exposure_stops = 0;
};

/// A view of a sequence, which takes the place of `RenderOptions::view`.
struct SequenceFrame {
    View view{};
    std::shared_ptr<const SharedLighting> lighting{};
};

/// Decides how one picture is lit and exposed. That depends on the scene and the whole view alone, so crops,
/// shards and resumes agree.
class ViewLighting {
public:
    ViewLighting(OwnedScene& scene, const RenderOptions& options, UnmeteredView view,
                 std::shared_ptr<const SharedLighting> shared = nullptr);

    /// What it decides for this view, for others to take over.
    [[nodiscard]] SharedLighting share(const RenderSettings& settings, bool studio_turns);

    [[nodiscard]] bool has_fixed_studio() const { return shared_ && shared_->fixed_studio; }

    /// Prepares the scene if only a trial render can tell.
    [[nodiscard]] bool uses_studio(const RenderSettings& settings);

    /// For a resumed render, which keeps the light that it was begun with.
    void keep(StudioUse stored);

    /// Prepares the scene, and sets up the studio in it or takes it away.
    const PreparedScene& light_scene(const RenderSettings& settings);

    // These follow `light_scene`. The last does not touch the scene, which may have gone on to another
    // picture.
    [[nodiscard]] StudioUse studio() const;
    [[nodiscard]] float exposure_stops() const;
    /// Whether the film is black because the view is closed off from the scene's own lights. A view of a
    /// sequence may also look at their dark side, where a single one would get the studio.
    [[nodiscard]] bool explains_black(const Rendering& rendering) const;

private:
    [[nodiscard]] PreparedScene& prepared(const RenderSettings& settings);

    OwnedScene& scene_;
    UnmeteredView view_;
    std::shared_ptr<const SharedLighting> shared_;
    bool is_automatic_;
    std::optional<bool> uses_studio_;
    std::optional<bool> uses_fill_lamps_;
    std::vector<PointLight> fill_lamps_;
    std::optional<PreparedScene> lit_;
};

[[nodiscard]] StudioUse studio_of(const RenderOrigin& origin);

}  // namespace raykiln

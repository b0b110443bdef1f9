#pragma once

// The two steps of `choose_view`, for a caller that has the scene prepared and wants many views of it.

#include <memory>
#include <optional>

#include "raykiln/renderer/internal/prepared_scene.h"
#include "raykiln/renderer/view.h"

namespace raykiln {

class Framer;

struct UnmeteredView {
    View view{};
    /// The camera to `meter`, if the view's exposure is yet to be found.
    std::optional<Camera> metering_camera{};
};

class ViewChooser {
public:
    /// The scene must be sound, and outlive the chooser with its geometry unchanged.
    explicit ViewChooser(const Scene& scene);

    /// Throws as `choose_view` does.
    [[nodiscard]] UnmeteredView choose(const ViewOptions& options);

private:
    const Scene* scene_;
    std::shared_ptr<Framer> framer_;
};

/// Finds an exposure by a tiny trial render. It is in quarter stops, and 0 unless the picture would be burnt
/// out or nearly black.
[[nodiscard]] float meter(const PreparedScene& scene, const Camera& camera);

}  // namespace raykiln

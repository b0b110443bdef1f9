#pragma once

#include <optional>

#include "raykiln/scene/scene.h"
#include "view/subject.h"

namespace raykiln {

/// Places cameras so that they show a scene. It remembers what it has learnt, for the next view.
class Framer {
public:
    /// The scene must outlive the framer, with its geometry unchanged.
    explicit Framer(const Scene& scene) : scene_(scene) {}

    [[nodiscard]] const Subject& subject(const V3f& up);

    /// Moves the camera to where its subject just fills the image, in a three-quarter view or from the open
    /// side of a room. Its lens, aspect and up vector are kept. It looks at `target` if that is given.
    [[nodiscard]] Camera frame(Camera camera, const std::optional<V3d>& target);

private:
    const Scene& scene_;
    /// What the two below were found for.
    V3f up_{0};
    Subject subject_;
    std::optional<V3d> toward_camera_;
};

}  // namespace raykiln

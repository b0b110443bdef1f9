#pragma once

#include <optional>

#include "raykiln/renderer/renderer.h"
#include "raykiln/renderer/view.h"

namespace raykiln {

struct MeteredView {
    View view{};
    /// The renderer that metered the exposure, if any. The real one can share what it prepared.
    std::optional<Renderer> trial{};
};

/// `choose_view`, for a caller that goes on to render.
[[nodiscard]] MeteredView choose_metered_view(const Scene& scene, const ViewOptions& options);

}  // namespace raykiln

#pragma once

// The settings that decide pixels, on which a resume or a merge must agree. Each function calls
// `visit(attribute, name in messages, member)`, so that writing, reading and comparing cannot disagree.

#include <array>
#include <string_view>

#include "raykiln/scene/settings.h"

namespace raykiln::io {

/// In the order of `PixelFilter`.
inline constexpr std::array<std::string_view, 3> stored_filter_names{"box", "tent", "gaussian"};

/// Those that a user gives.
template <class MaybeConstSettings, class Visit>
void for_each_option(MaybeConstSettings& settings, const Visit& visit) {
    visit("raykiln/seed", "seed", settings.seed);
    visit("raykiln/maxDepth", "max depth", settings.max_depth);
    visit("raykiln/clamp", "clamp", settings.clamp);
    visit("raykiln/noise", "noise", settings.noise);
    visit("raykiln/aovs", "aovs", settings.aovs);
    visit("raykiln/filter", "filter", settings.filter);
    visit("raykiln/transparent", "transparent", settings.transparent);
    visit("raykiln/isa", "isa", settings.isa);
}

/// Those that may come from the scene, or from framing it.
template <class MaybeConstCamera, class Visit>
void for_each_camera_setting(MaybeConstCamera& camera, const Visit& visit) {
    visit("raykiln/camera/eye", "camera eye", camera.eye);
    visit("raykiln/camera/lookAt", "camera look at", camera.look_at);
    visit("raykiln/camera/up", "camera up", camera.up);
    visit("raykiln/camera/fovDegrees", "camera fov", camera.fov_degrees);
    visit("raykiln/camera/orthoHeight", "camera ortho", camera.ortho_height);
    visit("raykiln/camera/lensRadius", "camera lens radius", camera.lens_radius);
    visit("raykiln/camera/focusDistance", "camera focus", camera.focus_distance);
}

}  // namespace raykiln::io

#pragma once

// The steps that `render` and `render submit` share, so that a job is refused for what a render would be.

#include <fmt/format.h>

#include "commands.h"
#include "raykiln/renderer/internal/view_chooser.h"

namespace raykiln::cli {

/// With its environment. `Scene::files` then lists those that the options name too.
[[nodiscard]] Scene load_scene(const RenderCommand& command, Warnings& warnings);

/// The renderer layer never sees a file, so its errors get the file's name here.
template <class Step>
auto naming_the_scene(const RenderCommand& command, const Step& step) {
    try {
        return step();
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", command.scene.string(), error.what()));
    }
}

[[nodiscard]] UnmeteredView view_of(const RenderCommand& command, const Scene& scene);

/// The pixels to render, of an image of this size.
[[nodiscard]] PixelWindow choose_window(const RenderCommand& command, const V2i& size);

}  // namespace raykiln::cli

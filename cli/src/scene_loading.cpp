#include "scene_loading.h"

#include <stdexcept>

#include "raykiln/io/image_file.h"
#include "raykiln/renderer/studio.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::cli {

Scene load_scene(const RenderCommand& command, Warnings& warnings) {
    Scene scene = read_scene(command.scene, warnings, command.reading);
    if (!command.reading.palette.empty()) {
        scene.files.push_back(command.reading.palette);
    }
    if (command.environment) {
        set_environment(scene, read_environment(*command.environment, warnings),
                        command.view.up_axis.value_or(scene.up_axis));
        scene.files.push_back(*command.environment);
    }
    return scene;
}

UnmeteredView view_of(const RenderCommand& command, const Scene& scene) {
    try {
        return naming_the_scene(command, [&] { return ViewChooser(scene).choose(command.view); });
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
}

PixelWindow choose_window(const RenderCommand& command, const V2i& size) {
    if (size.y > max_image_side) {
        throw Error(
            fmt::format("{}: the camera's shape makes the image higher than the limit of {}; give --size",
                        command.scene.string(), max_image_side));
    }
    const PixelWindow window = command.crop.value_or(PixelWindow{0, 0, size.x, size.y});
    if (window.x1 > size.x || window.y1 > size.y) {
        throw UsageError(fmt::format("--crop ends at {},{}, outside the {}x{} image", window.x1, window.y1,
                                     size.x, size.y));
    }
    return window;
}

}  // namespace raykiln::cli

#include "render_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "job_steps.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln {
namespace {

PixelWindow default_window(const View& view) {
    const auto& [camera, size, catcher, crop] = view;
    if (!crop) {
        return {0, 0, size.x, size.y};
    }
    const auto edge = [](float share, int side) {
        return static_cast<int>(std::ceil(share * static_cast<float>(side)));
    };
    const V2i end(std::max(edge(crop->max.x, size.x), 1), std::max(edge(crop->max.y, size.y), 1));
    return {std::min(edge(crop->min.x, size.x), end.x - 1), std::min(edge(crop->min.y, size.y), end.y - 1),
            end.x, end.y};
}

}  // namespace

void check_render_options(const RenderOptions& options) {
    if (options.samples && (*options.samples < 1 || *options.samples > max_samples)) {
        throw std::invalid_argument(fmt::format("the samples must be from 1 to {}", max_samples));
    }
    if (options.shard.index >= options.shard.count) {
        throw std::invalid_argument("a shard's number must be below their count");
    }
    if (!(options.time_seconds.value_or(1) > 0 && options.checkpoint_seconds.value_or(1) > 0)) {
        throw std::invalid_argument("a time must be above 0");
    }
    if (options.resume && options.output.files.empty()) {
        throw std::invalid_argument(options.output.option_prefix +
                                    "resume needs an output file, whose checkpoint it continues");
    }
}

RenderSettings with_view(RenderSettings settings, const View& view) {
    settings.camera = view.camera;
    settings.size = view.size;
    settings.shadow_catcher = view.shadow_catcher;
    return settings;
}

PixelWindow choose_window(const OwnedScene& scene, const RenderOptions& options, const View& view) {
    const V2i& size = view.size;
    const std::string& prefix = options.output.option_prefix;
    if (size.y > max_image_side && !options.view.size) {
        naming(scene.file(), [&] {
            throw Error(
                fmt::format("the camera's shape makes the image higher than the limit of {}; give {}size",
                            max_image_side, prefix));
        });
    }
    const PixelWindow window = options.crop.value_or(default_window(view));
    if (window.x0 < 0 || window.y0 < 0 || window.x0 >= window.x1 || window.y0 >= window.y1) {
        throw std::invalid_argument(prefix + "crop starts outside the image, or has no pixels");
    }
    if (window.x1 > size.x || window.y1 > size.y) {
        throw std::invalid_argument(fmt::format("{}crop ends at {},{}, outside the {}x{} image", prefix,
                                                window.x1, window.y1, size.x, size.y));
    }
    return window;
}

}  // namespace raykiln

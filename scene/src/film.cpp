#include "raykiln/scene/film.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "raykiln/scene/diagnostics.h"

namespace raykiln {
namespace {

std::size_t checked_area(const PixelWindow& window) {
    const std::int64_t width = std::int64_t{window.x1} - window.x0;
    const std::int64_t height = std::int64_t{window.y1} - window.y0;
    if (std::min(width, height) < 0 || std::max(width, height) > std::numeric_limits<int>::max() ||
        window.area() > max_film_pixels) {
        throw Error(fmt::format("a film cannot have {} x {} pixels; the limit is {} in all", width, height,
                                max_film_pixels));
    }
    return window.area();
}

}  // namespace

Film::Film(const PixelWindow& window, const AovSet& aovs)
    : window_(window), aovs_(aovs), pixels_(checked_area(window)) {
    for (const AovLayout& layout : aov_layouts) {
        if (aovs.has(layout.aov)) {
            layers_[static_cast<std::size_t>(layout.aov)].resize(pixels_.size() * layout.channels.size());
        }
    }
}

void Film::copy_pixel(const Film& from, int x, int y) {
    at(x, y) = from.at(x, y);
    for (const AovLayout& layout : aov_layouts) {
        if (aovs_.has(layout.aov)) {
            std::ranges::copy(from.at(layout.aov, x, y), at(layout.aov, x, y).begin());
        }
    }
}

}  // namespace raykiln

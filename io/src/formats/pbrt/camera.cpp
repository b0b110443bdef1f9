#include "formats/pbrt/camera.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/pbrt/transforms.h"
#include "mesh/node_tree.h"
#include "raykiln/scene/film.h"
#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/limits.h"
#include "text/text_lines.h"

namespace raykiln::io::pbrt {
namespace {

using Imath::V2d;

constexpr double radians_in_degree = std::numbers::pi / 180;
/// Files round their matrices to about six digits.
constexpr double matrix_rounding = 1e-5;

/// In shares of the image.
std::optional<Box2f> crop_of(const Entity& film, const V2i& size) {
    const bool is_in_pixels = film.find("cropwindow") == nullptr;
    const std::span<const double> given = film.tuple(is_in_pixels ? "pixelbounds" : "cropwindow", 4);
    film.ignore({"pixelbounds"});
    if (given.empty()) {
        return std::nullopt;
    }
    Box2f crop;
    for (int axis = 0; axis < 2; ++axis) {
        const auto edge = [&](double value) {
            return static_cast<float>(
                std::clamp(is_in_pixels ? (value - 0.5) / size[axis] : value, 0.0, 1.0));
        };
        const std::span<const double> ends = given.subspan(std::size_t{2} * axis, 2);
        crop.min[axis] = edge(std::min(ends[0], ends[1]));
        crop.max[axis] = edge(std::max(ends[0], ends[1]));
    }
    if (!crop.hasVolume()) {
        film.place.fail("the film's crop has no pixels");
    }
    return crop;
}

/// Most of their parameters say how to get to the picture, which is ours to choose.
void warn_of_other_methods(const Description& description) {
    const Entity& integrator = description.integrator;
    if (!is_one_of(integrator.type, {"volpath", "path", "bdpt", "mlt", "sppm", "simplepath", "simplevolpath",
                                     "lightpath", "randomwalk"})) {
        integrator.warn_of_stand_in("integrator", "path tracing");
    }
    integrator.ignore({"regularize", "lightsampler", "lightsamplestrategy", "rrthreshold", "samplelights",
                       "samplebsdf", "visualizestrategies", "visualizeweights", "bootstrapsamples", "chains",
                       "mutationsperpixel", "largestepprobability", "sigma", "radius", "photonsperiteration",
                       "iterations", "numiterations", "imagewritefrequency", "seed"});
    integrator.warn_of_unused("integrator");
    description.sampler.ignore(
        {"seed", "randomization", "jitter", "dimensions", "samplepixelcenter", "pixelsamples"});
    description.sampler.warn_of_unused("sampler");
}

RenderDefaults defaults_of(const Description& description) {
    const Entity& film = description.film;
    if (!is_one_of(film.type, {"rgb", "image", "gbuffer", "spectral"})) {
        film.refuse_type("film");
    }
    RenderDefaults defaults;
    const V2i size(film.integer("xresolution", 1280, 1, max_image_side),
                   film.integer("yresolution", 720, 1, max_image_side));
    defaults.size = size;
    defaults.crop = crop_of(film, size);
    const Entity& sampler = description.sampler;
    constexpr int most_strata = 1 << 12;
    defaults.samples = sampler.type == "stratified" ? sampler.integer("xsamples", 4, 1, most_strata) *
                                                          sampler.integer("ysamples", 4, 1, most_strata)
                                                    : sampler.integer("pixelsamples", 16, 1, max_samples);
    defaults.max_depth = description.integrator.integer("maxdepth", 5, 0, 1 << 30);
    if (const double most = film.number(film.spelling({"maxcomponentvalue", "maxsampleluminance"}), 0);
        most > 0) {
        defaults.clamp = std::max(static_cast<float>(most), std::numeric_limits<float>::min());
    }
    if (film.number("whitebalance", 0) != 0 || film.text("sensor", "cie1931") != "cie1931") {
        film.place.warn(
            "sensors and their white balance are not modelled, so the picture is as the eye sees it");
    }
    film.ignore({"filename", "savefp16", "diagonal", "iso", "scale", "sensor", "coordinatesystem", "nbuckets",
                 "lambdamin", "lambdamax"});
    warn_of_other_methods(description);
    return defaults;
}

/// The camera's own axes in the world, with the lengths that its transform gives them.
struct Axes {
    V3d right;
    V3d up;
    V3d forward;
};

/// The one about which the camera has no roll, or else that toward which it is more upright.
UpAxis up_axis_of(const Axes& axes) {
    const auto fit = [&](int axis) {
        return axes.up.normalized()[axis] - 4 * std::abs(axes.right.normalized()[axis]);
    };
    return fit(2) > fit(1) ? UpAxis::z : UpAxis::y;
}

/// The part of the plane at depth 1 that a picture shows, for an angle of 90 degrees.
Imath::Box2d screen_of(const Entity& entity, const V2i& size) {
    const double aspect =
        entity.number("frameaspectratio", 1.0 * size.x / size.y, 1 / max_aspect, max_aspect);
    const V2d half = aspect > 1 ? V2d(aspect, 1) : V2d(1, 1 / aspect);
    const std::span<const double> window = entity.tuple("screenwindow", 4);
    return window.empty() ? Imath::Box2d(-half, half)
                          : Imath::Box2d({window[0], window[2]}, {window[1], window[3]});
}

/// The tangent of half the field of view.
double slope_of(const Description& description, const V2d& size) {
    const Entity& entity = description.camera;
    if (entity.type != "realistic") {
        const double half = entity.number("halffov", 0, 0, max_fov_degrees / 2);
        return std::tan((half > 0 ? half : entity.number("fov", 90, min_fov_degrees, max_fov_degrees) / 2) *
                        radians_in_degree);
    }
    constexpr double usual_focal_millimetres = 50;
    return description.film.number("diagonal", 35) * std::min(size.x, size.y) / size.length() /
           (2 * usual_focal_millimetres);
}

void set_lens(const Description& description, const V2i& size, Axes& axes, Camera& camera) {
    const Entity& entity = description.camera;
    const Imath::Box2d screen = screen_of(entity, size);
    const V2d extent = screen.max - screen.min;
    const V2d spans(std::abs(extent.x) * axes.right.length(), std::abs(extent.y) * axes.up.length());
    if (entity.type == "orthographic") {
        camera.ortho_height = static_cast<float>(spans.y);
    } else {
        camera.fov_degrees = static_cast<float>(
            2 * std::atan(slope_of(description, V2d(size)) * spans.y / 2 / axes.forward.length()) /
            radians_in_degree);
    }
    const double pixel_aspect = spans.x / size.x / (spans.y / size.y);
    camera.pixel_aspect = std::abs(pixel_aspect - 1) < matrix_rounding ? 1 : static_cast<float>(pixel_aspect);
    camera.shift = V2d(screen.center().x / extent.x * size.x / size.y, 0 - screen.center().y / extent.y);
    const double radius = entity.type == "realistic" ? entity.number("aperturediameter", 1) / 2000
                                                     : entity.number("lensradius", 0);
    const double focus =
        entity.type == "realistic" ? entity.number("focusdistance", 10) : entity.number("focaldistance", 1e6);
    if (radius > 0) {
        camera.lens_radius = static_cast<float>(radius * axes.up.length());
        camera.focus_distance = static_cast<float>(focus * axes.forward.length());
    }
    axes.right *= std::copysign(1, extent.x);
    axes.up *= std::copysign(1, extent.y);
    if (entity.type == "realistic") {
        entity.warn_of_stand_in("camera", "a thin lens of 50 mm");
    }
}

/// Its poles are on y, and the middle of its image is -x.
void make_panorama(const Entity& entity, Axes& axes, Camera& camera) {
    camera.panorama = true;
    axes = {-axes.forward, axes.up, -axes.right};
    if (entity.type == "spherical" && entity.text("mapping", "equalarea") != "equirectangular") {
        entity.place.warn(
            "the equal-area camera is not modelled, so one of latitude and longitude stands in for it");
    }
}

}  // namespace

float set_up_picture(const Description& description, Scene& scene) {
    const Entity& entity = description.camera;
    scene.defaults = defaults_of(description);
    const V2i size = scene.defaults.size.value_or(V2i(1));
    const M44d world_from_camera = inverse_of(entity.transform, entity.place);
    Axes axes{row_of(world_from_camera, 0), row_of(world_from_camera, 1), row_of(world_from_camera, 2)};
    Camera camera{.eye = row_of(world_from_camera, 3),
                  .aspect = std::clamp(static_cast<float>(size.x) / static_cast<float>(size.y),
                                       1 / max_aspect, max_aspect)};
    if (is_one_of(entity.type, {"spherical", "environment"})) {
        make_panorama(entity, axes, camera);
    } else if (is_one_of(entity.type, {"perspective", "orthographic", "realistic"})) {
        set_lens(description, size, axes, camera);
    } else {
        entity.refuse_type("camera");
    }
    scene.up_axis = up_axis_of(axes);
    const V3d forward = axes.forward.normalized();
    const V3d right = forward.cross(axes.up).normalized();
    const V3d upright = scene.up_axis == UpAxis::y ? V3d(0, 1, 0) : V3d(0, 0, 1);
    const bool is_upright =
        !camera.panorama && (forward.cross(upright).normalized() - right).length() < matrix_rounding;
    camera.look_at = camera.eye + forward;
    camera.up = is_upright ? upright : axes.up.normalized();
    camera.mirrored = right.dot(axes.right) < 0;
    try {
        check_part(camera, scene);
    } catch (const Error& error) {
        entity.place.fail(fmt::format("the camera: {}", error.what()));
    }
    scene.cameras = {camera};

    const double seconds = std::abs(entity.number("shutterclose", 1) - entity.number("shutteropen", 0));
    const double exposure = description.is_version_3 ? description.film.number("scale", 1)
                                                     : seconds * description.film.number("iso", 100) / 100;
    entity.warn_of_unused("camera");
    description.film.warn_of_unused("film");
    return static_cast<float>(std::clamp<double>(exposure, 0, max_strength));
}

}  // namespace raykiln::io::pbrt

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "advice.h"
#include "arrays.h"
#include "camera_values.h"
#include "image/picture.h"
#include "image/render_image.h"
#include "long_work.h"
#include "options.h"
#include "picture.h"
#include "raykiln/io/internal/image_outputs.h"
#include "raykiln/io/internal/input_guard.h"

namespace raykiln::python {
namespace {

Shape shape_of(const Picture& picture) {
    const PixelWindow& window = picture.rendering->film.window();
    return {static_cast<std::size_t>(window.height()), static_cast<std::size_t>(window.width())};
}

/// Calls `write(pixel's number, its values)` to fill an array.
template <class T, class Write>
nb::object for_each_pixel(const Picture& picture, std::size_t channels, const Write& write) {
    const NewArray<T> array(shape_of(picture), channels == 1 ? 0 : channels);
    for (std::size_t i = 0; i < picture.rendering->film.pixels().size(); ++i) {
        write(i, &array[i * channels]);
    }
    return array.object();
}

nb::object colors_of(const Picture& picture) {
    const Rendering& rendering = *picture.rendering;
    return for_each_pixel<float>(picture, 4, [&](std::size_t i, float* rgba) {
        std::ranges::copy(rendering.film.pixels()[i].mean, rgba);
        if (!rendering.denoised.empty()) {
            std::copy_n(rendering.denoised[i].getValue(), 3, rgba);
        }
        rgba[3] = io::shows_denoised_alpha(rendering) ? rendering.denoised_alpha[i] : rgba[3];
        rgba[3] = rendering.settings.background ? 1 : rgba[3];  // As in an EXR, since the colour includes it.
    });
}

nb::object variances_of(const Picture& picture) {
    return for_each_pixel<float>(picture, 3, [&](std::size_t i, float* rgb) {
        const FilmPixel& pixel = picture.rendering->film.pixels()[i];
        std::ranges::transform(pixel.m2, rgb,
                               [n = pixel.count](float m2) { return n > 1 ? m2 / (n * (n - 1)) : 0; });
    });
}

nb::object counts_of(const Picture& picture) {
    return for_each_pixel<std::int32_t>(picture, 1, [&](std::size_t i, std::int32_t* count) {
        *count = static_cast<std::int32_t>(picture.rendering->film.pixels()[i].count);
    });
}

template <class T>
nb::object layer_as(const Picture& picture, const AovLayout& layout) {
    const std::span<const float> layer = picture.rendering->film.layer(layout.aov);
    const std::size_t channels = layout.channels.size();
    return for_each_pixel<T>(picture, channels, [&](std::size_t i, T* values) {
        // A number in a damaged file may be past the range of an id.
        std::ranges::transform(layer.subspan(i * channels, channels), values, [](float value) {
            return static_cast<T>(std::is_integral_v<T> && !(std::abs(value) < 0x1p31F) ? -1 : value);
        });
    });
}

nb::dict layers_of(const Picture& picture) {
    nb::dict layers;
    for (const AovLayout& layout : aov_layouts) {
        if (picture.rendering->film.aovs().has(layout.aov) && layout.aov != Aov::unlit) {
            layers[text_of(layout.name)] = layout.name.ends_with("_id")
                                               ? layer_as<std::int32_t>(picture, layout)
                                               : layer_as<float>(picture, layout);
        }
    }
    return layers;
}

PictureStyle style_of(const Picture& picture, std::optional<float> stops, std::optional<bool> is_neutral) {
    if (stops && !(std::abs(*stops) <= max_exposure_stops)) {
        throw std::invalid_argument("exposure must be from -100 to 100 stops");
    }
    const ToneMap chosen = is_neutral.value_or(false) ? ToneMap::neutral : ToneMap::none;
    return {stops.value_or(picture.style.exposure_stops), is_neutral ? chosen : picture.style.tone_map};
}

nb::object develop_picture(const Picture& picture, std::optional<float> stops,
                           std::optional<bool> is_neutral) {
    const PictureStyle style = style_of(picture, stops, is_neutral);
    const bool with_alpha = picture.rendering->settings.transparent;
    std::vector<std::uint8_t> bytes;
    without_gil(0, [&] { bytes = io::develop(*picture.rendering, style, with_alpha); });
    Shape shape = shape_of(picture);
    shape.push_back(with_alpha ? 4 : 3);
    return array_of(bytes.data(), bytes.size(), shape);
}

void save_picture(const Picture& picture, const nb::bytes& name, std::optional<float> stops,
                  std::optional<bool> is_neutral, const std::optional<std::string>& layer, bool force) {
    const std::filesystem::path path = string_of(name);
    const PictureStyle style = style_of(picture, stops, is_neutral);
    std::vector<LayerFile> layers;
    for (const AovLayout& layout : aov_layouts) {
        if (layout.name == layer) {
            layers.push_back({layout.aov, path});
        }
    }
    without_gil(0, [&] {
        cli::advising(use_force, [&] {
            refuse_to_replace(picture.inputs, {&path, 1});
            ImageOutputs outputs({&path, layers.empty() ? 1U : 0U}, style, layers);
            outputs.check_copies_of(*picture.rendering, "the image", force);
            outputs.save(*picture.rendering);
        });
    });
}

Picture read_picture(const nb::bytes& name) {
    const std::filesystem::path path = string_of(name);
    Picture picture;
    without_gil(0, [&] { picture.rendering = std::make_shared<const Rendering>(read_rendering(path)); });
    return picture;
}

/// Of a crop, the camera is that of the whole image.
nb::dict camera_of(const Picture& picture) {
    return values_of(picture.rendering->settings.camera, picture.rendering->settings.size);
}

}  // namespace

void bind_image(nb::module_& module) {
    nb::class_<Picture>(module, "Image")
        .def_static("read", read_picture)
        .def("color", colors_of)
        .def("variance", variances_of)
        .def("samples", counts_of)
        .def("layers", layers_of)
        .def("camera", camera_of)
        .def(
            "size",
            [](const Picture& picture) { return nb::make_tuple(shape_of(picture)[1], shape_of(picture)[0]); })
        .def("is_finished", [](const Picture& picture) { return !picture.rendering->unfinished_at; })
        .def("style",
             [](const Picture& picture) {
                 return nb::make_tuple(picture.style.exposure_stops,
                                       picture.style.tone_map == ToneMap::neutral);
             })
        .def("with_style",
             [](Picture picture, float stops, bool is_neutral) {
                 picture.style = style_of(picture, stops, is_neutral);
                 return picture;
             })
        .def("develop", develop_picture, nb::arg().none(), nb::arg().none())
        .def("save", save_picture, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg());
}

}  // namespace raykiln::python

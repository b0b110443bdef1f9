#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/material_parameters.h"
#include "raykiln/scene/tangents.h"
#include "scene_parts.h"
#include "values.h"

namespace raykiln::python {
namespace {

using Indices = std::vector<std::uint32_t>;

template <class Value>
nb::object parameter_to_python(const Value& value) {
    if constexpr (ParameterType<Value>::is_textured) {
        return parameter_to_python(value.factor);
    } else if constexpr (std::is_same_v<Value, Rgb>) {
        return tuple_of(value);
    } else if constexpr (std::is_same_v<Value, Visibility>) {
        return nb::make_tuple(value.camera, value.scattered, value.shadow, value.back);
    } else if constexpr (std::is_same_v<Value, std::string>) {
        return text_of(value);
    } else if constexpr (std::is_enum_v<Value>) {
        return nb::cast(static_cast<int>(value));
    } else {
        return nb::cast(value);
    }
}

template <class Value>
void parameter_from_python(nb::handle given, Value& value) {
    if constexpr (ParameterType<Value>::is_textured) {
        parameter_from_python(given, value.factor);
    } else if constexpr (std::is_same_v<Value, Rgb>) {
        value = V3f(vector_of(given));
    } else if constexpr (std::is_same_v<Value, Visibility>) {
        value = {nb::cast<bool>(given[0]), nb::cast<bool>(given[1]), nb::cast<bool>(given[2]),
                 nb::cast<bool>(given[3])};
    } else if constexpr (std::is_same_v<Value, std::string>) {
        value = string_of(nb::str(given));
    } else if constexpr (std::is_enum_v<Value>) {
        value = static_cast<Value>(nb::cast<int>(given));
    } else {
        value = nb::cast<Value>(given);
    }
}

template <class Visit>
void visit_parameter(std::string_view name, const Visit& visit) {
    for_each_material_parameter([&](const auto& parameter) {
        if (parameter.name == name) {
            visit(parameter);
        }
    });
}

template <class Visit>
void visit_textured_parameter(std::string_view name, const Visit& visit) {
    visit_parameter(name, [&]<class Value>(const MaterialParameter<Value>& parameter) {
        if constexpr (ParameterType<Value>::is_textured) {
            visit(parameter);
        }
    });
}

/// For each name, whether it can have a texture. Indices into the scene's tables are left out.
nb::dict list_parameters() {
    nb::dict names;
    for_each_material_parameter([&]<class Value>(const MaterialParameter<Value>& parameter) {
        if constexpr (!std::is_same_v<Value, std::uint32_t>) {
            names[text_of(parameter.name)] = ParameterType<Value>::is_textured;
        }
    });
    return names;
}

nb::object get_parameter(const EditedScene& edited, std::uint32_t index, const std::string& name) {
    nb::object value = nb::none();
    visit_parameter(name, [&](const auto& parameter) {
        value = parameter_to_python(edited.scene().materials.at(index).*parameter.member);
    });
    return value;
}

void set_parameter(EditedScene& edited, const Indices& indices, const std::string& name, nb::handle value) {
    for (const std::uint32_t index : indices) {
        Material material = edited.scene().materials.at(index);
        visit_parameter(
            name, [&](const auto& parameter) { parameter_from_python(value, material.*parameter.member); });
        blaming_the_caller([&] { check_part(material, edited.scene()); });
        edited.edit().materials[index] = std::move(material);
    }
    if (name == "anisotropy") {
        generate_tangents(edited.edit());
    }
}

nb::object get_texture(const EditedScene& edited, std::uint32_t index, const std::string& name) {
    const ImageTexture* texture = nullptr;
    visit_textured_parameter(name, [&](const auto& parameter) {
        const std::uint32_t number = (edited.scene().materials.at(index).*parameter.member).texture;
        texture =
            number == no_texture ? nullptr : std::get_if<ImageTexture>(&edited.scene().textures[number]);
    });
    return array_of(texture != nullptr ? texture->image : nullptr);
}

void tidy_textures(Scene& scene) {
    drop_unused_textures(scene);
    generate_tangents(scene);
}

void note_file(Scene& scene, const std::filesystem::path& path) {
    if (!path.empty() && std::ranges::find(scene.files, path) == scene.files.end()) {
        scene.files.push_back(path);
    }
}

/// A new image is looked up as the old one was. Colours in whole numbers are sRGB, as in files.
void set_texture(EditedScene& edited, const Indices& indices, const std::string& name, nb::handle source) {
    const auto [image, path] = source.is_none() ? SourcedImage{} : image_from(source);
    Scene& scene = edited.edit();
    for (const std::uint32_t index : indices) {
        visit_textured_parameter(
            name, [&, &image = image, &path = path]<class Value>(const MaterialParameter<Value>& parameter) {
                std::uint32_t& number = (scene.materials.at(index).*parameter.member).texture;
                const auto* const old =
                    number == no_texture ? nullptr : std::get_if<ImageTexture>(&scene.textures[number]);
                ImageTexture texture = old != nullptr ? *old : ImageTexture{};
                number = no_texture;
                if (image) {
                    texture.path = path.string();
                    texture.image = image;
                    texture.srgb = ParameterType<Value>::floats == 3 && !holds_floats(*image);
                    texture.channel =
                        name == "opacity" && image->channels % 2 == 0 ? Channel::alpha : Channel::red;
                    number = static_cast<std::uint32_t>(scene.textures.size());
                    scene.textures.emplace_back(std::move(texture));
                }
            });
    }
    note_file(scene, path);
    tidy_textures(scene);
}

/// Those that are replaced keep their names. With no indices, it is appended.
void copy_material(EditedScene& edited, const Indices& indices, const EditedScene& source,
                   std::uint32_t source_index) {
    if (source.scene().materials.at(source_index).mixed_material != no_material && !indices.empty()) {
        throw nb::value_error("a mix of materials cannot replace a material; give it to a new mesh");
    }
    Scene copied;
    Material material = adopt_material(copied, source.scene(), source_index);
    copied.materials.push_back(material);
    Scene& scene = edited.edit();
    material = adopt_material(scene, copied, static_cast<std::uint32_t>(copied.materials.size() - 1));
    if (indices.empty()) {
        scene.materials.push_back(material);
    }
    for (const std::uint32_t index : indices) {
        material.name = scene.materials.at(index).name;
        scene.materials[index] = material;
    }
    for (const std::filesystem::path& path : std::vector(source.scene().files)) {
        note_file(scene, path);
    }
    tidy_textures(scene);
}

Indices find_materials(const EditedScene& edited, const nb::str& name) {
    const std::string wanted = string_of(name);
    const std::vector<Material>& materials = edited.scene().materials;
    Indices found;
    for (std::uint32_t i = 0; i < materials.size(); ++i) {
        if (materials[i].name == wanted) {
            found.push_back(i);
        }
    }
    return found;
}

}  // namespace

void bind_materials(nb::class_<EditedScene>& type) {
    type.def_static("of_one_material", [] { return EditedScene({.materials = {Material{}}}); })
        .def_static("parameters", list_parameters)
        .def("material_count", [](const EditedScene& edited) { return edited.scene().materials.size(); })
        .def("find_materials", find_materials)
        .def("get_parameter", get_parameter)
        .def("set_parameter", set_parameter)
        .def("get_texture", get_texture)
        .def("set_texture", set_texture, nb::arg(), nb::arg(), nb::arg().none())
        .def("copy_material", copy_material);
}

}  // namespace raykiln::python

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <sstream>

#include "long_work.h"
#include "mesh_arrays.h"
#include "options.h"
#include "raykiln/io/internal/array_scene.h"
#include "raykiln/io/internal/input_guard.h"
#include "raykiln/io/internal/scene_output.h"
#include "raykiln/scene/color.h"
#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/srgb.h"
#include "raykiln/scene/internal/walk.h"
#include "scene_parts.h"
#include "values.h"

namespace raykiln::python {
namespace {

/// `read` takes warnings, and returns the scene.
template <class Read>
EditedScene read_in_background(const Read& read, std::optional<int> threads = {}, bool is_strict = false) {
    const auto result = std::make_shared<std::pair<Scene, Warnings>>();
    BackgroundWork::run(
        [=](BackgroundWork& /*unused*/) {
            arena_of(threads.value_or(0)).execute([&] { result->first = read(result->second); });
        },
        nb::bool_(false));
    if (const std::vector<std::string> lines = result->second.lines(); is_strict && !lines.empty()) {
        throw Error("stopped, because the option strict allows no warnings: " + lines.front());
    }
    warn(result->second);
    return EditedScene(std::move(result->first));
}

EditedScene load(const std::vector<nb::bytes>& words) {
    const cli::RenderCommand command = parse_options(words);
    const OutputOptions& output = command.batch.render.output;
    if (std::holds_alternative<Frames>(command.batch.views)) {
        throw std::invalid_argument("a scene holds one frame; give a range to raykiln.render, with the file");
    }
    const auto read = [file = command.scenes.at(0), options = command.loading.reading](Warnings& warnings) {
        Scene scene = read_scene(file, warnings, options);
        if (!options.palette.empty()) {
            scene.files.push_back(options.palette);
        }
        // They are guarded from outputs, whatever the working folder will be.
        for (std::filesystem::path& path : scene.files) {
            path = std::filesystem::absolute(path);
        }
        return scene;
    };
    return read_in_background(read, output.threads, output.strict);
}

EditedScene from_bmt(const nb::bytes& bytes, const std::vector<nb::bytes>& files) {
    return read_in_background([bytes = std::make_shared<std::string>(string_of(bytes)),
                               files = strings_of(files)](Warnings& warnings) {
        Scene scene = read_scene(std::as_bytes(std::span(*bytes)), "", warnings);
        scene.files.assign(files.begin(), files.end());
        return scene;
    });
}

nb::tuple to_bmt(const EditedScene& edited) {
    const SceneSnapshot snapshot = edited.snapshot();
    std::ostringstream stream;
    without_gil(0, [&] { write_bmt(*snapshot.scene, stream); });
    nb::list files;
    for (const std::filesystem::path& file : snapshot.scene->files) {
        files.append(nb::bytes(file.c_str()));
    }
    return nb::make_tuple(nb::bytes(stream.view().data(), stream.view().size()), files);
}

void save_scene(const EditedScene& edited, const nb::bytes& name, bool force) {
    const SceneSnapshot snapshot = edited.snapshot();
    const std::filesystem::path path = string_of(name);
    refuse_to_replace(snapshot.scene->files, {&path, force ? 0U : 1U});
    check_bmt_output(path);
    without_gil(0, [&] { write_bmt(*snapshot.scene, path); });
}

template <class Element, class Array>
std::vector<Element> copy_of(const std::optional<Array>& array) {
    const std::span<const Element> elements =
        array ? elements_of<Element>(*array) : std::span<const Element>();
    return {elements.begin(), elements.end()};
}

using FaceMaterials = nb::ndarray<const std::uint32_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

EditedScene from_arrays(const EditedScene& materials, const Vertices& vertices, const Faces& faces,
                        const FaceMaterials& face_materials, const std::optional<Rows<float, 3>>& normals,
                        const std::optional<Rows<float, 2>>& uvs, const std::optional<Rows<float, 4>>& colors,
                        bool are_colors_srgb, const nb::str& name) {
    Mesh mesh{.normals = copy_of<V3f>(normals),
              .uvs = copy_of<V2f>(uvs),
              .triangles = std::vector<Triangle>(faces.shape(0)),
              .materials = copy_of<std::uint32_t>(std::optional(face_materials)),
              .colors = copy_of<Rgba>(colors),
              .name = string_of(name)};
    std::ranges::copy(indices_of(faces, vertices.shape(0)),
                      reinterpret_cast<std::uint32_t*>(mesh.triangles.data()));
    for (Rgba& color : std::span(mesh.colors).first(are_colors_srgb ? mesh.colors.size() : 0)) {
        color = {decode_srgb(color.r), decode_srgb(color.g), decode_srgb(color.b), color.a};
    }
    Scene scene = materials.scene();
    Warnings warnings;
    without_gil(0, [&] {
        scene = blaming_the_caller([&] {
            return scene_of_arrays(std::move(scene), std::move(mesh), elements_of<V3d>(vertices), warnings);
        });
    });
    warn(warnings);
    return EditedScene(std::move(scene));
}

nb::tuple placed_triangles(const EditedScene& edited) {
    const SceneSnapshot snapshot = edited.snapshot();
    const Scene& scene = *snapshot.scene;
    const std::vector<std::uint32_t> uses = count_mesh_uses(scene);
    std::size_t vertex_count = 0;
    for (std::size_t i = 0; i < uses.size(); ++i) {
        vertex_count += uses[i] * scene.meshes[i].positions.size();
    }
    const NewArray<double> vertices({vertex_count}, 3);
    const NewArray<std::int64_t> faces({placed_triangle_count(scene)}, 3);
    auto* vertex = reinterpret_cast<V3d*>(vertices.data());
    std::int64_t* corner = faces.data();
    std::int64_t first = 0;
    for_each_placed_mesh(scene, [&](const MeshInstance& instance) {
        const Mesh& mesh = scene.meshes[instance.mesh];
        const bool mirrors = instance.world_from_mesh.determinant() < 0;
        for (const V3f& position : mesh.positions) {
            *vertex++ = V3d(position) * instance.world_from_mesh;
        }
        for (const auto& [a, b, c] : mesh.triangles) {
            corner = std::ranges::copy(
                         std::array{first + a, first + (mirrors ? c : b), first + (mirrors ? b : c)}, corner)
                         .out;
        }
        first += std::ssize(mesh.positions);
    });
    return nb::make_tuple(vertices.object(), faces.object());
}

std::size_t add(EditedScene& edited, const EditedScene& other, const Matrix& matrix, const nb::str& name) {
    Warnings warnings;
    const std::size_t node = blaming_the_caller(
        [&] { return edited.add_scene(other.scene(), matrix_of(matrix.data()), string_of(name), warnings); });
    warn(warnings);
    return node;
}

std::vector<std::size_t> find_nodes(const EditedScene& edited, const nb::str& name) {
    const std::string wanted = string_of(name);
    std::vector<std::size_t> found;
    for (std::size_t node = 0; node < edited.node_count(); ++node) {
        if (edited.node_name(node) == wanted) {
            found.push_back(node);
        }
    }
    return found;
}

void bind_nodes(nb::class_<EditedScene>& type) {
    type.def("add", add)
        .def("node_count", &EditedScene::node_count)
        .def("find_nodes", find_nodes)
        .def("node_materials", &EditedScene::node_materials)
        .def("node_name",
             [](const EditedScene& edited, std::size_t node) { return text_of(edited.node_name(node)); })
        .def("node_matrix",
             [](const EditedScene& edited, std::size_t node) {
                 return array_of(edited.node_matrix(node).transposed().getValue(), 16, {4, 4});
             })
        .def("move_node",
             [](EditedScene& edited, std::size_t node, const Matrix& matrix) {
                 blaming_the_caller([&] { edited.move_node(node, matrix_of(matrix.data())); });
             })
        .def("repeat_node",
             [](EditedScene& edited, std::size_t node, const Matrix& matrix, const nb::str& name) {
                 return blaming_the_caller(
                     [&] { return edited.repeat_node(node, matrix_of(matrix.data()), string_of(name)); });
             });
}

nb::list camera_names(const EditedScene& edited) {
    nb::list names;
    for (const Camera& camera : edited.scene().cameras) {
        names.append(text_of(camera.name));
    }
    return names;
}

nb::list variants_of(const EditedScene& edited) {
    nb::list names;
    for (const std::string& name : edited.scene().variants) {
        names.append(text_of(name));
    }
    return names;
}

nb::list animations_of(const EditedScene& edited) {
    nb::list list;
    for (const auto& [name, seconds] : edited.scene().animations) {
        list.append(nb::make_tuple(text_of(name), seconds));
    }
    return list;
}

}  // namespace

void bind_scene(nb::module_& module) {
    nb::class_<EditedScene> type(module, "Scene");
    type.def_static("empty", [] { return EditedScene({}); })
        .def_static("load", load)
        .def_static("from_bmt", from_bmt)
        .def_static("from_arrays", from_arrays, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
                    nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg())
        .def("copy", [](const EditedScene& edited) { return edited; })
        .def("to_bmt", to_bmt)
        .def("save", save_scene)
        .def("triangles", placed_triangles)
        .def("triangle_count",
             [](const EditedScene& edited) { return placed_triangle_count(edited.scene()); })
        .def("bounds", [](const EditedScene& edited) { return array_of(placed_bounds(edited.scene())); })
        .def("camera_names", camera_names)
        .def("variants", variants_of)
        .def("animations", animations_of)
        .def_prop_rw(
            "is_z_up", [](const EditedScene& edited) { return edited.scene().up_axis == UpAxis::z; },
            [](EditedScene& edited, bool is_z) { edited.edit().up_axis = is_z ? UpAxis::z : UpAxis::y; });
    bind_nodes(type);
    bind_materials(type);
    bind_lights(type);
    module.def("parse_color", [](std::string_view text) {
        const std::optional<Rgb> color = parse_color(text);
        return color ? nb::object(tuple_of(*color)) : nb::none();
    });
}

}  // namespace raykiln::python

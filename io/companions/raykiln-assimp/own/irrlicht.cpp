// Irrlicht is left-handed, so z is mirrored, as Assimp does for other such formats. The origin of its images
// is at the top.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <pugixml.hpp>
#include <utility>

#include "conventions/srgb.h"
#include "import.h"
#include "mesh/primitives.h"
#include "own/own_readers.h"
#include "text/lower_case.h"
#include "text/text_lines.h"
#include "text/xml_damage.h"

namespace raykiln::io::assimp {
namespace {

/// Numbers with blanks, line ends or commas between them.
class IrrlichtValues {
public:
    explicit IrrlichtValues(std::string_view text) : rest_(text) {}

    template <class T>
    T next() {
        const std::string_view text = word();
        const std::optional<T> value = word_as<T>(text);
        if (!value) {
            throw Error(fmt::format("expected a number, but found '{}'", text));
        }
        return *value;
    }

    V3f vector() { return V3f{next<float>(), next<float>(), next<float>()}; }
    V3f mirrored_vector() { return vector() * V3f(1, 1, -1); }
    V2f uv() { return V2f{next<float>(), 1 - next<float>()}; }

    /// From AARRGGBB.
    Rgb color() {
        const std::string_view text = word();
        std::uint32_t bits = 0xFFFFFFFF;
        std::from_chars(text.data(), text.data() + text.size(), bits, 16);
        const auto channel = [&](int shift) { return static_cast<float>(bits >> shift & 0xFF) / 255; };
        return decode_srgb(Rgb(channel(16), channel(8), channel(0)));
    }

private:
    std::string_view word() {
        return take_word(rest_, [](char c) { return is_blank(c) || is_line_end(c) || c == ','; });
    }

    std::string_view rest_;
};

/// From a list of elements such as <float name="Size" value="10"/>.
const char* setting(pugi::xml_node list, const char* name, const char* fallback = "") {
    return list.find_child_by_attribute("name", name).attribute("value").as_string(fallback);
}

ImportedMesh read_buffer(pugi::xml_node buffer) {
    const pugi::xml_node vertices = buffer.child("vertices");
    const std::string_view layout = vertices.attribute("type").value();
    const int unused_numbers = layout == "2tcoords" ? 2 : layout == "tangents" ? 6 : 0;
    ImportedMesh mesh;
    IrrlichtValues values(vertices.child_value());
    for (unsigned count = vertices.attribute("vertexCount").as_uint(); count > 0; --count) {
        mesh.vertices.positions.push_back(values.mirrored_vector());
        mesh.vertices.normals.push_back(values.mirrored_vector());
        const Rgb color = values.color();
        mesh.vertices.colors.emplace_back(color.x, color.y, color.z, 1);
        mesh.vertices.uvs.push_back(values.uv());
        for (int i = 0; i < unused_numbers; ++i) {
            values.next<float>();
        }
    }
    IrrlichtValues indices(buffer.child_value("indices"));
    for (unsigned count = buffer.child("indices").attribute("indexCount").as_uint() / 3; count > 0; --count) {
        const Triangle t{indices.next<std::uint32_t>(), indices.next<std::uint32_t>(),
                         indices.next<std::uint32_t>()};
        mesh.corners.insert(mesh.corners.end(), t.rbegin(), t.rend());
        mesh.face_sizes.push_back(3);
    }
    return mesh;
}

ImportedMesh imported_shape(Mesh shape) {
    ImportedMesh mesh{.face_sizes = std::vector<std::uint32_t>(shape.triangles.size(), 3)};
    for (const Triangle& triangle : std::exchange(shape.triangles, {})) {
        mesh.corners.insert(mesh.corners.end(), triangle.begin(), triangle.end());
    }
    mesh.vertices = std::move(shape);
    return mesh;
}

M44d matrix_of_settings(pugi::xml_node settings) {
    const auto vector = [&](const char* name, const char* fallback) {
        return V3d(IrrlichtValues(setting(settings, name, fallback)).vector());
    };
    const M44d mirror = M44d().setScale(V3d(1, 1, -1));
    return mirror * M44d().setScale(vector("Scale", "1 1 1")) *
           M44d().setEulerAngles(vector("Rotation", "0 0 0") * (std::numbers::pi / 180)) *
           M44d().setTranslation(vector("Position", "0 0 0")) * mirror;
}

class IrrlichtReader {
public:
    explicit IrrlichtReader(SceneFiles& files) : files_(files) {}

    Imported read(std::string_view bytes) && {
        pugi::xml_document document;
        const pugi::xml_parse_result result = document.load_buffer(bytes.data(), bytes.size());
        if (const std::optional<std::string> damage = xml_damage(result)) {
            throw Error(fmt::format("byte {}: {}", result.offset, *damage));
        }
        for (const pugi::xml_node buffer : document.child("mesh").children("buffer")) {
            add_mesh(read_buffer(buffer), buffer.child("material"), {});
        }
        add_nodes(document.child("irr_scene"), {});
        return std::move(imported_);
    }

private:
    void add_nodes(pugi::xml_node parent, const M44d& world_from_parent) {
        for (const pugi::xml_node node : parent.children("node")) {
            const pugi::xml_node settings = node.child("attributes");
            if (std::string_view(setting(settings, "Visible")) != "false") {
                const M44d world_from_node = matrix_of_settings(settings) * world_from_parent;
                add_contents(node, {0, world_from_node, setting(settings, "Name")});
                add_nodes(node, world_from_node);
            }
        }
    }

    void add_contents(pugi::xml_node node, const ImportedPlacement& placement) {
        const std::string type = lower_case(node.attribute("type").value());
        const pugi::xml_node settings = node.child("attributes");
        const pugi::xml_node material = node.child("materials").child("attributes");
        if (type == "cube") {
            const auto size = IrrlichtValues(setting(settings, "Size", "10")).next<float>();
            add_mesh(imported_shape(make_box(V3f(size))), material, placement);
        } else if (type == "sphere") {
            const auto radius = IrrlichtValues(setting(settings, "Radius", "5")).next<float>();
            add_mesh(imported_shape(make_sphere(radius)), material, placement);
        } else if (is_one_of(type, {"mesh", "animatedmesh", "octtree"})) {
            add_model(setting(settings, "Mesh"), material, placement);
        } else if (!is_one_of(type, {"empty", "dummytransformation"})) {
            imported_.warnings.push_back(fmt::format("ignored a node of the type '{}'", type));
        }
    }

    /// The node has a material for each mesh of the model, in order.
    void add_model(const std::string& name, pugi::xml_node material, const ImportedPlacement& placement) {
        const Source* const source = files_.read(name);
        if (source == nullptr) {
            imported_.warnings.push_back(fmt::format("left out the model '{}', which cannot be read", name));
            return;
        }
        const Imported model = import_file(name, *source, files_);
        for (const ImportedPlacement& inner : model.placements) {
            add_mesh(model.meshes.at(inner.mesh), material,
                     {0, inner.world_from_mesh * placement.world_from_mesh, placement.name});
            material = material.next_sibling("attributes");
        }
    }

    void add_mesh(ImportedMesh mesh, pugi::xml_node material, ImportedPlacement placement) {
        mesh.material = add_material(material);
        placement.mesh = static_cast<std::uint32_t>(imported_.meshes.size());
        imported_.meshes.push_back(std::move(mesh));
        imported_.placements.push_back(std::move(placement));
    }

    std::uint32_t add_material(pugi::xml_node settings) {
        const auto index = static_cast<std::uint32_t>(imported_.materials.size());
        Material& material = imported_.materials.emplace_back();
        if (!settings.empty()) {
            material.base_color.factor = IrrlichtValues(setting(settings, "Diffuse")).color();
        }
        for (const pugi::xml_node texture : settings.children("texture")) {
            imported_.named_files.emplace_back(texture.attribute("value").value());
        }
        if (const std::string image = setting(settings, "Texture1"); !image.empty()) {
            imported_.maps.push_back({index, static_cast<std::uint32_t>(imported_.images.size())});
            imported_.images.push_back({image});
        }
        return index;
    }

    SceneFiles& files_;
    Imported imported_;
};

}  // namespace

bool is_irrlicht(std::string_view bytes) {
    constexpr std::size_t searched = 512;
    const std::string_view start = bytes.substr(0, searched);
    return start.find("<irr_scene") != std::string_view::npos ||
           start.find("irrlicht.sourceforge.net/IRRMESH") != std::string_view::npos;
}

Imported read_irrlicht(std::string_view bytes, SceneFiles& files) {
    return IrrlichtReader(files).read(bytes);
}

}  // namespace raykiln::io::assimp

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <pugixml.hpp>
#include <span>
#include <sstream>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/internal/origin.h"
#include "rewrite/holes.h"
#include "source.h"
#include "text/text_lines.h"
#include "text/uri.h"
#include "text/xml_damage.h"

namespace raykiln::io::assimp {
namespace {

using Element = pugi::xml_node;

std::vector<Element> select_all(Element from, const char* xpath) {
    std::vector<Element> elements;
    for (const pugi::xpath_node& found : from.select_nodes(xpath)) {
        elements.push_back(found.node());
    }
    return elements;
}

std::string_view take_xml_word(std::string_view& text) {
    return take_word(text, [](char c) { return is_blank(c) || is_line_end(c); });
}

/// Some exporters write their locale's decimal comma. None if a word is no number.
std::optional<std::vector<double>> numbers_in(Element element) {
    std::string text = element.child_value();
    std::ranges::replace(text, ',', '.');
    std::vector<double> numbers;
    for (std::string_view rest = text; !rest.empty();) {
        const std::optional<double> number = word_as_mesh_value(take_xml_word(rest));
        if (!number) {
            return std::nullopt;
        }
        numbers.push_back(*number);
    }
    return numbers;
}

void set_attribute(Element element, const char* name, const std::string& value) {
    element.remove_attribute(name);
    element.append_attribute(name) = value.c_str();
}

/// The id in a reference such as "#id".
std::string id_in(std::string_view url) { return std::string(url.substr(url.starts_with('#') ? 1 : 0)); }

std::string own_name(Element element) {
    return element.attribute("name").as_string(element.attribute("id").value());
}

/// Assimp reads only the first piece of a text that comments divide, and wants an alpha in every colour.
void tidy_values(Element root) {
    for (Element element : select_all(root, "//*[text()[2]]")) {
        std::string text;
        for (const Element piece : select_all(element, "text()")) {
            text += fmt::format("{}{}", text.empty() ? "" : " ", piece.value());
            element.remove_child(piece);
        }
        element.text() = text.c_str();
    }
    for (const Element color : select_all(root, "library_effects//color")) {
        if (const auto numbers = numbers_in(color); numbers && numbers->size() == 3) {
            color.text() = fmt::format("{} 1", color.child_value()).c_str();
        }
    }
}

/// Identity for any other child of a node. None if the element is damaged, or a skew.
std::optional<M44d> matrix_of_transform(Element element) {
    const std::string_view kind = element.name();
    if (!is_one_of(kind, {"matrix", "translate", "scale", "rotate", "lookat", "skew"})) {
        return M44d();
    }
    const std::vector<double> v = numbers_in(element).value_or(std::vector<double>());
    const auto vector_at = [&](std::size_t i) { return V3d(v[i], v[i + 1], v[i + 2]); };
    if (kind == "matrix" && v.size() >= 16) {
        return M44d(v[0], v[4], v[8], 0, v[1], v[5], v[9], 0, v[2], v[6], v[10], 0, v[3], v[7], v[11], 1);
    }
    if ((kind == "translate" || kind == "scale") && v.size() >= 3) {
        return kind == "scale" ? M44d().setScale(vector_at(0)) : M44d().setTranslation(vector_at(0));
    }
    if (kind == "rotate" && v.size() >= 4) {
        return vector_at(0) == V3d(0) ? M44d()
                                      : M44d().setAxisAngle(vector_at(0), v[3] * std::numbers::pi / 180);
    }
    if (kind == "lookat" && v.size() >= 9) {
        const V3d z = (vector_at(0) - vector_at(3)).normalized();
        const V3d x = vector_at(6).cross(z).normalized();
        const V3d y = z.cross(x);
        return M44d(x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, v[0], v[1], v[2], 1);
    }
    return std::nullopt;
}

std::optional<M44d> matrix_of_node(Element node) {
    M44d parent_from_node;
    for (const Element child : node) {
        const std::optional<M44d> step = matrix_of_transform(child);
        if (!step) {
            return std::nullopt;
        }
        parent_from_node = *step * parent_from_node;
    }
    return parent_from_node;
}

/// The positions of a <source>, as they lie among the numbers of its array.
struct PositionArray {
    explicit PositionArray(Element source)
        : element(source.child("float_array")),
          numbers(numbers_in(element).value_or(std::vector<double>())),
          first(source.first_element_by_path("technique_common/accessor").attribute("offset").as_uint()),
          stride(source.first_element_by_path("technique_common/accessor").attribute("stride").as_uint()) {
        for (std::size_t i = first; stride >= 3 && i + 3 <= numbers.size(); i += stride) {
            points.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
        }
    }

    /// Subtracts an origin from the array if its points lie far away, and returns that.
    V3d move_to_local_origin() {
        const V3d origin = local_origin(points);
        if (origin != V3d(0)) {
            for (std::size_t i = 0; i < 3 * points.size(); ++i) {
                numbers[first + i / 3 * stride + i % 3] -= origin[static_cast<int>(i % 3)];
            }
            element.text() = fmt::format("{:.9e}", fmt::join(numbers, " ")).c_str();
        }
        return origin;
    }

    Element element;
    std::vector<double> numbers;
    std::size_t first;
    std::size_t stride;
    std::vector<V3d> points{};
};

/// Replaces a <ph>, which is a polygon with holes, by a <p>.
void bridge_holes(Element polygon, const std::vector<V3d>& points) {
    Element list = polygon.parent();
    const std::size_t position_offset =
        list.find_child_by_attribute("semantic", "VERTEX").attribute("offset").as_uint();
    std::size_t indices_per_corner = 1;
    for (const Element input : list.children("input")) {
        indices_per_corner =
            std::max(indices_per_corner, std::size_t{input.attribute("offset").as_uint()} + 1);
    }
    std::vector<std::string> corner_texts;
    std::vector<Ring> rings;
    for (const Element outline : select_all(polygon, "p | h")) {
        const std::vector<double> indices = numbers_in(outline).value_or(std::vector<double>());
        Ring& ring = rings.emplace_back();
        for (std::span rest(indices); rest.size() >= indices_per_corner;
             rest = rest.subspan(indices_per_corner)) {
            if (!(rest[position_offset] >= 0 && rest[position_offset] < static_cast<double>(points.size()))) {
                throw Error("a polygon with holes names a vertex that does not exist");
            }
            ring.push_back({points[static_cast<std::size_t>(rest[position_offset])], corner_texts.size()});
            corner_texts.push_back(fmt::format("{:.0f}", fmt::join(rest.first(indices_per_corner), " ")));
        }
    }
    if (rings.empty() || std::ranges::any_of(rings, &Ring::empty)) {
        throw Error("a polygon with holes has an outline without corners");
    }
    std::string text;
    for (const RingCorner& corner : joined_with_holes(rings.front(), {rings.begin() + 1, rings.end()})) {
        text += corner_texts[corner.number] + ' ';
    }
    list.insert_child_before("p", polygon).text() = text.c_str();
    list.remove_child(polygon);
}

class ColladaRewriter {
public:
    ColladaRewriter(Element root, Source& source) : root_(root), source_(source) {
        for (const Element element : select_all(root, "//*[@id]")) {
            element_of_id_.try_emplace({element.name(), element.attribute("id").value()}, element);
        }
    }

    /// Assimp names a node by its id, so each gets one of its own.
    void note_nodes() {
        for (const Element node : select_all(root_, "//node")) {
            const NodeFacts facts{.name = own_name(node),
                                  .parent_from_node = matrix_of_node(node),
                                  .ortho_width = ortho_width_of(node.child("instance_camera")),
                                  .planes = planes_of(node.child("instance_camera"))};
            std::string id = node.attribute("id").value();
            if (id.empty() || source_.nodes.contains(id)) {
                id = fmt::format("raykiln-node-{}", source_.nodes.size());
                set_attribute(node, "id", id);
            }
            source_.nodes[id] = facts;
        }
    }

    /// Assimp skips a camera without a name, and complains of an orthographic one.
    void simplify_cameras() {
        for (const Element camera : select_all(root_, "library_cameras/camera")) {
            set_attribute(camera, "name", "camera");
            camera.first_element_by_path("optics/technique_common/orthographic").set_name("perspective");
        }
    }

    /// Assimp fails on holes.
    void fill_around_holes() {
        for (const Element mesh : select_all(root_, "library_geometries/geometry/mesh[polygons/ph]")) {
            const PositionArray positions(position_source(mesh));
            for (const Element polygon : select_all(mesh, "polygons/ph")) {
                bridge_holes(polygon, positions.points);
            }
        }
    }

    void note_meshes() {
        std::map<Element, V3d> origin_of_source;
        for (const Element geometry : select_all(root_, "library_geometries/geometry")) {
            const auto [entry, is_new] =
                origin_of_source.try_emplace(position_source(geometry.child("mesh")));
            if (is_new) {
                entry->second = PositionArray(entry->first).move_to_local_origin();
            }
            source_.meshes.try_emplace(geometry.attribute("id").value(),
                                       MeshFacts{own_name(geometry), entry->second});
        }
    }

    /// Where two instances of a geometry bind only some of its materials alike, Assimp mixes up the faces of
    /// the second. So each way to bind them gets a copy of the geometry.
    void separate_bindings() {
        std::map<Element, std::map<std::string, std::string>> id_of_binding;
        for (const Element instance : select_all(root_, "//instance_geometry")) {
            const Element geometry = find("geometry", instance.attribute("url").value());
            const std::string own_id = geometry.attribute("id").value();
            const std::vector<Element> materials = select_all(instance, ".//instance_material");
            if (geometry.empty() || materials.size() < 2) {
                continue;
            }
            std::string binding;
            for (const Element material : materials) {
                binding += fmt::format("{} {}\n", material.attribute("symbol").value(),
                                       material.attribute("target").value());
            }
            auto& ids = id_of_binding[geometry];
            const auto [entry, is_new] = ids.try_emplace(binding, own_id);
            if (is_new && ids.size() > 1) {
                entry->second = fmt::format("raykiln-geometry-{}", source_.meshes.size());
                set_attribute(geometry.parent().append_copy(geometry), "id", entry->second);
                source_.meshes[entry->second] = source_.meshes[own_id];
            }
            set_attribute(instance, "url", "#" + entry->second);
        }
    }

    /// Assimp takes a missing bind shape matrix for zero, and fails on a morph, so that gives way to its
    /// base.
    void simplify_controllers() {
        for (Element skin :
             select_all(root_, "library_controllers/controller/skin[not(bind_shape_matrix)]")) {
            skin.prepend_child("bind_shape_matrix").text() = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1";
        }
        for (const Element user : select_all(root_, "//skin | //instance_controller")) {
            pugi::xml_attribute url = user.attribute(user.attribute("url").empty() ? "source" : "url");
            if (const Element morph = find("controller", url.value()).child("morph")) {
                url = morph.attribute("source").value();
            }
        }
        for (Element controller : select_all(root_, "library_controllers/controller[morph]")) {
            controller.set_name("extra");
        }
    }

    /// A skin names its joints within its own skeleton, but Assimp looks through the whole scene.
    void name_joints_by_id() {
        for (const Element instance : select_all(root_, "//instance_controller[skeleton]")) {
            std::map<std::string, std::string, std::less<>> id_of_joint;
            for (const Element skeleton : instance.children("skeleton")) {
                const Element top = find("node", skeleton.child_value());
                for (const Element joint : select_all(top, "descendant-or-self::node[@sid]")) {
                    id_of_joint.try_emplace(joint.attribute("sid").value(), joint.attribute("id").value());
                }
            }
            const Element skin = find("controller", instance.attribute("url").value()).child("skin");
            const Element input = skin.child("joints").find_child_by_attribute("semantic", "JOINT");
            const Element names = find("source", input.attribute("source").value()).child("Name_array");
            std::string ids;
            for (std::string_view rest = names.child_value(); !rest.empty();) {
                const std::string_view name = take_xml_word(rest);
                const auto joint = id_of_joint.find(name);
                const bool fits = joint != id_of_joint.end() && joint->second.find(' ') == std::string::npos;
                ids += fmt::format("{}{}", ids.empty() ? "" : " ", fits ? joint->second : name);
            }
            names.text() = ids.c_str();
        }
    }

    void note_images() {
        for (const Element name : select_all(root_, "//image/init_from | //image/init_from/ref")) {
            const std::string_view uri = name.child_value();
            source_.named_files.push_back(percent_decoded(uri.substr(uri.starts_with("file://") ? 7 : 0)));
        }
    }

private:
    [[nodiscard]] Element find(const std::string& kind, std::string_view url) const {
        const auto found = element_of_id_.find({kind, id_in(url)});
        return found != element_of_id_.end() ? found->second : Element();
    }

    [[nodiscard]] Element position_source(Element mesh) const {
        const Element input = mesh.child("vertices").find_child_by_attribute("semantic", "POSITION");
        return find("source", input.attribute("source").value());
    }

    /// Collada gives half the width or half the height.
    [[nodiscard]] double ortho_width_of(Element instance) const {
        const Element view = find("camera", instance.attribute("url").value())
                                 .first_element_by_path("optics/technique_common/orthographic");
        const double by_height =
            view.child("ymag").text().as_double() * view.child("aspect_ratio").text().as_double(1);
        return 2 * view.child("xmag").text().as_double(by_height);
    }

    [[nodiscard]] ClipPlanes planes_of(Element instance) const {
        const Element view = find("camera", instance.attribute("url").value())
                                 .first_element_by_path("optics/technique_common")
                                 .first_child();
        return {view.child("znear").text().as_double(),
                view.child("zfar").text().as_double(ClipPlanes().far_depth)};
    }

    Element root_;
    Source& source_;
    /// By their kinds too, since some exporters give a node and its geometry one id.
    std::map<std::pair<std::string, std::string>, Element> element_of_id_;
};

}  // namespace

void rewrite_collada(Source& source) {
    // Assimp does not skip the blanks before a value.
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        document.load_buffer(source.bytes.data(), source.bytes.size(),
                             pugi::parse_default | pugi::parse_trim_pcdata | pugi::parse_wnorm_attribute);
    if (const std::optional<std::string> damage = xml_damage(result)) {
        throw Error(fmt::format("byte {}: {}", result.offset, *damage));
    }
    Element root = document.child("COLLADA");
    while (root.remove_child("library_animations") || root.remove_child("library_animation_clips")) {
    }
    tidy_values(root);
    source.is_from_blender =
        std::string_view(root.first_element_by_path("asset/contributor/authoring_tool").child_value())
            .starts_with("Blender");
    ColladaRewriter rewriter(root, source);
    rewriter.note_nodes();
    rewriter.simplify_cameras();
    rewriter.fill_around_holes();
    rewriter.note_meshes();
    rewriter.separate_bindings();
    rewriter.simplify_controllers();
    rewriter.name_joints_by_id();
    rewriter.note_images();
    std::ostringstream text;
    document.save(text, "", pugi::format_raw);
    source.bytes = std::move(text).str();
}

}  // namespace raykiln::io::assimp

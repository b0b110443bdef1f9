#include "formats/ply/contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "conventions/srgb.h"
#include "formats/ply/body.h"
#include "mesh/local_origin.h"
#include "mesh/polygon_limit.h"

namespace raykiln::io::ply {
namespace {

/// A value for each property of an element that is not a list.
using Row = std::vector<double>;
/// Places in a row. Empty for what the element lacks.
using Columns = std::vector<std::size_t>;

const Element* find_element(const Header& header, std::string_view name) {
    const auto found = std::find_if(header.elements.begin(), header.elements.end(),
                                    [&](const Element& element) { return element.name == name; });
    return found != header.elements.end() && found->count > 0 ? &*found : nullptr;
}

const Property* find_property(const Element& element, std::string_view name, bool is_list) {
    const auto found =
        std::find_if(element.properties.begin(), element.properties.end(), [&](const Property& property) {
            return property.name == name && (property.count_type != nullptr) == is_list;
        });
    return found != element.properties.end() ? &*found : nullptr;
}

/// Of the first spelling whose properties the element has all of.
Columns find_columns(const Element& element, std::initializer_list<std::vector<std::string_view>> spellings) {
    for (const std::vector<std::string_view>& names : spellings) {
        Columns columns;
        for (const std::string_view name : names) {
            if (const Property* property = find_property(element, name, false)) {
                columns.push_back(static_cast<std::size_t>(property - element.properties.data()));
            }
        }
        if (columns.size() == names.size()) {
            return columns;
        }
    }
    return {};
}

V3d vector_in(const Row& row, const Columns& columns) {
    return {row[columns[0]], row[columns[1]], row[columns[2]]};
}

void read_or_skip(Body& body, const Property& property, double& value) {
    if (property.count_type == nullptr) {
        value = body.number(*property.type);
    } else {
        body.skip(property);
    }
}

/// Collects the colours of an element's rows, if it has any.
class ColorColumns {
public:
    explicit ColorColumns(const Element& element)
        : columns_(find_columns(element, {{"red", "green", "blue"},
                                          {"r", "g", "b"},
                                          {"diffuse_red", "diffuse_green", "diffuse_blue"},
                                          {"f_dc_0", "f_dc_1", "f_dc_2"}})),
          type_(columns_.empty() ? "" : element.properties[columns_[0]].type->name),
          are_harmonics_(!columns_.empty() && element.properties[columns_[0]].name == "f_dc_0") {}

    void add(const Row& row) {
        if (!columns_.empty()) {
            V3f color(vector_in(row, columns_));
            // Gaussian splats hold the coefficient of the constant spherical harmonic.
            for (int c = 0; are_harmonics_ && c < 3; ++c) {
                color[c] = std::clamp(0.5F + color[c] * std::numbers::inv_sqrtpi_v<float> / 2, 0.0F, 1.0F);
            }
            colors_.emplace_back(color.x, color.y, color.z, 1);
            largest_ = std::max({largest_, color.x, color.y, color.z});
        }
    }

    /// Files hold them as a screen shows them. Whatever the type, they may run to 255.
    std::vector<Rgba> take_linear() {
        const bool are_fractions = (type_ == "float" || type_ == "double") && largest_ < 2;
        const float full = are_fractions ? 1 : type_ == "ushort" && largest_ > 255 ? 65535.0F : 255.0F;
        for (Rgba& color : colors_) {
            const Rgb linear = decode_srgb(Rgb(color.r, color.g, color.b) / full);
            color = {linear.x, linear.y, linear.z, 1};
        }
        return std::move(colors_);
    }

private:
    Columns columns_;
    std::string_view type_;
    bool are_harmonics_;
    std::vector<Rgba> colors_;
    float largest_ = 0;
};

void read_vertices(Body& body, const Element& element, Contents& contents, const Report& report) {
    const Columns position = find_columns(element, {{"x", "y", "z"}});
    const Columns normal = find_columns(element, {{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}});
    using Names = std::vector<std::string_view>;
    const Columns uv = find_columns(
        element,
        {Names{"u", "v"}, Names{"s", "t"}, Names{"texture_u", "texture_v"}, Names{"texture_s", "texture_t"}});
    if (position.empty()) {
        report.fail_on_line(element.line, "the vertices lack the property x, y or z");
    }
    Mesh& mesh = contents.vertices;
    std::vector<V3d> positions;
    positions.reserve(element.count);
    ColorColumns colors(element);
    Row row(element.properties.size());
    body.read_rows(element, [&] {
        for (std::size_t i = 0; i < row.size(); ++i) {
            read_or_skip(body, element.properties[i], row[i]);
        }
        positions.push_back(vector_in(row, position));
        if (!normal.empty()) {
            mesh.normals.emplace_back(vector_in(row, normal));
        }
        if (!uv.empty()) {
            mesh.uvs.emplace_back(Imath::V2d(row[uv[0]], row[uv[1]]));
        }
        colors.add(row);
    });
    mesh.colors = colors.take_linear();
    LocalPoints local = to_local_points(positions);
    mesh.positions = std::move(local.points);
    contents.origin = local.origin;
}

const Property& corner_list(const Element& faces, const Report& report) {
    for (const std::string_view name : {"vertex_indices", "vertex_index"}) {
        if (const Property* property = find_property(faces, name, true)) {
            return *property;
        }
    }
    report.fail_on_line(faces.line, "the faces lack the list vertex_indices");
}

void read_corners(Body& body, const Property& list, std::uint64_t vertex_count, Faces& faces) {
    const std::uint32_t count = body.whole_number(*list.count_type, "corner count", max_polygon_corners);
    faces.sizes.push_back(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        faces.corners.push_back(body.whole_number(*list.type, "vertex index", vertex_count - 1));
    }
}

void read_corner_uvs(Body& body, const Property& list, std::vector<V2f>& uvs) {
    const std::uint32_t count = body.whole_number(*list.count_type, "list length", 2 * max_polygon_corners);
    for (std::uint32_t i = 0; i < count; ++i) {
        V2f& uv = i % 2 == 0 ? uvs.emplace_back(0) : uvs.back();
        uv[static_cast<int>(i % 2)] = static_cast<float>(body.number(*list.type));
    }
}

/// MeshLab gives -1 to a face without a texture.
std::uint32_t read_texture_number(Body& body, const Property& property, std::size_t texture_count) {
    const double number = body.number(*property.type);
    if (number == -1) {
        return static_cast<std::uint32_t>(texture_count);
    }
    return texture_count > 1 ? body.as_whole_number(number, "texture number", texture_count - 1) : 0;
}

Faces read_faces(Body& body, const Element& element, std::uint64_t vertex_count, std::size_t texture_count,
                 Report& report) {
    const Property* const corners = &corner_list(element, report);
    const Property* const uvs = find_property(element, "texcoord", true);
    const Property* const texture = texture_count > 0 ? find_property(element, "texnumber", false) : nullptr;
    Faces faces;
    ColorColumns colors(element);
    Row row(element.properties.size());
    body.read_rows(element, [&] {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (const Property* const property = &element.properties[i]; property == corners) {
                read_corners(body, *property, vertex_count, faces);
            } else if (property == uvs) {
                read_corner_uvs(body, *property, faces.corner_uvs);
            } else if (property == texture) {
                faces.textures.push_back(read_texture_number(body, *property, texture_count));
            } else {
                read_or_skip(body, *property, row[i]);
            }
        }
        colors.add(row);
        if (uvs != nullptr && faces.corner_uvs.size() != faces.corners.size()) {
            report.warn("a face does not have texture coordinates for each corner");
            faces.corner_uvs.resize(faces.corners.size(), V2f(0));
        }
    });
    faces.colors = colors.take_linear();
    return faces;
}

/// Each corner makes a triangle with the two before it, and -1 starts a new strip.
void read_strip_list(Body& body, const Property& list, std::uint64_t vertex_count, Faces& faces) {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::uint32_t length = 0;
    for (std::uint32_t left = body.list_length(list); left > 0; --left) {
        const double number = body.number(*list.type);
        if (number == -1) {
            length = 0;
            continue;
        }
        const std::uint32_t third = body.as_whole_number(number, "vertex index", vertex_count - 1);
        // A repeated corner only joins two strips.
        if (++length >= 3 && first != second && second != third && third != first) {
            faces.sizes.push_back(3);
            faces.corners.insert(faces.corners.end(), {first, second, third});
        }
        (length % 2 == 1 ? first : second) = third;  // This keeps the winding.
    }
}

Faces read_strips(Body& body, const Element& element, std::uint64_t vertex_count, const Report& report) {
    const Property* const corners = &corner_list(element, report);
    Faces faces;
    body.read_rows(element, [&] {
        for (const Property& property : element.properties) {
            if (&property == corners) {
                read_strip_list(body, property, vertex_count, faces);
            } else {
                body.skip(property);
            }
        }
    });
    return faces;
}

Faces read_edges(Body& body, const Element& element, std::uint64_t vertex_count, const Report& report) {
    using Names = std::vector<std::string_view>;
    const Columns ends = find_columns(element, {Names{"vertex1", "vertex2"}, Names{"v1", "v2"}});
    if (ends.empty()) {
        report.fail_on_line(element.line, "the edges lack the property vertex1 or vertex2");
    }
    Faces edges;
    ColorColumns colors(element);
    Row row(element.properties.size());
    body.read_rows(element, [&] {
        for (std::size_t i = 0; i < row.size(); ++i) {
            read_or_skip(body, element.properties[i], row[i]);
        }
        edges.sizes.push_back(2);
        for (const std::size_t end : ends) {
            edges.corners.push_back(body.as_whole_number(row[end], "vertex index", vertex_count - 1));
        }
        colors.add(row);
    });
    edges.colors = colors.take_linear();
    return edges;
}

void skip_element(Body& body, const Element& element) {
    body.read_rows(element, [&] {
        for (const Property& property : element.properties) {
            body.skip(property);
        }
    });
}

void check_counts(const Header& header, const Element* vertices, const Element* faces, const Report& report) {
    constexpr std::uint64_t max_rows = 1'000'000'000;
    const std::size_t line = header.body_lines.number();
    if (vertices == nullptr) {
        report.fail_on_line(line, "the file has no vertices");
    }
    if (std::max(vertices->count, faces != nullptr ? faces->count : 0) > max_rows) {
        report.fail_on_line(line, fmt::format("more vertices or faces than the limit of {}", max_rows));
    }
}

}  // namespace

Contents read_contents(std::string_view bytes, Report& report) {
    const Header header = read_header(bytes, report);
    const Element* const vertices = find_element(header, "vertex");
    const Element* const faces = find_element(header, "face");
    const Element* const strips = find_element(header, "tristrips");
    const Element* const surface = faces != nullptr ? faces : strips;
    const Element* const edges = surface == nullptr ? find_element(header, "edge") : nullptr;
    check_counts(header, vertices, surface != nullptr ? surface : edges, report);
    report.warn("ignored the triangle strips, since the file has faces too",
                faces != nullptr && strips != nullptr ? 1 : 0);

    Contents contents{.are_lines = edges != nullptr, .texture_files = header.texture_files};
    Body body(bytes, header, report);
    for (const Element& element : header.elements) {
        if (&element == vertices) {
            read_vertices(body, element, contents, report);
        } else if (&element == faces) {
            contents.faces = read_faces(body, element, vertices->count, header.texture_files.size(), report);
        } else if (&element == strips && faces == nullptr) {
            contents.faces = read_strips(body, element, vertices->count, report);
        } else if (&element == edges) {
            contents.faces = read_edges(body, element, vertices->count, report);
        } else {
            // The Point Cloud Library writes a camera.
            if (surface == nullptr && edges == nullptr && element.count > 0 && element.name != "camera") {
                report.warn(fmt::format("ignored the element {}, so the vertices are drawn as points",
                                        quote(element.name)));
            }
            skip_element(body, element);
        }
    }
    if (body.has_more()) {
        report.warn("ignored data after the last element that the header counts");
    }
    return contents;
}

}  // namespace raykiln::io::ply

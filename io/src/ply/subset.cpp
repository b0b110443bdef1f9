#include "ply/subset.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "phong.h"
#include "ply/header.h"
#include "srgb.h"

namespace raykiln::io::ply {
namespace {

constexpr std::uint32_t max_face_corners = 65535;

/// Leads each vertex, because Assimp skips a first byte of the body that looks like the end of a line.
constexpr char padding = '-';

/// The numbers of a file's body, in either encoding.
class Body {
public:
    Body(std::string_view bytes, const Header& header)
        : is_binary_(header.byte_order.has_value()),
          binary_(bytes.substr(header.size), header.byte_order.value_or(std::endian::native), header.size),
          text_(bytes, header.size) {}

    /// Calls `read_row()` for each row.
    template <class ReadRow>
    void read_rows(const Element& element, ReadRow read_row) {
        subject_ = fmt::format("the element {} of {} rows", quote(element.name), element.count);
        binary_.expect(subject_);
        for (std::uint64_t row = 0; row < element.count && !element.properties.empty(); ++row) {
            if (!is_binary_ && !text_.next_line()) {
                throw FormatError(text_.end(), fmt::format("truncated: {} ends after {}", subject_, row));
            }
            read_row();
            if (const std::string_view extra = is_binary_ ? "" : text_.next_word(); !extra.empty()) {
                throw FormatError(text_.offset_of(extra),
                                  fmt::format("a line of {} has too many values", subject_));
            }
        }
    }

    double number(const NumberType& type) {
        if (is_binary_) {
            offset_ = binary_.offset();
            return type.read(binary_);
        }
        const std::string_view word = text_.next_word();
        offset_ = text_.offset_of(word);
        if (word.empty()) {
            throw FormatError(offset_, fmt::format("truncated: a line of {} has too few values", subject_));
        }
        double value = 0;
        const char* const end = word.data() + word.size();
        const std::from_chars_result result =
            std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), end, value);
        if (result.ec != std::errc{} || result.ptr != end) {
            throw FormatError(offset_, quote(word) + " is not a number");
        }
        return value;
    }

    std::uint32_t whole_number(const NumberType& type, std::string_view what, std::uint64_t end) {
        const double value = number(type);
        if (!(value >= 0 && value < static_cast<double>(end) && value == std::floor(value))) {
            throw FormatError(
                offset_,
                fmt::format("{} {} is out of range: it must be a whole number below {}", what, value, end));
        }
        return static_cast<std::uint32_t>(value);
    }

    void skip(const Property& property) {
        const std::uint32_t count = property.count_type != nullptr
                                        ? whole_number(*property.count_type, "list length", 1ULL << 32)
                                        : 1;
        for (std::uint32_t i = 0; i < count; ++i) {
            number(*property.type);
        }
    }

    /// Whether more follows than the end of a line.
    [[nodiscard]] bool has_more() {
        if (is_binary_) {
            return binary_.take(binary_.remaining()).find_first_not_of("\r\n") != std::string_view::npos;
        }
        return text_.next_line();
    }

private:
    bool is_binary_;
    ByteReader binary_;
    Lines text_;
    /// Of the number that was read last.
    std::size_t offset_ = 0;
    std::string subject_;
};

template <class T>
void append_native(std::string& bytes, T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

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

/// A property of the vertices, and what the subset calls it.
struct Column {
    const Property* source;
    std::string_view name;
};

/// Adds the properties `names` as `new_names` if the vertices have them all.
bool add_columns(std::vector<Column>& columns, const Element& vertices,
                 const std::vector<std::string_view>& names, const std::vector<std::string_view>& new_names) {
    const auto find = [&](std::string_view name) { return find_property(vertices, name, false); };
    if (!std::all_of(names.begin(), names.end(), find)) {
        return false;
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        columns.push_back({find(names[i]), new_names[i]});
    }
    return true;
}

std::vector<Column> choose_columns(const Element& vertices, const Header& header) {
    std::vector<Column> columns;
    if (!add_columns(columns, vertices, {"x", "y", "z"}, {"x", "y", "z"})) {
        throw FormatError(header.size, "the vertices lack the property x, y or z");
    }
    add_columns(columns, vertices, {"nx", "ny", "nz"}, {"nx", "ny", "nz"});
    for (const auto& [u, v] : {std::pair{"u", "v"}, {"s", "t"}, {"texture_u", "texture_v"}}) {
        if (add_columns(columns, vertices, {u, v}, {"u", "v"})) {
            break;
        }
    }
    return columns;
}

/// Collects the colours of an element's rows, if it has any.
class ColorColumns {
public:
    explicit ColorColumns(const Element& element) : first_(element.properties.data()) {
        if (!add_columns(columns_, element, {"red", "green", "blue"}, {"", "", ""})) {
            add_columns(columns_, element, {"diffuse_red", "diffuse_green", "diffuse_blue"}, {"", "", ""});
        }
    }

    void add(const std::vector<float>& row) {
        if (!columns_.empty()) {
            const auto value = [&](std::size_t i) {
                return row[static_cast<std::size_t>(columns_[i].source - first_)];
            };
            colors_.emplace_back(value(0), value(1), value(2), 1);
            largest_ = std::max({largest_, value(0), value(1), value(2)});
        }
    }

    /// Files hold them as a screen shows them. Whatever the type, they may run to 255.
    std::vector<Rgba> take_linear() {
        const std::string_view type = columns_.empty() ? "" : columns_[0].source->type->name;
        const bool are_fractions = (type == "float" || type == "double") && largest_ < 2;
        const float full = are_fractions ? 1 : type == "ushort" && largest_ > 255 ? 65535.0F : 255.0F;
        for (Rgba& color : colors_) {
            const Rgb linear = decode_srgb(Rgb(color.r, color.g, color.b) / full);
            color = {linear.x, linear.y, linear.z, 1};
        }
        return std::move(colors_);
    }

private:
    const Property* first_;
    std::vector<Column> columns_;
    std::vector<Rgba> colors_;
    float largest_ = 0;
};

std::string copy_vertices(Body& body, const Element& vertices, const std::vector<Column>& columns,
                          Subset& subset) {
    std::string bytes;
    std::vector<float> row(vertices.properties.size());
    ColorColumns colors(vertices);
    body.read_rows(vertices, [&] {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (const Property& property = vertices.properties[i]; property.count_type == nullptr) {
                row[i] = static_cast<float>(body.number(*property.type));
            } else {
                body.skip(property);
            }
        }
        bytes += padding;
        for (const Column& column : columns) {
            append_native(bytes, row[static_cast<std::size_t>(column.source - vertices.properties.data())]);
        }
        colors.add(row);
    });
    subset.vertex_colors = colors.take_linear();
    return bytes;
}

/// Returns how many there are.
std::uint32_t copy_corners(Body& body, const Property& corners, std::uint64_t vertex_count,
                           std::string& bytes) {
    const std::uint32_t count = body.whole_number(*corners.count_type, "corner count", max_face_corners + 1);
    append_native(bytes, static_cast<std::uint16_t>(count));
    for (std::uint32_t i = 0; i < count; ++i) {
        append_native(bytes, body.whole_number(*corners.type, "vertex index", vertex_count));
    }
    return count;
}

void read_corner_uvs(Body& body, const Property& list, std::vector<V2f>& uvs) {
    const std::uint32_t count = body.whole_number(*list.count_type, "list length", 2 * max_face_corners + 1);
    for (std::uint32_t i = 0; i < count; ++i) {
        V2f& uv = i % 2 == 0 ? uvs.emplace_back(0) : uvs.back();
        uv[static_cast<int>(i % 2)] = static_cast<float>(body.number(*list.type));
    }
}

std::string copy_faces(Body& body, const Element& faces, const Property& corners, Subset& subset,
                       Report& report) {
    std::string bytes;
    std::vector<float> row(faces.properties.size());
    ColorColumns colors(faces);
    const Property* const uvs = find_property(faces, "texcoord", true);
    const Property* const texture =
        subset.texture_files.size() > 1 ? find_property(faces, "texnumber", false) : nullptr;
    std::size_t corner_count = 0;
    body.read_rows(faces, [&] {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (const Property& property = faces.properties[i]; &property == &corners) {
                corner_count += copy_corners(body, corners, subset.vertex_count, bytes);
            } else if (&property == uvs) {
                read_corner_uvs(body, property, subset.corner_uvs);
            } else if (&property == texture) {
                subset.face_textures.push_back(
                    body.whole_number(*property.type, "texture number", subset.texture_files.size()));
            } else if (property.count_type == nullptr) {
                row[i] = static_cast<float>(body.number(*property.type));
            } else {
                body.skip(property);
            }
        }
        colors.add(row);
        if (uvs != nullptr && subset.corner_uvs.size() != corner_count) {
            report.warn("a face does not have texture coordinates for each corner");
            subset.corner_uvs.resize(corner_count, V2f(0));
        }
    });
    subset.face_colors = colors.take_linear();
    return bytes;
}

const Property& corner_list(const Element& faces, const Header& header) {
    for (const std::string_view name : {"vertex_indices", "vertex_index"}) {
        if (const Property* property = find_property(faces, name, true)) {
            return *property;
        }
    }
    throw FormatError(header.size, "the faces lack the list vertex_indices");
}

void check_is_mesh(const Header& header, const Element* vertices, const Element* faces) {
    constexpr std::uint64_t max_rows = (1ULL << 31) - 1;
    if (vertices == nullptr) {
        throw FormatError(header.size, "the file has no vertices");
    }
    if (faces == nullptr) {
        throw FormatError(header.size,
                          find_element(header, "tristrips") != nullptr
                              ? "triangle strips are not supported; save the mesh with plain faces"
                              : "the file is a point cloud: it has no faces to render");
    }
    if (std::max(vertices->count, faces->count) > max_rows) {
        throw FormatError(header.size, fmt::format("more vertices or faces than the limit of {}", max_rows));
    }
}

std::string subset_header(const Subset& subset, const std::vector<Column>& columns) {
    std::string text =
        fmt::format("ply\nformat binary_{}_endian 1.0\nelement vertex {}\nproperty uchar padding\n",
                    std::endian::native == std::endian::big ? "big" : "little", subset.vertex_count);
    for (const Column& column : columns) {
        text += fmt::format("property float {}\n", column.name);
    }
    return text + fmt::format("element face {}\nproperty list ushort uint vertex_indices\nend_header\n",
                              subset.face_count);
}

}  // namespace

Subset checked_subset(std::string_view bytes, Report& report) {
    const Header header = read_header(bytes);
    const Element* vertices = find_element(header, "vertex");
    const Element* faces = find_element(header, "face");
    check_is_mesh(header, vertices, faces);
    const std::vector<Column> columns = choose_columns(*vertices, header);
    Subset subset{.file = {},
                  .vertex_count = vertices->count,
                  .face_count = faces->count,
                  .texture_files = header.texture_files};

    Body body(bytes, header);
    std::string vertex_bytes;
    std::string face_bytes;
    for (const Element& element : header.elements) {
        if (&element == vertices) {
            vertex_bytes = copy_vertices(body, element, columns, subset);
        } else if (&element == faces) {
            face_bytes = copy_faces(body, element, corner_list(element, header), subset, report);
        } else {
            body.read_rows(element, [&] {
                for (const Property& property : element.properties) {
                    body.skip(property);
                }
            });
        }
    }
    if (body.has_more()) {
        report.warn("ignored data after the last element that the header counts");
    }
    subset.file = subset_header(subset, columns) + vertex_bytes + face_bytes;
    return subset;
}

}  // namespace raykiln::io::ply

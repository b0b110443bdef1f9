// The group codes are those of Autodesk's DXF Reference, chapter "ENTITIES Section".

#include "formats/dxf/drawing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>

#include "mesh/polygon_limit.h"
#include "text/lower_case.h"

namespace raykiln::io::dxf {
namespace {

constexpr std::string_view flat_omission = "dropped a line, text or other entity that has no surface";

/// Flat entities lie in an object coordinate system, which the "arbitrary axis algorithm" makes of a normal.
M44d world_from_object(const Records& entity) {
    const V3d z = entity.point(210, {0, 0, 1}).normalized();
    const bool is_near_z = std::abs(z.x) < 1.0 / 64 && std::abs(z.y) < 1.0 / 64;
    const V3d x = (is_near_z ? V3d(0, 1, 0) : V3d(0, 0, 1)).cross(z).normalized();
    const V3d y = z.cross(x);
    return {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, 0, 0, 0, 1};
}

/// From an entity to its top, by its thickness.
V3d rise_of(const Records& entity) { return entity.point(210, {0, 0, 1}).normalized() * entity.number(39); }

/// Of a polyline or its vertex.
bool has_arc_or_width(const Records& entity) {
    return std::ranges::any_of(entity.values(), [&](const CodedValue& value) {
        return value.code >= 40 && value.code <= 43 && entity.number_of(value) != 0;
    });
}

/// A POLYLINE entity, whose VERTEX entities follow it.
struct OpenPolyline {
    enum Flag {
        closed_in_m = 1,
        is_smoothed = 4,
        is_3d = 8,
        is_grid = 16,
        closed_in_n = 32,
        is_polyface = 64
    };
    std::int32_t flags = 0;
    std::int64_t m = 0;
    std::int64_t n = 0;
    Style style{};
    std::uint32_t first_point = 0;
};

/// A polyline in a plane, with a thickness that makes a wall of it.
struct Wall {
    M44d world_from_plane{};
    V3d rise{0};
    bool is_closed = false;
    Style style{};
    std::uint32_t first_point = 0;
    bool has_arc_or_width = false;
};

class DrawingReader {
public:
    DrawingReader(std::string_view bytes, const Report& report) : record_(bytes, report) {}

    Drawing read() && {
        while (record_.next()) {
            const std::string_view type = record_.type();
            if (type != "VERTEX") {
                close_polyline();
                close_wall();
            }
            if (type == "SECTION") {
                section_ = record_.text(2);
                block_ = section_ == "ENTITIES" ? &drawing_.model_space : nullptr;
            } else if (type == "ENDSEC" || type == "ENDBLK") {
                section_ = type == "ENDSEC" ? "" : section_;
                block_ = nullptr;
            } else if (type == "BLOCK" && section_ == "BLOCKS") {
                open_block();
            } else if (type == "LAYER") {
                layer_named(record_.text(2)) = {std::string(record_.text(2)), color_of_record(record_, {}),
                                                record_.integer(62) < 0 || (record_.integer(70) & 1) != 0};
            } else if (type == "IMAGEDEF") {
                drawing_.named_files.emplace_back(record_.text(1));
            } else if (block_ != nullptr && record_.integer(60) == 0 && record_.integer(67) == 0) {
                read_entity(type);  // It is neither invisible nor in paper space.
            }
        }
        if (!section_.empty() && record_.type() != "EOF") {
            record_.fail("the file is cut off in its section " + quote(section_));
        }
        return std::move(drawing_);
    }

private:
    Layer& layer_named(std::string_view name) {
        return drawing_.layers.try_emplace(lower_case(std::string(name)), Layer{std::string(name)})
            .first->second;
    }

    Style style() {
        return {&layer_named(record_.text(8, "0")), color_of_record(record_, {Color::by_layer})};
    }

    void open_block() {
        constexpr std::int32_t is_external = 4;
        block_ = &drawing_.blocks[lower_case(std::string(record_.text(2)))];
        block_->base = record_.point(10);
        if ((record_.integer(70) & is_external) != 0) {
            block_->external_file = drawing_.named_files.emplace_back(record_.text(1));
        }
    }

    void read_entity(std::string_view type) {
        if (type == "3DFACE") {
            add_quad({10, 11, 12, 13}, M44d());
        } else if (type == "SOLID" || type == "TRACE") {
            read_solid();
        } else if (type == "LINE" && record_.number(39) != 0) {
            block_->points.insert(block_->points.end(), {record_.point(10), record_.point(11)});
            extrude(point_count() - 2, rise_of(record_), false, style());
        } else if (type == "LWPOLYLINE" && record_.number(39) != 0) {
            read_light_polyline();
        } else if (is_one_of(type, {"ARC", "CIRCLE", "TEXT", "SHAPE"}) && record_.number(39) != 0) {
            ++block_->omissions["left out an arc, circle or text that has a thickness"];
        } else if (type == "POLYLINE") {
            open_polyline();
        } else if (type == "VERTEX") {
            read_vertex();
        } else if (type == "MESH") {
            read_mesh();
        } else if (type == "INSERT") {
            read_insertion();
        } else if (is_one_of(type, {"3DSOLID", "BODY", "REGION"}) || type.ends_with("SURFACE")) {
            ++block_->omissions[acis_omission];
        } else if (!is_one_of(type, {"SEQEND", "VIEWPORT", "ATTDEF", "EOF"})) {
            ++block_->omissions[flat_omission];
        }
    }

    [[nodiscard]] std::uint32_t point_count() const {
        return static_cast<std::uint32_t>(block_->points.size());
    }

    /// Corners count from the point `first`, of the entity's own. One that repeats is left out.
    void add_face(std::span<const std::int64_t> corners, std::uint32_t first, const Style& style) {
        const std::size_t start = block_->corners.size();
        for (std::size_t i = 0; i < corners.size(); ++i) {
            if (corners[i] < 0 || corners[i] >= point_count() - first) {
                record_.fail(fmt::format("a face names a vertex that is not among the {} of its mesh",
                                         point_count() - first));
            }
            const auto point = static_cast<std::uint32_t>(first + corners[i]);
            const auto equals = [&](std::size_t corner) {
                return block_->points[block_->corners[corner]] == block_->points[point];
            };
            if (i == 0 ||
                !(equals(block_->corners.size() - 1) || (i + 1 == corners.size() && equals(start)))) {
                block_->corners.push_back(point);
            }
        }
        if (const std::size_t count = block_->corners.size() - start; count >= 3) {
            block_->faces.push_back({static_cast<std::uint32_t>(count), style});
        } else {
            block_->corners.resize(start);
            ++block_->omissions[flat_omission];
        }
    }

    void add_quad(const std::array<int, 4>& codes, const M44d& world_from_entity) {
        const std::uint32_t first = point_count();
        for (const int code : codes) {
            block_->points.push_back(record_.point(code == 13 && !record_.has(13) ? 12 : code) *
                                     world_from_entity);
        }
        add_face(std::to_array<std::int64_t>({0, 1, 2, 3}), first, style());
    }

    /// Copies the points from `first` on, and joins each edge between them to its copy.
    void extrude(std::uint32_t first, const V3d& rise, bool is_closed, const Style& style) {
        std::vector<V3d>& points = block_->points;
        const std::int64_t count = point_count() - first;
        const std::size_t faces = block_->faces.size();
        for (std::int64_t i = 0; i < count; ++i) {
            points.push_back(points[first + i] + rise);
        }
        for (std::int64_t i = 0; i < count - (is_closed ? 0 : 1); ++i) {
            if (const std::int64_t next = (i + 1) % count; points[first + i] != points[first + next]) {
                add_face(std::array{i, next, count + next, count + i}, first, style);
            }
        }
        if (block_->faces.size() == faces) {
            ++block_->omissions[flat_omission];
        }
    }

    void read_solid() {
        const std::uint32_t first = point_count();
        add_quad({10, 11, 13, 12}, world_from_object(record_));
        if (record_.number(39) != 0) {
            extrude(first, rise_of(record_), true, style());
            add_face(std::to_array<std::int64_t>({4, 5, 6, 7}), first, style());
        }
    }

    Wall& open_wall(double elevation) {
        return wall_.emplace(Wall{M44d().setTranslation(V3d(0, 0, elevation)) * world_from_object(record_),
                                  rise_of(record_), (record_.integer(70) & OpenPolyline::closed_in_m) != 0,
                                  style(), point_count(), has_arc_or_width(record_)});
    }

    void close_wall() {
        if (const std::optional<Wall> wall = std::exchange(wall_, {})) {
            extrude(wall->first_point, wall->rise, wall->is_closed, wall->style);
            if (wall->has_arc_or_width) {
                ++block_->omissions["showed a polyline that has a thickness without its arcs and widths"];
            }
        }
    }

    void read_light_polyline() {
        const Wall& wall = open_wall(record_.number(38));
        double x = 0;
        for (const CodedValue& value : record_.values()) {
            if (value.code == 10) {
                x = record_.number_of(value);
            } else if (value.code == 20) {
                block_->points.push_back(V3d(x, record_.number_of(value), 0) * wall.world_from_plane);
            }
        }
        close_wall();
    }

    void open_polyline() {
        const std::int32_t flags = record_.integer(70);
        if ((flags & (OpenPolyline::is_grid | OpenPolyline::is_polyface)) == 0) {
            if ((flags & OpenPolyline::is_3d) == 0 && record_.number(39) != 0) {
                open_wall(record_.number(30));
            } else {
                ++block_->omissions[flat_omission];
            }
            return;
        }
        const int counts = (flags & OpenPolyline::is_smoothed) != 0 ? 73 : 71;
        polyline_ = {flags, record_.integer(counts), record_.integer(counts + 1), style(), point_count()};
    }

    void read_vertex() {
        constexpr std::int32_t is_control_point = 16;
        constexpr std::int32_t has_position = 64;
        const std::int32_t flags = record_.integer(70);
        if (wall_ && (flags & is_control_point) == 0) {
            block_->points.push_back(V3d(record_.number(10), record_.number(20), 0) *
                                     wall_->world_from_plane);
            wall_->has_arc_or_width = wall_->has_arc_or_width || has_arc_or_width(record_);
        }
        if (!polyline_ || (flags & is_control_point) != 0) {
            return;
        }
        if ((flags & has_position) != 0 || !record_.has(71)) {
            block_->points.push_back(record_.point(10));
            return;
        }
        // They count from 1, and are negative where the next edge is not drawn.
        std::vector<std::int64_t> corners;
        for (int code = 71; code <= 74; ++code) {
            if (const std::int64_t number = record_.integer(code); number != 0) {
                corners.push_back(std::abs(number) - 1);
            }
        }
        const Color own = color_of_record(record_, {Color::by_layer});
        add_face(corners, polyline_->first_point,
                 {polyline_->style.layer, own.is(Color::by_layer) ? polyline_->style.color : own});
    }

    void close_polyline() {
        const auto [flags, m, n, style, first] = std::exchange(polyline_, {}).value_or(OpenPolyline{});
        if ((flags & OpenPolyline::is_grid) == 0 || (flags & OpenPolyline::is_polyface) != 0) {
            return;
        }
        if (m < 1 || n < 1 || m * n != point_count() - first) {
            record_.fail(fmt::format("a mesh of {} x {} vertices has {}", m, n, point_count() - first));
        }
        for (std::int64_t i = 0; i < m - ((flags & OpenPolyline::closed_in_m) != 0 ? 0 : 1); ++i) {
            for (std::int64_t j = 0; j < n - ((flags & OpenPolyline::closed_in_n) != 0 ? 0 : 1); ++j) {
                const std::int64_t next_row = (i + 1) % m * n;
                add_face(std::array{i * n + j, next_row + j, next_row + (j + 1) % n, i * n + (j + 1) % n},
                         first, style);
            }
        }
    }

    /// After its points comes a list of integers: for each face, the number of its corners and then those.
    void read_mesh() {
        const std::uint32_t first = point_count();
        std::vector<std::int64_t> list;
        std::optional<std::size_t> list_size;
        for (const CodedValue& value : record_.values()) {
            if (value.code == 10 && !list_size) {
                block_->points.emplace_back(record_.number_of(value), 0, 0);
            } else if ((value.code == 20 || value.code == 30) && !list_size && point_count() > first) {
                block_->points.back()[value.code / 10 - 1] = record_.number_of(value);
            } else if (value.code == 93 && !list_size) {
                list_size = static_cast<std::size_t>(record_.integer_of(value));
            } else if (value.code == 90 && list_size && list.size() < *list_size) {
                list.push_back(record_.integer_of(value));
            } else if (value.code == 94) {
                break;
            }
        }
        const Style mesh_style = style();
        for (std::span<const std::int64_t> rest = list; !rest.empty();) {
            const auto size = static_cast<std::size_t>(rest.front());
            if (size >= rest.size() || size > max_polygon_corners) {
                record_.fail(
                    fmt::format("a face has more corners than its mesh lists, or than the limit of {}",
                                max_polygon_corners));
            }
            add_face(rest.subspan(1, size), first, mesh_style);
            rest = rest.subspan(1 + size);
        }
        if (record_.integer(91) > 0) {
            ++block_->omissions["showed a smoothed mesh without its subdivision"];
        }
    }

    void read_insertion() {
        const M44d turn = M44d().setAxisAngle(V3d(0, 0, 1), record_.number(50) * std::numbers::pi / 180) *
                          world_from_object(record_);
        const V3d scale(record_.number(41, 1), record_.number(42, 1), record_.number(43, 1));
        const V3d position = record_.point(10) * world_from_object(record_);
        block_->insertions.push_back({std::string(record_.text(2)), style(),
                                      M44d().setScale(scale) * turn * M44d().setTranslation(position),
                                      static_cast<std::uint32_t>(std::max(record_.integer(70), 1)),
                                      static_cast<std::uint32_t>(std::max(record_.integer(71), 1)),
                                      V3d(record_.number(44), 0, 0) * turn,
                                      V3d(0, record_.number(45), 0) * turn});
    }

    Records record_;
    Drawing drawing_;
    std::string_view section_;
    /// Where entities go. Null outside of the model space and the blocks.
    Block* block_ = nullptr;
    std::optional<OpenPolyline> polyline_;
    std::optional<Wall> wall_;
};

}  // namespace

Drawing read_drawing(std::string_view bytes, const Report& report) {
    return DrawingReader(bytes, report).read();
}

}  // namespace raykiln::io::dxf

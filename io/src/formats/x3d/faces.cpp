#include "formats/x3d/faces.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "mesh/polygon_limit.h"
#include "text/text_lines.h"

namespace raykiln::io::x3d {
namespace {

using Corners = std::vector<Faces::Corner>;

void add_face(Faces& faces, std::span<const Faces::Corner> corners) {
    faces.sizes.push_back(static_cast<std::uint32_t>(corners.size()));
    faces.corners.insert(faces.corners.end(), corners.begin(), corners.end());
}

void add_face_of_points(Faces& faces, const std::vector<std::size_t>& points) {
    faces.sizes.push_back(static_cast<std::uint32_t>(points.size()));
    for (const std::size_t point : points) {
        faces.corners.push_back({static_cast<std::int64_t>(point)});
    }
}

/// A polygon, a strip, a fan, or a list of triangles or quadrilaterals, as the node's type says.
void add_run(const Node& node, const Corners& run, Faces& faces) {
    const bool is_strip = node.type.ends_with("StripSet");
    if (node.type == "IndexedFaceSet") {
        if (run.size() > max_polygon_corners) {
            node.fail(fmt::format("a face has more corners than the limit of {}", max_polygon_corners));
        }
        add_face(faces, run);
    } else if (is_strip || node.type.ends_with("FanSet")) {
        for (std::size_t i = 2; i < run.size(); ++i) {
            const bool is_turned = is_strip && i % 2 == 1;
            add_face(faces, Corners{run[is_strip ? i - 2 : 0], run[is_turned ? i : i - 1],
                                    run[is_turned ? i - 1 : i]});
        }
    } else {
        const std::size_t size = node.type.ends_with("QuadSet") ? 4 : 3;
        for (std::size_t i = size; i <= run.size(); i += size) {
            add_face(faces, std::span(run).subspan(i - size, size));
        }
    }
}

/// Runs end with -1.
Faces indexed_faces(const Node& node) {
    const std::vector<std::int32_t> indices =
        node.integers(node.type == "IndexedFaceSet" ? "coordIndex" : "index");
    Faces faces;
    Corners run;
    for (std::size_t slot = 0; slot <= indices.size(); ++slot) {
        if (slot < indices.size() && indices[slot] != -1) {
            run.push_back({indices[slot], slot});
        } else if (!run.empty()) {
            add_run(node, run, faces);
            run.clear();
        }
    }
    return faces;
}

Faces faces_in_order(const Node& node, std::size_t point_count) {
    std::vector<std::int32_t> sizes =
        node.integers(node.type.ends_with("FanSet") ? "fanCount" : "stripCount");
    sizes.resize(std::max<std::size_t>(sizes.size(), 1), static_cast<std::int32_t>(point_count));
    Faces faces;
    std::size_t point = 0;
    for (const std::int32_t size : sizes) {
        if (static_cast<std::size_t>(size) > point_count - point) {
            node.fail("its strips or fans need more points than it has");
        }
        Corners run(static_cast<std::size_t>(size));
        std::ranges::generate(run, [&] { return Faces::Corner{static_cast<std::int64_t>(point++)}; });
        add_run(node, run, faces);
    }
    return faces;
}

Faces elevation_grid(const Node& node) {
    const std::vector<double> heights = node.numbers("height");
    const double stated_columns = node.number("xDimension", 0);
    const double stated_rows = node.number("zDimension", 0);
    if (heights.empty() && stated_columns * stated_rows == 0) {
        return {};
    }
    if (!(stated_columns >= 1 && stated_rows >= 1) ||
        stated_columns * stated_rows != static_cast<double>(heights.size())) {
        node.fail("the number of a grid's heights is not the product of its dimensions");
    }
    const auto columns = static_cast<std::size_t>(stated_columns);
    const V3d spacing(node.number("xSpacing", 1), 1, node.number("zSpacing", 1));
    const V3d last(stated_columns - 1, stated_rows - 1, 1);
    Faces faces;
    for (std::size_t i = 0; i < heights.size(); ++i) {
        const std::size_t row = i / columns;
        const V3d cell(static_cast<double>(i % columns), static_cast<double>(row), 0);
        faces.points.push_back(V3d(cell.x, heights[i], cell.y) * spacing);
        faces.uvs.push_back(cell / last);
        if (cell.x > 0 && cell.y > 0) {
            add_face_of_points(faces, {i - columns - 1, i - 1, i, i - columns});
        }
    }
    return faces;
}

/// For each point of a spine, the rotation into its "spine-aligned cross-section plane".
std::vector<M44d> spine_frames(const std::vector<V3d>& spine) {
    const std::size_t last = spine.size() - 1;
    const bool is_closed = last > 1 && spine.front() == spine.back();
    std::vector<V3d> along(spine.size());
    std::vector<V3d> across(spine.size());
    for (std::size_t i = 0; i <= last; ++i) {
        const V3d& before = spine[i > 0 ? i - 1 : is_closed ? last - 1 : 0];
        const V3d& after = spine[i < last ? i + 1 : is_closed ? 1 : last];
        along[i] = after != before ? (after - before).normalized() : i > 0 ? along[i - 1] : V3d(0, 1, 0);
        const V3d bend = (after - spine[i]).normalized().cross((before - spine[i]).normalized());
        constexpr double least_bend = 1e-6;
        across[i] = bend.length() > least_bend ? bend.normalized() : V3d(0);
    }
    // Where the spine is straight it keeps its last bend. One without any turns as y does to follow it.
    const auto bent = std::ranges::find_if(across, [](const V3d& v) { return v != V3d(0); });
    const V3d axis = V3d(0, 1, 0).cross(along[0]);
    V3d z = bent != across.end() ? *bent
            : axis == V3d(0)
                ? V3d(0, 0, 1)
                : V3d(0, 0, 1) * M44d().setAxisAngle(axis, std::atan2(axis.length(), along[0].y));
    std::vector<M44d> frames;
    for (std::size_t i = 0; i <= last; ++i) {
        z = across[i] == V3d(0) ? z : across[i].dot(z) < 0 ? -across[i] : across[i];
        const V3d& y = along[i];
        const V3d x = y.cross(z);
        frames.emplace_back(x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, 0, 0, 0, 1);
    }
    return frames;
}

/// For each point of a line, the share of its length up to there.
std::vector<double> shares_of_length(const std::vector<V3d>& line) {
    std::vector<double> shares{0};
    for (std::size_t i = 1; i < line.size(); ++i) {
        shares.push_back(shares.back() + (line[i] - line[i - 1]).length());
    }
    const double whole = shares.back() > 0 ? shares.back() : 1;
    std::ranges::transform(shares, shares.begin(), [&](double length) { return length / whole; });
    return shares;
}

/// A list of one value holds for all points of the spine.
template <class T>
T along_spine(const std::vector<T>& values, std::size_t i, const T& fallback) {
    return values.empty() ? fallback : values[std::min(i, values.size() - 1)];
}

Faces extrusion(const Node& node, TriangleBudget& budget) {
    std::vector<V3d> section = node.vectors("crossSection", 2);
    std::vector<V3d> spine = node.vectors("spine");
    if (section.empty()) {
        section = {{1, 1, 0}, {1, -1, 0}, {-1, -1, 0}, {-1, 1, 0}, {1, 1, 0}};
    }
    if (spine.empty()) {
        spine = {{0, 0, 0}, {0, 1, 0}};
    }
    if (section.size() > max_polygon_corners) {
        node.fail(fmt::format("a cross section has more corners than the limit of {}", max_polygon_corners));
    }
    budget.take(std::uint64_t{section.size()} * spine.size(), node.document->report);
    const std::vector<V3d> scales = node.vectors("scale", 2);
    const std::vector<M44d> turns = node.rotations("orientation");
    const std::vector<M44d> frames = spine_frames(spine);
    const std::vector<double> us = shares_of_length(section);
    const std::vector<double> vs = shares_of_length(spine);
    const std::size_t n = section.size();
    Faces faces;
    for (std::size_t i = 0; i < spine.size(); ++i) {
        const M44d turn = along_spine(turns, i, M44d()) * frames[i];
        for (std::size_t j = 0; j < n; ++j) {
            const V3d scaled = section[j] * along_spine(scales, i, V3d(1));
            faces.points.push_back(V3d(scaled.x, 0, scaled.y) * turn + spine[i]);
            faces.uvs.emplace_back(us[j], vs[i], 0);
            if (const std::size_t p = i * n + j; i > 0 && j > 0) {
                add_face_of_points(faces, {p - n - 1, p - n, p, p - 1});
            }
        }
    }
    std::vector<std::size_t> cap(section.front() == section.back() ? n - 1 : n);
    if (cap.size() >= 3 && node.flag("beginCap", true)) {
        std::iota(cap.rbegin(), cap.rend(), 0);
        add_face_of_points(faces, cap);
    }
    if (cap.size() >= 3 && node.flag("endCap", true)) {
        std::iota(cap.begin(), cap.end(), faces.points.size() - n);
        add_face_of_points(faces, cap);
    }
    return faces;
}

Faces rectangle(const Node& node) {
    const V3d half = node.vector("size", {2, 2, 0}, 2) / 2;
    Faces faces{.points = {-half, {half.x, -half.y, 0}, half, {-half.x, half.y, 0}},
                .uvs = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}};
    add_face_of_points(faces, {0, 1, 2, 3});
    return faces;
}

Faces disk(const Node& node) {
    constexpr std::size_t segments = 48;
    const double inner = node.number("innerRadius", 0);
    const double outer = node.number("outerRadius", 1);
    Faces faces;
    for (std::size_t i = 0; i < 2 * segments; i += 2) {
        const double angle = std::numbers::pi * static_cast<double>(i) / segments;
        const V3d outward(std::cos(angle), std::sin(angle), 0);
        faces.points.insert(faces.points.end(), {outward * inner, outward * outer});
        const std::size_t next = (i + 2) % (2 * segments);
        add_face_of_points(
            faces, inner == 0 ? std::vector{i, i + 1, next + 1} : std::vector{i, i + 1, next + 1, next});
    }
    return faces;
}

}  // namespace

std::optional<Faces> faces_of(const Node& geometry, std::size_t coordinate_count, TriangleBudget& budget) {
    const std::string& type = geometry.type;
    if (is_one_of(type, {"IndexedFaceSet", "IndexedTriangleSet", "IndexedTriangleStripSet",
                         "IndexedTriangleFanSet", "IndexedQuadSet"})) {
        return indexed_faces(geometry);
    }
    if (is_one_of(type, {"TriangleSet", "TriangleStripSet", "TriangleFanSet", "QuadSet"})) {
        return faces_in_order(geometry, coordinate_count);
    }
    if (type == "TriangleSet2D") {
        const std::vector<V3d> points = geometry.vectors("vertices", 2);
        Faces faces = faces_in_order(geometry, points.size());
        faces.points = points;
        return faces;
    }
    if (type == "ElevationGrid") {
        return elevation_grid(geometry);
    }
    if (type == "Extrusion") {
        return extrusion(geometry, budget);
    }
    if (type == "Rectangle2D") {
        return rectangle(geometry);
    }
    return type == "Disk2D" ? std::optional(disk(geometry)) : std::nullopt;
}

}  // namespace raykiln::io::x3d

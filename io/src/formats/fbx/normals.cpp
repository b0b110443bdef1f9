#include "formats/fbx/normals.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace raykiln::io::fbx {
namespace {

std::vector<std::uint32_t> corner_numbers(const Polygons& polygons) {
    std::vector<std::uint32_t> numbers(polygons.corners.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// Disjoint sets of corners, each alone at first.
class FanBuilder {
public:
    explicit FanBuilder(const Polygons& polygons) : parents_(corner_numbers(polygons)) {}

    void join(std::uint32_t a, std::uint32_t b) {
        const std::uint32_t leader = leader_of(a);
        parents_[leader_of(b)] = leader;
    }

    Fans finish() {
        for (std::uint32_t corner = 0; corner < parents_.size(); ++corner) {
            parents_[corner] = leader_of(corner);
        }
        return std::move(parents_);
    }

private:
    std::uint32_t leader_of(std::uint32_t corner) {
        while (parents_[corner] != corner) {
            parents_[corner] = parents_[parents_[corner]];
            corner = parents_[corner];
        }
        return corner;
    }

    Fans parents_;
};

/// Each bit of a mask is a smoothing group, and corners at one point join if they have a group in common.
Fans fans_of_groups(std::span<const std::int32_t> masks, const Polygons& polygons) {
    std::vector<std::uint32_t> order = corner_numbers(polygons);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t corner) { return polygons.corners[corner]; });
    FanBuilder fans(polygons);
    std::array<std::uint32_t, 32> latest_of_group{};
    latest_of_group.fill(no_index);
    for (const std::uint32_t corner : order) {
        for (auto mask = static_cast<std::uint32_t>(masks[corner]); mask != 0; mask &= mask - 1) {
            std::uint32_t& latest = latest_of_group[static_cast<std::size_t>(std::countr_zero(mask))];
            if (latest != no_index && polygons.corners[latest] == polygons.corners[corner]) {
                fans.join(latest, corner);
            }
            latest = corner;
        }
    }
    return fans.finish();
}

/// `edges` names each edge by the corner at which one of its polygons enters it.
Fans fans_of_edges(std::span<const std::int32_t> edges, std::span<const std::int32_t> are_smooth,
                   const Polygons& polygons) {
    std::vector<bool> starts_smooth_edge(polygons.corners.size());
    for (std::size_t edge = 0; edge < std::min(edges.size(), are_smooth.size()); ++edge) {
        if (const auto corner = static_cast<std::uint32_t>(edges[edge]); corner < polygons.corners.size()) {
            starts_smooth_edge[corner] = are_smooth[edge] != 0;
        }
    }
    struct Side {
        /// The lower first, and the corners in the same order.
        std::array<std::uint32_t, 2> points;
        std::array<std::uint32_t, 2> corners;
        bool is_smooth;
    };
    std::vector<Side> sides;
    sides.reserve(polygons.corners.size());
    polygons.for_each_corner([&](std::uint32_t /*polygon*/, std::uint32_t from, std::uint32_t to) {
        const bool is_smooth = starts_smooth_edge[from];
        if (polygons.corners[from] > polygons.corners[to]) {
            std::swap(from, to);
        }
        sides.push_back({{polygons.corners[from], polygons.corners[to]}, {from, to}, is_smooth});
    });
    // The side that knows an edge to be smooth comes first among that edge's sides.
    std::ranges::stable_sort(sides, {},
                             [](const Side& side) { return std::pair(side.points, !side.is_smooth); });
    FanBuilder fans(polygons);
    const Side* first = nullptr;
    for (const Side& side : sides) {
        if (first == nullptr || first->points != side.points) {
            first = &side;
        } else if (first->is_smooth) {
            fans.join(first->corners[0], side.corners[0]);
            fans.join(first->corners[1], side.corners[1]);
        }
    }
    return fans.finish();
}

std::vector<V3d> polygon_normals(const Polygons& polygons, std::span<const V3d> points) {
    std::vector<V3d> normals(polygons.count(), V3d(0));
    polygons.for_each_corner([&](std::uint32_t polygon, std::uint32_t corner, std::uint32_t next) {
        const V3d& first = points[polygons.corners[polygons.starts[polygon]]];
        normals[polygon] +=
            (points[polygons.corners[corner]] - first).cross(points[polygons.corners[next]] - first);
    });
    for (V3d& normal : normals) {
        normal.normalize();
    }
    return normals;
}

/// Whether every corner has the normal of its polygon, and not all are the same. A smooth sheet that lies
/// flat is thus not taken for faceted.
bool is_faceted(std::span<const V3f> normals, const Polygons& polygons) {
    constexpr double same_direction = 0.9999;  // Under a degree.
    const std::vector<V3d> flat = polygon_normals(polygons, polygons.points);
    bool are_all_flat = true;
    bool has_crease = false;
    polygons.for_each_corner([&](std::uint32_t polygon, std::uint32_t corner, std::uint32_t /*next*/) {
        const V3d normal = V3d(normals[corner]).normalized();
        are_all_flat =
            are_all_flat && (flat[polygon] == V3d(0) || normal.dot(flat[polygon]) > same_direction);
        has_crease = has_crease || std::abs(normal.dot(V3d(normals[0]).normalized())) < same_direction;
    });
    return are_all_flat && has_crease;
}

}  // namespace

Fans fans_of_smoothing(const Object& geometry, const Polygons& polygons, Document& document) {
    const Record& layer = geometry["LayerElementSmoothing"];
    const bool is_by_edge = text_of(layer["MappingInformationType"]) == "ByEdge";
    const std::vector<std::int32_t> values = is_by_edge
                                                 ? document.array<std::int32_t>(layer["Smoothing"])
                                                 : read_integer_layer(layer, "Smoothing", polygons, document);
    if (std::ranges::all_of(values, [](std::int32_t value) { return value == 0; })) {
        return {};
    }
    if (!is_by_edge) {
        return fans_of_groups(values, polygons);
    }
    const std::vector<std::int32_t> edges = document.array<std::int32_t>(geometry["Edges"]);
    if (edges.size() != values.size()) {
        document.report().warn("the smoothing of a mesh does not match its edges, so some may be sharp");
    }
    return fans_of_edges(edges, values, polygons);
}

Fans fans_of_normals(std::span<const V3f> normals, const Polygons& polygons) {
    FanBuilder fans(polygons);
    if (is_faceted(normals, polygons)) {
        return fans.finish();
    }
    // By their bits, since a NaN has no order. Adding 0 gives both zeros one sign.
    const auto key_of = [&](std::uint32_t corner) {
        const auto bits = [&](int axis) {
            return std::bit_cast<std::uint32_t>(normals[corner][axis] + 0.0F);
        };
        return std::array{polygons.corners[corner], bits(0), bits(1), bits(2)};
    };
    std::vector<std::uint32_t> order = corner_numbers(polygons);
    std::ranges::stable_sort(order, {}, key_of);
    for (std::size_t i = 1; i < order.size(); ++i) {
        if (key_of(order[i - 1]) == key_of(order[i])) {
            fans.join(order[i - 1], order[i]);
        }
    }
    return fans.finish();
}

// Weighted by angle, as modelling programs do (Thürmer and Wüthrich 1998, "Computing vertex normals from
// polygonal facets").
std::vector<V3f> mean_normals(const Fans& fans, const Polygons& polygons, std::span<const V3d> points) {
    const std::vector<V3d> flat = polygon_normals(polygons, points);
    std::vector<V3f> sums(fans.size(), V3f(0));
    polygons.for_each_corner([&](std::uint32_t polygon, std::uint32_t corner, std::uint32_t next) {
        const std::uint32_t previous =
            (corner > polygons.starts[polygon] ? corner : polygons.starts[polygon + 1]) - 1;
        const V3d& here = points[polygons.corners[corner]];
        const V3d a = points[polygons.corners[next]] - here;
        const V3d b = points[polygons.corners[previous]] - here;
        sums[fans[corner]] += V3f(flat[polygon] * std::atan2(a.cross(b).length(), a.dot(b)));
    });
    std::vector<V3f> normals(fans.size());
    polygons.for_each_corner([&](std::uint32_t polygon, std::uint32_t corner, std::uint32_t /*next*/) {
        constexpr float least_length = 1e-4F;  // The two sides of a sheet cancel.
        const V3f& sum = sums[fans[corner]];
        const V3f own = flat[polygon] != V3d(0) ? V3f(flat[polygon]) : V3f(0, 1, 0);
        normals[corner] = sum.length() > least_length ? sum.normalized() : own;
    });
    return normals;
}

}  // namespace raykiln::io::fbx

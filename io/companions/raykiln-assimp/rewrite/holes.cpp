#include "rewrite/holes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace raykiln::io::assimp {
namespace {

V3d area_vector_of(const Ring& ring) {
    V3d sum(0);
    for (std::size_t i = 2; i < ring.size(); ++i) {
        sum += (ring[i - 1].position - ring[0].position).cross(ring[i].position - ring[0].position);
    }
    return sum;
}

/// Positive if `c` lies to the left of the line from `a` to `b`, as seen from where `normal` points.
double side_of(const V3d& a, const V3d& b, const V3d& c, const V3d& normal) {
    return (b - a).cross(c - a).dot(normal);
}

bool crosses_ring(const V3d& a, const V3d& b, const Ring& ring, const V3d& normal) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const V3d& c = ring[i].position;
        const V3d& d = ring[(i + 1) % ring.size()].position;
        if (c != a && d != a && side_of(a, b, c, normal) * side_of(a, b, d, normal) < 0 &&
            side_of(c, d, a, normal) * side_of(c, d, b, normal) < 0) {
            return true;
        }
    }
    return false;
}

/// Whether the way from a corner to `target` starts inside the polygon. An earlier bridge's corner is in the
/// outline twice, and this picks the right one.
bool looks_at(const Ring& outline, std::size_t corner, const V3d& target, const V3d& normal) {
    const V3d& before = outline[(corner + outline.size() - 1) % outline.size()].position;
    const V3d& here = outline[corner].position;
    const V3d& after = outline[(corner + 1) % outline.size()].position;
    const bool is_left_of_first = side_of(before, here, target, normal) > 0;
    const bool is_left_of_second = side_of(here, after, target, normal) > 0;
    return side_of(before, here, after, normal) > 0 ? is_left_of_first && is_left_of_second
                                                    : is_left_of_first || is_left_of_second;
}

/// Between a corner's neighbours. It gives a direction to a bridge without length.
V3d inward_of(const Ring& ring, std::size_t corner) {
    return (ring[(corner + ring.size() - 1) % ring.size()].position +
            ring[(corner + 1) % ring.size()].position) /
           2;
}

/// Rounding may put a corner that touches an edge beyond it, so the edge is led through that corner.
void share_if_touching(Ring& outline, const RingCorner& corner) {
    constexpr double tolerance = 1e-5;  // Of the edge's length.
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const V3d edge = outline[(i + 1) % outline.size()].position - outline[i].position;
        const V3d offset = corner.position - outline[i].position;
        const double along = offset.dot(edge);
        if (along > 0 && along < edge.length2() && offset.cross(edge).length() < tolerance * edge.length2()) {
            outline.insert(outline.begin() + static_cast<std::ptrdiff_t>(i + 1), corner);
            return;
        }
    }
}

constexpr double unlimited = std::numeric_limits<double>::infinity();

struct Hole {
    Ring ring{};
    /// The squared distance from its corners to the outline's, which none of its bridges can beat.
    double gap = unlimited;

    void note_new_corners(const Ring& of_outline) {
        for (const RingCorner& own : ring) {
            for (const RingCorner& other : of_outline) {
                gap = std::min(gap, (own.position - other.position).length2());
            }
        }
    }
};

struct Bridge {
    std::size_t hole = 0;
    /// Corners of the outline and of the hole.
    std::size_t from = 0;
    std::size_t to = 0;
};

/// From the outline to any hole. It crosses nothing, and its squared length is less than `limit`.
std::optional<Bridge> shortest_bridge(const Ring& outline, const std::vector<Hole>& holes, const V3d& normal,
                                      double limit) {
    std::optional<Bridge> shortest;
    for (std::size_t hole = 0; hole < holes.size(); ++hole) {
        for (std::size_t to = 0; to < holes[hole].ring.size() && holes[hole].gap < limit; ++to) {
            for (std::size_t from = 0; from < outline.size(); ++from) {
                const V3d& a = outline[from].position;
                const V3d& b = holes[hole].ring[to].position;
                const auto is_crossed = [&](const Ring& ring) { return crosses_ring(a, b, ring, normal); };
                if ((b - a).length2() < limit &&
                    looks_at(outline, from, a == b ? inward_of(holes[hole].ring, to) : b, normal) &&
                    !is_crossed(outline) && std::ranges::none_of(holes, is_crossed, &Hole::ring)) {
                    limit = (b - a).length2();
                    shortest = {hole, from, to};
                }
            }
        }
    }
    return shortest;
}

/// The nearest corners nearly always see each other, which spares the search through all pairs.
Bridge next_bridge(const Ring& outline, const std::vector<Hole>& holes, const V3d& normal) {
    const double least = std::ranges::min_element(holes, {}, &Hole::gap)->gap;
    const std::optional<Bridge> nearest =
        shortest_bridge(outline, holes, normal, std::nextafter(least, unlimited));
    return nearest ? *nearest : shortest_bridge(outline, holes, normal, unlimited).value_or(Bridge());
}

}  // namespace

Ring joined_with_holes(Ring outline, std::vector<Ring> holes) {
    const V3d normal = area_vector_of(outline);
    for (const Ring& ring : holes) {
        for (const RingCorner& corner : ring) {
            share_if_touching(outline, corner);
        }
    }
    std::vector<Hole> left;
    left.reserve(holes.size());
    for (Ring& ring : holes) {
        left.emplace_back(Hole{std::move(ring)}).note_new_corners(outline);
    }
    while (!left.empty()) {
        const Bridge bridge = next_bridge(outline, left, normal);
        const auto hole = left.begin() + static_cast<std::ptrdiff_t>(bridge.hole);
        const auto from = outline.begin() + static_cast<std::ptrdiff_t>(bridge.from);
        Ring detour = std::move(hole->ring);
        left.erase(hole);
        for (Hole& other : left) {
            other.note_new_corners(detour);
        }
        std::rotate(detour.begin(), detour.begin() + static_cast<std::ptrdiff_t>(bridge.to), detour.end());
        detour.push_back(detour.front());
        if (area_vector_of(detour).dot(normal) > 0) {
            std::ranges::reverse(detour);
        }
        detour.push_back(*from);
        outline.insert(from + 1, detour.begin(), detour.end());
    }
    return outline;
}

}  // namespace raykiln::io::assimp

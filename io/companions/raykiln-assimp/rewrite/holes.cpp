#include "rewrite/holes.h"

#include <algorithm>
#include <limits>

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

}  // namespace

Ring joined_with_holes(Ring outline, std::vector<Ring> holes) {
    const V3d normal = area_vector_of(outline);
    while (!holes.empty()) {
        // The shortest bridge that crosses nothing, from the outline to any hole.
        double shortest = std::numeric_limits<double>::infinity();
        auto hole = holes.begin();
        std::ptrdiff_t from = 0;
        std::ptrdiff_t to = 0;
        for (auto other = holes.begin(); other != holes.end(); ++other) {
            for (std::size_t j = 0; j < other->size(); ++j) {
                for (std::size_t i = 0; i < outline.size(); ++i) {
                    const V3d& a = outline[i].position;
                    const V3d& b = (*other)[j].position;
                    const auto is_crossed = [&](const Ring& ring) {
                        return crosses_ring(a, b, ring, normal);
                    };
                    if ((b - a).length2() < shortest && looks_at(outline, i, b, normal) &&
                        !is_crossed(outline) && std::ranges::none_of(holes, is_crossed)) {
                        shortest = (b - a).length2();
                        hole = other;
                        from = static_cast<std::ptrdiff_t>(i);
                        to = static_cast<std::ptrdiff_t>(j);
                    }
                }
            }
        }
        Ring detour = *hole;
        std::rotate(detour.begin(), detour.begin() + to, detour.end());
        detour.push_back(detour.front());
        if (area_vector_of(detour).dot(normal) > 0) {
            std::ranges::reverse(detour);
        }
        detour.push_back(*(outline.begin() + from));
        outline.insert(outline.begin() + from + 1, detour.begin(), detour.end());
        holes.erase(hole);
    }
    return outline;
}

}  // namespace raykiln::io::assimp

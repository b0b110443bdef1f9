#include "formats/quake/map/line_tracer.h"

#include <algorithm>

#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::io::quake {

std::optional<LineTracer::Hit> LineTracer::trace(const V3f& from, const V3f& to, bool stops_at_lava) {
    const V3f line = to - from;
    ++steps_;
    pending_.assign(1, {world_.models[0].root, bsp_none, 0, 1});
    while (!pending_.empty() && !is_exhausted()) {
        Segment segment = pending_.back();
        pending_.pop_back();
        for (; segment.link >= 0; ++steps_) {
            const BspNode& node = world_.nodes[segment.link];
            const BspPlane& plane = world_.planes[node.plane];
            const float height = plane.normal.dot(from) - plane.distance;
            const float climb = plane.normal.dot(line);
            const bool starts_behind = height + segment.start * climb < 0;
            if (starts_behind != (height + segment.end * climb < 0)) {
                const float crossing = std::max(segment.start, std::min(segment.end, -height / climb));
                pending_.push_back({node.children[starts_behind ? 0 : 1],
                                    static_cast<std::uint32_t>(segment.link), crossing, segment.end});
                segment.end = crossing;
            }
            segment.link = node.children[starts_behind ? 1 : 0];
        }
        const BspContents contents = world_.leaves[~segment.link].contents;
        if (contents == BspContents::solid || contents == BspContents::sky ||
            (stops_at_lava && contents == BspContents::lava)) {
            return Hit{from + line * segment.start, contents, segment.entered_by};
        }
    }
    return std::nullopt;
}

bool LineTracer::is_solid(const V3f& point, std::uint32_t model) {
    std::int32_t link = world_.models[model].root;
    for (; link >= 0; ++steps_) {
        const BspNode& node = world_.nodes[link];
        const BspPlane& plane = world_.planes[node.plane];
        link = node.children[V3d(plane.normal).dot(V3d(point)) >= plane.distance ? 0 : 1];
    }
    return world_.leaves[~link].contents == BspContents::solid;
}

const BspFace* LineTracer::face_at(const Hit& hit, const V3f& direction) {
    const BspRange range = hit.node == bsp_none ? BspRange{} : world_.nodes[hit.node].faces;
    for (std::uint32_t i = 0; i < range.count; ++i) {
        const BspFace& face = world_.faces[range.first + i];
        const V3f normal = normal_of(world_, face);
        const std::span<const V3f> corners = corners_of(world_, face);
        bool is_inside = corners.size() >= 3 && normal.dot(direction) < 0;
        ++steps_;
        for (std::size_t k = 0; is_inside && k < corners.size(); ++k, ++steps_) {
            const V3f& previous = corners[k == 0 ? corners.size() - 1 : k - 1];
            is_inside = (corners[k] - previous).cross(hit.point - previous).dot(normal) >= 0;
        }
        if (is_inside) {
            return &face;
        }
    }
    return nullptr;
}

}  // namespace raykiln::io::quake

#include "builder/references.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "builder/parallel.h"
#include "tree.h"
#include "triangle.h"

namespace raykiln::accel::builder {
namespace {

std::optional<Box> face_box(const MeshView& mesh, std::size_t face, const Vec3& centre) {
    if (!can_be_hit(triangle_of(mesh, face))) {
        return std::nullopt;
    }
    const Box box = corner_box(mesh, face);
    if (centre == Vec3{}) {
        return box;
    }
    return round_outwards({box.lower - to_float4(centre), box.upper - to_float4(centre)});
}

std::optional<Box> instance_box(const Box3d& bounds, const Vec3& centre) {
    const auto relative = [&](const Vec3d& p) { return round_to_float4(vec::minus(p, vec::widen(centre))); };
    const Box box{relative(bounds.lower), relative(bounds.upper)};
    return box.empty() ? std::nullopt : std::optional(round_outwards(box));
}

template <class Value>
float median_over(const std::vector<Box>& boxes, const Value& value) {
    std::vector<float> values(boxes.size());
    std::ranges::transform(boxes, values.begin(), value);
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle + 0.0F;  // Either zero may be the median; this makes it positive.
}

/// Works with medians over a sample, so that a few distant primitives change nothing.
template <class BoxOf>
Vec3 centre_of(std::size_t count, const BoxOf& box_of) {
    constexpr std::size_t samples = 127;
    // Nearer than this many times its own spread, geometry loses too few bits to be worth moving.
    constexpr float far_away = 8;
    std::vector<Box> boxes;
    const std::size_t stride = count / samples + 1;
    for (std::size_t begin = 0; begin < count; begin += stride) {
        for (std::size_t i = begin; i < std::min(count, begin + stride); ++i) {
            if (const std::optional<Box> box = box_of(i)) {
                boxes.push_back(*box);
                break;
            }
        }
    }
    if (boxes.empty()) {
        return {};
    }
    Vec3 middle{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        middle[axis] = median_over(boxes, [&](const Box& box) { return box.centroid()[axis] / 2; });
    }
    const Float4 point = to_float4(middle);
    const float spread = median_over(boxes, [&](const Box& box) {
        return Box{box.lower - point, box.upper - point}.magnitude();
    });
    return largest_of_three(abs(point)) > far_away * spread ? middle : Vec3{};
}

/// Brings the radius to about 2^40, where a billion areas still sum to less than the largest float.
float build_scale(float radius) {
    constexpr int target_exponent = 40;
    constexpr int largest_exponent = 120;
    return radius > 0 ? std::ldexp(1.0F, std::min(target_exponent - std::ilogb(radius), largest_exponent))
                      : 1;
}

Box scale_outwards(const Box& box, float scale) {
    const Box product = rescale(box, scale);
    return scale >= 1 ? product : round_outwards(product);  // Only scaling down can lose bits.
}

template <class BoxOf>
References gather_references(std::size_t count, const Vec3& centre, std::size_t spare_room,
                             const BoxOf& box_of) {
    require_room_for_blocks(count / leaf_width);
    References result;
    result.centre = centre;
    result.items = HugeArray<Reference>(count + spare_room);
    result.scratch = HugeArray<Reference>(count + spare_room);

    struct Chunk {
        Box bounds;
        std::size_t count = 0;
        std::size_t destination = 0;
    };
    std::vector<Chunk> chunks(chunk_count(count));
    for_each_chunk(count, [&](std::size_t index, std::size_t begin, std::size_t end) {
        Chunk chunk;
        for (std::size_t i = begin; i < end; ++i) {
            if (const std::optional<Box> box = box_of(i)) {
                result.scratch[begin + chunk.count++] = Reference(*box, static_cast<std::uint32_t>(i));
                chunk.bounds.extend(*box);
            }
        }
        chunks[index] = chunk;
    });
    Box bounds;
    for (Chunk& chunk : chunks) {
        chunk.destination = result.count;
        result.count += chunk.count;
        bounds.extend(chunk.bounds);
    }
    if (result.count == 0) {
        return result;
    }

    result.radius = bounds.magnitude();
    result.scale = build_scale(result.radius);
    for_each_chunk(count, [&](std::size_t index, std::size_t begin, std::size_t /*end*/) {
        const Chunk chunk = chunks[index];
        const float scale = result.scale;
        std::transform(&result.scratch[begin], &result.scratch[begin] + chunk.count,
                       result.items.data() + chunk.destination, [scale](const Reference& reference) {
                           return Reference(scale_outwards(reference.box(), scale), reference.id());
                       });
    });
    return result;
}

}  // namespace

Vec3 choose_centre(const MeshView& mesh) {
    return centre_of(mesh.face_count(), [&](std::size_t face) { return face_box(mesh, face, {}); });
}

Vec3 choose_centre(std::span<const Box3d> instances) {
    return centre_of(instances.size(), [&](std::size_t i) { return instance_box(instances[i], {}); });
}

References make_references(const MeshView& mesh, const Vec3& centre, std::size_t spare_room) {
    return gather_references(mesh.face_count(), centre, spare_room,
                             [&](std::size_t face) { return face_box(mesh, face, centre); });
}

References make_references(std::span<const Box3d> instances, const Vec3& centre) {
    return gather_references(instances.size(), centre, 0,
                             [&](std::size_t i) { return instance_box(instances[i], centre); });
}

}  // namespace raykiln::accel::builder

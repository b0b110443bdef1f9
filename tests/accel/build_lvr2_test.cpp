// The export to lvr2's layout, read as a program would that knows only the arrays.

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "raykiln/accel/lvr2.h"
#include "samples.h"
#include "support/catch.h"

namespace raykiln::accel::test {
namespace {

constexpr std::uint32_t leaf_bit = 0x80000000;

std::span<const std::uint32_t> faces_of_leaf(const Lvr2Tree& tree, const std::uint32_t* words) {
    return std::span(tree.triangle_index_list).subspan(words[3], words[0] - leaf_bit);
}

/// Where a ray meets a record, or infinity.
float distance_to_record(const float* record, const Ray& ray) {
    const auto along = [&](std::size_t plane, const Vec3& v) {
        return record[4 * plane] * v[0] + record[4 * plane + 1] * v[1] + record[4 * plane + 2] * v[2];
    };
    const float t = (record[3] - along(0, ray.origin)) / along(0, ray.direction);
    const Vec3 point = rounded(widened(ray.origin) + t * widened(ray.direction));
    const bool inside =
        along(1, point) >= record[7] && along(2, point) >= record[11] && along(3, point) >= record[15];
    return t > 0 && inside ? t : Hit{}.t;
}

bool meets_limits(const float* limits, const Ray& ray, float far) {
    float near = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float a = (limits[2 * axis] - ray.origin[axis]) / ray.direction[axis];
        const float b = (limits[2 * axis + 1] - ray.origin[axis]) / ray.direction[axis];
        near = std::max(near, std::min(a, b));
        far = std::min(far, std::max(a, b));
    }
    return near <= far;
}

/// Its stack has the documented size, and throws if that is too small.
Hit traverse_arrays(const Lvr2Tree& tree, const Ray& ray) {
    Hit hit;
    std::vector<std::size_t> stack(tree.max_depth + 1);
    for (std::size_t size = 1; size > 0;) {
        const std::size_t node = stack[--size];
        const std::uint32_t* words = &tree.indexes_or_trilists.at(4 * node);
        if (!meets_limits(&tree.limits.at(6 * node), ray, hit.t)) {
            continue;
        }
        if (words[0] < leaf_bit) {
            stack.at(size++) = words[1];
            stack.at(size++) = words[2];
            continue;
        }
        for (const std::uint32_t face : faces_of_leaf(tree, words)) {
            if (const float t = distance_to_record(&tree.intersection_data.at(std::size_t{16} * face), ray);
                t < hit.t) {
                hit = {.t = t, .face = face};
            }
        }
    }
    return hit;
}

/// Walks the nodes depth first, and counts those that break the layout or whose limits are not tight.
struct LayoutWalk {
    const Lvr2Tree& tree;
    const Shape& shape;
    std::size_t nodes = 0;
    std::size_t entries = 0;
    std::size_t depth = 0;
    std::size_t faults = 0;

    void visit(std::size_t node, std::size_t level) {
        depth = std::max(depth, level);
        const std::size_t first_entry = entries;
        const std::uint32_t* words = &tree.indexes_or_trilists.at(4 * node);
        bool sound = node == nodes++;
        if (words[0] < leaf_bit) {
            sound = sound && words[0] == 0 && words[3] == 0;
            visit(words[1], level + 1);
            visit(words[2], level + 1);
        } else {
            sound = sound && words[1] == 0 && words[2] == 0 && words[3] == entries;
            entries += faces_of_leaf(tree, words).size();
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            std::vector<float> coordinates;
            for (std::size_t i = 3 * first_entry; i < 3 * entries; ++i) {
                const std::size_t face = tree.triangle_index_list.at(i / 3);
                coordinates.push_back(
                    shape.positions[std::size_t{3} * shape.indices[3 * face + i % 3] + axis]);
            }
            const auto [least, greatest] = std::ranges::minmax(coordinates);
            sound = sound && tree.limits.at(6 * node + 2 * axis) == least &&
                    tree.limits.at(6 * node + 2 * axis + 1) == greatest;
        }
        faults += sound ? 0 : 1;
    }
};

/// A soup with faces that cannot be hit among the others.
Shape soup_with_gaps(std::size_t faces, Random& random) {
    Shape shape;
    shape.add_face({0, 0, 0}, {1, 1, 1}, {2, 2, 2});
    shape.append(soup(faces, random));
    shape.add_face({0, 0, 0}, {1, 0, 0}, {0, std::numeric_limits<double>::quiet_NaN(), 0});
    shape.append(sphere({}, 0.5, 8));
    return shape;
}

}  // namespace

TEST_CASE("One triangle exports as in lvr2", "[lvr2]") {
    const Lvr2Tree tree =
        export_lvr2(std::vector<float>{0, 0, 2, 1, 0, 2, 0, 1, 2}, std::vector<std::uint32_t>{0, 1, 2});
    constexpr float s = -0.70710677F;
    CHECK(tree.limits == std::vector<float>{0, 1, 0, 1, 2, 2});
    CHECK(tree.indexes_or_trilists == std::vector<std::uint32_t>{0x80000001, 0, 0, 0});
    CHECK(tree.triangle_index_list == std::vector<std::uint32_t>{0});
    CHECK(tree.intersection_data == std::vector<float>{0, 0, 1, 2, 0, 1, 0, 0, s, s, 0, s, 1, 0, 0, 0});
    CHECK(tree.max_depth == 0);
}

TEST_CASE("An export of nothing is one empty leaf, and one of a bad mesh is refused", "[lvr2]") {
    const Lvr2Tree tree = export_lvr2({}, {});
    CHECK(tree.indexes_or_trilists == std::vector<std::uint32_t>{leaf_bit, 0, 0, 0});
    CHECK(tree.limits == std::vector<float>(6));
    CHECK_THROWS_AS(export_lvr2(std::vector<float>(9), std::vector<std::uint32_t>{0, 1, 3}),
                    std::invalid_argument);
}

TEST_CASE("Exported nodes are numbered depth first, and hold each face once", "[lvr2]") {
    Random random(4);
    const Shape shape = soup_with_gaps(GENERATE(0, 3000), random);
    const Lvr2Tree tree = export_lvr2(shape.positions, shape.indices);
    LayoutWalk walk{tree, shape};
    walk.visit(0, 0);
    CHECK(walk.faults == 0);
    CHECK(walk.depth == tree.max_depth);
    CHECK(6 * walk.nodes == tree.limits.size());
    CHECK(4 * walk.nodes == tree.indexes_or_trilists.size());
    CHECK(walk.entries == tree.triangle_index_list.size());
    CHECK(16 * shape.faces() == tree.intersection_data.size());

    std::vector<std::uint32_t> expected;
    for (const PlacedFace& face : make_world(shape).faces) {
        expected.push_back(face.face);
    }
    std::vector<std::uint32_t> listed = tree.triangle_index_list;
    std::ranges::sort(listed);
    CHECK(listed == expected);
}

TEST_CASE("A traversal of the exported arrays agrees with brute force", "[lvr2]") {
    Random random(5);
    const Shape shape = soup_with_gaps(1000, random);
    const Lvr2Tree tree = export_lvr2(shape.positions, shape.indices);
    const World world = make_world(shape);
    std::size_t hits = 0;
    std::size_t wrong = 0;
    std::size_t placeholder_hits = 0;
    for (int i = 0; i < 2000; ++i) {
        const Vector origin = 3 * random.in_cube();
        const Ray ray = ray_towards(origin, 1.5 * random.in_cube());
        const std::vector<Crossing> all = crossings(world.faces, ray);
        const auto nearest = std::ranges::min_element(all, {}, &Crossing::t);
        const Hit hit = traverse_arrays(tree, ray);
        const bool right =
            all.empty() ? !hit : hit.face == nearest->face->face && std::abs(hit.t - nearest->t) < 1e-4;
        hits += hit ? 1 : 0;
        wrong += right ? 0 : 1;
        placeholder_hits += std::isfinite(distance_to_record(tree.intersection_data.data(), ray)) ? 1 : 0;
    }
    CHECK(wrong == 0);
    CHECK(placeholder_hits == 0);
    CHECK(hits > 500);
    CHECK(hits < 1900);
}

}  // namespace raykiln::accel::test

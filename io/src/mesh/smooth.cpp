#include "mesh/smooth.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

namespace raykiln::io {
namespace {

/// Weighted by angle, so that it does not matter how a face is cut up (Thürmer and Wüthrich 1998, "Computing
/// vertex normals from polygonal facets").
std::vector<V3f> sums_of_face_normals(const Mesh& mesh) {
    std::vector<V3f> sums(mesh.positions.size(), V3f(0));
    for (const Triangle& triangle : mesh.triangles) {
        for (std::size_t i = 0; i < 3; ++i) {
            const V3d corner(mesh.positions[triangle[i]]);
            const V3d a = V3d(mesh.positions[triangle[(i + 1) % 3]]) - corner;
            const V3d b = V3d(mesh.positions[triangle[(i + 2) % 3]]) - corner;
            const V3d normal = a.cross(b);
            sums[triangle[i]] += V3f(normal.normalized() * std::atan2(normal.length(), a.dot(b)));
        }
    }
    return sums;
}

}  // namespace

void smooth_normals(Mesh& mesh, std::vector<SmoothVertex> vertices, double crease_degrees) {
    if (vertices.empty()) {
        return;
    }
    constexpr std::size_t most_compared = 256;  // Each with each, so a larger fan is only taken whole.
    const bool has_creases = crease_degrees < 180;
    const double least_cosine = has_creases ? std::cos(crease_degrees * std::numbers::pi / 180) : -2;
    const std::vector<V3f> sums = sums_of_face_normals(mesh);
    mesh.normals.resize(mesh.positions.size(), V3f(0, 1, 0));
    std::stable_sort(vertices.begin(), vertices.end(),
                     [](const SmoothVertex& a, const SmoothVertex& b) { return a.key < b.key; });
    for (auto first = vertices.begin(); first != vertices.end();) {
        const auto last =
            std::find_if(first, vertices.end(), [&](const SmoothVertex& v) { return v.key != first->key; });
        const std::span<const SmoothVertex> fan(first, last);
        V3f whole(0);
        for (const SmoothVertex& member : fan) {
            whole += sums[member.vertex];
        }
        for (const SmoothVertex& member : fan) {
            const V3f own = sums[member.vertex].normalized();
            const auto joins = [&](const V3f& sum) { return sum.normalized().dot(own) >= least_cosine; };
            V3f normal(0);
            if (!has_creases || fan.size() > most_compared) {
                normal = joins(whole) ? whole : own;
            } else {
                for (const SmoothVertex& other : fan) {
                    normal += joins(sums[other.vertex]) ? sums[other.vertex] : V3f(0);
                }
            }
            // The two sides of a sheet cancel.
            constexpr float least_length = 1e-4F;
            normal = normal.length() > least_length ? normal.normalized() : own;
            mesh.normals[member.vertex] = normal == V3f(0) ? V3f(0, 1, 0) : normal;
        }
        first = last;
    }
}

}  // namespace raykiln::io

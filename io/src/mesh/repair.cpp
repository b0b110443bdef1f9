#include "mesh/repair.h"

#include <algorithm>

namespace raykiln::io {
namespace {

std::size_t drop_faces_out_of_range(Mesh& mesh) {
    if (std::all_of(mesh.positions.begin(), mesh.positions.end(), is_within_range<float>)) {
        return 0;
    }
    const std::size_t count = mesh.triangles.size();
    std::size_t kept = 0;
    for (std::size_t face = 0; face < count; ++face) {
        if (are_within_range(mesh.positions, mesh.triangles[face])) {
            mesh.triangles[kept] = mesh.triangles[face];
            mesh.materials[kept++] = mesh.materials[face];
        }
    }
    mesh.triangles.resize(kept);
    mesh.materials.resize(kept);
    for (V3f& position : mesh.positions) {
        position = is_within_range(position) ? position : V3f(0);
    }
    return count - kept;
}

/// Returns how many of the repaired normals belong to a face.
std::size_t repair_normals(Mesh& mesh) {
    constexpr double extreme_length = 1e6;  // Far from where products of a few lengths leave a float's range.
    std::vector<bool> broken(mesh.normals.size());
    for (std::size_t vertex = 0; vertex < mesh.normals.size(); ++vertex) {
        const V3d normal(mesh.normals[vertex]);
        const double length = normal.length();
        broken[vertex] = length == 0 || !std::isfinite(length);
        if (length > extreme_length || length < 1 / extreme_length) {
            mesh.normals[vertex] = V3f(normal.normalized());
        }
    }
    if (std::find(broken.begin(), broken.end(), true) == broken.end()) {
        return 0;
    }

    std::vector<V3d> sums(broken.size(), V3d(0));
    std::vector<bool> used(broken.size());
    for (const auto& [a, b, c] : mesh.triangles) {
        const V3d corner(mesh.positions[a]);
        const V3d area_normal = (V3d(mesh.positions[b]) - corner).cross(V3d(mesh.positions[c]) - corner);
        for (const std::uint32_t vertex : {a, b, c}) {
            sums[vertex] += area_normal;
            used[vertex] = true;
        }
    }
    std::size_t repaired = 0;
    for (std::size_t vertex = 0; vertex < broken.size(); ++vertex) {
        if (broken[vertex]) {
            mesh.normals[vertex] = sums[vertex] == V3d(0) ? V3f(0, 1, 0) : V3f(sums[vertex].normalized());
            repaired += used[vertex] ? 1 : 0;
        }
    }
    return repaired;
}

std::size_t repair_uvs(std::vector<V2f>& uvs) {
    std::size_t repaired = 0;
    for (V2f& uv : uvs) {
        if (!is_within_range(V3f(uv.x, uv.y, 0))) {
            uv = V2f(0);
            ++repaired;
        }
    }
    return repaired;
}

std::size_t repair_colors(Mesh& mesh) {
    std::size_t repaired = 0;
    for (Rgba& color : mesh.colors) {
        const Rgba original = color;
        for (int i = 0; i < 4; ++i) {
            color[i] = std::isnan(color[i]) ? 1 : std::clamp(color[i], 0.0F, 1.0F);
        }
        repaired += color != original ? 1 : 0;
    }
    return repaired;
}

bool drop_broken_tangents(Mesh& mesh) {
    const bool are_sound = std::all_of(mesh.tangents.begin(), mesh.tangents.end(), [](const V4f& t) {
        return std::isnormal(V3f(t.x, t.y, t.z).length2()) && std::isnormal(t.w);
    });
    if (!are_sound) {
        mesh.tangents.clear();
    }
    return !are_sound;
}

}  // namespace

void repair_mesh(Mesh& mesh, Report& report) {
    report.warn(dropped_face_warning, drop_faces_out_of_range(mesh));
    report.warn("repaired a normal that is zero or not finite", repair_normals(mesh));
    report.warn("zeroed texture coordinates that are not finite or are beyond 1e18",
                repair_uvs(mesh.uvs) + repair_uvs(mesh.second_uvs));
    report.warn("clamped a vertex colour to the range from 0 to 1", repair_colors(mesh));
    report.warn("ignored the tangents of a mesh, because some are zero or not finite",
                drop_broken_tangents(mesh) ? 1 : 0);
}

}  // namespace raykiln::io

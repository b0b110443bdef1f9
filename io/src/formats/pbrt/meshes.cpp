#include "formats/pbrt/meshes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "byte_reader.h"
#include "files/input_file.h"
#include "formats/pbrt/tessellation.h"
#include "formats/ply/contents.h"
#include "mesh/local_origin.h"
#include "mesh/loop_subdivision.h"
#include "mesh/triangulate.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::pbrt {
namespace {

constexpr int max_subdivision_levels = 10;
/// The patches of one mesh get fewer steps where they would have more cells than this.
constexpr double usual_patch_cells = 1 << 16;

template <class Vector>
std::vector<Vector> vectors_of(const Entity& shape, std::string_view name,
                               std::optional<std::size_t> count = {}) {
    constexpr std::size_t dimensions = Vector::dimensions();
    const std::span<const double> numbers =
        count ? shape.tuple(name, *count * dimensions) : shape.numbers(name, dimensions);
    std::vector<Vector> vectors(numbers.size() / dimensions);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        vectors[i / dimensions][static_cast<int>(i % dimensions)] =
            static_cast<typename Vector::BaseType>(numbers[i]);
    }
    return vectors;
}

/// A mesh without faces.
LocalMesh read_vertices(const Entity& shape) {
    LocalPoints local = to_local_points(vectors_of<V3d>(shape, "P"));
    const std::size_t count = local.points.size();
    if (count == 0) {
        shape.place.fail(fmt::format("a {} needs the points \"P\"", shape.type));
    }
    shape.ignore({"faceIndices", "shadowalpha"});
    return {{.positions = std::move(local.points),
             .normals = vectors_of<V3f>(shape, "N", count),
             .uvs = vectors_of<V2f>(shape, shape.spelling({"uv", "st"}), count)},
            local.origin};
}

template <std::size_t corners>
std::vector<std::array<std::uint32_t, corners>> read_faces(const Entity& shape, std::size_t vertices) {
    const std::span<const double> indices = shape.numbers("indices", corners);
    if (indices.empty() && vertices != corners) {
        shape.place.fail(
            fmt::format("a {} needs \"indices\", unless it has just {} points", shape.type, corners));
    }
    std::vector<std::array<std::uint32_t, corners>> faces(std::max<std::size_t>(indices.size() / corners, 1));
    std::iota(faces[0].begin(), faces[0].end(), 0U);
    for (std::size_t i = 0; i < indices.size(); ++i) {
        if (!(indices[i] >= 0 && indices[i] < static_cast<double>(vertices))) {
            shape.find("indices")->fail(
                fmt::format("has the number {}, but there are {} points", indices[i], vertices));
        }
        faces[i / corners][i % corners] = static_cast<std::uint32_t>(indices[i]);
    }
    return faces;
}

template <class T>
std::array<T, 4> patch_values(const std::vector<T>& values, const std::array<std::uint32_t, 4>& face) {
    return {values[face[0]], values[face[1]], values[face[2]], values[face[3]]};
}

}  // namespace

LocalMesh read_triangle_mesh(const Entity& shape) {
    LocalMesh local = read_vertices(shape);
    local.mesh.triangles = read_faces<3>(shape, local.mesh.positions.size());
    for (const V3f& tangent : vectors_of<V3f>(shape, "S", local.mesh.positions.size())) {
        local.mesh.tangents.emplace_back(tangent.x, tangent.y, tangent.z, 1.0F);
    }
    return local;
}

LocalMesh read_loop_surface(const Entity& shape, TriangleBudget& budget) {
    LocalMesh local = read_triangle_mesh(shape);
    const int levels = shape.integer(shape.spelling({"levels", "nlevels"}), 3, 0, max_subdivision_levels);
    shape.ignore({"scheme"});
    budget.take(local.mesh.triangles.size() << (2 * levels), shape.place);
    local.mesh = subdivide_loop(std::move(local.mesh), levels);
    return local;
}

/// All the patches get the same steps, so that no crack opens between them.
LocalMesh read_bilinear_mesh(const Entity& shape, bool is_textured, TriangleBudget& budget) {
    const LocalMesh vertices = read_vertices(shape);
    const Mesh& given = vertices.mesh;
    std::vector<BilinearPatch> patches;
    int steps = 1;
    for (const std::array<std::uint32_t, 4>& face : read_faces<4>(shape, given.positions.size())) {
        BilinearPatch& patch = patches.emplace_back(BilinearPatch{patch_values(given.positions, face)});
        if (!given.normals.empty()) {
            patch.normals = patch_values(given.normals, face);
        }
        if (!given.uvs.empty()) {
            patch.uvs = patch_values(given.uvs, face);
        }
        steps = std::max(steps, patch.steps(is_textured));
    }
    const double cells = std::min(usual_patch_cells, static_cast<double>(budget.left()) / 512);
    steps = std::clamp(static_cast<int>(std::sqrt(cells / static_cast<double>(patches.size()))), 1, steps);
    budget.take(2 * patches.size() * steps * steps, shape.place);
    LocalMesh local{.origin = vertices.origin};
    for (const BilinearPatch& patch : patches) {
        patch.append_to(local.mesh, steps);
    }
    return local;
}

LocalMesh read_height_field(const Entity& shape) {
    const std::uint32_t columns = shape.integer("nu", 2, 2, max_image_side);
    const std::uint32_t rows = shape.integer("nv", 2, 2, max_image_side);
    const std::span<const double> heights = shape.tuple("Pz", std::size_t{columns} * rows);
    if (heights.empty()) {
        shape.place.fail("a heightfield needs the heights \"Pz\"");
    }
    Mesh mesh;
    for (std::uint32_t i = 0; i < heights.size(); ++i) {
        const Imath::Vec2<std::uint32_t> cell(i % columns, i / columns);
        const V2f uv = mesh.uvs.emplace_back(
            V2f(cell) / V2f(static_cast<float>(columns - 1), static_cast<float>(rows - 1)));
        mesh.positions.emplace_back(uv.x, uv.y, heights[i]);
        if (cell.x + 1 < columns && cell.y + 1 < rows) {
            mesh.triangles.insert(mesh.triangles.end(),
                                  {{i, i + 1, i + columns + 1}, {i, i + columns + 1, i + columns}});
        }
    }
    return {std::move(mesh)};
}

LocalMesh read_ply_mesh(Report& report) {
    const std::string bytes = read_whole_file(report);
    try {
        ply::Contents contents = ply::read_contents(bytes, report);
        Mesh& mesh = contents.vertices;
        mesh.colors.clear();
        std::span<const std::uint32_t> rest = contents.faces.corners;
        for (std::size_t face = 0; face < contents.faces.sizes.size() && !contents.are_lines; ++face) {
            add_polygon(mesh, rest.first(contents.faces.sizes[face]), 0, report);
            rest = rest.subspan(contents.faces.sizes[face]);
        }
        report.warn("it has no faces", mesh.triangles.empty() ? 1 : 0);
        return {std::move(mesh), contents.origin};
    } catch (const FormatError& error) {
        report.fail_at(error.offset(), error.what());
    }
}

void orient_faces(Mesh& mesh, bool is_reversed) {
    for (Triangle& triangle : mesh.triangles) {
        const auto [a, b, c] = triangle;
        const bool disagrees =
            !mesh.normals.empty() && (mesh.positions[b] - mesh.positions[a])
                                             .cross(mesh.positions[c] - mesh.positions[a])
                                             .dot(mesh.normals[a] + mesh.normals[b] + mesh.normals[c]) < 0;
        if (disagrees != is_reversed) {
            triangle = {a, c, b};
        }
    }
    for (std::size_t i = 0; is_reversed && i < mesh.normals.size(); ++i) {
        mesh.normals[i].negate();
    }
}

void give_default_uvs(Mesh& mesh) {
    const auto spread = [&](auto& of_vertices) {
        const auto shared = std::exchange(of_vertices, {});
        for (std::size_t i = 0; !shared.empty() && i < 3 * mesh.triangles.size(); ++i) {
            of_vertices.push_back(shared[mesh.triangles[i / 3][i % 3]]);
        }
    };
    spread(mesh.positions);
    spread(mesh.normals);
    spread(mesh.tangents);
    for (Triangle& triangle : mesh.triangles) {
        std::iota(triangle.begin(), triangle.end(), static_cast<std::uint32_t>(mesh.uvs.size()));
        mesh.uvs.insert(mesh.uvs.end(), {{0, 0}, {1, 0}, {1, 1}});
    }
}

}  // namespace raykiln::io::pbrt

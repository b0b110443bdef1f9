#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/walk.h"
#include "raykiln/scene/placement.h"

namespace raykiln {
namespace {

/// The normal, as long as the triangle's area.
V3d area_vector(const Mesh& mesh, const Triangle& triangle) {
    const V3d corner(mesh.positions[triangle[0]]);
    return (V3d(mesh.positions[triangle[1]]) - corner).cross(V3d(mesh.positions[triangle[2]]) - corner) / 2;
}

/// The cofactor matrix of a transform, which is what moves area vectors.
class Cofactors {
public:
    explicit Cofactors(const M44d& m) {
        const V3d x{m[0][0], m[0][1], m[0][2]};
        const V3d y{m[1][0], m[1][1], m[1][2]};
        const V3d z{m[2][0], m[2][1], m[2][2]};
        rows_ = {y.cross(z), z.cross(x), x.cross(y)};
    }

    [[nodiscard]] double area(const V3d& v) const {
        return (v.x * rows_[0] + v.y * rows_[1] + v.z * rows_[2]).length();
    }

    /// The factor on every area, if the transform keeps angles.
    [[nodiscard]] std::optional<double> even_factor() const {
        constexpr double tolerance = 1e-6;  // A few roundings of a rotation that was stored in floats.
        const double square = (rows_[0].length2() + rows_[1].length2() + rows_[2].length2()) / 3;
        for (std::size_t i = 0; i < 3; ++i) {
            if (std::abs(rows_[i].length2() - square) > tolerance * square ||
                std::abs(rows_[i].dot(rows_[(i + 1) % 3])) > tolerance * square) {
                return std::nullopt;
            }
        }
        return std::sqrt(square);
    }

private:
    std::array<V3d, 3> rows_;
};

/// The area vectors of a mesh, with those that share a cell of a cube map added up. Nearly parallel vectors
/// add almost as their lengths do, under any transform: the error is of second order in the cell's angle.
std::vector<V3d> merged_area_vectors(const Mesh& mesh) {
    constexpr std::size_t side = 96;
    const auto cell = [](double slope) {
        return std::min(static_cast<std::size_t>((slope + 1) / 2 * side), side - 1);
    };
    std::vector<V3d> sums(3 * side * side, V3d(0));
    for (const Triangle& triangle : mesh.triangles) {
        const V3d v = area_vector(mesh, triangle);
        const V3d size{std::abs(v.x), std::abs(v.y), std::abs(v.z)};
        const int axis = static_cast<int>(Box3d(V3d(0), size).majorAxis());
        if (size[axis] > 0) {
            const std::size_t row = static_cast<std::size_t>(axis) * side + cell(v[(axis + 1) % 3] / v[axis]);
            sums[row * side + cell(v[(axis + 2) % 3] / v[axis])] += v[axis] < 0 ? -v : v;
        }
    }
    std::erase(sums, V3d(0));
    sums.shrink_to_fit();
    return sums;
}

/// Measures one mesh under one transform after another.
class MeshArea {
public:
    explicit MeshArea(const Mesh& mesh) : mesh_(mesh), own_area_(exact(Cofactors(M44d{}))) {}

    double under(const Cofactors& transform) {
        if (const std::optional<double> factor = transform.even_factor()) {
            return *factor * own_area_;
        }
        if (measured_triangles_ < exact_budget) {
            measured_triangles_ += mesh_.triangles.size();
            return exact(transform);
        }
        if (!merged_) {
            merged_ = merged_area_vectors(mesh_);
        }
        double area = 0;
        for (const V3d& v : *merged_) {
            area += transform.area(v);
        }
        return area;
    }

private:
    /// Triangles to measure one by one under uneven scales: about a tenth of a second's worth.
    static constexpr std::size_t exact_budget = 10'000'000;

    [[nodiscard]] double exact(const Cofactors& transform) const {
        double area = 0;
        for (const Triangle& triangle : mesh_.triangles) {
            area += transform.area(area_vector(mesh_, triangle));
        }
        return area;
    }

    const Mesh& mesh_;
    double own_area_;
    std::size_t measured_triangles_ = 0;
    std::optional<std::vector<V3d>> merged_;
};

}  // namespace

double placed_area(const Scene& scene) {
    std::ranges::for_each(scene.meshes, check_triangles);
    std::vector<MeshArea> meshes(scene.meshes.begin(), scene.meshes.end());
    double area = 0;
    for_each_placed_mesh(scene, [&](const MeshInstance& instance) {
        const auto& [mesh, world_from_mesh, movable] = instance;
        area += meshes[mesh].under(Cofactors(world_from_mesh));
    });
    return area;
}

}  // namespace raykiln

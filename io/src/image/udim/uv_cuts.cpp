#include "image/udim/uv_cuts.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <type_traits>

namespace raykiln::io {
namespace {

double snapped_to_whole(double value, double tolerance) {
    const double whole = std::round(value);
    return std::abs(value - whole) <= tolerance ? whole : value;
}

/// An edge in space, whichever vertices stand at its ends. Triangles on both sides agree on its direction.
struct SpatialEdge {
    using Bits = std::array<std::uint32_t, 3>;

    SpatialEdge(const Mesh& mesh, std::uint32_t a, std::uint32_t b) : from(a), to(b) {
        const auto bits = [&](std::uint32_t vertex) {
            const V3f p = mesh.positions[vertex] + V3f(0);  // Makes -0 into 0.
            return std::bit_cast<Bits>(std::array{p.x, p.y, p.z});
        };
        key = {bits(a), bits(b)};
        if (key[1] < key[0]) {
            std::swap(key[0], key[1]);
            std::swap(from, to);
        }
    }

    std::uint32_t from;
    std::uint32_t to;
    std::array<Bits, 2> key{};
};

std::uint32_t add_vertex_on_edge(Mesh& mesh, const SpatialEdge& edge, double t) {
    const auto add_blend = [&]<class Vector>(std::vector<Vector>& values, bool as_directions) {
        if (values.empty()) {
            return;
        }
        Vector from = values[edge.from];
        Vector to = values[edge.to];
        if constexpr (std::is_same_v<Vector, V3f>) {
            from = as_directions ? from.normalized() : from;
            to = as_directions ? to.normalized() : to;
        }
        for (int i = 0; i < static_cast<int>(Vector::dimensions()); ++i) {
            from[i] = static_cast<float>(std::lerp(double{from[i]}, double{to[i]}, t));
        }
        values.push_back(from);
    };
    add_blend(mesh.positions, false);
    add_blend(mesh.normals, true);
    add_blend(mesh.uvs, false);
    add_blend(mesh.second_uvs, false);
    add_blend(mesh.colors, false);
    add_blend(mesh.tangents, false);
    if (!mesh.tangents.empty()) {
        mesh.tangents.back().w = mesh.tangents[edge.from].w;
    }
    return static_cast<std::uint32_t>(mesh.positions.size() - 1);
}

/// Cuts a mesh along one set of parallel lines for each material: the one of this number in its list.
class ParallelCuts {
public:
    ParallelCuts(Mesh& mesh, std::span<const std::vector<CutLines>> lines_of_material, std::size_t number)
        : mesh_(mesh), lines_of_material_(lines_of_material), number_(number) {}

    bool cut(std::size_t most_triangles) {
        const std::size_t count = mesh_.triangles.size();
        for (std::size_t face = 0; face < count; ++face) {
            mark_crossings(face);
            if (count + crossings_ > most_triangles) {
                return false;
            }
        }
        for (std::size_t face = 0; crossings_ > 0 && face < count; ++face) {
            replace_by_strips(face);
            if (mesh_.triangles.size() > most_triangles) {
                return false;
            }
        }
        return true;
    }

private:
    struct RimPoint {
        std::uint32_t vertex;
        double coordinate;
    };

    [[nodiscard]] const CutLines* lines_of(std::size_t face) const {
        const std::uint32_t material = mesh_.materials[face];
        const bool has_lines =
            material < lines_of_material_.size() && number_ < lines_of_material_[material].size();
        return has_lines ? &lines_of_material_[material][number_] : nullptr;
    }

    [[nodiscard]] SpatialEdge edge_of(std::size_t face, std::size_t corner) const {
        return {mesh_, mesh_.triangles[face][corner], mesh_.triangles[face][(corner + 1) % 3]};
    }

    /// The lines strictly between two values.
    static std::vector<double> lines_between(const CutLines& lines, double a, double b) {
        const double lowest = std::clamp<double>(std::floor(std::min(a, b)) + 1, lines.first, lines.last + 1);
        std::vector<double> found;
        for (auto line = static_cast<int>(lowest); line <= lines.last && line < std::max(a, b); ++line) {
            found.push_back(line);
        }
        return found;
    }

    void mark_crossings(std::size_t face) {
        const CutLines* const lines = lines_of(face);
        for (std::size_t corner = 0; lines != nullptr && corner < 3; ++corner) {
            const SpatialEdge edge = edge_of(face, corner);
            const double from = lines->axis.at(mesh_, edge.from);
            const double to = lines->axis.at(mesh_, edge.to);
            for (const double line : lines_between(*lines, from, to)) {
                crossings_ += crossings_of_edge_[edge.key].insert((line - from) / (to - from)).second ? 1 : 0;
            }
        }
    }

    /// The corners and the crossings of the edges, in order around the triangle.
    std::vector<RimPoint> rim_of(std::size_t face, const CutLines* lines) {
        constexpr double rounding = 1e-9;
        const auto coordinate = [&](std::uint32_t vertex) {
            return lines != nullptr ? lines->axis.at(mesh_, vertex) : 0;
        };
        std::vector<RimPoint> rim;
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const std::uint32_t start = mesh_.triangles[face][corner];
            rim.push_back({start, coordinate(start)});
            const SpatialEdge edge = edge_of(face, corner);
            if (const auto found = crossings_of_edge_.find(edge.key); found != crossings_of_edge_.end()) {
                for (const double t : found->second) {
                    rim.push_back({add_vertex_on_edge(mesh_, edge, t),
                                   snapped_to_whole(std::lerp(coordinate(edge.from), coordinate(edge.to), t),
                                                    rounding)});
                }
                if (edge.from != start) {
                    std::reverse(rim.end() - std::ssize(found->second), rim.end());
                }
            }
        }
        return rim;
    }

    /// Every crossing is on the rim, so the points between two neighbouring lines are a convex polygon.
    void replace_by_strips(std::size_t face) {
        const CutLines* const lines = lines_of(face);
        const std::vector<RimPoint> rim = rim_of(face, lines);
        if (rim.size() == 3) {
            return;
        }
        const auto [least, most] = std::ranges::minmax(rim, {}, &RimPoint::coordinate);
        std::vector<double> ends = lines != nullptr ? lines_between(*lines, least.coordinate, most.coordinate)
                                                    : std::vector<double>();
        ends.push_back(most.coordinate);
        std::vector<Triangle> pieces;
        double start = least.coordinate;
        for (const double end : ends) {
            std::vector<std::uint32_t> strip;
            for (const RimPoint& point : rim) {
                if (point.coordinate >= start && point.coordinate <= end) {
                    strip.push_back(point.vertex);
                }
            }
            for (std::size_t i = 2; i < strip.size(); ++i) {
                pieces.push_back({strip[0], strip[i - 1], strip[i]});
            }
            start = end;
        }
        if (!pieces.empty()) {
            mesh_.triangles[face] = pieces.front();
            mesh_.triangles.insert(mesh_.triangles.end(), pieces.begin() + 1, pieces.end());
            mesh_.materials.resize(mesh_.triangles.size(), std::uint32_t{mesh_.materials[face]});
        }
    }

    Mesh& mesh_;
    std::span<const std::vector<CutLines>> lines_of_material_;
    std::size_t number_;
    /// As shares of the way along the edge.
    std::map<std::array<SpatialEdge::Bits, 2>, std::set<double>> crossings_of_edge_;
    std::size_t crossings_ = 0;
};

}  // namespace

ImageAxis::ImageAxis(const ImageTexture& texture, int axis)
    : second_uvs_(texture.second_uvs),
      weights_(texture.image_from_uv[0][axis], texture.image_from_uv[1][axis],
               texture.image_from_uv[2][axis]) {}

double ImageAxis::at(const Mesh& mesh, std::uint32_t vertex) const {
    constexpr double written_precision = 1e-4;  // Many text files give four decimals.
    const std::vector<V2f>& uvs = second_uvs_ ? mesh.second_uvs : mesh.uvs;
    const V2f uv = uvs.empty() ? V2f(0) : uvs[vertex];
    const double value = weights_.dot(V3d(uv.x, uv.y, 1));
    return std::isfinite(value) ? snapped_to_whole(value, written_precision) : 0;
}

bool cut_triangles(Mesh& mesh, std::span<const std::vector<CutLines>> lines_of_material,
                   std::size_t most_triangles) {
    std::size_t rounds = 0;
    for (const std::uint32_t material : mesh.materials) {
        rounds =
            std::max(rounds, material < lines_of_material.size() ? lines_of_material[material].size() : 0);
    }
    for (std::size_t round = 0; round < rounds; ++round) {
        if (!ParallelCuts(mesh, lines_of_material, round).cut(most_triangles)) {
            return false;
        }
    }
    return true;
}

}  // namespace raykiln::io

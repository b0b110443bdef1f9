#pragma once

// A mesh as FBX holds it: polygons over control points, and layers that give their corners values.

#include <cstdint>
#include <span>
#include <vector>

#include "formats/fbx/document.h"

namespace raykiln::io::fbx {

inline constexpr std::uint32_t no_index = 0xFFFFFFFF;

struct Polygons {
    std::vector<V3d> points{};
    /// For each corner, an index into `points`.
    std::vector<std::uint32_t> corners{};
    /// The first corner of each polygon, and at last the number of corners.
    std::vector<std::uint32_t> starts{0};

    [[nodiscard]] std::size_t count() const { return starts.size() - 1; }

    /// Calls `visit(polygon, corner, next_corner)` for each corner in order.
    template <class Visit>
    void for_each_corner(Visit visit) const {
        for (std::uint32_t polygon = 0; polygon < count(); ++polygon) {
            const std::uint32_t end = starts[polygon + 1];
            for (std::uint32_t corner = starts[polygon]; corner < end; ++corner) {
                visit(polygon, corner, corner + 1 < end ? corner + 1 : starts[polygon]);
            }
        }
    }
};

/// Throws `FormatError` for an index out of range.
[[nodiscard]] Polygons read_polygons(const Object& geometry, Document& document);

/// For each corner, which of a layer's `value_count` values it has, or `no_index`. `index_name` names the
/// array that an indirect layer goes through. Empty if the layer is unusable, which is a warning.
[[nodiscard]] std::vector<std::uint32_t> map_layer(const Record& layer, std::string_view index_name,
                                                   std::size_t value_count, const Polygons& polygons,
                                                   Document& document);

/// For each corner, its number from the layer's array `name`, or 0. Empty if the layer is absent or unusable.
[[nodiscard]] std::vector<std::int32_t> read_integer_layer(const Record& layer, std::string_view name,
                                                           const Polygons& polygons, Document& document);

/// For each corner, its Imath vector or colour. Empty if the layer is absent or unusable.
template <class Vector>
[[nodiscard]] std::vector<Vector> read_layer(const Record& layer, std::string_view name,
                                             std::string_view index_name, const Vector& fallback,
                                             const Polygons& polygons, Document& document) {
    const std::vector<double> numbers = document.array<double>(layer[name]);
    const std::size_t size = Vector::dimensions();
    const std::vector<std::uint32_t> indices =
        map_layer(layer, index_name, numbers.size() / size, polygons, document);
    std::vector<Vector> values(indices.size(), fallback);
    for (std::size_t corner = 0; corner < indices.size(); ++corner) {
        for (std::size_t i = 0; i < size && indices[corner] != no_index; ++i) {
            values[corner][static_cast<int>(i)] = static_cast<float>(numbers[indices[corner] * size + i]);
        }
    }
    return values;
}

}  // namespace raykiln::io::fbx

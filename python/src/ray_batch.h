#pragma once

#include <cstddef>
#include <vector>

#include "arrays.h"
#include "raykiln/engine/internal/located_bvh.h"

namespace raykiln::python {

/// Some of a batch's rays, ready for the kernel.
struct RayChunk {
    /// Where they lie in the batch.
    std::vector<Run> runs;
    std::vector<accel::Ray> rays;
    /// What to add to the distance of each ray's hits.
    std::vector<double> skipped;
    accel::QueryOptions options;

    /// Calls `visit(place in the chunk, place in the batch)` for each ray.
    template <class Visit>
    void for_each(const Visit& visit) const {
        std::size_t i = 0;
        for (const auto& [first, count] : runs) {
            for (std::size_t place = first; place < first + count; ++place) {
                visit(i++, place);
            }
        }
    }
};

/// The rays that a caller's arrays stand for, in chunks that stay in the cache. It refers to the arrays.
class RayBatch {
public:
    enum class Order { any, as_given };

    /// The last two arrays may be absent.
    RayBatch(const LocatedBvh& bvh, const Reals& origins, const Reals& directions, const Reals& t_min,
             const Reals& t_max, bool touching, int threads, Order order);

    [[nodiscard]] const Shape& shape() const { return broadcast_.shape(); }
    [[nodiscard]] bool has_doubles() const { return origins_.has_doubles() || directions_.has_doubles(); }
    [[nodiscard]] std::size_t chunk_count() const;

    /// Needs no GIL. Throws `std::invalid_argument` for an origin past the limit.
    [[nodiscard]] RayChunk chunk(std::size_t number) const;

private:
    [[nodiscard]] std::vector<Run> runs_of(std::size_t chunk) const;
    [[nodiscard]] std::size_t chunks_across() const;

    const LocatedBvh& bvh_;
    Operand origins_;
    Operand directions_;
    Operand t_min_;
    Operand t_max_;
    Broadcast broadcast_;
    bool touching_;
    std::size_t chunk_size_;
    /// Rays in rows, as of an image or a scan, are taken in squares, which are narrower bundles than lines.
    bool is_tiled_;
};

}  // namespace raykiln::python

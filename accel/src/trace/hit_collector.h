#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "raykiln/accel/bvh.h"

namespace raykiln::accel {

/// Gathers many hits for each ray, while a kernel looks for the nearest one that ends it. Hits come in any
/// order, and more than once where a spatial split has put a face into several leaves.
class HitCollector {
public:
    enum class Faces { all, filtered };

    /// Throws `std::invalid_argument` if `most_hits` is 0.
    HitCollector(Faces faces, std::size_t rays, std::size_t most_hits);

    [[nodiscard]] bool takes_every_face() const { return faces_ == Faces::all; }

    /// Returns whether the ray may end here, since it has enough hits up to this one.
    bool add(std::size_t ray, const Hit& hit);

    /// Lists the hits up to where each ray has ended. That end becomes a miss for a ray with enough hits.
    void finish(std::span<Hit> ends, std::vector<RayHit>& hits) const;

private:
    static constexpr std::size_t no_entry = no_hit_limit;

    /// The hits of one ray are a linked list.
    struct Entry {
        Hit hit;
        std::size_t previous;
        /// Of the list up to here, with its repeats.
        std::size_t count;
    };

    /// Appends the ray's hits up to `end`, in order and each once, and returns how many they are.
    std::size_t list_hits(std::size_t ray, const Hit& end, std::vector<RayHit>& hits) const;

    Faces faces_;
    std::size_t most_hits_;
    std::vector<std::size_t> last_of_ray_;
    std::vector<Entry> entries_;
    std::vector<RayHit> scratch_;
};

}  // namespace raykiln::accel

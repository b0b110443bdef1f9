#include "ray_batch.h"

#include <algorithm>
#include <array>
#include <limits>

#include "queries.h"

namespace raykiln::python {
namespace {

constexpr std::size_t tile_side = 8;
static_assert(tile_side * tile_side == bundle_size);
constexpr std::size_t largest_ray_chunk = 1024;

constexpr double no_t_min = 0;
constexpr double no_t_max = std::numeric_limits<double>::infinity();

/// Whether the rays of a bundle stay so close across the geometry that they are best traced as a packet.
bool is_narrow(std::span<const WorldRay> bundle, double size) {
    constexpr double widest = 0.05;
    const V3d middle = bundle[bundle.size() / 2].direction.normalized();
    return std::ranges::all_of(
        std::array{bundle.front(), bundle[bundle.size() / 5], bundle.back()}, [&](const WorldRay& ray) {
            return (ray.direction.normalized() - middle).length() +
                       (ray.origin - bundle[bundle.size() / 2].origin).length() / size <
                   widest;
        });
}

}  // namespace

RayBatch::RayBatch(const LocatedBvh& bvh, const Reals& origins, const Reals& directions, const Reals& t_min,
                   const Reals& t_max, bool touching, int threads, Order order)
    : bvh_(bvh),
      origins_("origins", origins, true),
      directions_("directions", directions, true),
      t_min_("t_min", t_min, false, &no_t_min),
      t_max_("t_max", t_max, false, &no_t_max),
      broadcast_({&origins_, &directions_, &t_min_, &t_max_}),
      touching_(touching),
      chunk_size_(chunk_size_for(broadcast_.size(), threads, largest_ray_chunk)),
      is_tiled_(order == Order::any && broadcast_.row_length() >= 4 * tile_side &&
                broadcast_.size() >= tile_side * broadcast_.row_length()) {}

std::size_t RayBatch::chunks_across() const {
    return divide_up(broadcast_.row_length(), chunk_size_ / tile_side);
}

std::size_t RayBatch::chunk_count() const {
    return is_tiled_ ? divide_up(broadcast_.size() / broadcast_.row_length(), tile_side) * chunks_across()
                     : divide_up(broadcast_.size(), chunk_size_);
}

std::vector<Run> RayBatch::runs_of(std::size_t chunk) const {
    if (!is_tiled_) {
        return broadcast_.runs(chunk * chunk_size_, std::min((chunk + 1) * chunk_size_, broadcast_.size()));
    }
    const std::size_t width = broadcast_.row_length();
    const std::size_t top = chunk / chunks_across() * tile_side;
    const std::size_t bottom = std::min(top + tile_side, broadcast_.size() / width);
    const std::size_t left = chunk % chunks_across() * (chunk_size_ / tile_side);
    const std::size_t right = std::min(left + chunk_size_ / tile_side, width);
    std::vector<Run> runs;
    runs.reserve(chunk_size_ / tile_side);
    for (std::size_t x = left; x < right; x += tile_side) {
        for (std::size_t y = top; y < bottom; ++y) {
            runs.push_back({y * width + x, std::min(tile_side, right - x)});
        }
    }
    return runs;
}

RayChunk RayBatch::chunk(std::size_t number) const {
    RayChunk chunk{runs_of(number), {}, {}, {.touching = touching_}};
    std::array<WorldRay, largest_ray_chunk> given;
    std::size_t count = 0;
    for (const Run& run : chunk.runs) {
        origins_.read(run, &given[count], &WorldRay::origin);
        directions_.read(run, &given[count], &WorldRay::direction);
        t_min_.read(run, &given[count], &WorldRay::t_min);
        t_max_.read(run, &given[count], &WorldRay::t_max);
        count += run.count;
    }
    chunk.rays.resize(count);
    chunk.skipped.resize(count);
    const bool is_exact = !has_doubles() && bvh_.origin() == V3d(0);
    chunk.for_each([&](std::size_t i, std::size_t place) {
        if (const V3d start = given[i].origin - bvh_.origin();
            start.length2() > double{accel::max_coordinate} * accel::max_coordinate) {
            check_reach(start, "the origin of ray", place);
        }
        chunk.skipped[i] = bvh_.make_local(given[i], is_exact, chunk.rays[i]);
    });
    chunk.options.coherent =
        count >= bundle_size && is_narrow({given.data(), bundle_size}, bvh_.bounds().size().length());
    return chunk;
}

}  // namespace raykiln::python

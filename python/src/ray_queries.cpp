#include <utility>
#include <vector>

#include "long_work.h"
#include "queries.h"
#include "ray_batch.h"

namespace raykiln::python {
namespace {

template <class Real>
struct HitArrays {
    explicit HitArrays(const Shape& shape) : t(shape), normal(shape, 3), surface(shape) {}

    void write(std::size_t i, const accel::Hit& hit, double skipped) const {
        t[i] = static_cast<Real>(hit ? hit.t + skipped : hit.t);
        std::ranges::copy(hit.normal, &normal[3 * i]);
        surface.write(i, hit);
    }

    [[nodiscard]] nb::object tuple() const {
        return nb::make_tuple(t.object(), surface.face.object(), surface.uv.object(), normal.object(),
                              surface.instance.object());
    }

    NewArray<Real> t;
    NewArray<float> normal;
    SurfaceArrays surface;
};

nb::object intersect(const SharedBvh& bvh, const Reals& origins, const Reals& directions, const Reals& t_min,
                     const Reals& t_max, bool touching, int threads) {
    const RayBatch batch(*bvh.located, origins, directions, t_min, t_max, touching, threads,
                         RayBatch::Order::any);
    return in_precision(bvh.has_doubles || batch.has_doubles(), [&]<class Real>(Real /*type*/) {
        const HitArrays<Real> results(batch.shape());
        for_each_chunk(batch.chunk_count(), threads, [&](std::size_t number) {
            const RayChunk chunk = batch.chunk(number);
            std::vector<accel::Hit> hits(chunk.rays.size());
            bvh.located->tree().intersect(chunk.rays, hits, chunk.options);
            chunk.for_each(
                [&](std::size_t i, std::size_t place) { results.write(place, hits[i], chunk.skipped[i]); });
        });
        return results.tuple();
    });
}

nb::object occluded(const SharedBvh& bvh, const Reals& origins, const Reals& directions, const Reals& t_min,
                    const Reals& t_max, bool touching, int threads) {
    const RayBatch batch(*bvh.located, origins, directions, t_min, t_max, touching, threads,
                         RayBatch::Order::any);
    const NewArray<bool> results(batch.shape());
    for_each_chunk(batch.chunk_count(), threads, [&](std::size_t number) {
        const RayChunk chunk = batch.chunk(number);
        std::vector<std::uint8_t> blocked(chunk.rays.size());
        bvh.located->tree().occluded(chunk.rays, blocked, chunk.options);
        chunk.for_each([&](std::size_t i, std::size_t place) { results[place] = blocked[i] != 0; });
    });
    return results.object();
}

/// Rows of hits, in arrays with room to spare. That costs no memory until it is used.
template <class Real>
class HitList {
public:
    /// Makes room for more rows, and returns the first. `share` is how much of the work will then be done.
    std::size_t extend(std::size_t rows, double share) {
        const std::size_t count = size_ + rows;
        if (count > capacity_) {
            const nb::tuple old = arrays();
            const double factor = share < 1 ? std::clamp(1.25 / share, 2.0, 64.0) : 1;
            capacity_ = static_cast<std::size_t>(static_cast<double>(count) * factor);
            rays_ = NewArray<std::int64_t>({capacity_});
            hits_ = HitArrays<Real>({capacity_});
            const nb::tuple grown = arrays();
            for (std::size_t i = 0; i < old.size(); ++i) {
                grown[i][nb::ellipsis()] = old[i];
            }
        }
        return std::exchange(size_, count);
    }

    /// Needs no GIL.
    void write(std::size_t row, std::size_t ray, const accel::Hit& hit, double skipped) const {
        rays_[row] = static_cast<std::int64_t>(ray);
        hits_.write(row, hit, skipped);
    }

    [[nodiscard]] nb::tuple arrays() const {
        nb::list used;
        for (const nb::handle array : nb::make_tuple(rays_.object()) + hits_.tuple()) {
            used.append(array[nb::slice(size_)]);
        }
        return nb::tuple(used);
    }

private:
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    NewArray<std::int64_t> rays_{Shape{0}};
    HitArrays<Real> hits_{Shape{0}};
};

/// Chunks are taken a round at a time, so that the kernel's lists are used again while they are in the cache.
nb::object intersect_all(const SharedBvh& bvh, const Reals& origins, const Reals& directions,
                         const Reals& t_min, const Reals& t_max, bool touching, int threads,
                         std::size_t most_hits) {
    struct Crossings {
        RayChunk chunk;
        std::vector<accel::RayHit> hits;
        std::size_t first_row = 0;
    };
    constexpr std::size_t chunks_a_thread = 16;
    const RayBatch batch(*bvh.located, origins, directions, t_min, t_max, touching, threads,
                         RayBatch::Order::as_given);
    const std::size_t chunks = batch.chunk_count();
    std::vector<Crossings> round(std::min(chunks, chunks_a_thread * thread_count(threads)));
    ChunkedWork work(2 * chunks, threads);
    return in_precision(bvh.has_doubles || batch.has_doubles(), [&]<class Real>(Real /*type*/) {
        HitList<Real> list;
        for (std::size_t first = 0; first < chunks; first += round.size()) {
            round.resize(std::min(round.size(), chunks - first));
            work.run(round.size(), [&](std::size_t i) {
                auto& [chunk, hits, first_row] = round[i];
                chunk = batch.chunk(first + i);
                bvh.located->tree().intersect_all(chunk.rays, hits, chunk.options,
                                                  most_hits == 0 ? accel::no_hit_limit : most_hits);
            });
            std::size_t rows = 0;
            for (Crossings& own : round) {
                own.first_row = std::exchange(rows, rows + own.hits.size());
            }
            const std::size_t start =
                list.extend(rows, static_cast<double>(first + round.size()) / static_cast<double>(chunks));
            work.run(round.size(), [&](std::size_t i) {
                const Crossings& own = round[i];
                std::size_t row = start + own.first_row;
                for (const auto& [ray, hit] : own.hits) {
                    list.write(row++, own.chunk.runs.front().first + ray, hit, own.chunk.skipped[ray]);
                }
            });
        }
        return nb::object(list.arrays());
    });
}

}  // namespace

void bind_ray_queries(nb::class_<SharedBvh>& type) {
    const auto define = [&](const char* name, auto query, auto... more) {
        type.def(name, query, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(),
                 more...);
    };
    define("intersect", intersect);
    define("occluded", occluded);
    define("intersect_all", intersect_all, nb::arg());
}

}  // namespace raykiln::python

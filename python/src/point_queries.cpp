#include <cmath>
#include <vector>

#include "long_work.h"
#include "queries.h"

namespace raykiln::python {
namespace {

/// The kernel sorts the points of a call, so larger chunks are quicker, but Ctrl-C waits for one.
constexpr std::size_t largest_point_chunk = 1U << 16U;

/// The points of a caller's array, which it refers to.
class PointBatch {
public:
    PointBatch(const SharedBvh& bvh, const Reals& points, int threads)
        : bvh_(bvh), points_("points", points, true), broadcast_({&points_}), threads_(threads) {}

    [[nodiscard]] const Shape& shape() const { return broadcast_.shape(); }
    [[nodiscard]] bool needs_doubles() const { return bvh_.has_doubles || points_.has_doubles(); }

    /// Calls `query(points, results)` on each chunk, and then `write(place in the batch, result)`.
    template <class Result, class Query, class Write>
    void answer(const Query& query, const Write& write) const {
        const std::size_t size =
            chunk_size_for(broadcast_.size(), threads_, points_in_a_moment<Result>(query));
        for_each_chunk(divide_up(broadcast_.size(), size), threads_, [&](std::size_t number) {
            const std::size_t first = number * size;
            const std::vector<accel::Vec3> points =
                local_points(first, std::min(first + size, broadcast_.size()));
            std::vector<Result> results(points.size());
            query(std::span(points), std::span(results));
            for (std::size_t i = 0; i < results.size(); ++i) {
                write(first + i, results[i]);
            }
        });
    }

private:
    /// A point can cost a thousand times the usual, as in the middle of a ball, so a few are tried first.
    template <class Result, class Query>
    [[nodiscard]] std::size_t points_in_a_moment(const Query& query) const {
        constexpr std::size_t tried = 64;
        constexpr std::size_t smallest = 1024;
        constexpr std::chrono::duration<double> moment(0.25);
        if (broadcast_.size() < 8 * smallest) {
            return largest_point_chunk;
        }
        std::vector<accel::Vec3> points;
        for (std::size_t i = 0; i < tried; ++i) {
            const std::size_t place = broadcast_.size() / tried * i + i;
            points.push_back(local_points(place, place + 1).front());
        }
        std::vector<Result> results(tried);
        double fitting = 0;
        without_gil(threads_, [&] {
            query(std::span(points).first(1), std::span(results).first(1));  // It may prepare a table.
            const Watch::Clock::time_point start = Watch::Clock::now();
            query(std::span(points), std::span(results));
            fitting = tried * (moment / (Watch::Clock::now() - start));
        });
        return static_cast<std::size_t>(std::clamp<double>(fitting, smallest, largest_point_chunk));
    }

    [[nodiscard]] std::vector<accel::Vec3> local_points(std::size_t first, std::size_t end) const {
        struct Given {
            V3d point;
        };
        std::vector<Given> given(end - first);
        for (const Run& run : broadcast_.runs(first, end)) {
            points_.read(run, &given[run.first - first], &Given::point);
        }
        std::vector<accel::Vec3> local(given.size());
        for (std::size_t i = 0; i < given.size(); ++i) {
            check_reach(given[i].point - bvh_.located->origin(), "point", first + i);
            local[i] = bvh_.located->local_point(given[i].point);
        }
        return local;
    }

    const SharedBvh& bvh_;
    Operand points_;
    Broadcast broadcast_;
    int threads_;
};

nb::object closest_point(const SharedBvh& bvh, const Reals& points, float radius, int threads) {
    const PointBatch batch(bvh, points, threads);
    return in_precision(batch.needs_doubles(), [&]<class Real>(Real /*type*/) {
        const NewArray<Real> nearest(batch.shape(), 3);
        const NewArray<Real> distance(batch.shape());
        const SurfaceArrays surface(batch.shape());
        batch.answer<accel::ClosestPoint>(
            [&](auto local, auto results) {
                bvh.located->tree().closest_point(local, results, {.radius = radius});
            },
            [&](std::size_t i, const accel::ClosestPoint& closest) {
                const Imath::Vec3<Real> point(closest ? bvh.located->world_point(closest.point)
                                                      : V3d(std::nan("")));
                std::copy_n(point.getValue(), 3, &nearest[3 * i]);
                distance[i] = closest.distance;
                surface.write(i, closest);
            });
        return nb::object(nb::make_tuple(nearest.object(), distance.object(), surface.face.object(),
                                         surface.uv.object(), surface.instance.object()));
    });
}

nb::object contains(const SharedBvh& bvh, const Reals& points, int threads) {
    const PointBatch batch(bvh, points, threads);
    const NewArray<bool> inside(batch.shape());
    batch.answer<std::uint8_t>(
        [&](auto local, auto results) { bvh.located->tree().contains(local, results); },
        [&](std::size_t i, std::uint8_t is_inside) { inside[i] = is_inside != 0; });
    return inside.object();
}

nb::object signed_distance(const SharedBvh& bvh, const Reals& points, float radius, int threads) {
    const PointBatch batch(bvh, points, threads);
    return in_precision(batch.needs_doubles(), [&]<class Real>(Real /*type*/) {
        const NewArray<Real> distances(batch.shape());
        batch.answer<float>(
            [&](auto local, auto results) {
                bvh.located->tree().signed_distance(local, results, {.radius = radius});
            },
            [&](std::size_t i, float distance) { distances[i] = distance; });
        return distances.object();
    });
}

}  // namespace

void bind_point_queries(nb::class_<SharedBvh>& type) {
    type.def("closest_point", closest_point)
        .def("contains", contains)
        .def("signed_distance", signed_distance);
}

}  // namespace raykiln::python

#include "embree_tracer.h"

#include <fmt/format.h>
#ifdef __SSE__
#include <pmmintrin.h>
#endif

#include <array>
#include <bit>
#include <tuple>

#include "stopwatch.h"

namespace raykiln::bench {
namespace {

/// Embree gains nothing from longer batches, so it gets ones that stay in the first-level cache.
constexpr std::size_t embree_batch_size = 256;

/// `RTCRayHit` for one ray, else `RTCRayHit4` and so on. All are rows of `Width` values.
template <unsigned Width>
using Packet = std::tuple_element_t<std::bit_width(Width / 4),
                                    std::tuple<RTCRayHit, RTCRayHit4, RTCRayHit8, RTCRayHit16>>;

struct Call {
    bool coherent;
    bool stream;
};

/// Embree's manual asks for denormals to be flushed. Our side runs in the default mode.
class FlushDenormals {
#ifdef __SSE__
public:
    FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
    ~FlushDenormals() { _mm_setcsr(saved_); }

private:
    unsigned saved_ = _mm_getcsr();
#endif
};

/// Hides the differences between the calls of versions 3 and 4.
class Caller {
public:
#if EMBREE_MAJOR == 4
    Caller(RTCScene scene, bool coherent) : scene_(scene) {
        rtcInitIntersectArguments(&nearest_);
        rtcInitOccludedArguments(&any_);
        nearest_.flags = any_.flags = coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
    }

    template <class Function, class Rays, class... Valid>
    void intersect(Function function, Rays* rays, Valid... valid) {
        function(valid..., scene_, rays, &nearest_);
    }
    template <class Function, class Rays, class... Valid>
    void occluded(Function function, Rays* rays, Valid... valid) {
        function(valid..., scene_, rays, &any_);
    }

private:
    RTCIntersectArguments nearest_{};
    RTCOccludedArguments any_{};
#else
    Caller(RTCScene scene, bool coherent) : scene_(scene) {
        rtcInitIntersectContext(&context_);
        context_.flags =
            coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
    }

    template <class Function, class Rays, class... Valid>
    void intersect(Function function, Rays* rays, Valid... valid) {
        function(valid..., scene_, &context_, rays);
    }
    template <class Function, class Rays, class... Valid>
    void occluded(Function function, Rays* rays, Valid... valid) {
        intersect(function, rays, valid...);
    }

    template <unsigned Width>
    void stream(std::span<Packet<Width>> packets, bool shadow) {
        auto* first = reinterpret_cast<RTCRayHitN*>(packets.data());
        const auto count = static_cast<unsigned>(packets.size());
        if (shadow) {
            rtcOccludedNM(scene_, &context_, RTCRayHitN_RayN(first, Width), Width, count,
                          sizeof(Packet<Width>));
        } else {
            rtcIntersectNM(scene_, &context_, first, Width, count, sizeof(Packet<Width>));
        }
    }

private:
    RTCIntersectContext context_{};
#endif
    RTCScene scene_;
};

template <unsigned Width>
class EmbreeBatch {
public:
    /// Lanes past the last ray get an empty range, which makes them inactive.
    void load(std::span<const accel::Ray> rays) {
        count_ = (rays.size() + Width - 1) / Width;
        for (std::size_t i = 0; i < count_ * Width; ++i) {
            const accel::Ray ray =
                i < rays.size() ? rays[i] : accel::Ray{.direction = {1, 1, 1}, .t_max = -1};
            const unsigned lane = i % Width;
            RTCRayN* rows = ray_rows(i);
            RTCRayN_org_x(rows, Width, lane) = ray.origin[0];
            RTCRayN_org_y(rows, Width, lane) = ray.origin[1];
            RTCRayN_org_z(rows, Width, lane) = ray.origin[2];
            RTCRayN_tnear(rows, Width, lane) = ray.t_min;
            RTCRayN_dir_x(rows, Width, lane) = ray.direction[0];
            RTCRayN_dir_y(rows, Width, lane) = ray.direction[1];
            RTCRayN_dir_z(rows, Width, lane) = ray.direction[2];
            RTCRayN_tfar(rows, Width, lane) = ray.t_max;
            RTCRayN_mask(rows, Width, lane) = ray.mask;
            RTCHitN_geomID(hit_rows(i), Width, lane) = RTC_INVALID_GEOMETRY_ID;
            valid_[i] = i < rays.size() ? -1 : 0;
        }
    }

    void cast(Caller& caller, bool shadow, [[maybe_unused]] bool stream) {
#if EMBREE_MAJOR == 3
        if (stream) {
            caller.stream<Width>(std::span(packets_).first(count_), shadow);
            return;
        }
#endif
        constexpr std::size_t which = std::bit_width(Width / 4);
        constexpr auto intersect =
            std::get<which>(std::make_tuple(rtcIntersect1, rtcIntersect4, rtcIntersect8, rtcIntersect16));
        constexpr auto occluded =
            std::get<which>(std::make_tuple(rtcOccluded1, rtcOccluded4, rtcOccluded8, rtcOccluded16));
        const auto cast_one = [&](Packet<Width>& packet, auto... valid) {
            if (shadow) {
                caller.occluded(occluded, &packet.ray, valid...);
            } else {
                caller.intersect(intersect, &packet, valid...);
            }
        };
        for (std::size_t i = 0; i < count_; ++i) {
            if constexpr (Width == 1) {
                cast_one(packets_[i]);
            } else {
                cast_one(packets_[i], &valid_[i * Width]);
            }
        }
    }

    [[nodiscard]] accel::Hit result(std::size_t i, bool shadow) {
        const unsigned lane = i % Width;
        const float t = RTCRayN_tfar(ray_rows(i), Width, lane);
        if (shadow) {
            return t < 0 ? blocked_hit : accel::Hit{};
        }
        RTCHitN* rows = hit_rows(i);
        if (RTCHitN_geomID(rows, Width, lane) == RTC_INVALID_GEOMETRY_ID) {
            return {};
        }
        const unsigned instance = RTCHitN_instID(rows, Width, lane, 0);
        return {.t = t,
                .u = RTCHitN_u(rows, Width, lane),
                .v = RTCHitN_v(rows, Width, lane),
                .face = RTCHitN_primID(rows, Width, lane),
                .instance = instance == RTC_INVALID_GEOMETRY_ID ? 0 : instance};
    }

private:
    RTCRayHitN* packet_of(std::size_t i) { return reinterpret_cast<RTCRayHitN*>(&packets_[i / Width]); }
    RTCRayN* ray_rows(std::size_t i) { return RTCRayHitN_RayN(packet_of(i), Width); }
    RTCHitN* hit_rows(std::size_t i) { return RTCRayHitN_HitN(packet_of(i), Width); }

    std::array<Packet<Width>, embree_batch_size / Width> packets_{};
    alignas(64) std::array<int, embree_batch_size> valid_{};
    std::size_t count_ = 0;
};

template <unsigned Width>
double trace_with_embree(RTCScene scene, Call call, const RaySet& set, std::span<accel::Hit> hits) {
    return trace_in_batches<EmbreeBatch<Width>>(set, hits, [&](auto& batch, auto rays, auto results) {
        [[maybe_unused]] const FlushDenormals flush;
        Caller caller(scene, call.coherent);
        double seconds = 0;
        for (std::size_t first = 0; first < rays.size(); first += embree_batch_size) {
            const std::size_t count = std::min(embree_batch_size, rays.size() - first);
            batch.load(rays.subspan(first, count));
            seconds += seconds_for([&] { batch.cast(caller, set.kind.shadow, call.stream); });
            for (std::size_t i = 0; i < count && !results.empty(); ++i) {
                results[first + i] = batch.result(i, set.kind.shadow);
            }
        }
        return seconds;
    });
}

template <unsigned Width>
Tracer embree_tracer(const std::shared_ptr<const EmbreeScene>& scene, Call call) {
    return {.description = fmt::format("{}, {}{}{}", scene->description(), call.stream ? "streams of " : "",
                                       Width == 1 ? "single rays" : fmt::format("{}-ray packets", Width),
                                       call.coherent ? ", coherent" : ""),
            .one_ray_a_call = Width == 1 && !call.stream,
            .trace = [scene, call](const RaySet& set, std::span<accel::Hit> hits) {
                return trace_with_embree<Width>(scene->handle(), call, set, hits);
            }};
}

}  // namespace

std::vector<Tracer> embree_tracers(const std::shared_ptr<const EmbreeScene>& scene) {
    std::vector<Tracer> tracers;
    for (const bool stream : {false, true}) {
        if (stream && EMBREE_MAJOR != 3) {
            break;
        }
        for (const bool coherent : {false, true}) {
            const Call call{.coherent = coherent, .stream = stream};
            // The flag means nothing to a call with one ray.
            if (stream || !coherent) {
                tracers.push_back(embree_tracer<1>(scene, call));
            }
            tracers.push_back(embree_tracer<4>(scene, call));
            tracers.push_back(embree_tracer<8>(scene, call));
            tracers.push_back(embree_tracer<16>(scene, call));
        }
    }
    return tracers;
}

}  // namespace raykiln::bench

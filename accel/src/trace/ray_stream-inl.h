// The batch kernel. One ray waits on a mispredicted branch or a cache miss at almost every node. Here a few
// dozen take one step each in turn: they are queued by the kind of step that they need, so no step branches,
// and each block is prefetched a whole round before it is read.

#if defined(RAYKILN_TRACE_RAY_STREAM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_RAY_STREAM_INL_H
#undef RAYKILN_TRACE_RAY_STREAM_INL_H
#else
#define RAYKILN_TRACE_RAY_STREAM_INL_H
#endif

#include <algorithm>
#include <utility>

#include "trace/steps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

inline constexpr std::size_t stream_rays = 48;

/// A queue of rays for each `Kind`.
struct Queues {
    static constexpr std::size_t kinds = 8;
    static constexpr std::size_t capacity = 128;
    /// Room to fill up the last group of a vector step.
    static_assert(stream_rays + 4 <= capacity);

    std::array<RayState*, kinds * capacity> rays;

    RayState** of(Kind kind) { return &rays[static_cast<std::size_t>(kind) * capacity]; }
};

/// The lengths of all queues, a byte each. In one register, they let a ray join any queue without a branch.
class QueueLengths {
public:
    [[nodiscard]] HWY_INLINE std::size_t of(Kind kind) const { return (bytes_ >> shift(kind)) % 256; }
    [[nodiscard]] HWY_INLINE bool all_empty() const { return bytes_ == 0; }

    HWY_INLINE void append(Queues& queues, Kind kind, RayState* ray) {
        queues.of(kind)[of(kind)] = ray;
        bytes_ += std::uint64_t{1} << shift(kind);
    }

private:
    static HWY_INLINE unsigned shift(Kind kind) { return 8 * static_cast<unsigned>(kind); }

    std::uint64_t bytes_ = 0;
};

template <Goal goal, bool instanced>
class RayStream {
public:
    explicit RayStream(const Query& query) : stacks_(stream_rays, query.geometry.stack_size), query_(query) {
        for (std::size_t i = 0; i < stream_rays; ++i) {
            states_[i].bottom = stacks_.bottom(i);
            idle_[i] = &states_[i];
        }
    }

    /// Starts the rays numbered [first, end), and steps for as long as that takes to make room.
    void add(std::size_t first, std::size_t end) {
        for (; first < end; first += lanes<Wide>) {
            while (idle_count_ < lanes<Wide>) {
                step_all();
            }
            start(first, std::min(lanes<Wide>, end - first));
        }
    }

    void finish() {
        while (!lengths_.all_empty()) {
            step_all();
        }
    }

private:
    using Queue = std::span<RayState*>;

    /// Fills the next round's queues. It is a local copy, so that the compiler keeps it in registers.
    class Router {
    public:
        explicit HWY_INLINE Router(RayStream& stream)
            : steps(stream.query_, stream.stacks_),
              stream_(stream),
              queues_(*stream.filling_),
              lengths_(stream.lengths_) {}
        HWY_INLINE ~Router() { stream_.lengths_ = lengths_; }

        /// Pops a ray's next reference from below `top`, and queues the ray for it.
        HWY_INLINE void route(RayState* ray, std::uint32_t* top) {
            const Ref ref = top[-1];
            ray->top = top - 1;
            ray->current = ref;
            prefetch(steps.address(*ray, ref), sizeof(Block));
            enqueue(ray, kind_of(ref));
        }

        HWY_INLINE void enqueue(RayState* ray, Kind kind) { lengths_.append(queues_, kind, ray); }

        const Steps<goal, instanced> steps;

    private:
        RayStream& stream_;
        Queues& queues_;
        QueueLengths lengths_;
    };

    HWY_NOINLINE void start(std::size_t first, std::size_t count) {
        // Vector lanes past `count` write to states that stay idle.
        RayState** states = &idle_[idle_count_ - lanes<Wide>];
        start_rays<instanced>(Wide(), query_, first, count, states);
        prefetch_items<lanes<Wide>>(query_, query_.rays.data(), first + count);
        if constexpr (goal == Goal::nearest) {
            prefetch_items<lanes<Wide>>(query_, query_.hits, first);
        }
        Router router(*this);
        for (std::size_t i = 0; i < count; ++i) {
            router.enqueue(states[i], kind_of(states[i]->current));
        }
        std::copy(states + count, states + lanes<Wide>, states);
        idle_count_ -= count;
    }

    HWY_NOINLINE void step_all() {
        Queues& queues = *filling_;
        filling_ = &queues_[filling_ == queues_.data() ? 1 : 0];
        const QueueLengths lengths = std::exchange(lengths_, {});
        const auto queued = [&](Kind kind) { return Queue(queues.of(kind), lengths.of(kind)); };

        if constexpr (goal == Goal::nearest) {
            for (const RayState* ray : queued(Kind::finished)) {
                prefetch_result<instanced>(query_, ray->nearest);
            }
        }
        step_nodes(queued(Kind::node));
        if (goal == Goal::nearest && query_.collects_every_face) {
            step_leaves<Kind::leaf, goal == Goal::nearest>(queued(Kind::leaf));
        } else {
            step_leaves<Kind::leaf, false>(queued(Kind::leaf));
        }
        if (lengths.of(Kind::masked_leaf) != 0) {
            step_leaves<Kind::masked_leaf, true>(queued(Kind::masked_leaf));
        }
        if constexpr (instanced) {
            step_instances(queued(Kind::instance), queued(Kind::instance_exit));
        }
        retire(queued(Kind::finished));
    }

    /// Calls `early(i)` and, `lag` turns later, `late(i)`. A step is one long chain of vector operations, and
    /// whatever waits on its end would only clog the processor's schedulers.
    template <std::size_t lag, class Early, class Late>
    static HWY_INLINE void staggered(std::size_t count, const Early& early, const Late& late) {
        const std::size_t lead = std::min(lag, count);
        for (std::size_t i = 0; i < lead; ++i) {
            early(i);
        }
        for (std::size_t i = lead; i < count; ++i) {
            early(i);
            late(i - lag);
        }
        for (std::size_t i = count - lead; i < count; ++i) {
            late(i);
        }
    }

    HWY_NOINLINE HWY_FLATTEN void step_nodes(Queue queue) {
        Router router(*this);
        staggered<8>(
            queue.size(), [&](std::size_t i) { queue[i]->top = router.steps.node(*queue[i]); },
            [&](std::size_t i) { router.route(queue[i], queue[i]->top); });
    }

    template <Kind kind, bool resolves_all>
    HWY_NOINLINE void step_leaves(Queue queue) {
        Router router(*this);
        fill_up(queue);
        for (std::size_t i = 0; i < queue.size(); i += quads<Wide>) {
            router.steps.template leaves<kind, resolves_all>(Wide(), &queue[i], queue.size() - i);
        }
        for (RayState* ray : queue) {
            router.route(ray, router.steps.after_leaf(*ray));
        }
    }

    HWY_NOINLINE HWY_FLATTEN void step_instances(Queue entering, Queue leaving) {
        Router router(*this);
        fill_up(entering);
        for (std::size_t i = 0; i < entering.size(); i += 4) {
            router.steps.enter_instances(&entering[i], std::min<std::size_t>(4, entering.size() - i));
        }
        for (RayState* ray : entering) {
            router.route(ray, ray->top);
        }
        for (RayState* ray : leaving) {
            router.route(ray, router.steps.exit_instance(*ray));
        }
    }

    HWY_NOINLINE void retire(Queue queue) {
        for (RayState* ray : queue) {
            write_result<goal, instanced>(query_, *ray);
            idle_[idle_count_++] = ray;
        }
    }

    /// Repeats a queue's last ray past its end, for the steps that take up to four rays at once.
    static HWY_INLINE void fill_up(Queue queue) {
        if (!queue.empty()) {
            std::fill_n(queue.data() + queue.size(), 3, queue.back());
        }
    }

    std::array<RayState, stream_rays> states_;
    Stacks stacks_;
    const Query& query_;
    std::array<RayState*, stream_rays> idle_;
    std::size_t idle_count_ = stream_rays;
    std::array<Queues, 2> queues_;
    Queues* filling_ = queues_.data();
    QueueLengths lengths_;
};

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

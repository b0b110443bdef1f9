// A choice among a few things by their weights, which differ from lane to lane.

#if defined(RAYKILN_RENDERER_CHOICE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_CHOICE_INL_H
#undef RAYKILN_RENDERER_CHOICE_INL_H
#else
#define RAYKILN_RENDERER_CHOICE_INL_H
#endif

#include "sampling/sampler-inl.h"
#include "simd/memory-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

struct Choice {
    /// Where there is a chance.
    UInt index;
    /// 0 if nothing has any weight.
    Float chance;
    /// Where in the chosen share the number fell, in [0, 1).
    Float rest;
};

/// For each thing, its weight in each lane.
using ChoiceWeights = std::array<PerLane<float>, 16>;

RAYKILN_WIDE Choice choose_by_weight(const ChoiceWeights& weights, std::uint32_t count, Float u) {
    Float total = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        total = total + load(weights[i].data());
    }
    UInt index = 0U;
    Float chosen = 0;
    Float rest = 0;
    Float left = u * total;
    for (std::uint32_t i = 0; i < count; ++i) {
        const Float weight = load(weights[i].data());
        const Mask reached = (left >= 0) & (weight > 0);
        index = select(reached, i, index);
        chosen = select(reached, weight, chosen);
        rest = select(reached, left, rest);
        left = left - weight;
    }
    return {index, saturate(chosen / total), min(saturate(rest / chosen), below_one)};
}

/// Takes the second of two weights or not, and stretches what is left of `u` over [0, 1) again.
RAYKILN_WIDE Mask takes_second(Float first, Float second, Float& u) {
    const Float target = u * (first + second);
    const Mask taken = (target >= first) & (second > 0);
    u = min(select(taken, target - first, target) / select(taken, second, first), below_one);
    return taken;
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

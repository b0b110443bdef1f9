// Owen-scrambled Sobol points, in pairs of dimensions that are shuffled against each other (Burley 2020,
// "Practical hash-based Owen scrambling"). A number depends only on seed, pixel, sample and dimension.

#if defined(RAYKILN_RENDERER_SAMPLER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_SAMPLER_INL_H
#undef RAYKILN_RENDERER_SAMPLER_INL_H
#else
#define RAYKILN_RENDERER_SAMPLER_INL_H
#endif

#include "simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

using Bits = UInt;
#include "sampling/scramble_steps.h"

/// Sobol's second dimension, bits reversed. Its matrix is Pascal's triangle modulo 2, which factors into five
/// steps. (The first dimension, reversed, is the index itself.)
RAYKILN_WIDE UInt second_sobol_reversed(UInt index) {
    index = index ^ ((index >> 1) & 0x55555555U);
    index = index ^ ((index >> 2) & 0x33333333U);
    index = index ^ ((index >> 4) & 0x0F0F0F0FU);
    index = index ^ ((index >> 8) & 0x00FF00FFU);
    return index ^ (index >> 16);
}

/// A 32-bit fraction as a float in [0, 1).
RAYKILN_WIDE Float unit_float(UInt fraction) { return to_float(fraction >> 8) * 0x1p-24F; }

/// The largest float below 1.
inline constexpr float below_one = 1 - 0x1p-24F;

/// A point of the unit square as 32-bit fractions, for a choice among more things than a float can tell
/// apart.
struct FixedPoint2 {
    UInt x;
    UInt y;
};

/// The fraction, with the digits that a float has taken from another.
RAYKILN_WIDE UInt with_leading_digits(UInt fraction, Float other) {
    return (truncate(other * 0x1p24F) << 8) | (fraction & 0xFFU);
}

/// What a pair of dimensions decides. Each vertex of a path has its own pairs.
enum class Decision : std::uint32_t { pixel, lens, sun, local_light, direction, lobe_and_roulette, count };

/// Decisions that only some scenes make. Each has dimensions of its own.
enum class Branch : std::uint32_t { beam = 1, photons, dispersion, mix };

/// The numbers of one sample of one pixel.
struct Sampler {
    UInt seed;
    /// See `place_in_block`.
    UInt reversed_index;

    RAYKILN_WIDE FixedPoint2 fixed_point(Decision decision, UInt depth) const {
        constexpr std::uint32_t golden_ratio = 0x9E3779B9;
        const UInt pair =
            depth * static_cast<std::uint32_t>(Decision::count) + static_cast<std::uint32_t>(decision);
        const UInt own = hash(seed + pair * golden_ratio);
        const UInt index = shuffled_index(reversed_index, own);
        return {reverse_bits(scramble_reversed(index, hash(own + 1U))),
                reverse_bits(scramble_reversed(second_sobol_reversed(index), hash(own + 2U)))};
    }

    RAYKILN_WIDE Vec2 point(Decision decision, UInt depth) const {
        const FixedPoint2 fixed = fixed_point(decision, depth);
        return {unit_float(fixed.x), unit_float(fixed.y)};
    }

    RAYKILN_WIDE Sampler branch(Branch which) const {
        return {hash(seed ^ static_cast<std::uint32_t>(which)), reversed_index};
    }
};

/// A block of pixels that share a seed is 2 to this power wide.
inline constexpr int sampler_block_levels = 4;

/// Indices from 2^24 on, which are those of trial paths, get seeds of their own.
RAYKILN_WIDE Sampler start_sample(std::uint32_t seed, UInt x, UInt y, UInt index) {
    // The hash of 0 is 0, so the seeds that are derived from a seed of 0 would all be the same.
    constexpr std::uint32_t not_zero = 0x85EBCA6B;
    // Diagonal neighbours follow each other on the curve, so that neither axis is favoured.
    UInt spread = (x & 15U) | (((x ^ y) & 15U) << 8);
    spread = (spread | (spread << 2)) & 0x3333U;
    spread = (spread | (spread << 1)) & 0x5555U;
    return {hash(hash(hash(seed) + not_zero + (y >> sampler_block_levels)) + (x >> sampler_block_levels) +
                 (index & 0xFF000000U)),
            reverse_bits(((spread | (spread >> 7)) << 24) | (index & 0xFFFFFFU))};
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#pragma once

// Four lanes in the compiler's own vector types: SSE2 on x86 and NEON on ARM. Every operation here is exactly
// rounded on both, so a tree does not depend on the processor that built it.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "vec3d.h"

namespace raykiln::accel::builder {

using Float4 = float __attribute__((vector_size(16)));
/// Also the result of a comparison: -1 where it holds, and 0 elsewhere.
using Int4 = std::int32_t __attribute__((vector_size(16)));

constexpr Float4 splat(float x) { return Float4{x, x, x, x}; }
inline Float4 to_float4(const Vec3& v) { return Float4{v[0], v[1], v[2], 0}; }
inline Float4 round_to_float4(const Vec3d& v) {
    return Float4{static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]), 0};
}
inline Float4 to_float4(Int4 v) { return __builtin_convertvector(v, Float4); }
inline Int4 truncate(Float4 v) { return __builtin_convertvector(v, Int4); }

inline Float4 min(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 max(Float4 a, Float4 b) { return a > b ? a : b; }
inline Float4 clamp(Float4 v, Float4 lower, Float4 upper) { return min(max(v, lower), upper); }
inline Float4 abs(Float4 v) { return std::bit_cast<Float4>(std::bit_cast<Int4>(v) & 0x7FFFFFFF); }

inline Float4 sqrt(Float4 v) {
    return Float4{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
}

template <int A, int B, int C, int D>
Float4 shuffle(Float4 v) {
    return __builtin_shufflevector(v, v, A, B, C, D);
}

/// Lane `k` of result `i` is lane `i` of argument `k`. The fourth lanes repeat the third.
inline std::array<Float4, 3> transpose(Float4 a, Float4 b, Float4 c) {
    const Float4 low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const Float4 high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    return {__builtin_shufflevector(low, c, 0, 1, 4, 4), __builtin_shufflevector(low, c, 2, 3, 5, 5),
            __builtin_shufflevector(high, c, 0, 1, 6, 6)};
}

/// The axis whose lane is the largest of the first three.
inline int largest_axis(Float4 v) {
    const int of_two = v[1] > v[0] ? 1 : 0;
    return v[2] > v[of_two] ? 2 : of_two;
}

inline float sum_of_three(Float4 v) { return v[0] + v[1] + v[2]; }
inline float largest_of_three(Float4 v) {
    return max(max(v, shuffle<1, 1, 1, 1>(v)), shuffle<2, 2, 2, 2>(v))[0];
}

}  // namespace raykiln::accel::builder

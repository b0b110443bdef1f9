#pragma once

// What the texels of an image suggest that it is, and images made from others.

#include "raykiln/scene/texture.h"

namespace raykiln::io {

/// The shares of an image that one channel makes clear and solid.
struct Coverage {
    double clear = 0;
    double solid = 1;

    /// Holes with narrow edges, and not a veil or some other quantity that was kept in the channel.
    [[nodiscard]] bool is_cut_out() const {
        constexpr double least_decided_share = 0.8;
        return clear > 0 && solid > 0 && clear + solid > least_decided_share;
    }
};

/// These two judge by some thousands of texels.
[[nodiscard]] Coverage coverage_of(const Image& image, Channel channel);
[[nodiscard]] bool is_normal_map(const Image& image);

/// With `wraps`, the slope at an edge is taken toward the opposite edge, as suits an image that repeats.
[[nodiscard]] Image normals_from_heights(const Image& heights, Channel channel, bool wraps);

/// One minus `gloss` times the image's alpha, in a byte a texel.
[[nodiscard]] Image roughness_from_gloss(const Image& image, float gloss);

[[nodiscard]] inline std::size_t texel_count(const Image& image) {
    return static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height);
}

}  // namespace raykiln::io

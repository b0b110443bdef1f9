#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "raykiln/scene/bsp.h"

namespace raykiln::io::quake {

/// Follows lines through the tree of a world, as its light compiler did: brush models and fences do not stop
/// them. The world must outlive this.
class LineTracer {
public:
    struct Hit {
        V3f point;
        BspContents contents;
        /// The node on whose plane the point lies; `bsp_none` if the line started inside.
        std::uint32_t node;
    };

    /// Longer than the largest maps.
    static constexpr float reach = 262144;

    /// A tree can be one long chain, or share its branches so that a line is cut into countless segments. So
    /// the lines, nodes and corners looked at are counted, and callers give up after `most_steps`.
    LineTracer(const BspWorld& world, std::uint64_t most_steps) : world_(world), most_steps_(most_steps) {}

    [[nodiscard]] bool is_exhausted() const { return steps_ > most_steps_; }

    /// Where the line first enters a solid or the sky, or with `stops_at_lava` that too. Nothing once
    /// exhausted.
    [[nodiscard]] std::optional<Hit> trace(const V3f& from, const V3f& to, bool stops_at_lava = false);

    /// Like `contents_at`, but counted.
    [[nodiscard]] bool is_solid(const V3f& point, std::uint32_t model = 0);

    /// The face that a line along `direction` met, or null.
    [[nodiscard]] const BspFace* face_at(const Hit& hit, const V3f& direction);

private:
    /// A part of the line that is still to be followed.
    struct Segment {
        std::int32_t link;
        std::uint32_t entered_by;
        float start;
        float end;
    };

    const BspWorld& world_;
    std::uint64_t most_steps_;
    std::uint64_t steps_ = 0;
    std::vector<Segment> pending_;
};

}  // namespace raykiln::io::quake

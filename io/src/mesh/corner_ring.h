#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <span>
#include <tuple>
#include <vector>

#include "raykiln/scene/mesh.h"

namespace raykiln::io {

/// The corners of a polygon, numbered from 0, while triangles are cut off it, and a queue of those to cut.
class CornerRing {
public:
    /// `vertices` has the vertex of each corner. Both arguments must outlive this.
    CornerRing(std::span<const std::uint32_t> vertices, std::vector<Triangle>& output)
        : vertices_(vertices), output_(output), remaining_(vertices.size()) {
        const auto count = static_cast<std::uint32_t>(vertices.size());
        links_.reserve(count);
        for (std::uint32_t i = 0; i < count; ++i) {
            links_.push_back({(i + count - 1) % count, (i + 1) % count});
        }
    }

    [[nodiscard]] std::size_t remaining() const { return remaining_; }
    [[nodiscard]] bool is_cut(std::uint32_t corner) const { return links_[corner].is_cut; }
    /// A corner that is cut keeps the neighbours that it had.
    [[nodiscard]] std::uint32_t previous(std::uint32_t corner) const { return links_[corner].previous; }
    [[nodiscard]] std::uint32_t next(std::uint32_t corner) const { return links_[corner].next; }

    /// Of the points of all corners, those before, at and after one.
    template <class Point>
    [[nodiscard]] std::array<Point, 3> around(std::uint32_t corner, const std::vector<Point>& points) const {
        return {points[previous(corner)], points[corner], points[next(corner)]};
    }

    /// The entry lapses when the corner or one of its neighbours is cut.
    void enqueue(std::uint32_t corner, double cost) {
        queue_.emplace(cost, corner, previous(corner), next(corner));
    }

    /// Takes the corner of least cost from the queue. None when the polygon is used up.
    std::optional<std::uint32_t> take_cheapest() {
        while (!queue_.empty() && remaining_ > 2) {
            const auto [cost, corner, before, after] = queue_.top();
            queue_.pop();
            if (!is_cut(corner) && previous(corner) == before && next(corner) == after) {
                return corner;
            }
        }
        return std::nullopt;
    }

    /// Adds the corner's triangle to the output.
    void cut(std::uint32_t corner) {
        Links& links = links_[corner];
        output_.push_back({vertices_[links.previous], vertices_[corner], vertices_[links.next]});
        links_[links.previous].next = links.next;
        links_[links.next].previous = links.previous;
        links.is_cut = true;
        --remaining_;
    }

private:
    struct Links {
        std::uint32_t previous = 0;
        std::uint32_t next = 0;
        bool is_cut = false;
    };

    /// A cost, a corner, and its neighbours at the time.
    using Entry = std::tuple<double, std::uint32_t, std::uint32_t, std::uint32_t>;

    std::span<const std::uint32_t> vertices_;
    std::vector<Triangle>& output_;
    std::vector<Links> links_;
    std::size_t remaining_;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace raykiln::io

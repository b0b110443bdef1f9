#include "formats/3mf/painting.h"

#include <algorithm>
#include <charconv>

namespace raykiln::io::threemf {
namespace {

std::uint64_t key_of_edge(std::uint32_t a, std::uint32_t b) {
    return std::uint64_t{std::min(a, b)} << 32 | std::max(a, b);
}

/// A code's hexadecimal digits are read from its end.
std::optional<unsigned> take_last_digit(std::string_view& code) {
    unsigned digit = 0;
    if (code.empty() || std::from_chars(&code.back(), &code.back() + 1, digit, 16).ec != std::errc{}) {
        return std::nullopt;
    }
    code.remove_suffix(1);
    return digit;
}

/// From 3 on, further digits are added to the number, up to the first that is not F.
std::optional<std::uint32_t> take_filament(std::uint32_t filament, std::string_view& code) {
    for (bool goes_on = filament == 3; goes_on;) {
        const std::optional<unsigned> digit = take_last_digit(code);
        if (!digit) {
            return std::nullopt;
        }
        filament += *digit;
        goes_on = *digit == 0xF;
    }
    return filament;
}

}  // namespace

std::uint32_t PaintCutter::middle(std::uint32_t a, std::uint32_t b) {
    const auto [entry, is_new] = middle_of_edge_.try_emplace(key_of_edge(a, b), points_.size());
    if (is_new) {
        points_.push_back((points_[a] + points_[b]) / 2);
    }
    return entry->second;
}

/// In the order of `TriangleSelector::perform_split` in PrusaSlicer and OrcaSlicer, which defines the code.
std::vector<Triangle> PaintCutter::children(const Triangle& triangle, unsigned cut_edges,
                                            unsigned first_corner) {
    const std::uint32_t a = triangle[first_corner % 3];
    const std::uint32_t b = triangle[(first_corner + 1) % 3];
    const std::uint32_t c = triangle[(first_corner + 2) % 3];
    if (cut_edges == 1) {
        const std::uint32_t bc = middle(b, c);
        return {{a, b, bc}, {bc, c, a}};
    }
    const std::uint32_t ab = middle(a, b);
    const std::uint32_t ca = middle(c, a);
    if (cut_edges == 2) {
        return {{a, ab, ca}, {ab, b, ca}, {b, c, ca}};
    }
    const std::uint32_t bc = middle(b, c);
    return {{a, ab, ca}, {ab, b, bc}, {bc, c, ca}, {ab, bc, ca}};
}

/// The code lists a tree depth first, the last child first. A digit's low two bits count the edges that are
/// cut. Its high two bits give the corner from which those are counted or, if none is cut, the filament.
std::optional<std::vector<PaintedPiece>> PaintCutter::cut(const Triangle& triangle, std::string_view code) {
    std::vector<PaintedPiece> pieces;
    for (std::vector<Triangle> pending{triangle}; !pending.empty();) {
        const Triangle piece = pending.back();
        pending.pop_back();
        const std::optional<unsigned> digit = take_last_digit(code);
        if (!digit) {
            return std::nullopt;
        }
        if (const unsigned cut_edges = *digit & 3; cut_edges > 0) {
            const std::vector<Triangle> smaller = children(piece, cut_edges, *digit >> 2);
            pending.insert(pending.end(), smaller.begin(), smaller.end());
        } else if (const std::optional<std::uint32_t> filament = take_filament(*digit >> 2, code)) {
            pieces.push_back({piece, *filament});
        } else {
            return std::nullopt;
        }
    }
    return code.empty() ? std::optional(std::move(pieces)) : std::nullopt;
}

std::vector<Triangle> PaintCutter::joined_to_neighbours(const Triangle& triangle) {
    // An edge of a solid has two sides. Without a bound, many triangles on one edge take quadratic memory.
    const std::size_t most_joins = 4 * middle_of_edge_.size();
    std::vector<Triangle> pieces{triangle};
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        for (std::size_t edge = 0; edge < 3 && joins_ < most_joins;) {
            const std::size_t next = (edge + 1) % 3;
            const auto found = middle_of_edge_.find(key_of_edge(pieces[i][edge], pieces[i][next]));
            if (found == middle_of_edge_.end()) {
                ++edge;
                continue;
            }
            Triangle other_half = pieces[i];
            other_half[edge] = pieces[i][next] = found->second;
            pieces.push_back(other_half);
            ++joins_;
        }
    }
    return pieces;
}

}  // namespace raykiln::io::threemf

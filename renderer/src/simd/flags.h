#pragma once

#include <cstdint>

namespace raykiln {

/// For a `static_assert` that no two flags or fields of a word share a bit.
template <class... Flag>
[[nodiscard]] constexpr bool are_disjoint(Flag... flags) {
    return (std::uint64_t{static_cast<std::uint32_t>(flags)} + ...) ==
           (static_cast<std::uint32_t>(flags) | ...);
}

}  // namespace raykiln

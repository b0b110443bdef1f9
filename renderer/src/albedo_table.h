#pragma once

#include <array>
#include <cstdint>

namespace raykiln {

/// How much light a GGX surface reflects after one bounce. Rows run over roughness and columns over the
/// square root of the view's cosine, both from 0 to 1.
struct AlbedoTable {
    static constexpr std::uint32_t side = 32;
    using Values = std::array<float, std::size_t{side} * side>;

    /// With facets that reflect everything.
    Values total{};
    /// With facets that reflect only Schlick's grazing term, (1 - cos)^5.
    Values grazing{};
};

}  // namespace raykiln

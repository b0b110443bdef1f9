#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace raykiln {

/// How much light a GGX surface passes on after one bounce. Rows run over roughness and columns over the
/// square root of the view's cosine, both from 0 to 1.
struct AlbedoTable {
    static constexpr std::uint32_t side = 32;
    static constexpr std::uint32_t area = side * side;
    static constexpr std::uint32_t glass_layers = 64;

    /// With facets that reflect everything.
    std::array<float, area> total{};
    /// With facets that reflect only Schlick's grazing term, (1 - cos)^5.
    std::array<float, area> grazing{};
    /// With facets of glass, in layers by `glass_layer` of the relative index. Only the layers that the scene
    /// needs are filled in.
    std::vector<float> glass{};
};

}  // namespace raykiln

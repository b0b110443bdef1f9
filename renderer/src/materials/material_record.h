#pragma once

// A material as kernels load it. The layout follows from the table of parameters.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "raykiln/scene/internal/material_parameters.h"
#include "simd/flags.h"

namespace raykiln {

/// A surface whose GGX alpha is below this is perfectly smooth: floats no longer resolve its lobe.
inline constexpr float min_alpha = 1e-3F;

[[nodiscard]] constexpr bool is_smooth(float roughness) { return roughness * roughness < min_alpha; }

/// Glass of any roughness, and metal and coats up to this one, are *sharp*: they blur the light of a small
/// lamp so little that a path would seldom find it, and it is left to the caustics.
inline constexpr float sharp_mirror_roughness = 1.0F / 3;
/// Of a coat, only the middle of the highlight is sharp, out to this multiple of GGX's alpha. That holds nine
/// tenths of its light, and nearly all of its noise.
inline constexpr float highlight_radius = 3;
/// A sharp mirror has no more of a matte base than this.
inline constexpr float sharp_mirror_matte = 0.02F;

/// For each unit of `Material::dispersion`, the share of `ior - 1` by which red's index is below green's, and
/// blue's above (KHR_materials_dispersion).
inline constexpr float ior_spread = 1.0F / 40;

inline constexpr float clearcoat_ior = 1.5F;
inline constexpr float clearcoat_f0 =
    (clearcoat_ior - 1) * (clearcoat_ior - 1) / ((clearcoat_ior + 1) * (clearcoat_ior + 1));

/// Where a number or a colour of `Material` lies in a `MaterialRecord`.
struct ParameterPlace {
    /// Of its factor.
    std::size_t word = 0;
    /// Its number among the parameters that can have a texture.
    std::uint32_t texture_slot = 0;
    float least = 0;
    float most = 0;
};

/// How many parameters of each kind come before a member in the table.
struct ParameterCounts {
    std::size_t colors = 0;
    std::size_t numbers = 0;
    std::uint32_t textured = 0;

    template <class Value>
    constexpr void add(const MaterialParameter<Value>& /*parameter*/) {
        colors += ParameterType<Value>::floats == 3 ? 1 : 0;
        numbers += ParameterType<Value>::floats == 1 ? 1 : 0;
        textured += ParameterType<Value>::is_textured ? 1 : 0;
    }
};

inline constexpr ParameterCounts all_parameters = [] {
    ParameterCounts counts;
    for_each_material_parameter([&](const auto& parameter) { counts.add(parameter); });
    return counts;
}();

/// Kernels load four words at a time. So each colour starts a group of four, and the numbers follow them.
template <class Value>
[[nodiscard]] constexpr ParameterPlace place_of(Value Material::*member) {
    std::optional<ParameterPlace> place;
    ParameterCounts before;
    for_each_material_parameter([&]<class Other>(const MaterialParameter<Other>& parameter) {
        if constexpr (std::is_same_v<Other, Value>) {
            if (parameter.member == member) {
                const bool is_color = ParameterType<Value>::floats == 3;
                place =
                    ParameterPlace{is_color ? 4 * before.colors : 4 * all_parameters.colors + before.numbers,
                                   before.textured, parameter.least, parameter.most_shaded};
            }
        }
        before.add(parameter);
    });
    return place.value();  // A member without a row in the table does not compile.
}

/// The bits of a material's traits.
enum class Trait : std::uint32_t {
    /// One bit for each texture slot.
    textured = (1U << all_parameters.textured) - 1,
    /// There is more to it than Lambert.
    layered = 1U << 31U,
    unlit = 1U << 30U,
    emits_from_back = 1U << 29U,
    thin = 1U << 28U,
    /// Its opacity counts, and for a cut-out is held against the cutoff.
    has_opacity = 1U << 27U,
    cut_out = 1U << 26U,
    /// It has some of `RareLayers`.
    has_rare_layers = 1U << 25U,
    anisotropic = 1U << 24U,
    dispersive = 1U << 23U
};
static_assert(are_disjoint(Trait::textured, Trait::layered, Trait::unlit, Trait::emits_from_back, Trait::thin,
                           Trait::has_opacity, Trait::cut_out, Trait::has_rare_layers, Trait::anisotropic,
                           Trait::dispersive));

template <auto member>
inline constexpr auto textured = static_cast<Trait>(1U << place_of(member).texture_slot);

/// A material's values, or the factors on their textures.
struct alignas(64) MaterialRecord {
    /// The traits are loaded with the base colour, which every hit needs.
    static constexpr std::size_t traits_word = place_of(&Material::base_color).word + 3;
    /// 1 for `Conventions::pbrt`, and else 0.
    static constexpr std::size_t pbrt_word = place_of(&Material::metal_ior).word + 3;

    std::array<float, 4 * all_parameters.colors + (all_parameters.numbers + 3) / 4 * 4> words{};

    [[nodiscard]] bool has(Trait trait) const {
        return (std::bit_cast<std::uint32_t>(words[traits_word]) & static_cast<std::uint32_t>(trait)) != 0;
    }
};

}  // namespace raykiln

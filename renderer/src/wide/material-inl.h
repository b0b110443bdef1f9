// The materials at the hits of a vector of paths.

#if defined(RAYKILN_RENDERER_WIDE_MATERIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_WIDE_MATERIAL_INL_H
#undef RAYKILN_RENDERER_WIDE_MATERIAL_INL_H
#else
#define RAYKILN_RENDERER_WIDE_MATERIAL_INL_H
#endif

#include <algorithm>

#include <hwy/contrib/math/math-inl.h>

#include "paths/queues.h"
#include "wide/layered_bsdf-inl.h"
#include "wide/surface-inl.h"
#include "wide/texture-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// Into [0, most]; NaN gives 0.
RAYKILN_WIDE Float limited(Float value, float most) { return select(value > 0, min(value, most), 0); }

RAYKILN_WIDE Color limited(const Color& value, float most) {
    return {limited(value.x, most), limited(value.y, most), limited(value.z, most)};
}

/// Loads each part of the lanes' records, and looks up its texture, only when it is asked for. Values are
/// right in the lanes of `wanted`.
class HitMaterials {
public:
    RAYKILN_WIDE HitMaterials(const MaterialTable& table, const HitData& data, const Vec2& barycentrics)
        : table_(table),
          data_(data),
          barycentrics_(barycentrics),
          records_(records_of(data)),
          base_(quad(offsetof(MaterialRecord, base_color))) {}

    RAYKILN_WIDE Mask have(Trait trait) const {
        return (as_uint(base_.w) & static_cast<std::uint32_t>(trait)) > 0U;
    }

    RAYKILN_WIDE Color base_color(Mask wanted) const {
        const Color own = varied(Parameter::base_color, wanted, base_.xyz, 1);
        const Mask colored = load(data_.has_color.data()) > 0U;
        return any(colored) ? select(colored, limited(own * load(data_.color), 1), own) : own;
    }

    RAYKILN_WIDE Color unlit_color(Mask wanted, const Color& base) const {
        const Color factor = quad(offsetof(MaterialRecord, lightmap)).xyz;
        return limited(base * varied(Parameter::lightmap, wanted, factor, infinity), 1);
    }

    /// Toward the viewer.
    RAYKILN_WIDE Color emission(Mask wanted, Mask front) const {
        const Mask emits = wanted & (front | have(Trait::emits_from_back));
        return zero_unless(emits, varied(Parameter::emission, emits,
                                         quad(offsetof(MaterialRecord, emission)).xyz, infinity));
    }

    RAYKILN_WIDE Color absorption() const { return quad(offsetof(MaterialRecord, absorption)).xyz; }

    RAYKILN_WIDE Vec3 shading_normal(Mask wanted, const Surface& surface) const {
        const Mask mapped = wanted & have(textured(Parameter::normal_map));
        return any(mapped) ? mapped_normal(Parameter::normal_map, mapped,
                                           quad(offsetof(MaterialRecord, emission)).w, surface)
                           : surface.normals.shading;
    }

    /// `surface` is without its normal map, which does not shape the clearcoat.
    HWY_NOINLINE LayeredMaterial layers(Mask layered, const Color& base, const Surface& surface,
                                        Float passing) const {
        const auto [specular_color, specular] = quad(offsetof(MaterialRecord, specular_color));
        const auto [rest, given_ior] = quad(offsetof(MaterialRecord, metallic));
        const Vec3 coat = quad(offsetof(MaterialRecord, clearcoat)).xyz;
        const Float transmission = select(layered, varied(Parameter::transmission, layered, rest.z, 1), 0);
        const Float ior = max(varied(Parameter::ior, layered, given_ior, max_ior), min_ior);
        const Mask thin = have(Trait::thin);
        const Mask inside = ~surface.front & ~thin & (transmission > 0);
        const Mask coated = layered & ~inside & (coat.x > 0);
        const Mask coat_mapped = coated & have(textured(Parameter::clearcoat_normal_map));
        return {.base_color = base,
                .layered = layered,
                .specular_color = varied(Parameter::specular_color, layered, specular_color, max_strength),
                .specular = varied(Parameter::specular, layered, specular, 1),
                .metallic = varied(Parameter::metallic, layered, rest.x, 1),
                .roughness = varied(Parameter::roughness, layered, rest.y, 1),
                .transmission = transmission,
                .eta = select(inside, 1 / ior, ior),
                .thin = thin,
                .passing = passing,
                .clearcoat = select(coated, varied(Parameter::clearcoat, coated, coat.x, 1), 0),
                .clearcoat_roughness = varied(Parameter::clearcoat_roughness, coated, coat.y, 1),
                .clearcoat_normal = any(coat_mapped) ? mapped_normal(Parameter::clearcoat_normal_map,
                                                                     coat_mapped, coat.z, surface)
                                                     : surface.normals.shading};
    }

private:
    RAYKILN_WIDE static PerLane<const MaterialRecord*> records_of(const HitData& data) {
        PerLane<const MaterialRecord*> records;
        std::copy_n(data.records.begin(), lanes, records.begin());
        return records;
    }

    RAYKILN_WIDE Quad quad(std::size_t offset) const { return load_quad(records_, offset); }

    RAYKILN_WIDE HitTextures textures(Parameter parameter, Mask wanted) const {
        const UInt entry =
            load(data_.material.data()) * parameter_count + static_cast<std::uint32_t>(parameter);
        return {table_.textures().data(), gather(table_.texture_numbers().data(), entry), wanted, data_,
                barycentrics_};
    }

    HWY_NOINLINE Color times_texture(Parameter parameter, Mask wanted, const Color& factor) const {
        return factor * textures(parameter, wanted).color();
    }

    HWY_NOINLINE Float times_texture(Parameter parameter, Mask wanted, Float factor) const {
        return factor * textures(parameter, wanted).number();
    }

    template <class Value>
    RAYKILN_WIDE Value varied(Parameter parameter, Mask wanted, const Value& factor, float most) const {
        const Mask varies = wanted & have(textured(parameter));
        return any(varies) ? select(varies, limited(times_texture(parameter, varies, factor), most), factor)
                           : factor;
    }

    /// The surface's own normal stands in where there is no tangent, or the map tips it below the triangle.
    HWY_NOINLINE Vec3 mapped_normal(Parameter parameter, Mask mapped, Float scale,
                                    const Surface& surface) const {
        const HitTextures map = textures(parameter, mapped);
        const Vec3 local = mul_add(map.color(), 2, all_three(-1));
        const Float side = select(surface.front, Float(1), Float(-1));
        const Vec3 normal = surface.normals.shading * side;

        // Without tangents of its own, the mesh's are where the image's x and y rise.
        const auto [step1, step2] = map.steps();
        const Float turn = copy_sign(1, step1.x * step2.y - step1.y * step2.x);
        const Vec3 edge1 = (load(data_.positions[1]) - load(data_.positions[0])) * turn;
        const Vec3 edge2 = (load(data_.positions[2]) - load(data_.positions[0])) * turn;
        const Vec3 given = load(data_.tangent);
        const Mask is_given = sum(abs(given)) > 0;
        const Vec3 rising_x = select(is_given, given, edge1 * step2.y - edge2 * step1.y);
        const Vec3 x = normalize(mul_add(normal, -dot(normal, rising_x), rising_x));
        const Vec3 y = cross(normal, x);
        const Float handedness =
            select(is_given, load(data_.handedness.data()), dot(y, edge2 * step1.x - edge1 * step2.x));

        const Vec3 tilted =
            normalize(Frame{x * scale, y * (scale * copy_sign(1, handedness)), normal}.to_world(local)) *
            side;
        return select(mapped & (local.z > 0) & (dot(tilted, surface.normals.geometric) > 0), tilted,
                      surface.normals.shading);
    }

    const MaterialTable& table_;
    const HitData& data_;
    Vec2 barycentrics_;
    PerLane<const MaterialRecord*> records_;
    Quad base_;
};

/// What is left of the light along rays that hit something, by Beer's law. A ray is in the solid whose back
/// it hits, or else in the one that it last entered.
RAYKILN_WIDE Color transmittance(const MaterialTable& table, const HitMaterials& hit, Mask front, UInt medium,
                                 Float distance) {
    const Mask entered = medium < no_medium;
    const UInt word =
        select(entered, medium, 0U) * static_cast<std::uint32_t>(sizeof(MaterialRecord) / sizeof(float));
    const float* first = &table[0].absorption.x;
    const Color around =
        zero_unless(entered, {gather(first, word), gather(first + 1, word), gather(first + 2, word)});
    const Color own = hit.absorption();
    const Color exponent = select(~front & (sum(own) > 0), own, around) * -distance;
    const FloatTag tag;
    return {hn::Exp(tag, exponent.x.raw), hn::Exp(tag, exponent.y.raw), hn::Exp(tag, exponent.z.raw)};
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

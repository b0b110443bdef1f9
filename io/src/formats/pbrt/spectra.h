#pragma once

// pbrt's colours as linear Rec. 709.

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "files/named_files.h"
#include "formats/pbrt/entity.h"

namespace raykiln::io::pbrt {

/// A reflectance or a coefficient is white where its spectrum is flat. A light is scaled to a luminance of 1.
enum class SpectrumUse { surface, light };

[[nodiscard]] inline float mean_of(const Rgb& color) { return (color.x + color.y + color.z) / 3; }
[[nodiscard]] inline float luminance_of(const Rgb& color) { return color.dot({0.2126F, 0.7152F, 0.0722F}); }

[[nodiscard]] inline Rgb clamped(const Rgb& color, float least, float most) {
    const auto one = [=](float value) { return value > least ? std::min(value, most) : least; };
    return {one(color.x), one(color.y), one(color.z)};
}

class Spectra {
public:
    Spectra(Report& report, bool is_version_3)
        : report_(report), files_(report), is_version_3_(is_version_3) {}

    /// Of a parameter that is a number, a colour or a spectrum. It is never negative, except for a number.
    [[nodiscard]] Rgb color(const Entity& entity, std::string_view name, const Rgb& fallback,
                            SpectrumUse use = SpectrumUse::surface);

    /// For an index of refraction, as in `Material::dispersion`.
    [[nodiscard]] float dispersion(const Entity& entity, std::string_view name);

private:
    /// Pairs of nanometres and a value.
    [[nodiscard]] std::span<const double> samples_of(const Parameter& parameter);
    [[nodiscard]] Rgb of_spectrum(const Parameter& parameter, SpectrumUse use);

    Report& report_;
    NamedFiles files_;
    bool is_version_3_;
    std::map<std::string_view, std::vector<double>> samples_of_file_;
};

/// What one of pbrt's own metals reflects head-on, by the names of its indices. Its indices as RGB miss that
/// by a few percent.
[[nodiscard]] std::optional<Rgb> named_reflectance(std::string_view eta, std::string_view k);

}  // namespace raykiln::io::pbrt

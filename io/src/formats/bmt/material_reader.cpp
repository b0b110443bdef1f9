#include "formats/bmt/material_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/bmt/format.h"

namespace raykiln::io::bmt {
namespace {

/// What a parameter is called in messages, and the values that it may take.
struct Parameter {
    std::string_view name;
    float low = 0;
    float high = 1;
};

class MaterialReader {
public:
    MaterialReader(ByteReader data, std::vector<Texture>& textures, TextureFiles& files, Report& report)
        : in_(data), textures_(textures), files_(files), report_(report) {}

    Material read() {
        if (in_.remaining() == 0) {
            throw FormatError(in_.offset(), "its data is empty");
        }
        in_.expect("its data");
        Material material = read_by_type();
        if (in_.remaining() > 0) {
            report_.warn_at(in_.offset(), "ignored data after a material's last known parameter");
        }
        return material;
    }

private:
    Material read_by_type() {
        const std::size_t offset = in_.offset();
        const auto type = in_.read<MaterialType>();
        switch (type) {
            case MaterialType::super:
                report_.warn_at(offset,
                                "the model of the 'super' material is lost, so it is rendered as diffuse");
                [[fallthrough]];
            case MaterialType::diffuse:
                return {.base_color = albedo()};
            case MaterialType::coupled:
                return coupled();
            case MaterialType::cook_torrance:
                return cook_torrance();
            case MaterialType::pbr:
                return pbr();
        }
        throw FormatError(offset, fmt::format("unknown material type {}", static_cast<int>(type)));
    }

    Textured<Rgb> albedo() { return parameter({"albedo"}, Rgb(0.5F)); }
    Textured<float> roughness() { return parameter({"roughness"}, 0.5F); }

    template <class T>
    Textured<Rgb> specular_color() {
        const Textured<T> reflectance = parameter({"reflectance"}, T(default_reflectance));
        return {Rgb(reflectance.factor) / default_reflectance, reflectance.texture};
    }

    Material coupled() {
        return {.base_color = albedo(),
                .roughness = {0},
                .specular = {1},
                .specular_color = specular_color<float>()};
    }

    Material cook_torrance() {
        Material material{.base_color = albedo(), .specular = {1}, .specular_color = specular_color<Rgb>()};
        material.roughness = roughness();
        return material;
    }

    Material pbr() {
        return {.base_color = albedo(),
                .metallic = parameter({"metallic"}, 0.0F),
                .roughness = roughness(),
                .emission = parameter({"emission", 0, max_strength}, Rgb(0)),
                .specular = parameter({"specular"}, 1.0F),
                .ior = parameter({"index of refraction", min_ior, max_ior}, 1.5F),
                .transmission = parameter({"transmission"}, 0.0F)};
    }

    template <class T>
    Textured<T> parameter(const Parameter& kind, const T& fallback) {
        if (in_.remaining() == 0) {
            return {fallback};
        }
        if (ByteReader(in_).read<char>() != texture_letter<T>) {
            return {value<T>(kind)};
        }
        in_.take(1);
        textures_.push_back(texture<T>(kind));
        return {T(1), static_cast<std::uint32_t>(textures_.size() - 1)};
    }

    template <class T>
    Texture texture(const Parameter& kind) {
        const std::size_t offset = in_.offset();
        const auto type = in_.read<TextureType>();
        switch (type) {
            case TextureType::checker:
                return CheckerTexture{Rgb(value<T>(kind)), Rgb(value<T>(kind)), checker_squares()};
            case TextureType::ramp:
                return RampTexture{Rgb(value<T>(kind)), Rgb(value<T>(kind))};
            case TextureType::file: {
                const std::string path(in_.take(in_.read<std::uint32_t>()));
                const std::shared_ptr<const Image> image = files_.load(path);
                return ImageTexture{path, image, is_srgb<T>(image.get())};
            }
        }
        throw FormatError(offset, fmt::format("unknown texture type {}", static_cast<int>(type)));
    }

    V2f checker_squares() {
        constexpr float most = 1e9F;  // Far finer than texture coordinates in floats can tell apart.
        return in_.remaining() == 0 ? V2f(1) : value<V2f>({"checker size", -most, most});
    }

    template <class T>
    T value(const Parameter& kind) {
        const std::size_t offset = in_.offset();
        if (in_.read<char>() != value_letter<T>) {
            throw FormatError(offset,
                              fmt::format("its {} does not start with '{}'", kind.name, value_letter<T>));
        }
        if constexpr (std::is_same_v<T, float>) {
            return number(kind);
        } else if constexpr (std::is_same_v<T, V2f>) {
            return {number(kind), number(kind)};
        } else {
            return {number(kind), number(kind), number(kind)};
        }
    }

    float number(const Parameter& kind) {
        const std::size_t offset = in_.offset();
        const auto value = in_.read<float>();
        if (!std::isfinite(value)) {
            throw FormatError(offset, fmt::format("its {} is not finite", kind.name));
        }
        if (value < kind.low || value > kind.high) {
            report_.warn_at(offset, fmt::format("clamped a material's {} to the range from {} to {}",
                                                kind.name, kind.low, kind.high));
        }
        return std::clamp(value, kind.low, kind.high);
    }

    ByteReader in_;
    std::vector<Texture>& textures_;
    TextureFiles& files_;
    Report& report_;
};

}  // namespace

Material read_material(ByteReader data, std::vector<Texture>& textures, TextureFiles& files, Report& report) {
    const std::size_t texture_count = textures.size();
    try {
        return MaterialReader(data, textures, files, report).read();
    } catch (const FormatError& error) {
        report.warn_at(error.offset(), fmt::format("replaced a material with grey: {}", error.what()));
        textures.resize(texture_count);
        return {};
    }
}

}  // namespace raykiln::io::bmt

#include "formats/bmt/material_writer.h"

#include "formats/bmt/byte_writer.h"
#include "formats/bmt/extension_writer.h"
#include "formats/bmt/format.h"

namespace raykiln::io::bmt {
namespace {

template <class T>
bool is_constant(const Textured<T>& parameter, float value) {
    return parameter.texture == no_texture && parameter.factor == T(value);
}

/// By way of version 1, which knows every field.
bool are_alike(const Scene& a, const Scene& b) {
    const auto bytes_of = [](const Scene& scene) {
        std::string bytes;
        write_whole(scene, [&](std::string_view part) { bytes += part; });
        return bytes;
    };
    return bytes_of(a) == bytes_of(b);
}

class MaterialWriter {
public:
    MaterialWriter(std::span<const Texture> textures, Report& report)
        : textures_(textures), report_(report) {}

    std::string encode(const Material& m) {
        Material held{m.base_color, m.metallic,       m.roughness, m.emission,
                      m.specular,   m.specular_color, m.ior,       m.transmission};
        held.name = m.name;  // Names have a warning of their own.
        if (!are_alike({.materials = {m}}, {.materials = {held}})) {
            report_.warn("left out parts of a material that version 0 cannot hold");
        }
        const bool is_opaque_dielectric =
            is_constant(m.metallic, 0) && is_constant(m.emission, 0) && is_constant(m.transmission, 0);
        if (is_opaque_dielectric && is_constant(m.specular, 0)) {
            typed(MaterialType::diffuse, m.base_color);
        } else if (is_opaque_dielectric && is_constant(m.specular, 1) && is_constant(m.ior, 1.5F)) {
            const Textured<Rgb> reflectance{m.specular_color.factor * default_reflectance,
                                            m.specular_color.texture};
            typed(MaterialType::cook_torrance, m.base_color, reflectance, m.roughness);
        } else {
            if (!is_constant(m.specular_color, 1)) {
                report_.warn(
                    "left out a material's specular colour, which version 0 holds only for a plain coat");
            }
            typed(MaterialType::pbr, m.base_color, m.metallic, m.roughness, m.emission, m.specular, m.ior,
                  m.transmission);
        }
        return std::move(bytes_);
    }

private:
    template <class... T>
    void typed(MaterialType type, const Textured<T>&... parameters) {
        put(bytes_, type);
        (parameter(parameters), ...);
    }

    template <class T>
    void parameter(const Textured<T>& value) {
        if (value.texture == no_texture) {
            put(bytes_, value_letter<T>, value.factor);
        } else {
            put(bytes_, texture_letter<T>);
            std::visit([&](const auto& kind) { this->texture(kind, value.factor); },
                       textures_[value.texture]);
        }
    }

    void product(const Rgb& color, const Rgb& factor) { put(bytes_, value_letter<Rgb>, color * factor); }
    void product(const Rgb& color, float factor) { put(bytes_, value_letter<float>, color.x * factor); }

    template <class T>
    void texture(const CheckerTexture& checker, const T& factor) {
        put(bytes_, TextureType::checker);
        product(checker.even, factor);
        product(checker.odd, factor);
        put(bytes_, value_letter<V2f>, checker.squares);
    }

    template <class T>
    void texture(const RampTexture& ramp, const T& factor) {
        put(bytes_, TextureType::ramp);
        product(ramp.bottom, factor);
        product(ramp.top, factor);
    }

    template <class T>
    void texture(const ImageTexture& file, const T& factor) {
        if (factor != T(1)) {
            report_.warn("left out the factor on the image " + quote(file.path) +
                         ", which version 0 cannot hold");
        }
        if (file.image && file.srgb != is_srgb<T>(file.image.get())) {
            report_.warn("version 0 cannot hold the colour space of the image " + quote(file.path));
        }
        ImageTexture lookup = file;
        lookup.image = nullptr;
        if (!are_alike({.textures = {lookup}}, {.textures = {ImageTexture{file.path, nullptr, file.srgb}}})) {
            report_.warn("version 0 cannot hold the channel, sampler or mapping of the image " +
                         quote(file.path));
        }
        put(bytes_, TextureType::file, static_cast<std::uint32_t>(file.path.size()));
        bytes_ += file.path;
    }

    std::span<const Texture> textures_;
    Report& report_;
    std::string bytes_;
};

}  // namespace

std::string encode_material(const Material& material, std::span<const Texture> textures, Report& report) {
    return MaterialWriter(textures, report).encode(material);
}

}  // namespace raykiln::io::bmt

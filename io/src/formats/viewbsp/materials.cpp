#include "formats/viewbsp/materials.h"

#include <fmt/format.h>

#include <algorithm>

#include "conventions/phong.h"
#include "conventions/srgb.h"
#include "files/input_file.h"
#include "image/texels.h"
#include "text/text_lines.h"

namespace raykiln::io::viewbsp {

Materials::Materials(const Document& document, Scene& scene, Report& report)
    : document_(document), scene_(scene), report_(report), named_files_(report), texture_files_(report) {
    for (const TextureRecord& texture : document.textures) {
        texture_of_name_.emplace(texture.name, &texture);
        named_files_.note(file_name(texture.file));
    }
    named_files_.note(file_name(document.palette));
}

const TextureRecord* Materials::texture_of(const FaceProperties& face) {
    if (!face.texture) {
        return nullptr;
    }
    const auto found = texture_of_name_.find(*face.texture);
    if (found == texture_of_name_.end()) {
        report_.warn_on_line(
            face.line,
            fmt::format("the texture {} is not in #textures, so its faces are grey", quote(*face.texture)));
        return nullptr;
    }
    return found->second;
}

std::uint32_t Materials::material_of(const FaceProperties& face, const TextureRecord* texture) {
    const Rgb grey = Material{}.base_color.factor;
    const std::optional<Rgb> known_color = color_of(face);
    const Rgb color = known_color.value_or(grey) * (face.texture && texture == nullptr ? grey : Rgb(1));
    // VRML geometry without a material is imported as an unlit, unknown colour, which would show no shape.
    const bool is_unlit = face.shade == Shade::constant && known_color;
    Material material{.base_color = {color, texture != nullptr ? texture_index(*texture) : no_texture},
                      .emission = {decode_srgb(face.emissive)},
                      .shading = is_unlit ? Shading::unlit : Shading::lit,
                      .alpha_mode = face.transparency > 0 ? AlphaMode::blend : AlphaMode::opaque,
                      .opacity = {1 - face.transparency},
                      .emits_from_back = true};
    constexpr float exponent_at_full_shininess = 128;  // As in VRML and OpenGL.
    add_highlight(material, face.specular, face.shininess * exponent_at_full_shininess);

    const std::array<float, 12> numbers{color.x,         color.y,           color.z,
                                        face.specular.x, face.specular.y,   face.specular.z,
                                        face.emissive.x, face.emissive.y,   face.emissive.z,
                                        face.shininess,  face.transparency, is_unlit ? 1.0F : 0.0F};
    const auto [entry, is_new] = index_of_material_.try_emplace(
        {numbers, material.base_color.texture}, static_cast<std::uint32_t>(scene_.materials.size()));
    if (is_new) {
        material.name = texture != nullptr ? texture->name : "";
        scene_.materials.push_back(material);
    }
    return entry->second;
}

/// The format ends a name at the first blank or slash, but people write paths.
std::string Materials::file_name(std::string_view rest_of_line) {
    const std::string whole = named_files_.locate({}, std::string(without_quotes(rest_of_line)));
    const std::string first(take_word(rest_of_line, is_separator));
    return !named_files_.exists(whole) && named_files_.find(first) ? first : whole;
}

std::string Materials::read_palette() {
    if (document_.palette.empty()) {
        report_.warn("the file names no palette, so indexed colours are grey");
        return {};
    }
    const std::string name = file_name(document_.palette);
    constexpr std::size_t size = std::size_t{256} * 3;
    const std::optional<std::filesystem::path> path = named_files_.find_data(name);
    std::string bytes = path ? read_whole_file(report_.about(*path)).substr(0, size) : "";
    if (bytes.size() < size) {
        report_.warn(fmt::format("the palette {} is {}, so indexed colours are grey", quote(name),
                                 path ? "shorter than 768 bytes" : named_files_.why_absent(name)));
        return {};
    }
    if (std::any_of(bytes.begin(), bytes.end(), [](char c) { return static_cast<unsigned char>(c) > 63; })) {
        report_.warn(
            fmt::format("the palette {} has values above 63, so it is read as 0 to 255", quote(name)));
        return bytes;
    }
    for (char& value : bytes) {
        value = static_cast<char>((value * 255 + 31) / 63);
    }
    return bytes;
}

std::optional<Rgb> Materials::color_of(const FaceProperties& face) {
    const auto* const index = std::get_if<std::int64_t>(&face.color);
    if (index == nullptr) {
        return decode_srgb(std::get<Rgb>(face.color));
    }
    if (*index < 0 || *index > 255) {
        report_.warn_on_line(face.line, "a palette index is not from 0 to 255, so its face is grey");
        return std::nullopt;
    }
    if (!palette_) {
        palette_ = read_palette();
    }
    if (palette_->empty()) {
        return std::nullopt;
    }
    const auto* const entry = reinterpret_cast<const unsigned char*>(palette_->data()) + 3 * *index;
    return decode_srgb(Rgb(entry[0], entry[1], entry[2]) / 255);
}

std::uint32_t Materials::texture_index(const TextureRecord& texture) {
    const auto [entry, is_new] =
        index_of_texture_.try_emplace(&texture, static_cast<std::uint32_t>(scene_.textures.size()));
    if (is_new) {
        const std::string name = file_name(texture.file);
        const std::shared_ptr<const Image> image = texture_files_.load(name);
        const bool is_linear = image && holds_floats(*image);
        scene_.textures.emplace_back(ImageTexture{.path = name, .image = image, .srgb = !is_linear});
    }
    return entry->second;
}

}  // namespace raykiln::io::viewbsp

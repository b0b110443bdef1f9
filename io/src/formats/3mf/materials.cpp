#include "formats/3mf/materials.h"

#include <fmt/format.h>

#include <charconv>

#include "conventions/srgb.h"
#include "text/text_lines.h"

namespace raykiln::io::threemf {
namespace {

Wrap wrap_of_tile_style(std::string_view style) {
    if (is_one_of(style, {"clamp", "none"})) {
        return Wrap::clamp;
    }
    return style == "mirror" ? Wrap::mirror : Wrap::repeat;
}

}  // namespace

std::optional<Rgba> color_of_hex(std::string_view text) {
    const bool has_alpha = text.size() == 9;
    const char* const end = text.data() + text.size();
    std::uint32_t bits = 0;
    if (!text.starts_with('#') || (text.size() != 7 && !has_alpha) ||
        std::from_chars(text.data() + 1, end, bits, 16).ptr != end) {
        return std::nullopt;
    }
    bits = has_alpha ? bits : bits << 8 | 0xFF;
    const auto channel = [&](int shift) { return static_cast<float>(bits >> shift & 0xFF) / 255; };
    return Rgba(decode_srgb(channel(24)), decode_srgb(channel(16)), decode_srgb(channel(8)), channel(0));
}

std::uint32_t MaterialTable::add_once(const std::string& key, const MappedMaterial& material) {
    const auto [entry, is_new] = material_of_key_.try_emplace(key, materials_.size());
    if (is_new) {
        materials_.push_back(material);
    }
    return entry->second;
}

std::uint32_t MaterialTable::plain() { return add_once("plain", {}); }

std::uint32_t MaterialTable::colored(const std::string& name, const Rgba& color) {
    Material material{.base_color = {Rgb(color.r, color.g, color.b)}, .name = name};
    // Nothing printed is invisible, so an alpha of 0 is one that its writer never set.
    if (color.a > 0 && color.a < 1) {
        material.alpha_mode = AlphaMode::blend;
        material.opacity = {color.a};
    }
    return add_once(fmt::format("color {} {} {} {} {}", color.r, color.g, color.b, color.a, name),
                    {material});
}

std::uint32_t MaterialTable::with_finish(std::uint32_t base, float metallic, float roughness) {
    MappedMaterial finished = materials_[base];
    finished.material.specular = {1};
    finished.material.metallic = {metallic};
    finished.material.roughness = {roughness};
    return add_once(fmt::format("finish {} {} {}", base, metallic, roughness), finished);
}

std::uint32_t MaterialTable::textured(pugi::xml_node texture) {
    const std::string_view uri = attribute_of(texture, "path");
    const ZipArchive::Entry* const entry = find_part(package_, uri);
    if (entry == nullptr) {
        report_.warn("the texture " + quote(uri) + " is missing from the package");
        return plain();
    }
    const auto [file, is_new] = image_files_.try_emplace(entry);
    if (is_new) {
        file->second = package_.read(*entry);
    }
    const ImageTexture use{.filter = attribute_of(texture, "filter") == "nearest" ? TextureFilter::nearest
                                                                                  : TextureFilter::bilinear,
                           .wrap_u = wrap_of_tile_style(attribute_of(texture, "tilestyleu")),
                           .wrap_v = wrap_of_tile_style(attribute_of(texture, "tilestylev"))};
    MappedMaterial material{{.base_color = {Rgb(1)}}};
    material.maps[MapRole::color] = {.source = {entry->name, file->second}, .texture = use};
    return add_once(fmt::format("texture {} {} {} {}", entry->index, static_cast<int>(use.filter),
                                static_cast<int>(use.wrap_u), static_cast<int>(use.wrap_v)),
                    material);
}

void MaterialTable::add_to(Scene& scene) const {
    add_mapped_materials(materials_, scene, report_);
    // A texture's alpha only mixes layers of colour. It makes no holes in a solid.
    for (std::size_t i = 0; i < materials_.size(); ++i) {
        scene.materials[i].alpha_mode = materials_[i].material.alpha_mode;
        scene.materials[i].opacity = materials_[i].material.opacity;
    }
}

}  // namespace raykiln::io::threemf

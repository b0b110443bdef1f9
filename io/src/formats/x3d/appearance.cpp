#include "formats/x3d/appearance.h"

#include <fmt/format.h>

#include <algorithm>

#include "conventions/phong.h"
#include "text/uri.h"

namespace raykiln::io::x3d {
namespace {

float as_share(double value) { return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0; }

float share_in(const Node& node, std::string_view field, double fallback) {
    return as_share(node.number(field, fallback));
}

Rgb color_in(const Node& node, std::string_view field, double fallback) {
    const V3d value = node.vector(field, V3d(fallback));
    return {as_share(value.x), as_share(value.y), as_share(value.z)};
}

Material material_of_node(const Node& node) {
    Material material{.name = node.name};
    if (node.type == "UnlitMaterial") {
        material.base_color = {color_in(node, "emissiveColor", 1)};
    } else if (node.type == "PhysicalMaterial") {
        material.base_color = {color_in(node, "baseColor", 1)};
        material.emission = {color_in(node, "emissiveColor", 0)};
        material.specular = {1};
        material.metallic = {share_in(node, "metallic", 1)};
        material.roughness = {share_in(node, "roughness", 1)};
    } else {
        constexpr float exponent_of_full_shininess = 128;
        material.base_color = {color_in(node, "diffuseColor", 0.8)};
        material.emission = {color_in(node, "emissiveColor", 0)};
        add_highlight(material, color_in(node, "specularColor", 0),
                      share_in(node, "shininess", 0.2) * exponent_of_full_shininess);
    }
    if (const float transparency = share_in(node, "transparency", 0); transparency > 0) {
        material.alpha_mode = AlphaMode::blend;
        material.opacity = {1 - transparency};
    }
    return material;
}

/// X3D 4 moved textures into the material.
const Node* color_texture(const Node& appearance, const Node* material) {
    for (std::size_t i = 0; material != nullptr && i < material->children.size(); ++i) {
        const auto& [field, texture] = material->children[i];
        if (texture->type == "ImageTexture" && (field == "baseTexture" || field == "diffuseTexture")) {
            return texture;
        }
    }
    const Node* const layers = appearance.child({"MultiTexture"});
    return (layers != nullptr ? *layers : appearance).child({"ImageTexture"});
}

}  // namespace

std::string choose_url(const Node& node, NamedFiles& files) {
    std::vector<std::string> names;
    for (const std::string& url : node.strings("url")) {
        names.push_back(files.locate(node.document->folder, percent_decoded(url)));
    }
    const auto found =
        std::ranges::find_if(names, [&](const std::string& name) { return files.find(name).has_value(); });
    return found != names.end() ? *found : names.empty() ? "" : names.front();
}

std::string signature_of(const Node* node) {
    if (node == nullptr) {
        return "\n";
    }
    std::string text = node->type;
    for (const auto& [field, value] : node->fields) {
        text += fmt::format(" {}={}", field, value);
    }
    return text + "\n";
}

Appearances::Look Appearances::look_of(const Node* appearance, bool has_colors) {
    const auto [entry, is_new] = looks_.try_emplace({appearance, has_colors});
    if (is_new) {
        entry->second = read(appearance, has_colors);
    }
    return entry->second;
}

Appearances::Look Appearances::read(const Node* appearance, bool has_colors) {
    static const Node empty;
    const Node& parent = appearance != nullptr ? *appearance : empty;
    const Node* const values =
        parent.child({"Material", "PhysicalMaterial", "UnlitMaterial", "TwoSidedMaterial"});
    const Node* const texture = color_texture(parent, values);
    const std::string image = texture != nullptr ? choose_url(*texture, files_) : "";
    if (parent.child({"PixelTexture", "MovieTexture", "MultiTexture"}) != nullptr ||
        (values != nullptr && values->children.size() > (texture != nullptr ? 1U : 0U))) {
        report_.warn("ignored a material's textures other than one image file for its colour");
    }
    const auto [entry, is_new] = material_of_signature_.try_emplace(
        fmt::format("{}{}{} {} {}", signature_of(values), signature_of(texture), has_colors, image,
                    values != nullptr ? values->name : ""),
        materials_.size());
    if (is_new) {
        MappedMaterial& mapped = materials_.emplace_back();
        mapped.material = values != nullptr ? material_of_node(*values) : Material{};
        mapped.material.name = mapped.material.name.empty() ? parent.name : mapped.material.name;
        if (has_colors || !image.empty()) {
            mapped.material.base_color.factor = Rgb(1);
        }
        if (!image.empty()) {
            const auto wrap = [&](const char* field) {
                return texture->flag(field, true) ? Wrap::repeat : Wrap::clamp;
            };
            mapped.maps[MapRole::color] = {.source = {image},
                                           .texture = {.wrap_u = wrap("repeatS"), .wrap_v = wrap("repeatT")}};
        }
    }
    return {entry->second, !image.empty(), parent.child({"TextureTransform"})};
}

void transform_uvs(Mesh& mesh, const Node& texture_transform) {
    const V3d centre = texture_transform.vector("center", V3d(0), 2);
    const M44d matrix = M44d().setTranslation(texture_transform.vector("translation", V3d(0), 2) + centre) *
                        M44d().setAxisAngle(V3d(0, 0, 1), texture_transform.angle("rotation", 0)) *
                        M44d().setScale(texture_transform.vector("scale", V3d(1), 2)) *
                        M44d().setTranslation(-centre);
    for (V2f& uv : mesh.uvs) {
        const V3f moved = V3d(uv.x, uv.y, 0) * matrix;
        uv = {moved.x, moved.y};
    }
}

}  // namespace raykiln::io::x3d

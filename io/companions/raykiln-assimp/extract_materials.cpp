#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "conventions/phong.h"
#include "extract.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::assimp {
namespace {

/// Of two for one role, the first wins.
constexpr auto texture_roles = std::to_array<std::pair<aiTextureType, MapRole>>({
    {aiTextureType_BASE_COLOR, MapRole::color},
    {aiTextureType_DIFFUSE, MapRole::color},
    {aiTextureType_EMISSION_COLOR, MapRole::emission},
    {aiTextureType_EMISSIVE, MapRole::emission},
    {aiTextureType_SPECULAR, MapRole::specular},
    {aiTextureType_DIFFUSE_ROUGHNESS, MapRole::roughness},
    {aiTextureType_METALNESS, MapRole::metallic},
    {aiTextureType_OPACITY, MapRole::opacity},
    // Several importers hand over height maps as normals.
    {aiTextureType_NORMAL_CAMERA, MapRole::bump},
    {aiTextureType_NORMALS, MapRole::bump},
    {aiTextureType_HEIGHT, MapRole::bump},
});

/// What Assimp names where the file names none.
constexpr std::string_view made_up_texture = "$texture_dummy.bmp";

Wrap wrap_of(aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Mirror                                    ? Wrap::mirror
           : mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal ? Wrap::clamp
                                                                              : Wrap::repeat;
}

class MaterialExtractor {
public:
    MaterialExtractor(const aiScene& scene, Imported& imported) : scene_(scene), imported_(imported) {}

    /// What the meshes that use the material have.
    struct Users {
        bool exist = false;
        bool have_uvs = false;
        bool have_colors = true;
    };

    void add(const aiMaterial& source, const Users& users) {
        source_ = &source;
        roles_.clear();
        note_images();
        if (users.exist) {
            add_maps(users.have_uvs);
        }
        aiString name;
        source.Get(AI_MATKEY_NAME, name);
        const bool is_made_up = std::string_view(name.C_Str()) == AI_DEFAULT_MATERIAL_NAME && roles_.empty();
        Material material = users.exist && !is_made_up ? read_values() : Material{};
        // In these formats a texture replaces the colour, and vertex colours replace a stand-in grey.
        const Rgb& base = material.base_color.factor;
        if (has(MapRole::color) || (users.have_colors && base == Rgb(base.x))) {
            material.base_color.factor = Rgb(1);
        }
        material.name = is_made_up ? "" : name.C_Str();
        imported_.materials.push_back(material);
    }

private:
    [[nodiscard]] bool has(MapRole role) const {
        return std::find(roles_.begin(), roles_.end(), role) != roles_.end();
    }

    float limited(float value, float most) {
        constexpr float rounding = 1.001F;
        if (!(value >= 0 && value <= most * rounding)) {
            imported_.warnings.emplace_back("clamped a material's value that is out of range");
        }
        return value > 0 ? std::min(value, most) : 0;
    }

    std::optional<float> number(const char* key, unsigned type, unsigned index, float most = 1) {
        float value = 0;
        return source_->Get(key, type, index, value) == AI_SUCCESS ? std::optional(limited(value, most))
                                                                   : std::nullopt;
    }

    std::optional<Rgb> color(const char* key, unsigned type, unsigned index, float most = 1) {
        aiColor3D value;
        if (source_->Get(key, type, index, value) != AI_SUCCESS) {
            return std::nullopt;
        }
        return Rgb(limited(value.r, most), limited(value.g, most), limited(value.b, most));
    }

    Material read_values() {
        Material material;
        const std::optional<Rgb> base = color(AI_MATKEY_BASE_COLOR);
        material.base_color.factor =
            base ? *base : color(AI_MATKEY_COLOR_DIFFUSE).value_or(material.base_color.factor);
        const Rgb emission = color(AI_MATKEY_COLOR_EMISSIVE, max_strength).value_or(Rgb(0));
        material.emission.factor = has(MapRole::emission) && emission == Rgb(0) ? Rgb(1) : emission;

        const std::optional<float> metallic = number(AI_MATKEY_METALLIC_FACTOR);
        if (metallic || has(MapRole::metallic) || has(MapRole::roughness)) {
            material.specular = {1};
            material.metallic = {metallic.value_or(0)};
            material.roughness = {number(AI_MATKEY_ROUGHNESS_FACTOR).value_or(material.roughness.factor)};
        } else if (const float exponent = number(AI_MATKEY_SHININESS, max_strength).value_or(0);
                   exponent > 0) {
            const Rgb specular =
                color(AI_MATKEY_COLOR_SPECULAR, max_strength).value_or(Rgb(0)) *
                std::min(number(AI_MATKEY_SHININESS_STRENGTH, max_strength).value_or(1), 1.0F);
            add_highlight(
                material,
                has(MapRole::specular) ? Rgb(1) : Rgb(specular / std::max(largest_component(specular), 1.0F)),
                exponent);
        }

        const float opacity = number(AI_MATKEY_OPACITY).value_or(1);
        if (opacity == 0 && !has(MapRole::opacity)) {
            imported_.warnings.emplace_back("took an opacity of 0 to mean opaque, as some exporters do");
        } else if (opacity > 0 && opacity < 1) {
            material.opacity = {opacity};
            material.alpha_mode = AlphaMode::blend;
        }
        return material;
    }

    void note_images() {
        for (const aiMaterialProperty* property : std::span(source_->mProperties, source_->mNumProperties)) {
            aiString path;
            if (std::string_view(property->mKey.C_Str()) == _AI_MATKEY_TEXTURE_BASE &&
                source_->Get(_AI_MATKEY_TEXTURE_BASE, property->mSemantic, property->mIndex, path) ==
                    AI_SUCCESS) {
                imported_.named_files.emplace_back(path.C_Str());
            }
        }
    }

    void add_maps(bool has_uvs) {
        for (const auto& [type, role] : texture_roles) {
            aiString path;
            unsigned uv_set = 0;
            std::array<aiTextureMapMode, 3> modes{};
            if (has(role) ||
                source_->GetTexture(type, 0, &path, nullptr, &uv_set, nullptr, nullptr, modes.data()) !=
                    AI_SUCCESS ||
                path.length == 0 || std::string_view(path.C_Str()) == made_up_texture) {
                continue;
            }
            if (!has_uvs) {
                imported_.warnings.push_back("ignored the texture '" + std::string(path.C_Str()) +
                                             "', since its meshes have no texture coordinates");
                continue;
            }
            if (source_->GetTextureCount(type) > 1) {
                imported_.warnings.emplace_back("used only the first of a material's layered textures");
            }
            if (uv_set > 1) {
                imported_.warnings.emplace_back(
                    "used the first texture coordinates in place of a third or later set");
            }
            roles_.push_back(role);
            imported_.maps.push_back({static_cast<std::uint32_t>(imported_.materials.size()),
                                      image_named(path.C_Str()), role, wrap_of(modes[0]), wrap_of(modes[1]),
                                      uv_set == 1});
        }
        if (source_->GetTextureCount(aiTextureType_DISPLACEMENT) > 0) {
            imported_.warnings.emplace_back("ignored a displacement map");
        }
    }

    std::uint32_t image_named(const std::string& name) {
        const auto [entry, is_new] = image_of_name_.try_emplace(name, imported_.images.size());
        if (!is_new) {
            return entry->second;
        }
        ImportedImage& image = imported_.images.emplace_back(ImportedImage{name});
        const aiTexture* const texture = scene_.GetEmbeddedTexture(name.c_str());
        if (texture != nullptr && texture->mHeight == 0) {
            image.embedded.assign(reinterpret_cast<const char*>(texture->pcData), texture->mWidth);
        } else if (texture != nullptr) {
            image.width = texture->mWidth;
            for (const aiTexel& texel :
                 std::span(texture->pcData, std::size_t{texture->mWidth} * texture->mHeight)) {
                for (const unsigned char value : {texel.r, texel.g, texel.b, texel.a}) {
                    image.embedded += static_cast<char>(value);
                }
            }
        }
        return entry->second;
    }

    const aiScene& scene_;
    Imported& imported_;
    std::map<std::string, std::uint32_t> image_of_name_;
    /// The material in hand, and the roles of its maps.
    const aiMaterial* source_ = nullptr;
    std::vector<MapRole> roles_;
};

}  // namespace

void extract_materials(const aiScene& scene, Imported& imported) {
    std::map<std::uint32_t, MaterialExtractor::Users> users_of_material;
    for (const ImportedMesh& mesh : imported.meshes) {
        MaterialExtractor::Users& users = users_of_material[mesh.material];
        users = {true, users.have_uvs || !mesh.vertices.uvs.empty(),
                 users.have_colors && !mesh.vertices.colors.empty()};
    }
    MaterialExtractor extractor(scene, imported);
    for (std::uint32_t i = 0; i < scene.mNumMaterials; ++i) {
        extractor.add(*scene.mMaterials[i], users_of_material[i]);
    }
}

}  // namespace raykiln::io::assimp

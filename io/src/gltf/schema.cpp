#include "gltf/schema.h"

#include <sstream>

namespace raykiln::io::gltf {
namespace {

/// Some members of one type of object.
struct Rule {
    std::string_view owner;
    /// Parted by spaces. "!" ends one that is required.
    const char* keys;
    Member member;
};

/// From the glTF 2.0 specification, section 5, and the schemas of the extensions.
std::vector<Rule> schema_rules() {
    using enum Kind;
    return {
        {"file", "accessors", {object, "accessor", any_length}},
        {"file", "buffers", {object, "buffer", any_length}},
        {"file", "bufferViews", {object, "view", any_length}},
        {"file", "cameras", {object, "camera", any_length}},
        {"file", "images", {object, "image", any_length}},
        {"file", "materials", {object, "material", any_length}},
        {"file", "meshes", {object, "mesh", any_length}},
        {"file", "nodes", {object, "node", any_length}},
        {"file", "samplers", {object, "sampler", any_length}},
        {"file", "scene", {index, "/scenes"}},
        {"file", "scenes", {object, "scene", any_length}},
        {"file", "skins", {object, "skin", any_length}},
        {"file", "textures", {object, "texture", any_length}},
        {"file", "KHR_lights_punctual", {object, "lights"}},
        {"file", "KHR_mesh_quantization", {object, "nothing"}},

        {"buffer", "byteLength!", {byte_count}},
        {"buffer", "uri", {text}},
        {"view", "buffer!", {index, "/buffers"}},
        {"view", "byteLength! byteOffset byteStride", {byte_count}},
        {"accessor", "bufferView", {index, "/bufferViews"}},
        {"accessor", "byteOffset", {byte_count}},
        {"accessor", "componentType! count!", {whole}},
        {"accessor", "normalized", {flag}},
        {"accessor", "type!", {text}},
        {"accessor", "sparse", {object, "sparse"}},
        {"sparse", "count!", {whole}},
        {"sparse", "indices! values!", {object, "sparse part"}},
        {"sparse part", "bufferView!", {index, "/bufferViews"}},
        {"sparse part", "byteOffset componentType", {whole}},

        {"scene", "nodes", {index, "/nodes", any_length}},
        {"node", "camera", {index, "/cameras"}},
        {"node", "children", {index, "/nodes", any_length}},
        {"node", "mesh", {index, "/meshes"}},
        {"node", "skin", {index, "/skins"}},
        {"node", "name", {text}},
        {"node", "matrix", {number, {}, 16}},
        {"node", "rotation", {number, {}, 4}},
        {"node", "scale translation", {number, {}, 3}},
        {"node", "weights", {number, {}, any_length}},
        {"node", "EXT_mesh_gpu_instancing", {object, "instancing"}},
        {"node", "KHR_lights_punctual", {object, "light use"}},
        {"instancing", "attributes!", {object, "attributes"}},
        {"skin", "inverseBindMatrices", {index, "/accessors"}},
        {"skin", "joints!", {index, "/nodes", any_length}},

        {"mesh", "primitives!", {object, "primitive", any_length}},
        {"mesh", "weights", {number, {}, any_length}},
        {"primitive", "attributes!", {object, "attributes"}},
        {"primitive", "indices", {index, "/accessors"}},
        {"primitive", "material", {index, "/materials"}},
        {"primitive", "mode", {whole}},
        {"primitive", "targets", {object, "attributes", any_length}},
        {"primitive", "KHR_draco_mesh_compression", {object, "draco"}},
        {"attributes", "*", {index, "/accessors"}},
        {"draco", "bufferView!", {index, "/bufferViews"}},
        {"draco", "attributes!", {object, "draco attributes"}},
        {"draco attributes", "*", {whole}},

        {"camera", "name type!", {text}},
        {"camera", "perspective", {object, "perspective"}},
        {"camera", "orthographic", {object, "orthographic"}},
        {"perspective", "aspectRatio yfov! znear!", {number}},
        {"orthographic", "xmag! ymag! zfar! znear!", {number}},
        {"lights", "lights", {object, "light", any_length}},
        {"light use", "light!", {index, "/extensions/KHR_lights_punctual/lights"}},
        {"light", "type!", {text}},
        {"light", "color", {number, {}, 3}},
        {"light", "intensity range", {number}},
        {"light", "spot", {object, "spot"}},
        {"spot", "innerConeAngle outerConeAngle", {number}},

        {"image", "bufferView", {index, "/bufferViews"}},
        {"image", "name uri", {text}},
        {"sampler", "magFilter wrapS wrapT", {whole}},
        {"texture", "sampler", {index, "/samplers"}},
        {"texture", "source", {index, "/images"}},
        {"texture", "EXT_texture_webp", {object, "other source"}},
        {"other source", "source", {index, "/images"}},
        {"map", "index!", {index, "/textures"}},
        {"map", "texCoord", {whole}},
        {"map", "scale", {number}},
        {"map", "KHR_texture_transform", {object, "transform"}},
        {"transform", "offset scale", {number, {}, 2}},
        {"transform", "rotation", {number}},
        {"transform", "texCoord", {whole}},

        {"material", "alphaCutoff", {number}},
        {"material", "alphaMode", {text}},
        {"material", "doubleSided", {flag}},
        {"material", "emissiveFactor", {number, {}, 3}},
        {"material", "emissiveTexture normalTexture", {object, "map"}},
        {"material", "pbrMetallicRoughness", {object, "pbr"}},
        {"material", "KHR_materials_clearcoat", {object, "clearcoat"}},
        {"material", "KHR_materials_emissive_strength", {object, "strength"}},
        {"material", "KHR_materials_ior", {object, "ior"}},
        {"material", "KHR_materials_pbrSpecularGlossiness", {object, "gloss"}},
        {"material", "KHR_materials_specular", {object, "specular"}},
        {"material", "KHR_materials_transmission", {object, "transmission"}},
        {"material", "KHR_materials_unlit", {object, "nothing"}},
        {"material", "KHR_materials_volume", {object, "volume"}},
        {"pbr", "baseColorFactor", {number, {}, 4}},
        {"pbr", "metallicFactor roughnessFactor", {number}},
        {"pbr", "baseColorTexture metallicRoughnessTexture", {object, "map"}},
        {"clearcoat", "clearcoatFactor clearcoatRoughnessFactor", {number}},
        {"clearcoat", "clearcoatTexture clearcoatRoughnessTexture clearcoatNormalTexture", {object, "map"}},
        {"strength", "emissiveStrength", {number}},
        {"ior", "ior", {number}},
        {"gloss", "diffuseFactor", {number, {}, 4}},
        {"gloss", "specularFactor", {number, {}, 3}},
        {"gloss", "glossinessFactor", {number}},
        {"gloss", "diffuseTexture specularGlossinessTexture", {object, "map"}},
        {"specular", "specularFactor", {number}},
        {"specular", "specularColorFactor", {number, {}, 3}},
        {"specular", "specularTexture specularColorTexture", {object, "map"}},
        {"transmission", "transmissionFactor", {number}},
        {"transmission", "transmissionTexture", {object, "map"}},
        {"volume", "attenuationDistance thicknessFactor", {number}},
        {"volume", "attenuationColor", {number, {}, 3}},
    };
}

}  // namespace

Schema make_schema() {
    Schema schema{.types = {{"nothing", {}}}};
    for (const Rule& rule : schema_rules()) {
        ObjectType& type = schema.types[rule.owner];
        std::istringstream keys(rule.keys);
        for (std::string key; keys >> key;) {
            if (key.ends_with('!')) {
                key.pop_back();
                type.required.push_back(key);
            }
            if (key.starts_with("KHR_") || key.starts_with("EXT_")) {
                type.extensions.emplace(key, rule.member);
                schema.supported_extensions.insert(key);
            } else {
                type.members.emplace(key, rule.member);
            }
        }
    }
    return schema;
}

}  // namespace raykiln::io::gltf

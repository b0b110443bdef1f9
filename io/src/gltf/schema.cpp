#include "gltf/schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace raykiln::io::gltf {
namespace {

using Json = nlohmann::json;

enum class Kind { object, index, whole, byte_count, number, flag, text };

constexpr int single = -1;
constexpr int any_length = 0;

/// Some members of one type of object.
struct Rule {
    std::string_view owner;
    /// Parted by spaces. "!" ends one that is required, and "*" stands for any.
    const char* keys;
    Kind kind;
    /// The type of an object, or the array that an index points into.
    std::string_view target{};
    int length = single;
};

/// From the glTF 2.0 specification, section 5, and the schemas of the extensions.
const std::vector<Rule>& rules() {
    using enum Kind;
    static const std::vector<Rule> table{
        {"file", "accessors", object, "accessor", any_length},
        {"file", "buffers", object, "buffer", any_length},
        {"file", "bufferViews", object, "view", any_length},
        {"file", "cameras", object, "camera", any_length},
        {"file", "images", object, "image", any_length},
        {"file", "materials", object, "material", any_length},
        {"file", "meshes", object, "mesh", any_length},
        {"file", "nodes", object, "node", any_length},
        {"file", "samplers", object, "sampler", any_length},
        {"file", "scene", index, "/scenes"},
        {"file", "scenes", object, "scene", any_length},
        {"file", "skins", object, "skin", any_length},
        {"file", "textures", object, "texture", any_length},
        {"file", "KHR_lights_punctual", object, "lights"},
        {"file", "KHR_mesh_quantization", object, "nothing"},

        {"buffer", "byteLength!", byte_count},
        {"buffer", "uri", text},
        {"view", "buffer!", index, "/buffers"},
        {"view", "byteLength! byteOffset byteStride", byte_count},
        {"accessor", "bufferView", index, "/bufferViews"},
        {"accessor", "byteOffset", byte_count},
        {"accessor", "componentType! count!", whole},
        {"accessor", "normalized", flag},
        {"accessor", "type!", text},
        {"accessor", "sparse", object, "sparse"},
        {"sparse", "count!", whole},
        {"sparse", "indices! values!", object, "sparse part"},
        {"sparse part", "bufferView!", index, "/bufferViews"},
        {"sparse part", "byteOffset componentType", whole},

        {"scene", "nodes", index, "/nodes", any_length},
        {"node", "camera", index, "/cameras"},
        {"node", "children", index, "/nodes", any_length},
        {"node", "mesh", index, "/meshes"},
        {"node", "skin", index, "/skins"},
        {"node", "name", text},
        {"node", "matrix", number, {}, 16},
        {"node", "rotation", number, {}, 4},
        {"node", "scale translation", number, {}, 3},
        {"node", "weights", number, {}, any_length},
        {"node", "EXT_mesh_gpu_instancing", object, "instancing"},
        {"node", "KHR_lights_punctual", object, "light use"},
        {"instancing", "attributes!", object, "attributes"},
        {"skin", "inverseBindMatrices", index, "/accessors"},
        {"skin", "joints!", index, "/nodes", any_length},

        {"mesh", "primitives!", object, "primitive", any_length},
        {"mesh", "weights", number, {}, any_length},
        {"primitive", "attributes!", object, "attributes"},
        {"primitive", "indices", index, "/accessors"},
        {"primitive", "material", index, "/materials"},
        {"primitive", "mode", whole},
        {"primitive", "targets", object, "attributes", any_length},
        {"primitive", "KHR_draco_mesh_compression", object, "draco"},
        {"attributes", "*", index, "/accessors"},
        {"draco", "bufferView!", index, "/bufferViews"},
        {"draco", "attributes!", object, "draco attributes"},
        {"draco attributes", "*", whole},

        {"camera", "name type!", text},
        {"camera", "perspective", object, "perspective"},
        {"camera", "orthographic", object, "orthographic"},
        {"perspective", "aspectRatio yfov! znear!", number},
        {"orthographic", "xmag! ymag! zfar! znear!", number},
        {"lights", "lights", object, "light", any_length},
        {"light use", "light!", index, "/extensions/KHR_lights_punctual/lights"},
        {"light", "type!", text},
        {"light", "color", number, {}, 3},
        {"light", "intensity range", number},
        {"light", "spot", object, "spot"},
        {"spot", "innerConeAngle outerConeAngle", number},

        {"image", "bufferView", index, "/bufferViews"},
        {"image", "name uri", text},
        {"sampler", "magFilter wrapS wrapT", whole},
        {"texture", "sampler", index, "/samplers"},
        {"texture", "source", index, "/images"},
        {"texture", "EXT_texture_webp", object, "other source"},
        {"other source", "source", index, "/images"},
        {"map", "index!", index, "/textures"},
        {"map", "texCoord", whole},
        {"map", "scale", number},
        {"map", "KHR_texture_transform", object, "transform"},
        {"transform", "offset scale", number, {}, 2},
        {"transform", "rotation", number},
        {"transform", "texCoord", whole},

        {"material", "alphaCutoff", number},
        {"material", "alphaMode", text},
        {"material", "doubleSided", flag},
        {"material", "emissiveFactor", number, {}, 3},
        {"material", "emissiveTexture normalTexture", object, "map"},
        {"material", "pbrMetallicRoughness", object, "pbr"},
        {"material", "KHR_materials_clearcoat", object, "clearcoat"},
        {"material", "KHR_materials_emissive_strength", object, "strength"},
        {"material", "KHR_materials_ior", object, "ior"},
        {"material", "KHR_materials_pbrSpecularGlossiness", object, "gloss"},
        {"material", "KHR_materials_specular", object, "specular"},
        {"material", "KHR_materials_transmission", object, "transmission"},
        {"material", "KHR_materials_unlit", object, "nothing"},
        {"material", "KHR_materials_volume", object, "volume"},
        {"pbr", "baseColorFactor", number, {}, 4},
        {"pbr", "metallicFactor roughnessFactor", number},
        {"pbr", "baseColorTexture metallicRoughnessTexture", object, "map"},
        {"clearcoat", "clearcoatFactor clearcoatRoughnessFactor", number},
        {"clearcoat", "clearcoatTexture clearcoatRoughnessTexture clearcoatNormalTexture", object, "map"},
        {"strength", "emissiveStrength", number},
        {"ior", "ior", number},
        {"gloss", "diffuseFactor", number, {}, 4},
        {"gloss", "specularFactor", number, {}, 3},
        {"gloss", "glossinessFactor", number},
        {"gloss", "diffuseTexture specularGlossinessTexture", object, "map"},
        {"specular", "specularFactor", number},
        {"specular", "specularColorFactor", number, {}, 3},
        {"specular", "specularTexture specularColorTexture", object, "map"},
        {"transmission", "transmissionFactor", number},
        {"transmission", "transmissionTexture", object, "map"},
        {"volume", "attenuationDistance thicknessFactor", number},
        {"volume", "attenuationColor", number, {}, 3},
    };
    return table;
}

/// The rules, arranged for look-up.
struct Schema {
    using Members = std::map<std::string, const Rule*>;
    std::map<std::string_view, Members> members{};
    std::map<std::string_view, Members> extensions{};
    std::map<std::string_view, std::vector<std::string>> required{};
    std::set<std::string> extension_names{};
};

Schema arrange_rules() {
    Schema schema;
    for (const Rule& rule : rules()) {
        std::istringstream keys(rule.keys);
        for (std::string key; keys >> key;) {
            if (key.ends_with('!')) {
                key.pop_back();
                schema.required[rule.owner].push_back(key);
            }
            if (key.starts_with("KHR_") || key.starts_with("EXT_")) {
                schema.extensions[rule.owner][key] = &rule;
                schema.extension_names.insert(key);
            } else {
                schema.members[rule.owner][key] = &rule;
            }
        }
    }
    return schema;
}

class Checker {
public:
    Checker(Json file, Report& report) : file_(std::move(file)), report_(report) {
        for (const Rule& rule : rules()) {
            if (rule.kind == Kind::index) {
                const Json::json_pointer array{std::string(rule.target)};
                array_sizes_[rule.target] = file_.contains(array) ? file_[array].size() : 0;
            }
        }
    }

    Json check() {
        check_version();
        for (const std::string& name : extension_list("extensionsRequired")) {
            if (!schema_.extension_names.contains(name)) {
                report_.fail(
                    fmt::format("it requires the extension {}, which is not supported", quote(name)));
            }
        }
        met_extensions_ = extension_list("extensionsUsed");
        Json checked = object(file_, "file", "");
        for (const std::string& name : met_extensions_) {
            if (!schema_.extension_names.contains(name)) {
                report_.warn(fmt::format("ignored the extension {}, which is not supported", quote(name)));
            }
        }
        return checked;
    }

private:
    [[noreturn]] void fail(const std::string& place, std::string_view cause) const {
        report_.fail(fmt::format("{}: {}", place, cause));
    }

    void check_version() {
        const Json::json_pointer place("/asset/version");
        if (!file_.contains(place)) {
            report_.fail("not a glTF file: it has no /asset/version");
        }
        const Json& version = file_[place];
        const std::string text = version.is_string()   ? version.get<std::string>()
                                 : version.is_number() ? version.dump()
                                                       : "";
        if (text != "2" && !text.starts_with("2.")) {
            report_.fail(fmt::format("glTF version {} is not supported, only version 2", quote(text)));
        }
    }

    std::set<std::string> extension_list(const std::string& key) {
        return file_.contains(key) ? member(file_[key], {"file", "", Kind::text, {}, any_length}, "/" + key)
                                         .get<std::set<std::string>>()
                                   : std::set<std::string>();
    }

    Json object(Json& value, std::string_view type, const std::string& place) {
        Json checked = members(value, schema_.members[type], place);
        for (const std::string& key : schema_.required[type]) {
            if (!checked.contains(key)) {
                fail(place, fmt::format("{} is missing", quote(key)));
            }
        }
        if (const auto found = value.find("extensions"); found != value.end() && !found->is_null()) {
            checked["extensions"] = members(*found, schema_.extensions[type], place + "/extensions");
            for (const auto& extension : found->items()) {
                met_extensions_.insert(extension.key());
            }
        }
        return checked;
    }

    Json members(Json& value, const Schema::Members& known, const std::string& place) {
        if (!value.is_object()) {
            fail(place, "must be an object");
        }
        Json checked = Json::object();
        for (const auto& entry : value.items()) {
            const bool is_named = known.contains(entry.key());
            const auto rule = known.find(is_named ? entry.key() : "*");
            if (rule != known.end() && !entry.value().is_null()) {
                checked[entry.key()] = member(entry.value(), *rule->second,
                                              place + "/" + (is_named ? entry.key() : quote(entry.key())));
            }
        }
        return checked;
    }

    Json member(Json& value, const Rule& rule, const std::string& place) {
        if (rule.length == single) {
            return element(value, rule, place);
        }
        if (!value.is_array()) {
            fail(place, "must be an array");
        }
        if (rule.length != any_length && std::ssize(value) != rule.length) {
            fail(place, fmt::format("must have {} elements, not {}", rule.length, value.size()));
        }
        Json checked = Json::array();
        for (Json& item : value) {
            checked.push_back(element(item, rule, fmt::format("{}/{}", place, checked.size())));
        }
        return checked;
    }

    Json element(Json& value, const Rule& rule, const std::string& place) {
        constexpr std::uint64_t largest_int = std::numeric_limits<int>::max();
        constexpr double largest_float = std::numeric_limits<float>::max();
        switch (rule.kind) {
            case Kind::object:
                return object(value, rule.target, place);
            case Kind::index: {
                const std::uint64_t index = whole(value, largest_int, place);
                if (index >= array_sizes_[rule.target]) {
                    fail(place, fmt::format("{}/{} does not exist", rule.target, index));
                }
                return index;
            }
            case Kind::whole:
                return whole(value, largest_int, place);
            case Kind::byte_count:
                return whole(value, std::uint64_t{1} << 48, place);
            case Kind::number:
                if (!value.is_number()) {
                    fail(place, "must be a number");
                }
                return std::clamp(value.get<double>(), -largest_float, largest_float);
            case Kind::flag:
                if (!value.is_boolean()) {
                    fail(place, "must be true or false");
                }
                break;
            case Kind::text:
                if (!value.is_string()) {
                    fail(place, "must be a string");
                }
                break;
        }
        return std::move(value);
    }

    /// glTF allows 3.0 for 3.
    std::uint64_t whole(const Json& value, std::uint64_t largest, const std::string& place) const {
        const double number = value.is_number() ? value.get<double>() : -1;
        if (number < 0 || number > static_cast<double>(largest) || number != std::floor(number)) {
            fail(place, fmt::format("must be a whole number from 0 to {}", largest));
        }
        return static_cast<std::uint64_t>(number);
    }

    Json file_;
    Report& report_;
    Schema schema_ = arrange_rules();
    std::map<std::string_view, std::size_t> array_sizes_;
    std::set<std::string> met_extensions_;
};

}  // namespace

Json checked_json(std::string_view text, Report& report) {
    Json file;
    try {
        file = Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();  // It starts with "[the library's name for it] ".
        report.fail("its JSON is damaged: " + quote(message.substr(message.find(' ') + 1)));
    }
    return Checker(std::move(file), report).check();
}

}  // namespace raykiln::io::gltf

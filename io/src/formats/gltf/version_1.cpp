#include "formats/gltf/version_1.h"

#include <fmt/format.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "text/json.h"

namespace raykiln::io::gltf {
namespace {

constexpr std::array dictionaries{"accessors", "buffers", "bufferViews", "cameras", "images",     "materials",
                                  "meshes",    "nodes",   "samplers",    "scenes",  "techniques", "textures"};

struct Reference {
    /// "*" stands for every member or element.
    std::string_view path;
    std::string_view dictionary;
};

constexpr std::array references{
    Reference{"accessors/*/bufferView", "bufferViews"},
    Reference{"bufferViews/*/buffer", "buffers"},
    Reference{"images/*/extensions/KHR_binary_glTF/bufferView", "bufferViews"},
    Reference{"materials/*/technique", "techniques"},
    Reference{"meshes/*/primitives/*/attributes/*", "accessors"},
    Reference{"meshes/*/primitives/*/indices", "accessors"},
    Reference{"meshes/*/primitives/*/material", "materials"},
    Reference{"nodes/*/camera", "cameras"},
    Reference{"nodes/*/children/*", "nodes"},
    Reference{"nodes/*/meshes/*", "meshes"},
    Reference{"scene", "scenes"},
    Reference{"scenes/*/nodes/*", "nodes"},
    Reference{"textures/*/sampler", "samplers"},
    Reference{"textures/*/source", "images"},
};

/// Here a string names a texture.
constexpr std::array shader_values{"materials/*/values/*",
                                   "materials/*/extensions/KHR_materials_common/values/*",
                                   "techniques/*/parameters/*/value"};

/// Calls `visit` for each value at the path. What has the wrong shape is left for the reader to refuse.
template <class Visit>
void for_each_at(nlohmann::json& value, std::string_view path, const Visit& visit) {
    if (path.empty()) {
        return visit(value);
    }
    const std::string_view key = path.substr(0, path.find('/'));
    const std::string_view rest = path.substr(std::min(key.size() + 1, path.size()));
    if (key == "*" && value.is_structured()) {
        for (nlohmann::json& inner : value) {
            for_each_at(inner, rest, visit);
        }
    } else if (const auto inner = value.find(key); inner != value.end()) {
        for_each_at(*inner, rest, visit);
    }
}

void move_member(nlohmann::json& object, const char* from, const char* to) {
    if (const auto found = object.find(from); found != object.end()) {
        object.emplace(to, std::move(*found));
        object.erase(from);
    }
}

class Upgrader {
public:
    Upgrader(nlohmann::json& file, Report& report) : file_(file), report_(report) {}

    void upgrade() {
        number_entries();
        replace_references();
        make_arrays();
        // Their lengths are optional, and the one that is the body of a GLB file has a URI that means
        // nothing.
        for (const auto& [key, number] : numbers_["buffers"]) {
            nlohmann::json& buffer = file_["buffers"][number];
            buffer.erase("byteLength");
            if (key == "binary_glTF" || key == "KHR_binary_glTF") {
                buffer.erase("uri");
            }
        }
        for (nlohmann::json& image : file_["images"]) {
            for_each_at(image, "extensions/KHR_binary_glTF/bufferView",
                        [&](const nlohmann::json& view) { image["bufferView"] = view; });
        }
        for_each_at(file_, "meshes/*/primitives/*/attributes", [](nlohmann::json& attributes) {
            move_member(attributes, "TEXCOORD", "TEXCOORD_0");
            move_member(attributes, "COLOR", "COLOR_0");
        });
        upgrade_nodes();
    }

private:
    void number_entries() {
        for (const char* dictionary : dictionaries) {
            auto& numbers = numbers_[dictionary];
            for (const auto& [key, entry] : JsonValue(file_, report_)[dictionary].members()) {
                if (!entry.is_object()) {
                    entry.fail("must be an object");
                }
                numbers.emplace(key, numbers.size());
            }
        }
    }

    [[nodiscard]] std::size_t number_of(const nlohmann::json& reference, std::string_view dictionary) const {
        const auto& numbers = numbers_.at(dictionary);
        const auto& key = reference.get_ref<const std::string&>();
        const auto found = numbers.find(key);
        if (found == numbers.end()) {
            fail_on_value(reference, file_, report_, fmt::format("/{} has no {}", dictionary, quote(key)));
        }
        return found->second;
    }

    void replace_references() {
        for (const Reference& reference : references) {
            for_each_at(file_, reference.path, [&](nlohmann::json& value) {
                if (value.is_string() && value.get_ref<const std::string&>().empty()) {
                    value = nullptr;
                } else if (value.is_string()) {
                    value = number_of(value, reference.dictionary);
                }
            });
        }
        for (const char* path : shader_values) {
            for_each_at(file_, path, [&](nlohmann::json& value) {
                if (value.is_array() && value.size() == 1 && value[0].is_string()) {
                    value = nlohmann::json(value[0]);
                }
                if (value.is_string()) {
                    value = {{"index", number_of(value, "textures")}};
                }
            });
        }
    }

    void make_arrays() {
        for (const char* dictionary : dictionaries) {
            nlohmann::json array = nlohmann::json::array();
            for (const auto& [key, number] : numbers_[dictionary]) {
                array.push_back(std::move(file_[dictionary][key]));
                array.back().emplace("name", key);
            }
            file_[dictionary] = std::move(array);
        }
    }

    /// A node of version 2 has one mesh, so the others go to new children.
    void upgrade_nodes() {
        nlohmann::json& nodes = file_["nodes"];
        for (std::size_t i = 0, count = nodes.size(); i < count; ++i) {
            report_.warn("ignored a skin of glTF 1.0, so its mesh is in the bind pose",
                         nodes[i].erase("skin"));
            const JsonValue source = JsonValue(file_, report_)["nodes"].element(i);
            const std::vector<int> meshes = source["meshes"].indices_into("meshes");
            std::vector<int> children = source["children"].indices_into("nodes");
            for (std::size_t other = 1; other < meshes.size(); ++other) {
                children.push_back(static_cast<int>(nodes.size()));
                nodes.push_back({{"mesh", meshes[other]}});
            }
            nodes[i]["children"] = children;
            nodes[i]["mesh"] = meshes.empty() ? nlohmann::json() : nlohmann::json(meshes.front());
        }
    }

    nlohmann::json& file_;
    Report& report_;
    /// For each dictionary, by key.
    std::map<std::string_view, std::map<std::string, std::size_t>> numbers_;
};

}  // namespace

void upgrade_version_1(nlohmann::json& file, Report& report) { Upgrader(file, report).upgrade(); }

}  // namespace raykiln::io::gltf

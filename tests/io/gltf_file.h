#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "io/scene_bytes.h"

namespace raykiln::test {

template <class T>
std::string little_endian(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// A glTF file for tests. It starts as one triangle, whose positions are accessor 0.
class GltfFile {
public:
    GltfFile() { add<float>("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

    /// `place` is a JSON pointer, and `value` is JSON.
    GltfFile& set(const std::string& place, const std::string& value) {
        json_[nlohmann::json::json_pointer(place)] = nlohmann::json::parse(value);
        return *this;
    }

    /// Adds a buffer view and returns its index, as JSON.
    std::string add_view(const std::string& bytes) {
        json_["bufferViews"].push_back(
            {{"buffer", 0}, {"byteOffset", data_.size()}, {"byteLength", bytes.size()}});
        data_ += bytes + std::string(3 - (bytes.size() + 3) % 4, '\0');
        json_["buffers"][0]["byteLength"] = data_.size();
        return std::to_string(json_["bufferViews"].size() - 1);
    }

    /// Adds an accessor with a view of its own, and returns its index, as JSON.
    template <class T>
    std::string add(const std::string& type, const std::vector<T>& values, bool normalized = false) {
        const int component_type = sizeof(T) == 4 ? (std::is_integral_v<T> ? 5125 : 5126)
                                                  : (sizeof(T) == 2 ? 5122 : 5120) + std::is_unsigned_v<T>;
        const std::size_t components = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
        json_["accessors"].push_back({{"bufferView", std::stoi(add_view(little_endian(values)))},
                                      {"componentType", component_type},
                                      {"normalized", normalized},
                                      {"count", values.size() / components},
                                      {"type", type}});
        return std::to_string(json_["accessors"].size() - 1);
    }

    /// A member of the first primitive.
    GltfFile& set_primitive(const std::string& key, const std::string& value) {
        return set("/meshes/0/primitives/0/" + key, value);
    }

    [[nodiscard]] std::string text() const { return json_.dump(1); }
    [[nodiscard]] const std::string& data() const { return data_; }

    [[nodiscard]] std::string glb() const {
        const auto size = [](std::size_t n) {
            return little_endian<std::uint32_t>({static_cast<std::uint32_t>(n)});
        };
        std::string json = json_.dump();
        json.append(3 - (json.size() + 3) % 4, ' ');
        const std::string chunks =
            size(json.size()) + "JSON" + json + size(data_.size()) + "BIN" + '\0' + data_;
        return "glTF" + size(2) + size(12 + chunks.size()) + chunks;
    }

    [[nodiscard]] Outcome read() const { return try_reading(glb(), "a.glb"); }

    [[nodiscard]] Scene read_clean() const {
        Outcome outcome = read();
        require_clean(outcome);
        return std::move(outcome.scene);
    }

private:
    nlohmann::json json_ = nlohmann::json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
    std::string data_;
};

}  // namespace raykiln::test

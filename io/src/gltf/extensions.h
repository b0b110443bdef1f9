#pragma once

// tinygltf leaves most extensions as untyped values. The schema has checked their types and lengths.

#include <tiny_gltf.h>

#include <string>
#include <vector>

namespace raykiln::io::gltf {

/// These give null for what is absent, and take null for it.
[[nodiscard]] inline const tinygltf::Value* find(const tinygltf::Value* object, const std::string& key) {
    return object != nullptr && object->Has(key) ? &object->Get(key) : nullptr;
}

[[nodiscard]] inline const tinygltf::Value* find(const tinygltf::ExtensionMap& extensions,
                                                 const std::string& name) {
    const auto extension = extensions.find(name);
    return extension != extensions.end() ? &extension->second : nullptr;
}

[[nodiscard]] inline double number_or(const tinygltf::Value* value, double fallback) {
    return value != nullptr ? value->GetNumberAsDouble() : fallback;
}

/// -1 if it is absent.
[[nodiscard]] inline int index_of(const tinygltf::Value* value) {
    return value != nullptr ? value->GetNumberAsInt() : -1;
}

/// An array as long as `fallback`.
[[nodiscard]] inline std::vector<double> numbers_or(const tinygltf::Value* value,
                                                    std::vector<double> fallback) {
    for (int i = 0; value != nullptr && i < std::ssize(fallback); ++i) {
        fallback[i] = value->Get(i).GetNumberAsDouble();
    }
    return fallback;
}

}  // namespace raykiln::io::gltf

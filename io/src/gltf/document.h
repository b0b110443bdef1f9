#pragma once

#include <tiny_gltf.h>

#include <deque>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "image/texture_files.h"
#include "report.h"

namespace raykiln::io::gltf {

/// A glTF or GLB file with its buffers. Every index in the model is valid, or -1 where it may be absent.
class Document {
public:
    /// `bytes` must outlive the document.
    Document(std::string_view bytes, Report& report);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;
    ~Document() = default;

    /// Without its buffers and images.
    [[nodiscard]] const tinygltf::Model& model() const { return model_; }
    [[nodiscard]] std::string_view view_bytes(int view) const { return views_[view]; }
    [[nodiscard]] const std::vector<TextureSource>& images() const { return images_; }

    /// Blames an element of an array, such as "accessors".
    [[noreturn]] void fail(std::string_view array, std::size_t index, std::string_view cause) const;

private:
    [[nodiscard]] std::string_view keep_data(std::string_view uri);
    [[nodiscard]] std::string_view keep_buffer_file(std::size_t buffer, const std::string& name);
    void locate_views(const std::vector<std::string_view>& buffers);

    const Report& report_;
    tinygltf::Model model_;
    std::deque<std::vector<unsigned char>> kept_;
    std::map<std::filesystem::path, std::string_view> kept_files_;
    std::vector<std::string_view> views_;
    std::vector<TextureSource> images_;
};

/// A member of an extension, of a member of that, and so on; null if any of them is absent.
[[nodiscard]] const tinygltf::Value* find(const tinygltf::ExtensionMap& extensions, const std::string& name,
                                          std::initializer_list<const char*> keys = {});
[[nodiscard]] const tinygltf::Value* find(const tinygltf::Value* object, const std::string& key);

[[nodiscard]] inline double number_or(const tinygltf::Value* value, double fallback) {
    return value != nullptr ? value->GetNumberAsDouble() : fallback;
}

/// -1 if it is absent.
[[nodiscard]] inline int index_of(const tinygltf::Value* value) {
    return value != nullptr ? value->GetNumberAsInt() : -1;
}

/// An array as long as `fallback`.
[[nodiscard]] std::vector<double> numbers_or(const tinygltf::Value* value, std::vector<double> fallback);

}  // namespace raykiln::io::gltf

#pragma once

#include <tiny_gltf.h>

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "gltf/node.h"
#include "gltf/resources.h"
#include "image/texture_files.h"
#include "report.h"

namespace raykiln::io::gltf {

/// A glTF or GLB file with its buffers. Every index in it is valid, or -1 where it may be absent.
class Document {
public:
    /// `bytes` must outlive the document.
    Document(std::string_view bytes, Report& report);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;
    ~Document() = default;

    /// Without its nodes, buffers and images.
    [[nodiscard]] const tinygltf::Model& model() const { return model_; }
    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
    [[nodiscard]] std::string_view view_bytes(int view) const { return views_[view]; }
    [[nodiscard]] const std::vector<TextureSource>& images() const { return images_; }
    /// The bytes of the file and of its buffers' files.
    [[nodiscard]] std::size_t size() const { return own_size_ + resources_.total_file_size(); }

    /// Blames an element of an array, such as "accessors".
    [[noreturn]] void fail(std::string_view array, std::size_t index, std::string_view cause) const;

private:
    [[nodiscard]] std::vector<std::string_view> load_buffers(const nlohmann::json& buffers,
                                                             std::optional<std::string_view> binary_chunk);
    void locate_views(const std::vector<std::string_view>& buffers);
    void locate_images(const nlohmann::json& images);

    const Report& report_;
    std::size_t own_size_;
    Resources resources_;
    tinygltf::Model model_;
    std::vector<Node> nodes_;
    std::vector<std::string_view> views_;
    std::vector<TextureSource> images_;
};

}  // namespace raykiln::io::gltf

#include "gltf/document.h"

#include <fmt/core.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "gltf/checked_json.h"
#include "gltf/container.h"

namespace raykiln::io::gltf {
namespace {

nlohmann::json take_array(nlohmann::json& file, const char* key) {
    nlohmann::json array = std::move(file[key]);
    file.erase(key);
    return array;
}

std::vector<Node> read_nodes(nlohmann::json sources) {
    std::vector<Node> nodes;
    nodes.reserve(sources.size());
    for (nlohmann::json& source : sources) {
        nodes.push_back(read_node(source));
        source = nullptr;  // While it is in the cache.
    }
    return nodes;
}

tinygltf::Model parse_model(nlohmann::json file, const Report& report) {
    // tinygltf 2.7 refuses indices without a buffer view, as Draco's are, so they borrow one.
    const std::size_t borrowed = file["bufferViews"].size();
    file["bufferViews"].push_back({{"buffer", 0}, {"byteLength", 1}});
    for (nlohmann::json& accessor : file["accessors"]) {
        accessor.emplace("bufferView", borrowed);
    }
    const std::string text = file.dump();
    file.clear();
    if (text.size() > std::numeric_limits<unsigned>::max()) {
        report.fail("its JSON is longer than the limit of 4 GB");
    }

    tinygltf::Model model;
    std::string errors;
    std::string warnings;
    if (!tinygltf::TinyGLTF().LoadASCIIFromString(&model, &errors, &warnings, text.data(),
                                                  static_cast<unsigned>(text.size()), "",
                                                  tinygltf::NO_REQUIRE)) {
        errors.erase(errors.find_last_not_of('\n') + 1);
        report.fail("it is damaged: " + quote(errors.substr(errors.rfind('\n') + 1)));
    }
    model.bufferViews.pop_back();
    for (tinygltf::Accessor& accessor : model.accessors) {
        accessor.bufferView = accessor.bufferView == static_cast<int>(borrowed) ? -1 : accessor.bufferView;
    }
    return model;
}

}  // namespace

Document::Document(std::string_view bytes, Report& report)
    : report_(report), own_size_(bytes.size()), resources_(report) {
    const Chunks chunks = split_container(bytes);
    nlohmann::json file = checked_json(chunks.json, report);
    const std::vector<std::string_view> buffers = load_buffers(take_array(file, "buffers"), chunks.binary);
    const nlohmann::json images = take_array(file, "images");
    nodes_ = read_nodes(take_array(file, "nodes"));
    model_ = parse_model(std::move(file), report);
    locate_views(buffers);
    locate_images(images);
}

void Document::fail(std::string_view array, std::size_t index, std::string_view cause) const {
    report_.fail(fmt::format("/{}/{}: {}", array, index, cause));
}

std::vector<std::string_view> Document::load_buffers(const nlohmann::json& buffers,
                                                     std::optional<std::string_view> binary_chunk) {
    std::vector<std::string_view> loaded;
    for (const nlohmann::json& buffer : buffers) {
        const std::size_t index = loaded.size();
        const std::string uri = buffer.value("uri", "");
        if (uri.empty() && (index > 0 || !binary_chunk)) {
            fail("buffers", index, "it has no data");
        }
        const std::string_view data = uri.empty() ? *binary_chunk : resources_.bytes_of(uri, index);
        const std::size_t length = buffer["byteLength"];
        if (data.size() < length) {
            fail("buffers", index, fmt::format("truncated: it has {} of its {} bytes", data.size(), length));
        }
        loaded.push_back(data.substr(0, length));
    }
    return loaded;
}

void Document::locate_views(const std::vector<std::string_view>& buffers) {
    for (const tinygltf::BufferView& view : model_.bufferViews) {
        const std::string_view buffer = buffers[view.buffer];
        if (view.byteOffset + view.byteLength > buffer.size()) {
            fail("bufferViews", views_.size(),
                 fmt::format("it ends at byte {} of a buffer of {}", view.byteOffset + view.byteLength,
                             buffer.size()));
        }
        views_.push_back(buffer.substr(view.byteOffset, view.byteLength));
    }
}

void Document::locate_images(const nlohmann::json& images) {
    for (const nlohmann::json& image : images) {
        const std::string uri = image.value("uri", "");
        const std::string name = fmt::format("/images/{}{}{}", images_.size(),
                                             image.contains("name") ? " " : "", image.value("name", ""));
        if (image.contains("bufferView")) {
            images_.push_back({name, view_bytes(image["bufferView"])});
        } else if (uri.empty() || Resources::holds_data(uri)) {
            images_.push_back({name, resources_.data_of(uri)});
        } else {
            images_.push_back({resources_.file_name_of(uri)});
        }
    }
}

}  // namespace raykiln::io::gltf

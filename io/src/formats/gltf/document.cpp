#include "formats/gltf/document.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "formats/gltf/container.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/techniques.h"
#include "formats/gltf/version_1.h"

namespace raykiln::io::gltf {
namespace {

/// The major version.
int read_version(const nlohmann::json& file, const Report& report) {
    const nlohmann::json::json_pointer place("/asset/version");
    if (!file.contains(place)) {
        report.fail("not a glTF file: it has no /asset/version");
    }
    const nlohmann::json& value = file[place];
    const std::string text = value.is_string()   ? value.get<std::string>()
                             : value.is_number() ? value.dump()
                                                 : "";
    const std::string major = text.substr(0, text.find('.'));
    if (major != "1" && major != "2") {
        report.fail(fmt::format("glTF version {} is not supported, only versions 1 and 2", quote(text)));
    }
    return major == "1" ? 1 : 2;
}

/// What a file names anywhere, even in parts that are not read.
struct Mentions {
    std::set<std::string> extensions{};
    std::vector<std::string_view> uris{};

    /// Extras hold what their author likes, so "extensions" means nothing there.
    void collect(const nlohmann::json& value, bool is_in_extras = false) {
        if (value.is_array()) {
            for (const nlohmann::json& element : value.get_ref<const nlohmann::json::array_t&>()) {
                collect(element, is_in_extras);
            }
        } else if (value.is_object()) {
            for (const auto& [key, member] : value.get_ref<const nlohmann::json::object_t&>()) {
                collect_member(key, member, is_in_extras);
            }
        }
    }

    void collect_member(std::string_view key, const nlohmann::json& value, bool is_in_extras) {
        if (value.is_string() && (key == "uri" || key.ends_with("Uri"))) {
            uris.emplace_back(value.get_ref<const std::string&>());
        } else if (value.is_object() && key == "extensions" && !is_in_extras) {
            for (const auto& extension : value.items()) {
                extensions.insert(extension.key());
            }
        }
        collect(value, is_in_extras || key == "extras");
    }
};

}  // namespace

Document::Document(std::string_view bytes, Report& report)
    : report_(report), own_size_(bytes.size()), resources_(report) {
    const Chunks chunks = split_container(bytes);
    json_ = parse_json(chunks.json, report);
    const int version = read_version(*json_, report);

    Mentions mentions;
    mentions.collect(*json_);
    check_extensions(json(), std::move(mentions.extensions), report);
    for (const std::string_view uri : mentions.uris) {
        resources_.note(uri);
    }

    if (version == 1) {
        upgrade_version_1(*json_, report);
    }
    approximate_techniques(*json_, report);
    model_ = take_model(*json_, version, report);
    load_buffers(chunks.binary, version);
    locate_images();
    // Their data URIs may be most of the file.
    json_->erase("buffers");
    (*json_)["images"] = nlohmann::json::array_t(images_.size());
}

void Document::fail(std::string_view array, std::size_t index, std::string_view cause) const {
    report_.fail(fmt::format("/{}/{}: {}", array, index, cause));
}

void Document::load_buffers(std::optional<std::string_view> binary_chunk, int version) {
    const JsonValue buffers = json()["buffers"];
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        const JsonValue buffer = buffers.element(i);
        const std::string_view uri = buffer["uri"].text();
        // In version 2, only the first buffer can be the binary chunk.
        if (uri.empty() && (!binary_chunk || (i > 0 && version > 1))) {
            buffer.fail("it has no data");
        }
        const std::string_view data = uri.empty() ? *binary_chunk : resources_.bytes_of(uri, buffer);
        const std::size_t length = buffer["byteLength"].byte_count(data.size());
        if (data.size() < length) {
            buffer.fail(fmt::format("truncated: it has {} of its {} bytes", data.size(), length));
        }
        buffers_.push_back(data.substr(0, length));
    }
}

std::string_view Document::view_bytes(int view) const {
    const auto& [buffer, offset, length, stride] = model_.views[view];
    if (offset + length > buffers_[buffer].size()) {
        fail("bufferViews", view,
             fmt::format("it ends at byte {} of a buffer of {}", offset + length, buffers_[buffer].size()));
    }
    return buffers_[buffer].substr(offset, length);
}

void Document::locate_images() {
    const JsonValue images = json()["images"];
    for (std::size_t i = 0; i < images.size(); ++i) {
        const JsonValue image = images.element(i);
        const std::string_view uri = image["uri"].text();
        const std::string name = fmt::format("/images/{}{}{}", i, image["name"] ? " " : "", image.name());
        if (const int index = image["bufferView"].index_into("bufferViews"); index >= 0) {
            // An image that runs past its buffer is a damaged image, which the scene can do without.
            const BufferView& view = model_.views[index];
            const std::string_view buffer = buffers_[view.buffer];
            const bool is_whole = view.offset + view.length <= buffer.size();
            images_.push_back({name, is_whole ? view_bytes(index) : std::string_view()});
        } else if (uri.empty() || Resources::holds_data(uri)) {
            images_.push_back({name, resources_.data_of(uri)});
        } else {
            images_.push_back({resources_.locate_image(uri)});
        }
    }
}

}  // namespace raykiln::io::gltf

#include "gltf/document.h"

#include <fmt/core.h>

#include <charconv>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

#include "byte_reader.h"
#include "gltf/reader.h"
#include "gltf/schema.h"

namespace raykiln::io::gltf {
namespace {

constexpr std::string_view glb_magic = "glTF";
constexpr std::string_view data_scheme = "data:";

bool is_json_object(std::string_view bytes) {
    const std::size_t start = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    return start != std::string_view::npos && bytes[start] == '{';
}

struct Chunks {
    std::string_view json{};
    std::optional<std::string_view> binary{};
};

/// glTF 2.0, section 4.4.
Chunks split_glb(std::string_view bytes) {
    ByteReader in(bytes, std::endian::little);
    if (in.take(glb_magic.size()) != glb_magic) {
        throw FormatError(0, "not a glTF file: it starts with neither 'glTF' nor '{'");
    }
    if (const auto version = in.read<std::uint32_t>(); version != 2) {
        throw FormatError(glb_magic.size(),
                          fmt::format("glTF version {} is not supported, only version 2", version));
    }
    const auto length = in.read<std::uint32_t>();
    if (length > bytes.size()) {
        throw FormatError(bytes.size(), fmt::format("truncated: the header promises {} bytes", length));
    }
    in.expect("a chunk");
    Chunks chunks;
    for (bool is_first = true; is_first || in.offset() < length; is_first = false) {
        const auto size = in.read<std::uint32_t>();
        const std::string_view type = in.take(4);
        if (is_first && type != "JSON") {
            throw FormatError(in.offset() - type.size(), "the first chunk is not JSON");
        }
        const std::string_view data = in.take(size);
        if (is_first) {
            chunks.json = data;
        } else if (type == std::string_view("BIN\0", 4) && !chunks.binary) {
            chunks.binary = data;
        }
    }
    return chunks;
}

/// RFC 3986, section 2.1. A percent sign that starts no escape stands for itself.
std::string percent_decoded(std::string_view uri) {
    std::string text;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        const std::string_view digits = uri.substr(i + 1, 2);
        unsigned char code = 0;
        const bool is_escape =
            uri[i] == '%' && digits.size() == 2 &&
            std::from_chars(digits.data(), digits.data() + 2, code, 16).ptr == digits.data() + 2;
        text += is_escape ? static_cast<char>(code) : uri[i];
        i += is_escape ? 2 : 0;
    }
    return text;
}

std::string_view as_text(const std::vector<unsigned char>& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

nlohmann::json take_array(nlohmann::json& file, const char* key) {
    nlohmann::json array = std::move(file[key]);
    file.erase(key);
    return array;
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

bool recognises(std::string_view bytes) { return bytes.starts_with(glb_magic) || is_json_object(bytes); }

// tinygltf never sees a URI: it would look in the working folder too, know only some types of data, and
// refuse a buffer's file that is longer than needed.
Document::Document(std::string_view bytes, Report& report) : report_(report) {
    const Chunks chunks = is_json_object(bytes) ? Chunks{bytes} : split_glb(bytes);
    nlohmann::json file = checked_json(chunks.json, report);

    std::vector<std::string_view> buffers;
    for (const nlohmann::json& buffer : take_array(file, "buffers")) {
        const std::size_t index = buffers.size();
        const std::string uri = buffer.value("uri", "");
        if (uri.empty() && (index > 0 || !chunks.binary)) {
            fail("buffers", index, "it has no data");
        }
        const std::string_view data = uri.empty() ? *chunks.binary
                                      : uri.starts_with(data_scheme)
                                          ? keep_data(uri)
                                          : keep_buffer_file(index, percent_decoded(uri));
        const std::size_t length = buffer["byteLength"];
        if (data.size() < length) {
            fail("buffers", index, fmt::format("truncated: it has {} of its {} bytes", data.size(), length));
        }
        buffers.push_back(data.substr(0, length));
    }

    const nlohmann::json images = take_array(file, "images");
    model_ = parse_model(std::move(file), report);
    locate_views(buffers);

    for (const nlohmann::json& image : images) {
        const std::string uri = image.value("uri", "");
        const std::string name = fmt::format("/images/{}{}{}", images_.size(),
                                             image.contains("name") ? " " : "", image.value("name", ""));
        if (image.contains("bufferView")) {
            images_.push_back({name, view_bytes(image["bufferView"])});
        } else if (uri.empty() || uri.starts_with(data_scheme)) {
            images_.push_back({name, keep_data(uri)});
        } else {
            images_.push_back({percent_decoded(uri)});
        }
    }
}

void Document::fail(std::string_view array, std::size_t index, std::string_view cause) const {
    report_.fail(fmt::format("/{}/{}: {}", array, index, cause));
}

/// Empty where the URI holds no base64.
std::string_view Document::keep_data(std::string_view uri) {
    constexpr std::string_view marker = ";base64,";
    std::vector<unsigned char>& data = kept_.emplace_back();
    if (const std::size_t start = uri.find(marker); start != std::string_view::npos) {
        std::string type;
        tinygltf::DecodeDataURI(&data, type,
                                fmt::format("data:application/octet-stream{}", uri.substr(start)), 0, false);
    }
    return as_text(data);
}

std::string_view Document::keep_buffer_file(std::size_t buffer, const std::string& name) {
    const std::optional<std::filesystem::path> path = find_named_file(report_.path(), name);
    if (!path) {
        fail("buffers", buffer, fmt::format("the file {} is missing", quote(name)));
    }
    const auto [entry, is_new] = kept_files_.try_emplace(*path);
    if (is_new) {
        std::error_code error;
        const std::uintmax_t size = std::filesystem::file_size(*path, error);
        std::vector<unsigned char>& data = kept_.emplace_back(error ? 0 : size);
        if (!std::ifstream(*path, std::ios::binary)
                 .read(reinterpret_cast<char*>(data.data()), std::ssize(data))) {
            fail("buffers", buffer, fmt::format("the file {} cannot be read", quote(name)));
        }
        entry->second = as_text(data);
    }
    return entry->second;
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

const tinygltf::Value* find(const tinygltf::ExtensionMap& extensions, const std::string& name,
                            std::initializer_list<const char*> keys) {
    const auto extension = extensions.find(name);
    const tinygltf::Value* value = extension != extensions.end() ? &extension->second : nullptr;
    for (const char* key : keys) {
        value = find(value, key);
    }
    return value;
}

const tinygltf::Value* find(const tinygltf::Value* object, const std::string& key) {
    return object != nullptr && object->Has(key) ? &object->Get(key) : nullptr;
}

std::vector<double> numbers_or(const tinygltf::Value* value, std::vector<double> fallback) {
    for (int i = 0; value != nullptr && i < std::ssize(fallback); ++i) {
        fallback[i] = value->Get(i).GetNumberAsDouble();
    }
    return fallback;
}

}  // namespace raykiln::io::gltf

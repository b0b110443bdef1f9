#include "gltf/resources.h"

#include <fmt/core.h>
#include <tiny_gltf.h>

#include <charconv>

#include "input_file.h"

namespace raykiln::io::gltf {
namespace {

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

}  // namespace

std::string_view Resources::data_of(std::string_view uri) {
    std::vector<unsigned char>& data = data_.emplace_back();
    if (const std::size_t start = uri.find(";base64,"); start != std::string_view::npos) {
        std::string type;
        tinygltf::DecodeDataURI(&data, type,
                                fmt::format("data:application/octet-stream{}", uri.substr(start)), 0, false);
    }
    return {reinterpret_cast<const char*>(data.data()), data.size()};
}

std::string Resources::file_name_of(const std::string& uri) {
    const std::string decoded = percent_decoded(uri);
    return decoded != uri && !files_.find(decoded) && files_.find(uri) ? uri : decoded;
}

std::string_view Resources::bytes_of(const std::string& uri, std::size_t buffer) {
    if (holds_data(uri)) {
        return data_of(uri);
    }
    const std::string name = file_name_of(uri);
    const std::optional<std::filesystem::path> path = files_.find(name);
    if (!path) {
        report_.fail(
            fmt::format("/buffers/{}: the file {} is {}", buffer, quote(name), files_.why_absent(name)));
    }
    const auto [entry, is_new] = contents_of_file_.try_emplace(*path);
    if (is_new) {
        entry->second = read_whole_file(report_.about(*path));
    }
    return entry->second;
}

std::size_t Resources::total_file_size() const {
    std::size_t size = 0;
    for (const auto& [path, contents] : contents_of_file_) {
        size += contents.size();
    }
    return size;
}

}  // namespace raykiln::io::gltf

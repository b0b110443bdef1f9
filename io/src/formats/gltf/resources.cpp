#include "formats/gltf/resources.h"

#include <fmt/format.h>

#include "files/input_file.h"
#include "text/base64.h"
#include "text/uri.h"

namespace raykiln::io::gltf {

std::string_view Resources::data_of(std::string_view uri) {
    const std::size_t comma = uri.find(',');
    if (comma == std::string_view::npos) {
        return {};
    }
    const std::string_view data = uri.substr(comma + 1);
    if (!uri.substr(0, comma).ends_with(";base64")) {
        return data_.emplace_back(percent_decoded(data));
    }
    const bool has_escapes = data.find('%') != std::string_view::npos;
    return data_.emplace_back(has_escapes ? base64_decoded(percent_decoded(data)) : base64_decoded(data));
}

std::string Resources::file_name_of(std::string_view uri) {
    const std::string literal(uri);
    const std::string decoded = percent_decoded(uri);
    return decoded != literal && !files_.exists(decoded) && files_.exists(literal) ? literal : decoded;
}

std::string Resources::locate_image(std::string_view uri) { return files_.locate({}, file_name_of(uri)); }

void Resources::note(std::string_view uri) {
    if (!holds_data(uri)) {
        files_.note(file_name_of(uri));
    }
}

std::string_view Resources::bytes_of(std::string_view uri, const JsonValue& buffer) {
    if (holds_data(uri)) {
        return data_of(uri);
    }
    const std::string name = file_name_of(uri);
    const std::optional<std::filesystem::path> path = files_.find_data(name);
    if (!path) {
        buffer.fail(fmt::format("the file {} is {}", quote(name), files_.why_absent(name)));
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

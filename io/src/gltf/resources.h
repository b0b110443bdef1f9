#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "named_files.h"
#include "report.h"

namespace raykiln::io::gltf {

/// Finds what the URIs of a glTF file stand for, and keeps it. tinygltf would look in the working folder too,
/// know only some types of data, and refuse a buffer's file that is longer than needed.
class Resources {
public:
    explicit Resources(const Report& report) : report_(report), files_(report) {}

    [[nodiscard]] static bool holds_data(std::string_view uri) { return uri.starts_with("data:"); }
    /// Empty where the URI holds no base64.
    [[nodiscard]] std::string_view data_of(std::string_view uri);

    /// Without its percent escapes, unless only the URI as it stands names a file.
    [[nodiscard]] std::string file_name_of(const std::string& uri);

    /// From data or a file. `buffer` is the one to blame if there is neither.
    [[nodiscard]] std::string_view bytes_of(const std::string& uri, std::size_t buffer);

    /// Of the files that have been read.
    [[nodiscard]] std::size_t total_file_size() const;

private:
    const Report& report_;
    NamedFiles files_;
    std::deque<std::vector<unsigned char>> data_;
    std::map<std::filesystem::path, std::string> contents_of_file_;
};

}  // namespace raykiln::io::gltf

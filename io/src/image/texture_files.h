#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "raykiln/scene/texture.h"
#include "report.h"

namespace raykiln::io {

/// The regular file that `scene_path` calls `name`, as Windows would find it: with either kind of slash, and
/// in any letter case.
[[nodiscard]] std::optional<std::filesystem::path> find_named_file(const std::filesystem::path& scene_path,
                                                                   std::string name);

/// The images that one scene file names. Each is decoded once, however often and however it is spelled.
class TextureFiles {
public:
    explicit TextureFiles(Report& scene_report) : report_(scene_report) {}

    /// Null, with a warning, if the file is missing or cannot be decoded.
    [[nodiscard]] std::shared_ptr<const Image> load(const std::string& name);

private:
    [[nodiscard]] std::shared_ptr<const Image> find_and_decode(const std::string& name);

    Report& report_;
    std::map<std::string, std::shared_ptr<const Image>> by_name_;
    std::map<std::filesystem::path, std::shared_ptr<const Image>> by_file_;
};

}  // namespace raykiln::io

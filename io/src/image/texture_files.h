#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "files/named_files.h"
#include "image/decoder.h"
#include "raykiln/scene/texture.h"
#include "report.h"

namespace raykiln::io {

/// The image in the report's own file, without which the job cannot go on.
[[nodiscard]] std::shared_ptr<const Image> read_required_image(Report& report);

/// For a name that `files` does not find.
void warn_of_absent_texture(const std::string& name, NamedFiles& files, Report& report);

struct TextureSource {
    /// The path of an image file as the scene spells it, or what messages call an embedded one.
    std::string name{};
    /// The contents of an image file that is embedded in the scene.
    std::optional<std::string_view> embedded{};
};

/// The images that one scene file names. Each file is decoded once, however often and however it is spelled.
class TextureFiles {
public:
    /// Of all images so far.
    struct Total {
        std::uint64_t texels = 0;
        std::uint64_t file_bytes = 0;
    };

    explicit TextureFiles(Report& scene_report) : report_(scene_report), files_(scene_report) {}

    /// Null, with a warning, if the file is missing or damaged. Fails if it is too large, alone or together
    /// with the earlier ones.
    [[nodiscard]] std::shared_ptr<const Image> load(const std::string& name);

    /// The same for many images, which are decoded in parallel.
    [[nodiscard]] std::vector<std::shared_ptr<const Image>> load_all(std::span<const TextureSource> sources);

private:
    [[nodiscard]] const std::optional<std::filesystem::path>& find(const std::string& name);

    Report& report_;
    NamedFiles files_;
    std::map<std::string, std::optional<std::filesystem::path>> file_of_name_;
    std::map<std::filesystem::path, std::shared_ptr<const Image>> image_of_file_;
    Total total_;
};

}  // namespace raykiln::io

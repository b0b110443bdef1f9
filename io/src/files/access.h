#pragma once

// Which files on the disk a scene may read. A scene may come from a stranger, and what it reads can end up in
// a picture or a converted file that is sent back.

#include <array>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace raykiln::io {

/// Where modelling programs keep images and material libraries, within the scene's folder or beside it.
inline constexpr auto usual_folders =
    std::to_array<std::string_view>({"textures", "tex", "maps", "materials", "sourceimages"});

enum class FileUse {
    /// As an image or a material library.
    appearance,
    data
};

enum class Access { readable, refused, not_regular, lfs_pointer };

/// Judges a file by where it really is and what it is really called, so a link gains nothing.
class AccessPolicy {
public:
    /// `scene` need not exist. If it is empty, only `allowed_folders` can be read.
    AccessPolicy(const std::filesystem::path& scene, std::span<const std::filesystem::path> allowed_folders);

    /// Adds the files of a Quake or Half-Life game. Anyone can call a folder `maps`, and so make a game of
    /// the one above it; these are therefore only the kinds of file that a game has, where it keeps them.
    void allow_game(const std::filesystem::path& real_folder);

    [[nodiscard]] bool permits(const std::filesystem::path& real_path, FileUse use) const;

private:
    void allow_scene_folder(const std::filesystem::path& real_folder);

    std::vector<std::filesystem::path> open_folders_;
    /// Those whose usual folders are open.
    std::vector<std::filesystem::path> parent_folders_;
    std::vector<std::filesystem::path> game_folders_;
};

}  // namespace raykiln::io

#include "files/access.h"

#include <algorithm>
#include <optional>
#include <string>

#include "files/disk_tree.h"
#include "files/file_names.h"
#include "text/lower_case.h"

namespace raykiln::io {
namespace {

constexpr auto image_extensions = std::to_array<std::string_view>(
    {"avif", "bmp",  "cin", "dds",  "dib", "dpx", "exr",  "gif", "hdr", "heic", "heif",
     "ico",  "iff",  "j2k", "jfif", "jp2", "jpe", "jpeg", "jpg", "jxl", "ktx",  "ktx2",
     "pbm",  "pcx",  "pfm", "pgm",  "pic", "png", "pnm",  "ppm", "psb", "psd",  "rgb",
     "rgba", "rgbe", "rla", "sgi",  "tga", "tif", "tiff", "tx",  "webp"});
constexpr auto game_extensions = std::to_array<std::string_view>({"lit", "lmp", "pak", "rad", "wad"});
constexpr auto game_subfolders = std::to_array<std::string_view>({"gfx", "maps", "wads"});

bool is_listed(std::span<const std::string_view> list, std::string_view word) {
    return std::ranges::find(list, word) != list.end();
}

/// What follows `folder` in `path`, in lower case. Nothing if it lies elsewhere.
std::optional<std::string> lower_case_below(const std::filesystem::path& folder,
                                            const std::filesystem::path& path) {
    const std::string prefix = folder / "";
    if (!path.native().starts_with(prefix)) {
        return std::nullopt;
    }
    return lower_case(path.native().substr(prefix.size()));
}

bool is_in_subfolder(std::span<const std::string_view> subfolders, std::string_view name) {
    const std::size_t slash = name.find('/');
    return slash != std::string_view::npos && is_listed(subfolders, name.substr(0, slash));
}

bool is_usual_neighbour(std::string_view name) {
    const std::string extension = extension_of(without_gzip_extension(name));
    return is_in_subfolder(usual_folders, name) &&
           (extension == "mtl" || is_listed(image_extensions, extension));
}

bool is_game_file(std::string_view name) {
    const std::string extension = extension_of(without_gzip_extension(name));
    if (is_listed(image_extensions, extension)) {
        return name.starts_with("gfx/env/");
    }
    return is_listed(game_extensions, extension) &&
           (name.find('/') == std::string_view::npos || is_in_subfolder(game_subfolders, name));
}

}  // namespace

AccessPolicy::AccessPolicy(const std::filesystem::path& scene,
                           std::span<const std::filesystem::path> allowed_folders) {
    const DiskTree disk;
    for (const std::filesystem::path& folder : allowed_folders) {
        if (std::filesystem::path real_folder = disk.real_path(folder); !real_folder.empty()) {
            open_folders_.push_back(std::move(real_folder));
        }
    }
    if (scene.empty()) {
        return;
    }
    const std::filesystem::path archive = disk.file_above(scene);
    const std::filesystem::path& file = archive.empty() ? scene : archive;
    allow_scene_folder(disk.real_path(folder_of(file)));
    if (const std::filesystem::path target = disk.real_path(file); disk.is_file(target)) {
        allow_scene_folder(target.parent_path());
    }
}

void AccessPolicy::allow_scene_folder(const std::filesystem::path& real_folder) {
    // /dev/stdin does not belong with the files below /dev, such as those of /dev/shm.
    if (!real_folder.empty() && real_folder != "/dev") {
        open_folders_.push_back(real_folder);
        parent_folders_.push_back(real_folder.parent_path());
    }
}

void AccessPolicy::allow_game(const std::filesystem::path& real_folder) {
    if (!real_folder.empty()) {
        game_folders_.push_back(real_folder);
    }
}

bool AccessPolicy::permits(const std::filesystem::path& real_path, FileUse use) const {
    const auto is_in = [&](std::span<const std::filesystem::path> folders, bool (*test)(std::string_view)) {
        return std::ranges::any_of(folders, [&](const std::filesystem::path& folder) {
            const std::optional<std::string> name = lower_case_below(folder, real_path);
            return name && test(*name);
        });
    };
    return is_in(open_folders_, [](std::string_view /*name*/) { return true; }) ||
           (use == FileUse::appearance && is_in(parent_folders_, is_usual_neighbour)) ||
           is_in(game_folders_, is_game_file);
}

}  // namespace raykiln::io

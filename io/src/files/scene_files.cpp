#include "files/scene_files.h"

#include <cassert>
#include <utility>

#include "files/file_names.h"
#include "files/git_lfs.h"

namespace raykiln::io {

SceneFiles::SceneFiles(AccessPolicy policy, std::string option_prefix)
    : policy_(std::move(policy)), option_prefix_(std::move(option_prefix)) {}

FileTree& SceneFiles::tree() { return archive_ ? static_cast<FileTree&>(*archive_) : disk_; }

void SceneFiles::enter(std::unique_ptr<ZipTree> archive) {
    assert(!archive_);
    archive_ = std::move(archive);
}

Access SceneFiles::request(const std::filesystem::path& real_path, FileUse use) {
    if (!tree().is_file(real_path)) {
        return Access::not_regular;
    }
    if (!archive_) {
        record(real_path);
        if (!policy_.permits(real_path, use)) {
            return Access::refused;
        }
    }
    return holds_lfs_pointer(real_path) ? Access::lfs_pointer : Access::readable;
}

void SceneFiles::record_beside_archive(std::string_view name) {
    assert(archive_ && !archive_->root().empty());
    for (const std::filesystem::path& path : disk_.matches(folder_of(archive_->root()), name)) {
        if (disk_.is_file(path)) {
            record(path);
        }
    }
}

std::vector<std::string> SceneFiles::names_beside_archive(std::string_view name) {
    assert(archive_ && !archive_->root().empty());
    std::vector<std::string> names;
    for (const std::filesystem::path& folder : disk_.folders_holding(folder_of(archive_->root()), name)) {
        for (const std::string& entry : disk_.names_in(folder)) {
            names.emplace_back(without_gzip_extension(entry));
        }
    }
    return names;
}

bool SceneFiles::holds_lfs_pointer(const std::filesystem::path& file) {
    const auto [entry, is_new] = is_lfs_pointer_.try_emplace(file, false);
    try {
        if (is_new && tree().size(file) <= max_lfs_pointer_size) {
            entry->second = is_lfs_pointer(tree().read(file, 0, max_lfs_pointer_size));
        }
    } catch (const Error&) {
        return false;  // Whoever reads the file reports why that fails.
    }
    return entry->second;
}

}  // namespace raykiln::io

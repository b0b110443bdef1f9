#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "files/access.h"
#include "files/disk_tree.h"
#include "files/unpack_limit.h"
#include "files/zip_tree.h"

namespace raykiln::io {

/// The files of one scene: where they lie, which may be read, and which it has named. Readers come here
/// through `NamedFiles` and `read_whole_file`.
class SceneFiles {
public:
    SceneFiles(AccessPolicy policy, std::string option_prefix);

    /// The disk or, for a scene in a zip archive, that archive alone.
    [[nodiscard]] FileTree& tree();
    /// Null for a scene on the disk.
    [[nodiscard]] ZipTree* archive() const { return archive_.get(); }
    void enter(std::unique_ptr<ZipTree> archive);

    [[nodiscard]] AccessPolicy& policy() { return policy_; }
    [[nodiscard]] const std::shared_ptr<UnpackLimit>& unpack_limit() const { return unpack_limit_; }
    [[nodiscard]] const std::string& option_prefix() const { return option_prefix_; }

    /// Whether the scene may read what it has named. A regular file on the disk is recorded either way.
    [[nodiscard]] Access request(const std::filesystem::path& real_path, FileUse use);
    /// For a file on the disk that the user has named.
    void record(const std::filesystem::path& path) { recorded_.insert(path); }
    /// For all that `name`, with forward slashes, can mean from the folder of the archive. Nothing is read.
    void record_beside_archive(std::string_view name);
    /// The names of the entries of the folders in which that looks for `name`.
    [[nodiscard]] std::vector<std::string> names_beside_archive(std::string_view name);
    [[nodiscard]] const std::set<std::filesystem::path>& recorded() const { return recorded_; }

private:
    [[nodiscard]] bool holds_lfs_pointer(const std::filesystem::path& file);

    AccessPolicy policy_;
    std::string option_prefix_;
    std::shared_ptr<UnpackLimit> unpack_limit_ = std::make_shared<UnpackLimit>();
    DiskTree disk_;
    std::unique_ptr<ZipTree> archive_;
    std::set<std::filesystem::path> recorded_;
    std::map<std::filesystem::path, bool> is_lfs_pointer_;
};

}  // namespace raykiln::io

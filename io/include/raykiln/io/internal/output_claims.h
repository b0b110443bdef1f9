#pragma once

#include <filesystem>
#include <map>
#include <memory>

namespace raykiln {

/// Keeps other renders on this machine from writing to the same files, for as long as it lives. It leaves
/// nothing behind, however the process ends.
class OutputClaims {
public:
    /// Throws `Error` if another has claimed the file.
    void add(const std::filesystem::path& output);

private:
    class Folder;
    std::map<std::filesystem::path, std::shared_ptr<const Folder>> folders_;
};

}  // namespace raykiln

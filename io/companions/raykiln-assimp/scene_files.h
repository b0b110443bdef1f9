#pragma once

#include <map>
#include <optional>
#include <string>

#include "source.h"

namespace raykiln::io::assimp {

/// The scene's file and those that it names. Each comes from the library once, and is then made fit for
/// Assimp.
class SceneFiles {
public:
    /// The library's first message.
    const Source& receive_scene(const std::string& name);

    [[nodiscard]] bool has(const std::string& name) { return path_of(name).has_value(); }

    /// Null if the file is missing, or the scene may not read it.
    [[nodiscard]] const Source* read(const std::string& name);

private:
    const std::optional<std::string>& path_of(const std::string& name);

    std::map<std::string, std::optional<std::string>> path_of_name_;
    /// The scene's own has the empty path.
    std::map<std::string, Source> source_of_path_;
};

}  // namespace raykiln::io::assimp

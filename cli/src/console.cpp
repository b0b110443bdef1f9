#include "console.h"

#include <ostream>

namespace raykiln::cli {

void Console::warn(const Warnings& warnings, const std::filesystem::path& scene, bool strict) const {
    const std::vector<std::string> lines = warnings.lines();
    for (const std::string& line : lines) {
        err << "render: warning: " << line << '\n';
    }
    if (strict && !lines.empty()) {
        throw Error(scene.string() + ": stopped, because --strict allows no warnings");
    }
}

}  // namespace raykiln::cli

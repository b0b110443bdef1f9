#include "console.h"

#include <ostream>

#include "identity.h"
#include "raykiln/io/internal/messages.h"

namespace raykiln::cli {

void Console::say(std::string_view message) const { err << printable(message) + '\n'; }

void Console::warn(const std::string& line) const { say(identity().name + ": warning: " + line); }

void Console::warn(const Warnings& warnings, const std::filesystem::path& file, bool strict) const {
    const std::vector<std::string> lines = warnings.lines();
    for (const std::string& line : lines) {
        warn(line);
    }
    if (strict && !lines.empty()) {
        throw Error(file.string() + ": stopped, because --strict allows no warnings");
    }
}

}  // namespace raykiln::cli

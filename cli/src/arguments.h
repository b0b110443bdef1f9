#pragma once

#include <string>
#include <vector>

#include "commands.h"

namespace raykiln::cli {

/// Reads the arguments after the program's name. Throws `UsageError`.
[[nodiscard]] Command parse_arguments(std::vector<std::string> arguments);

}  // namespace raykiln::cli

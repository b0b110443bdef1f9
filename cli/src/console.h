#pragma once

#include <filesystem>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <string_view>

#include "raykiln/scene/diagnostics.h"

namespace raykiln::cli {

enum class ExitCode { done = 0, failed = 1, wrong_usage = 2, different = 3 };

/// A fault of the command line, where `Error` is one of a file.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Console {
    /// For what was asked for.
    std::ostream& out;
    /// For messages and progress.
    std::ostream& err;
    bool err_is_terminal = false;

    /// Prints a message as one line, whatever the names in it hold.
    void say(std::string_view message) const;

    void warn(const std::string& line) const;

    /// Prints the warnings about a file. If there are any and `strict` is set, it then throws `Error`.
    void warn(const Warnings& warnings, const std::filesystem::path& file, bool strict) const;
};

}  // namespace raykiln::cli

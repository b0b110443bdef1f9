#pragma once

#include <cerrno>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>
#include <utility>

#include "report.h"

namespace raykiln::io {

/// The contents of the file that `report` is about.
[[nodiscard]] inline std::string read_whole_file(const Report& report) {
    const std::ifstream stream(report.path(), std::ios::binary);
    if (!stream) {
        report.fail("cannot read: " + std::generic_category().message(errno));
    }
    std::ostringstream contents;
    contents << stream.rdbuf();
    return std::move(contents).str();
}

}  // namespace raykiln::io

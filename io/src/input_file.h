#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include "report.h"

namespace raykiln::io {

/// The contents of the regular file that `report` is about.
[[nodiscard]] inline std::string read_whole_file(const Report& report) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(report.path(), error);
    if (error) {
        report.fail("cannot read: " + error.message());
    }
    std::ifstream stream(report.path(), std::ios::binary);
    if (!stream) {
        report.fail("cannot read: " + std::generic_category().message(errno));
    }
    std::string contents(size, '\0');
    if (!stream.read(contents.data(), std::ssize(contents))) {
        report.fail_at(static_cast<std::size_t>(stream.gcount()), "reading failed");
    }
    return contents;
}

}  // namespace raykiln::io

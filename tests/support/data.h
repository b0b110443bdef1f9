#pragma once

#include <filesystem>
#include <iostream>
#include <optional>

#include "support/catch.h"

namespace raykiln::test {

/// A file of the sample data, which is not part of the project. If it is absent, this reports the running
/// test as skipped, and the test should return.
inline std::optional<std::filesystem::path> data_file(const std::filesystem::path& relative) {
    const std::filesystem::path path = RAYKILN_DATA_DIR / relative;
    if (std::filesystem::exists(path)) {
        return path;
    }
    // Catch2 2 has no skipped state of its own.
    std::cout << "SKIPPED: " << Catch::getResultCapture().getCurrentTestName() << " (no " << relative.string()
              << " in RAYKILN_DATA_DIR)\n";
    return std::nullopt;
}

}  // namespace raykiln::test

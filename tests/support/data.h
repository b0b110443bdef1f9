#pragma once

#include <filesystem>
#include <optional>

#include "support/catch.h"
#include "support/skip.h"

namespace raykiln::test {

/// A file of the sample data, which is not part of the project. If it is absent, the running test counts as
/// skipped, and should return.
inline std::optional<std::filesystem::path> data_file(const std::filesystem::path& relative) {
    const std::filesystem::path path = RAYKILN_DATA_DIR / relative;
    if (std::filesystem::exists(path)) {
        return path;
    }
    mark_skipped("no " + relative.string() + " in RAYKILN_DATA_DIR");
    return std::nullopt;
}

}  // namespace raykiln::test

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "report.h"

namespace raykiln::io::quake {

struct PakEntry {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
};

/// By name in lower case, with forward slashes, and without `.`, `..` or a leading slash.
using PakDirectory = std::map<std::string, PakEntry>;

[[nodiscard]] bool is_pak(std::string_view bytes);

/// Throws `FormatError`.
[[nodiscard]] PakDirectory parse_pak(std::string_view bytes);

/// A PAK archive, of which only what is asked for is read.
class PakFile {
public:
    /// The file that `report` is about. Throws `FormatError` if that is damaged.
    explicit PakFile(Report report);

    /// In any letter case.
    [[nodiscard]] std::optional<std::string> read(const std::string& name) const;

private:
    Report report_;
    PakDirectory directory_;
};

}  // namespace raykiln::io::quake

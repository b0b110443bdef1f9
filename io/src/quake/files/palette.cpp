#include "quake/files/palette.h"

#include <fmt/core.h>

#include "quake/files/bytes.h"

namespace raykiln::io::quake {
namespace {

constexpr const char* palette_name = "gfx/palette.lmp";

std::vector<std::uint8_t> read_chosen_palette(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) {
        throw Error(fmt::format("{}: cannot read the palette: {}", path.string(),
                                error ? error.message() : "it is not a file"));
    }
    std::string bytes = read_range(path, 0, palette_bytes + 1);
    if (is_pak(bytes)) {
        try {
            bytes = PakFile(path).read(palette_name).value_or("");
        } catch (const FormatError& fault) {
            throw Error(fmt::format("{}: byte {}: {}", path.string(), fault.offset(), fault.what()));
        }
    }
    if (bytes.size() != palette_bytes) {
        throw Error(fmt::format("{}: not a palette: that is a file of {} bytes, or a PAK with {}",
                                path.string(), palette_bytes, palette_name));
    }
    return {bytes.begin(), bytes.end()};
}

}  // namespace

std::vector<std::uint8_t> find_palette(const std::filesystem::path& chosen, const GameFiles& files,
                                       Report& report) {
    if (!chosen.empty()) {
        return read_chosen_palette(chosen);
    }
    for (const char* name : {"palette.lmp", palette_name}) {
        if (const std::optional<std::string> bytes = files.read(name)) {
            if (bytes->size() == palette_bytes) {
                return {bytes->begin(), bytes->end()};
            }
            report.warn(
                fmt::format("ignored {}, which has {} bytes, not {}", name, bytes->size(), palette_bytes));
        }
    }
    report.warn(fmt::format(
        "found no palette, so textures are grey; give Quake's {} or pak0.pak with --palette", palette_name));
    return {};
}

std::vector<std::uint8_t> grey_palette() {
    // Quake's palette has 16 ramps of 16. The first is the brightest; those from 8 to 13 run from light to
    // dark, and the last two glow.
    std::vector<std::uint8_t> palette;
    for (int index = 0; index < 256; ++index) {
        const int ramp = index / 16;
        const int step = ramp >= 8 && ramp <= 13 ? 15 - index % 16 : index % 16;
        const int grey = ramp == 0 ? 16 * step : ramp == 15 ? 200 : 10 + (ramp == 14 ? 12 : 8) * step;
        palette.insert(palette.end(), 3, static_cast<std::uint8_t>(grey));
    }
    return palette;
}

}  // namespace raykiln::io::quake

#include "formats/quake/files/palette.h"

#include <fmt/format.h>

#include "byte_reader.h"
#include "files/git_lfs.h"
#include "files/input_file.h"
#include "files/scene_files.h"

namespace raykiln::io::quake {
namespace {

constexpr const char* palette_name = "gfx/palette.lmp";

/// The user names this file, so it is not confined like those that the map names.
std::vector<std::uint8_t> read_chosen_palette(const std::filesystem::path& path) {
    Warnings none;
    const Report report(path, none);
    if (const FileTree& disk = report.files().tree(); !disk.is_file(path)) {
        report.fail(fmt::format("cannot read the palette: it is {}",
                                disk.real_path(path).empty() ? "missing" : "not a file"));
    }
    std::string bytes = read_file_part(report, 0, palette_bytes + 1);
    refuse_lfs_pointer(bytes, report);
    if (is_pak(bytes)) {
        try {
            bytes = PakFile(report).read(palette_name).value_or("");
        } catch (const FormatError& fault) {
            report.fail_at(fault.offset(), fault.what());
        }
    }
    if (bytes.size() != palette_bytes) {
        report.fail(fmt::format("not a palette: that is a file of {} bytes, or a PAK with {}", palette_bytes,
                                palette_name));
    }
    return {bytes.begin(), bytes.end()};
}

}  // namespace

std::vector<std::uint8_t> find_palette(const std::filesystem::path& chosen, const GameFiles& files,
                                       Report& report) {
    if (!chosen.empty()) {
        report.files().record(chosen);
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
    report.warn(fmt::format("found no palette, so textures are grey; give Quake's {} or pak0.pak with {}",
                            palette_name, report.option("palette")));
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

#include "formats/quake/parse/textures.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/quake/parse/miptex.h"
#include "text/lower_case.h"

namespace raykiln::io::quake {
namespace {

BspTextureKind kind_of_texture(const std::string& name, BspGame game) {
    constexpr std::array<std::string_view, 12> hidden{"trigger", "aaatrigger", "clip",       "skip",
                                                      "null",    "hint",       "hintskip",   "origin",
                                                      "bevel",   "*waterskip", "*slimeskip", "*lavaskip"};
    const std::string lower = lower_case(name);
    if (std::find(hidden.begin(), hidden.end(), lower) != hidden.end()) {
        return BspTextureKind::hidden;
    }
    if (game == BspGame::quake ? lower.starts_with("sky") : lower == "sky") {
        return BspTextureKind::sky;
    }
    if (lower.starts_with('*') || lower.starts_with('!') ||
        (game == BspGame::half_life && lower.starts_with("water"))) {
        return BspTextureKind::liquid;
    }
    return lower.starts_with('{') ? BspTextureKind::masked : BspTextureKind::solid;
}

}  // namespace

std::vector<BspTexture> read_textures(const Lumps& lumps, BspGame game, Report& report) {
    const std::string_view lump = lumps[Lump::textures];
    if (lump.empty()) {
        return {};
    }
    ByteReader directory = little_endian(lump);
    const std::uint32_t count = lump.size() < 4 ? bsp_none : directory.read<std::uint32_t>();
    if (count > directory.remaining() / 4) {
        report.warn("lump textures: its count is wrong, so all faces are grey");
        return {};
    }
    texture_slot_limit.check(count, "lump textures", report);
    std::vector<BspTexture> textures(count);
    MiptexReader reader(lump, game == BspGame::half_life, "lump textures", report);
    for (std::size_t slot = 0; slot < count; ++slot) {
        BspTexture& texture = textures[slot];
        try {
            if (const auto offset = directory.read<std::uint32_t>(); offset != bsp_none) {
                reader.read(offset, texture);
            }
        } catch (const FormatError& error) {
            report.warn(fmt::format("lump textures: {} is damaged, so it is grey: {}",
                                    texture.name.empty() ? "an entry" : quote(texture.name), error.what()));
        }
        texture.kind = kind_of_texture(texture.name, game);
    }
    return textures;
}

}  // namespace raykiln::io::quake

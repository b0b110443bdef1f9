#include "formats/quake/parse/wads.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "files/file_names.h"
#include "formats/quake/files/bytes.h"
#include "formats/quake/parse/miptex.h"
#include "text/lower_case.h"
#include "text/text_lines.h"

namespace raykiln::io::quake {
namespace {

/// The slots that still lack their texels, by name in lower case.
using WantedTextures = std::map<std::string, BspTexture*>;

/// Throws `FormatError` for a damaged directory.
void take_from_wad(std::string_view wad, const std::string& wad_name, WantedTextures& wanted,
                   Report& report) {
    const bool is_wad3 = wad.starts_with("WAD3");
    if (!is_wad3 && !wad.starts_with("WAD2")) {
        throw FormatError(0, "it is neither WAD2 nor WAD3");
    }
    ByteReader header = little_endian(wad.substr(4));
    const auto count = header.read<std::uint32_t>();
    ByteReader directory = little_endian(bytes_at(wad, header.read<std::uint32_t>()));
    directory.expect("the directory");
    const std::string place = quote(wad_name);
    MiptexReader reader(wad, is_wad3, place, report);
    for (std::uint32_t i = 0; i < count; ++i) {
        const auto offset = directory.read<std::uint32_t>();
        directory.take(8);
        const bool is_miptex = directory.take(4)[0] == (is_wad3 ? 0x43 : 0x44);
        const auto slot = wanted.find(lower_case(std::string(until_nul(directory.take(16)))));
        if (!is_miptex || slot == wanted.end()) {
            continue;
        }
        BspTexture found;
        try {
            reader.read(offset, found);
        } catch (const FormatError& error) {
            report.warn(
                fmt::format("ignored the texture {} in {}: {}", quote(slot->first), place, error.what()));
        }
        if (!found.mips.empty()) {
            BspTexture& texture = *slot->second;
            texture.width = found.width;
            texture.height = found.height;
            texture.mips = std::move(found.mips);
            texture.palette = std::move(found.palette);
            wanted.erase(slot);
        }
    }
}

/// Paths on the author's machine, with forward slashes and the extension.
std::vector<std::string> listed_wads(const Entity& worldspawn) {
    std::vector<std::string> paths;
    std::string_view rest = worldspawn.text(worldspawn.spelling({"wad", "_wad"}));
    while (!rest.empty() && paths.size() <= listed_wad_limit.most) {
        const std::string item = with_forward_slashes(
            without_outer_blanks(take_word(rest, [](char c) { return c == ';' || is_line_end(c); })));
        if (!item.empty()) {
            paths.push_back(lower_case(item).ends_with(".wad") ? item : item + ".wad");
        }
    }
    return paths;
}

std::string wad_file_name(const std::string& path) { return path.substr(path.find_last_of("/:") + 1); }

void search_wads(WantedTextures& wanted, const Entity& worldspawn, const GameFiles& files, Report& report) {
    const auto search = [&](std::string_view wad, const std::string& name) {
        try {
            take_from_wad(wad, name, wanted, report);
        } catch (const FormatError& error) {
            report.warn(fmt::format("the texture file {} is damaged: {}", quote(name), error.what()));
        }
    };
    std::set<std::string> searched;
    std::string absent;
    const std::vector<std::string> paths = listed_wads(worldspawn);
    listed_wad_limit.check(paths.size(), "lump entities", report);
    for (const std::string& path : paths) {
        const std::string name = wad_file_name(path);
        if (wanted.empty() || !searched.insert(lower_case(name)).second) {
            continue;
        }
        std::optional<std::string> wad = files.read(name);
        wad = wad ? std::move(wad) : files.read(path);
        if (wad) {
            search(*wad, name);
        } else {
            absent += (absent.empty() ? "" : ", ") + quote(name);
        }
    }
    for (const std::string& name : files.names_with_extension("wad")) {
        if (wanted.empty() || !searched.insert(lower_case(name)).second) {
            continue;
        }
        // Doom's files have the same extension.
        if (const std::optional<std::string> wad = files.read(name); wad && wad->starts_with("WAD")) {
            search(*wad, name);
        }
    }
    if (wanted.empty()) {
        return;
    }
    constexpr std::size_t most_named = 8;
    std::string names;
    std::size_t count = 0;
    for (auto slot = wanted.begin(); slot != wanted.end() && count < most_named; ++slot, ++count) {
        names += (count == 0 ? "" : ", ") + quote(slot->second->name);
    }
    report.warn(fmt::format(
        "no WAD beside the map or in its game directory has these textures, so they are grey: {}{}{}", names,
        wanted.size() > count ? fmt::format(" and {} more", wanted.size() - count) : "",
        absent.empty() ? "" : "; the map asks for " + absent));
}

}  // namespace

void load_external_textures(BspWorld& world, const Entity& worldspawn, const GameFiles& files,
                            Report& report) {
    for (const std::string& path : listed_wads(worldspawn)) {
        files.note(path);
        files.note(wad_file_name(path));
    }
    WantedTextures wanted;
    std::vector<V2f> declared_sizes;
    for (const BspTexture& texture : world.textures) {
        declared_sizes.emplace_back(texture.width, texture.height);
    }
    for (BspFace& face : world.faces) {
        if (face.texture == bsp_none) {
            continue;
        }
        BspTexture& texture = world.textures[face.texture];
        const bool is_drawn = texture.kind != BspTextureKind::hidden &&
                              (texture.kind != BspTextureKind::sky || world.game == BspGame::quake);
        if (texture.source == BspTextureSource::external && is_drawn) {
            // Of several slots with one name, the first to be used stands for all.
            const BspTexture* first = wanted.try_emplace(lower_case(texture.name), &texture).first->second;
            face.texture = static_cast<std::uint32_t>(first - world.textures.data());
        }
    }
    if (wanted.empty()) {
        return;
    }
    search_wads(wanted, worldspawn, files, report);
    for (BspFace& face : world.faces) {
        if (face.texture != bsp_none && declared_sizes[face.texture].x * declared_sizes[face.texture].y > 0) {
            const BspTexture& texture = world.textures[face.texture];
            const V2f scale = V2f(V2i(static_cast<int>(texture.width), static_cast<int>(texture.height))) /
                              declared_sizes[face.texture];
            face.texture_axes = {face.texture_axes[0] * scale.x, face.texture_axes[1] * scale.y};
        }
    }
}

}  // namespace raykiln::io::quake

#include "quake/textures.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "quake/palette.h"
#include "text.h"

namespace raykiln::io::quake {
namespace {

constexpr std::size_t miptex_header_size = 40;
constexpr std::uint32_t max_texture_side = 16384;
constexpr std::uint32_t max_texture_slots = 65536;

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

/// Decodes the textures of one lump or file.
class MiptexReader {
public:
    /// Entries may share their texels, but not so often that they take far more memory than the file.
    MiptexReader(std::string_view bytes, bool has_palettes)
        : bytes_(bytes), has_palettes_(has_palettes), texels_left_(4 * bytes.size()) {}

    /// Throws `FormatError`, after filling in as much as is sound.
    void read(std::size_t offset, BspTexture& texture) {
        const std::string_view miptex = clipped(bytes_, offset);
        ByteReader header = little_endian(miptex);
        header.require(miptex_header_size);
        texture.name = until_nul(header.take(16));
        const auto width = header.read<std::uint32_t>();
        const auto height = header.read<std::uint32_t>();
        std::array<std::size_t, 4> starts{};
        for (std::size_t& start : starts) {
            start = header.read<std::uint32_t>();
        }
        texture.source = starts[0] == 0 ? BspTextureSource::external : BspTextureSource::embedded;
        if (std::max(width, height) > max_texture_side) {
            throw FormatError(offset, fmt::format("{} x {} is over the limit of {} a side", width, height,
                                                  max_texture_side));
        }
        texture.width = width;
        texture.height = height;
        if (starts[0] == offset + miptex_header_size) {  // Some tools count from the start of the lump.
            for (std::size_t& start : starts) {
                start -= offset;
            }
        }
        if (texture.source == BspTextureSource::embedded) {
            read_texels(miptex, starts, texture);
        }
    }

private:
    void read_texels(std::string_view miptex, const std::array<std::size_t, 4>& starts, BspTexture& texture) {
        const auto size_of = [&](std::size_t level) {
            return std::size_t{texture.width >> level} * (texture.height >> level);
        };
        if (size_of(0) == 0 || size_of(0) > texels_left_ || clipped(miptex, starts[0]).size() < size_of(0)) {
            throw FormatError(0, fmt::format("it lacks its {} x {} texels", texture.width, texture.height));
        }
        if (has_palettes_) {
            const std::string_view palette = clipped(clipped(miptex, starts[3]), size_of(3));
            ByteReader reader = little_endian(palette);
            reader.expect("its palette");
            const std::size_t count = std::min<std::size_t>(reader.read<std::uint16_t>(), 256);
            const std::string_view colors = reader.take(3 * count);
            texture.palette.assign(colors.begin(), colors.end());
            texture.palette.resize(palette_bytes);
        }
        texels_left_ -= size_of(0);
        for (std::size_t level = 0; level < starts.size() && starts[level] != 0; ++level) {
            const std::string_view mip = clipped(miptex, starts[level], size_of(level));
            if (mip.size() < size_of(level)) {
                break;
            }
            texture.mips.emplace_back(mip.begin(), mip.end());
        }
    }

    std::string_view bytes_;
    bool has_palettes_;
    std::size_t texels_left_;
};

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
    ByteReader directory = little_endian(clipped(wad, header.read<std::uint32_t>()));
    directory.expect("the directory");
    MiptexReader reader(wad, is_wad3);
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
            report.warn(fmt::format("ignored the texture {} in {}: {}", quote(slot->first), quote(wad_name),
                                    error.what()));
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
std::vector<std::filesystem::path> listed_wads(const Entity& worldspawn) {
    constexpr std::size_t most = 256;
    std::vector<std::filesystem::path> paths;
    std::string_view rest = worldspawn.text(worldspawn.spelling({"wad", "_wad"}));
    while (!rest.empty() && paths.size() < most) {
        std::string item(rest.substr(0, rest.find(';')));
        rest = clipped(rest, item.size() + 1);
        std::replace(item.begin(), item.end(), '\\', '/');
        item.erase(item.find_last_not_of(' ') + 1).erase(0, item.find_first_not_of(' '));
        if (!item.empty()) {
            paths.emplace_back(lower_case(item).ends_with(".wad") ? item : item + ".wad");
        }
    }
    return paths;
}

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
    for (const std::filesystem::path& path : listed_wads(worldspawn)) {
        const std::string name = path.filename().string();
        if (wanted.empty() || !searched.insert(lower_case(name)).second) {
            continue;
        }
        std::optional<std::string> wad = files.read(name);
        wad = wad ? std::move(wad) : files.read(path.string());
        if (wad) {
            search(*wad, name);
        } else {
            absent += (absent.empty() ? "" : ", ") + quote(name);
        }
    }
    for (const std::filesystem::path& path : files.list(".wad")) {
        const std::string name = path.filename().string();
        if (!wanted.empty() && !searched.contains(lower_case(name)) && read_range(path, 0, 3) == "WAD") {
            search(read_range(path), name);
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

std::vector<BspTexture> read_textures(const Lumps& lumps, BspGame game, Report& report) {
    const std::string_view lump = lumps[Lump::textures];
    if (lump.empty()) {
        return {};
    }
    ByteReader directory = little_endian(lump);
    const std::uint32_t count = lump.size() < 4 ? bsp_none : directory.read<std::uint32_t>();
    if (count > max_texture_slots || count > directory.remaining() / 4) {
        report.warn("lump textures: its count is wrong, so all faces are grey");
        return {};
    }
    std::vector<BspTexture> textures(count);
    MiptexReader reader(lump, game == BspGame::half_life);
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

void load_external_textures(BspWorld& world, const Entity& worldspawn, const GameFiles& files,
                            Report& report) {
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

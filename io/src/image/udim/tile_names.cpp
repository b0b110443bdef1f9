#include "image/udim/tile_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace raykiln::io {
namespace {

constexpr int first_udim = 1001;
constexpr int udim_columns = 10;

std::size_t start_of_file_name(const std::string& name) { return name.find_last_of("/\\") + 1; }

/// The tokens of Mari, Blender, Maya, Arnold, Houdini, RenderMan and OpenImageIO.
std::string with_tokens_replaced(std::string name, const Tile& tile) {
    if (name.find_first_of("<%#") == std::string::npos && name.find("_MAPID_") == std::string::npos) {
        return name;
    }
    const auto [u, v] = tile;
    const std::string udim = std::to_string(first_udim + u + udim_columns * v);
    const std::string u0 = fmt::format("u{}", u);
    const std::string v0 = fmt::format("v{}", v);
    const std::string u1 = fmt::format("u{}", u + 1);
    const std::string v1 = fmt::format("v{}", v + 1);
    const std::vector<std::pair<std::string_view, std::string>> tokens{{"<UDIM>", udim},
                                                                       {"<udim>", udim},
                                                                       {"%(UDIM)d", udim},
                                                                       {"_MAPID_", udim},
                                                                       {"<UVTILE>", u1 + '_' + v1},
                                                                       {"<uvtile>", u0 + '_' + v0},
                                                                       {"<tile>", '_' + u1 + '_' + v1},
                                                                       {"_u##v##", '_' + u0 + v0},
                                                                       {"u<u>", u0},
                                                                       {"v<v>", v0},
                                                                       {"u<U>", u1},
                                                                       {"v<V>", v1},
                                                                       {"<u>", u0},
                                                                       {"<v>", v0},
                                                                       {"<U>", u1},
                                                                       {"<V>", v1}};
    for (const auto& [token, text] : tokens) {
        if (const std::size_t at = name.find(token, start_of_file_name(name)); at != std::string::npos) {
            name.replace(at, token.size(), text);
        }
    }
    return name;
}

struct NumberInName {
    std::size_t start = 0;
    std::size_t digits = 0;
    /// Zero if it is too large.
    int value = 0;
};

std::vector<NumberInName> numbers_in_file_name(const std::string& name) {
    constexpr std::string_view digits = "0123456789";
    std::vector<NumberInName> numbers;
    for (std::size_t start = name.find_first_of(digits, start_of_file_name(name));
         start != std::string::npos;) {
        const std::size_t end = std::min(name.find_first_not_of(digits, start), name.size());
        numbers.push_back({start, end - start});
        std::from_chars(name.data() + start, name.data() + end, numbers.back().value);
        start = name.find_first_of(digits, end);
    }
    return numbers;
}

std::optional<Tile> udim_tile(const NumberInName& number) {
    const int index = number.value - first_udim;
    const bool is_udim = number.digits == 4 && index >= 0 && index < udim_columns * max_tiles_per_side;
    return is_udim ? std::optional(Tile{index % udim_columns, index / udim_columns}) : std::nullopt;
}

/// Adds the tiles that the numbers in the names of a folder's entries could stand for. Whether a name fits
/// the rest of a pattern is left to `NamedFiles`, which knows the ways to spell it.
void add_possible_tiles(const std::vector<std::string>& entries, std::set<Tile>& tiles) {
    for (const std::string& entry : entries) {
        const std::vector<NumberInName> numbers = numbers_in_file_name(entry);
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            if (const std::optional<Tile> tile = udim_tile(numbers[i])) {
                tiles.insert(*tile);
            } else if (i > 0 && (entry[numbers[i].start - 1] == 'v' || entry[numbers[i].start - 1] == 'V')) {
                tiles.insert({numbers[i - 1].value, numbers[i].value});
                tiles.insert({numbers[i - 1].value - 1, numbers[i].value - 1});
            }
        }
    }
}

}  // namespace

bool is_tile_pattern(const std::string& name) { return with_tokens_replaced(name, {0, 0}) != name; }

std::optional<std::string> tile_name(const std::string& pattern, const Tile& tile) {
    const auto [u, v] = tile;
    if (std::min(u, v) < 0 || std::max(u, v) >= max_tiles_per_side) {
        return std::nullopt;
    }
    std::string name = with_tokens_replaced(pattern, tile);
    const bool is_in_next_row =
        u >= udim_columns && name == with_tokens_replaced(pattern, {u - udim_columns, v + 1});
    return is_in_next_row ? std::nullopt : std::optional(std::move(name));
}

std::optional<NumberedTile> as_numbered_tile(const std::string& name) {
    std::optional<NumberedTile> best;
    for (const NumberInName& number : numbers_in_file_name(name)) {
        // The last wins, unless another is 1001, as in skin_1001_1024.png.
        if (const std::optional<Tile> tile = udim_tile(number);
            tile && (!best || best->tile != Tile{0, 0} || *tile == best->tile)) {
            best = {std::string(name).replace(number.start, number.digits, "<UDIM>"), *tile};
        }
    }
    constexpr std::string_view first_uv_tile = "u1_v1";
    if (const std::size_t at = name.find(first_uv_tile, start_of_file_name(name)); at != std::string::npos) {
        best = {std::string(name).replace(at, first_uv_tile.size(), "<UVTILE>"), {0, 0}};
    }
    return best;
}

void note_tiles_beside_archive(NamedFiles& files, const std::filesystem::path& folder,
                               const std::string& pattern) {
    std::set<Tile> possible;
    add_possible_tiles(files.names_beside_archive(folder, pattern), possible);
    for (const Tile& tile : possible) {
        if (const std::optional<std::string> name = tile_name(pattern, tile)) {
            static_cast<void>(files.locate(folder, *name));
        }
    }
}

std::map<Tile, std::string> find_tiles(NamedFiles& files, const std::string& pattern) {
    note_tiles_beside_archive(files, {}, pattern);
    std::set<Tile> possible;
    add_possible_tiles(files.names_beside(pattern), possible);
    std::map<Tile, std::string> tiles;
    for (const Tile& tile : possible) {
        if (const std::optional<std::string> name = tile_name(pattern, tile); name && files.find(*name)) {
            tiles[tile] = *name;
        }
    }
    return tiles;
}

std::string locate_texture(NamedFiles& files, const std::filesystem::path& folder, const std::string& name) {
    std::string located = files.locate(folder, name);
    if (!is_tile_pattern(name) || files.find(located)) {
        return located;
    }
    note_tiles_beside_archive(files, folder, name);
    std::set<Tile> possible;
    // Beside an absolute path lie also the files of each folder where its last parts are looked for.
    for (const std::string& place : {(folder / name).string(), name, "/" + (folder / name).string()}) {
        add_possible_tiles(files.names_beside(place), possible);
    }
    std::optional<std::string> pattern;
    for (const Tile& tile : possible) {
        if (const std::optional<std::string> own = tile_name(name, tile)) {
            const std::string found = files.locate(folder, *own);
            if (!pattern && files.find(found)) {
                pattern = found.substr(0, start_of_file_name(found)) + name.substr(start_of_file_name(name));
            }
        }
    }
    return pattern.value_or(located);
}

bool has_texture(NamedFiles& files, const std::string& name) {
    return files.find(name) || (is_tile_pattern(name) && !find_tiles(files, name).empty());
}

}  // namespace raykiln::io

#include "image/udim/tiled_materials.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "image/udim/tile_names.h"
#include "image/udim/uv_cuts.h"

namespace raykiln::io {
namespace {

/// Where a triangle lies in a texture's tiles.
struct TilePlace {
    /// That of its middle. All that are out of reach count as those just outside.
    Tile tile{};
    bool touches_border = false;
    bool crosses_border = false;
};

TilePlace place_in_tiles(const Mesh& mesh, const Triangle& triangle, const ImageTexture& texture) {
    TilePlace place;
    for (int i = 0; i < 2; ++i) {
        const ImageAxis axis(texture, i);
        const auto [least, most] =
            std::minmax({axis.at(mesh, triangle[0]), axis.at(mesh, triangle[1]), axis.at(mesh, triangle[2])});
        // A triangle that lies along a border belongs to the tile that ends there.
        const double middle = (least + most) / 2;
        const double start = middle > 0 ? std::ceil(middle) - 1 : std::floor(middle);
        place.tile[i] = static_cast<int>(std::clamp<double>(start, -1, max_tiles_per_side));
        place.touches_border = place.touches_border || least <= start || most >= start + 1;
        place.crosses_border = place.crosses_border || least < start || most > start + 1;
    }
    return place;
}

/// How the triangles of a material lie in the tiles of one of its maps.
struct TileUsage {
    struct Counts {
        std::size_t inside = 0;
        std::size_t touching = 0;
    };

    std::map<Tile, Counts> of_tile{};
    std::size_t crossing = 0;

    void add(const TilePlace& place) {
        if (place.crosses_border) {
            ++crossing;
        } else {
            ++(place.touches_border ? of_tile[place.tile].touching : of_tile[place.tile].inside);
        }
    }
};

/// Whether a name such as `skin.1001.png` stands for all its tiles, and not for one image that repeats. A
/// layout for tiles keeps its islands inside them, while a repeating image runs across borders, and on to
/// where there are no files.
bool is_laid_out_for_tiles(const NumberedTile& named, const TileUsage& usage, NamedFiles& files) {
    constexpr double most_stray_share = 0.01;
    if (named.tile != Tile{0, 0} && !usage.of_tile.contains(named.tile)) {
        return false;
    }
    std::size_t triangles = usage.crossing;
    std::size_t strays = usage.crossing;
    bool reaches_other_file = false;
    for (const auto& [tile, counts] : usage.of_tile) {
        const std::optional<std::string> name = tile_name(named.pattern, tile);
        const bool has_file = name && files.find(*name);
        triangles += counts.inside + counts.touching;
        strays += (has_file ? 0 : counts.touching) + (name ? 0 : counts.inside);
        reaches_other_file = reaches_other_file || (has_file && tile != named.tile);
    }
    return reaches_other_file &&
           static_cast<double>(strays) <= most_stray_share * static_cast<double>(triangles);
}

struct TiledMap {
    MapRole role;
    const ImageTexture* texture;
    std::string pattern;
    const std::map<Tile, std::string>* tiles;
    /// Those that triangles lie in, but that have no file.
    std::set<Tile> absent{};
};

/// For each tiled map of a material, its tile; none where that has no file.
using TileChoice = std::vector<std::optional<Tile>>;

class TileSplitter {
public:
    TileSplitter(std::span<const MappedMaterial> materials, Scene& scene, Report& report)
        : materials_(materials),
          scene_(scene),
          report_(report),
          files_(report),
          first_(scene.materials.size()),
          tiled_maps_(materials.size()) {}

    std::vector<TileMaterial> split() {
        for (std::size_t i = 0; i < materials_.size(); ++i) {
            result_.push_back({materials_[i], i});
        }
        add_maps_with_patterns();
        add_maps_with_numbers();
        if (!tiles_of_pattern_.empty()) {
            cut_at_borders();
            assign_materials();
            warn_of_absent_tiles();
        }
        return std::move(result_);
    }

private:
    /// Calls `visit(index, role, map)` for the maps that are files.
    template <class Visit>
    void for_each_file_map(const Visit& visit) const {
        for (std::size_t i = 0; i < materials_.size(); ++i) {
            for (const auto& [role, map] : materials_[i].maps) {
                if (!map.image && !map.source.embedded) {
                    visit(i, role, map);
                }
            }
        }
    }

    /// Calls `visit(index into materials_, mesh, face)`.
    template <class Visit>
    void for_each_triangle(const Visit& visit) {
        for (Mesh& mesh : scene_.meshes) {
            for (std::size_t face = 0; face < mesh.materials.size(); ++face) {
                if (mesh.materials[face] >= first_ && mesh.materials[face] - first_ < materials_.size()) {
                    visit(mesh.materials[face] - first_, mesh, face);
                }
            }
        }
    }

    void add_tiled_map(std::size_t material, MapRole role, const std::string& pattern) {
        const auto [entry, is_new] = tiles_of_pattern_.try_emplace(pattern);
        if (is_new) {
            entry->second = find_tiles(files_, pattern);
        }
        tiled_maps_[material].push_back(
            {role, &materials_[material].maps.at(role).texture, pattern, &entry->second});
    }

    void add_maps_with_patterns() {
        for_each_file_map([&](std::size_t material, MapRole role, const MaterialMap& map) {
            if (is_tile_pattern(map.source.name) && !files_.find(map.source.name)) {
                add_tiled_map(material, role, map.source.name);
            }
        });
    }

    void add_maps_with_numbers() {
        struct Candidate {
            MapRole role;
            const ImageTexture* texture;
            NumberedTile named;
            TileUsage usage{};
        };
        std::vector<std::vector<Candidate>> candidates(materials_.size());
        for_each_file_map([&](std::size_t material, MapRole role, const MaterialMap& map) {
            if (const auto named = as_numbered_tile(map.source.name);
                named && !is_tile_pattern(map.source.name)) {
                candidates[material].push_back({role, &map.texture, *named});
            }
        });
        for_each_triangle([&](std::size_t material, const Mesh& mesh, std::size_t face) {
            for (Candidate& candidate : candidates[material]) {
                candidate.usage.add(place_in_tiles(mesh, mesh.triangles[face], *candidate.texture));
            }
        });
        for (std::size_t material = 0; material < candidates.size(); ++material) {
            for (const Candidate& candidate : candidates[material]) {
                if (is_laid_out_for_tiles(candidate.named, candidate.usage, files_)) {
                    add_tiled_map(material, candidate.role, candidate.named.pattern);
                } else if (candidate.usage.of_tile.size() > 1) {
                    // All the other tiles may have been left out of an archive.
                    note_tiles_beside_archive(files_, {}, candidate.named.pattern);
                }
            }
        }
    }

    /// The borders of the tiles that exist.
    static std::vector<CutLines> borders_of(std::span<const TiledMap> maps) {
        std::vector<CutLines> borders;
        for (const TiledMap& map : maps) {
            for (int axis = 0; axis < 2 && !map.tiles->empty(); ++axis) {
                CutLines lines{ImageAxis(*map.texture, axis), max_tiles_per_side, 0};
                for (const auto& [tile, name] : *map.tiles) {
                    lines.first = std::min(lines.first, tile[axis]);
                    lines.last = std::max(lines.last, tile[axis] + 1);
                }
                if (std::ranges::find(borders, lines) == borders.end()) {
                    borders.push_back(lines);
                }
            }
        }
        return borders;
    }

    void cut_at_borders() {
        constexpr std::size_t free_triangles = 1 << 20;
        constexpr std::size_t growth = 4;
        std::vector<std::vector<CutLines>> borders(first_);
        for (const std::vector<TiledMap>& maps : tiled_maps_) {
            borders.push_back(borders_of(maps));
        }
        std::size_t allowance = free_triangles;
        for (Mesh& mesh : scene_.meshes) {
            allowance += growth * mesh.triangles.size();
            if (!cut_triangles(mesh, borders, allowance)) {
                report_.fail(
                    fmt::format("cutting its faces at the borders of UDIM tiles makes more than the limit of "
                                "{} triangles plus {} for each of the file's",
                                free_triangles, growth));
            }
            allowance -= mesh.triangles.size();
        }
    }

    void assign_materials() {
        std::vector<std::map<TileChoice, std::size_t>> result_of_choice(materials_.size());
        TileChoice choice;
        for_each_triangle([&](std::size_t material, Mesh& mesh, std::size_t face) {
            choice.clear();
            for (TiledMap& map : tiled_maps_[material]) {
                const Tile tile = place_in_tiles(mesh, mesh.triangles[face], *map.texture).tile;
                choice.push_back(map.tiles->contains(tile) ? std::optional(tile) : std::nullopt);
                if (!choice.back()) {
                    map.absent.insert(tile);
                }
            }
            const auto [entry, is_new] = result_of_choice[material].try_emplace(choice, material);
            if (is_new) {
                if (result_of_choice[material].size() > 1) {
                    entry->second = result_.size();
                    result_.emplace_back();
                }
                result_[entry->second] = material_of_tiles(material, choice);
            }
            mesh.materials[face] = static_cast<std::uint32_t>(first_ + entry->second);
        });
        for (std::size_t material = 0; material < materials_.size(); ++material) {
            if (result_of_choice[material].empty()) {  // No triangle needs any of its tiles.
                result_[material] = material_of_tiles(material, TileChoice(tiled_maps_[material].size()));
            }
        }
    }

    [[nodiscard]] TileMaterial material_of_tiles(std::size_t material, const TileChoice& choice) const {
        TileMaterial result{materials_[material], material};
        for (std::size_t i = 0; i < choice.size(); ++i) {
            const TiledMap& tiled = tiled_maps_[material][i];
            result.has_tile[tiled.role] = choice[i].has_value();
            if (const std::optional<Tile>& tile = choice[i]) {
                MaterialMap& map = result.mapped.maps[tiled.role];
                map.source.name = tiled.tiles->at(*tile);
                map.texture.wrap_u = map.texture.wrap_v = Wrap::clamp;
                map.texture.image_from_uv[2][0] -= static_cast<float>((*tile)[0]);
                map.texture.image_from_uv[2][1] -= static_cast<float>((*tile)[1]);
            }
        }
        return result;
    }

    void warn_of_absent_tiles() {
        std::map<std::string, std::set<Tile>> absent_of_pattern;
        for (std::vector<TiledMap>& maps : tiled_maps_) {
            for (TiledMap& map : maps) {
                absent_of_pattern[map.pattern].merge(map.absent);
            }
        }
        for (const auto& [pattern, tiles] : absent_of_pattern) {
            bool has_nameless = false;
            for (const Tile& tile : tiles) {
                if (const std::optional<std::string> name = tile_name(pattern, tile)) {
                    warn_of_absent_texture(*name, files_, report_);
                } else {
                    has_nameless = true;
                }
            }
            if (has_nameless) {
                report_.warn(fmt::format(
                    "some faces lie outside all tiles of the texture {}, so there it is grey or unused",
                    quote(pattern)));
            }
        }
    }

    std::span<const MappedMaterial> materials_;
    Scene& scene_;
    Report& report_;
    NamedFiles files_;
    /// The index that the first of `materials_` gets in the scene.
    std::size_t first_;
    std::map<std::string, std::map<Tile, std::string>> tiles_of_pattern_;
    /// For each of `materials_`.
    std::vector<std::vector<TiledMap>> tiled_maps_;
    std::vector<TileMaterial> result_;
};

}  // namespace

std::vector<TileMaterial> split_by_tiles(std::span<const MappedMaterial> materials, Scene& scene,
                                         Report& report) {
    return TileSplitter(materials, scene, report).split();
}

}  // namespace raykiln::io

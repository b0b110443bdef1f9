#pragma once

// A binary space partition, with what games keep beside it: `Scene::bsp`. It is plain data in the file's own
// coordinates, and the queries at the end may run on any number of threads. A world that is only a tree of
// solid and empty space has planes, nodes, leaves and one model; the rest may be empty.
// Later versions may add fields at the end of a struct, and values at the end of an enumeration.

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "raykiln/scene/vectors.h"

namespace raykiln {

/// Whose rules apply. ViewBSP and MindRender trees belong to no game.
enum class BspGame : std::uint8_t { none, quake, half_life };

/// What fills a leaf, in the games' numbers. Half-Life has further ones, such as -9 to -14 for currents.
enum class BspContents : std::int32_t { empty = -1, solid = -2, water = -3, slime = -4, lava = -5, sky = -6 };

/// Stands for no index.
inline constexpr std::uint32_t bsp_none = 0xFFFFFFFF;

/// Consecutive elements of one of the world's lists.
struct BspRange {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// A point is in front where `dot(normal, point) >= distance`.
struct BspPlane {
    V3f normal{0, 0, 1};
    float distance = 0;
};

/// A link in a tree is a node's index or, if negative, `~leaf`.
struct BspNode {
    std::uint32_t plane = 0;
    /// Links to the front and the back.
    std::array<std::int32_t, 2> children{~0, ~0};
    /// Empty if not known.
    Box3f bounds{};
    /// The faces on the plane.
    BspRange faces{};
};

/// A convex region that no plane divides.
struct BspLeaf {
    BspContents contents = BspContents::solid;
    /// Empty if not known.
    Box3f bounds{};
    /// In `BspWorld::leaf_faces`.
    BspRange faces{};
    /// Where its row starts in `BspWorld::visibility`, or `bsp_none`.
    std::uint32_t visibility = bsp_none;
};

/// A node of a collision hull. Its negative links are `BspContents`.
struct BspHullNode {
    std::uint32_t plane = 0;
    std::array<std::int32_t, 2> children{-1, -2};
};

/// The world, or a movable part of it such as a door, in its own coordinates.
struct BspModel {
    Box3f bounds{};
    /// A link into `BspWorld::nodes`.
    std::int32_t root = ~0;
    /// Links into `BspWorld::hull_nodes` for hulls 1, 2, ..., whose solids are grown by the size of a body.
    std::vector<std::int32_t> hull_roots{};
    BspRange faces{};
};

/// Two coordinates on a face, each `dot(axis.xyz, point) + axis.w`. They run right and down.
using BspAxes = std::array<V4f, 2>;

/// The light that was baked on a face: a layer of width x height samples, row by row, for each style.
struct BspLightmap {
    /// In `BspWorld::lighting`, counted in samples; `bsp_none` if the face has no lightmap.
    std::uint32_t first_sample = bsp_none;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// The groups of lights, up to the first 255. Style 0 is steady.
    std::array<std::uint8_t, 4> styles{255, 255, 255, 255};
    /// The samples lie at whole numbers, from 0.
    BspAxes axes{V4f{0}, V4f{0}};
};

/// A convex polygon.
struct BspFace {
    std::uint32_t plane = 0;
    /// Whether it faces the back of its plane.
    bool flipped = false;
    /// In `BspWorld::corners`; counter-clockwise as seen from the face's front.
    BspRange corners{};
    /// In `BspWorld::textures`, or `bsp_none`.
    std::uint32_t texture = bsp_none;
    /// In texels.
    BspAxes texture_axes{V4f{0}, V4f{0}};
    /// Whether it is shown at full brightness. Otherwise a face without a lightmap is black.
    bool unlit = false;
    BspLightmap lightmap{};
};

/// A masked texture has holes. A hidden one, such as that of a trigger, is never drawn.
enum class BspTextureKind : std::uint8_t { solid, masked, sky, liquid, hidden };

/// Whether the map holds the texels, only names the texture, or has an empty slot.
enum class BspTextureSource : std::uint8_t { embedded, external, missing };

/// A slot of the map's textures.
struct BspTexture {
    /// In no particular encoding. Empty for an empty slot.
    std::string name{};
    BspTextureKind kind = BspTextureKind::solid;
    BspTextureSource source = BspTextureSource::missing;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// Level k has (width >> k) x (height >> k) palette indices, from the top row. None if they were not
    /// found. In a masked texture 255 is a hole.
    std::vector<std::vector<std::uint8_t>> mips{};
    /// 256 sRGB triples, or empty for `BspWorld::palette`.
    std::vector<std::uint8_t> palette{};
};

/// Keys and values as the file has them: in its order, with repeats, and in no particular encoding.
using BspEntity = std::vector<std::pair<std::string, std::string>>;

/// All indices and ranges lead into these lists.
struct BspWorld {
    BspGame game = BspGame::none;
    std::vector<BspPlane> planes{};
    std::vector<BspNode> nodes{};
    /// Leaf 0 is the solid that all models share. The world's follow, and then those of other models.
    std::vector<BspLeaf> leaves{};
    /// The world's leaves are 1 to this number.
    std::uint32_t world_leaves = 0;
    std::vector<BspHullNode> hull_nodes{};
    /// The first is the world.
    std::vector<BspModel> models{};

    std::vector<BspFace> faces{};
    std::vector<V3f> corners{};
    /// Indices into `faces`.
    std::vector<std::uint32_t> leaf_faces{};
    std::vector<BspTexture> textures{};
    /// 256 sRGB triples, or empty if not known.
    std::vector<std::uint8_t> palette{};

    /// 1 or 3 bytes a sample.
    std::uint32_t lighting_channels = 1;
    /// Factors on sRGB-encoded colour, where 128 is 1.
    std::vector<std::uint8_t> lighting{};
    /// Rows in which bit i, lowest first, is leaf i + 1. A zero byte and a count stand for that many zeros.
    std::vector<std::uint8_t> visibility{};
    std::vector<BspEntity> entities{};
};

/// Throws `Error`, naming the list and the element, for an index or size out of range, a number that is not
/// finite, or a cycle. The queries below need a world that passes, and throw `std::out_of_range` for a leaf,
/// model, hull or plane that it lacks.
void check_bsp(const BspWorld& world);

/// For the `plane` of a node or a face.
[[nodiscard]] const BspPlane& plane_at(const BspWorld& world, std::uint32_t index);

/// An index into `BspWorld::leaves`. The world's tree knows nothing of other models, such as closed doors.
[[nodiscard]] std::uint32_t leaf_at(const BspWorld& world, const V3f& point, std::uint32_t model = 0);

/// Those of `leaf_at`. As there, `point` is in the coordinates of `model`, an index into `BspWorld::models`.
[[nodiscard]] BspContents contents_at(const BspWorld& world, const V3f& point, std::uint32_t model = 0);

/// What a body of the hull's size meets with its origin at `point`. Hull 0 is the tree itself.
[[nodiscard]] BspContents hull_contents_at(const BspWorld& world, std::uint32_t hull, const V3f& point,
                                           std::uint32_t model = 0);

/// The leaves that `box` overlaps, in ascending order and without leaf 0. A leaf that only comes close may be
/// among them.
[[nodiscard]] std::vector<std::uint32_t> leaves_touching(const BspWorld& world, const Box3f& box,
                                                         std::uint32_t model = 0);

/// Whether any of leaf `to` may be visible from leaf `from`. Only world leaves are ever seen. One sees
/// itself, and a leaf without visibility data sees them all.
[[nodiscard]] bool leaf_sees(const BspWorld& world, std::uint32_t from, std::uint32_t to);

/// Those that `leaf_sees`, in ascending order.
[[nodiscard]] std::vector<std::uint32_t> visible_leaves(const BspWorld& world, std::uint32_t from);

}  // namespace raykiln

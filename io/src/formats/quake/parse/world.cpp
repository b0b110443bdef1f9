#include "formats/quake/parse/world.h"

#include <fmt/format.h>

#include <cmath>

#include "formats/quake/limits.h"
#include "formats/quake/parse/entity_text.h"
#include "formats/quake/parse/lightmaps.h"
#include "formats/quake/parse/textures.h"
#include "formats/quake/parse/wads.h"

namespace raykiln::io::quake {
namespace {

/// The largest maps span about 1e5 units.
constexpr float max_map_coordinate = 1e9F;

/// False for what is not a number, too.
bool is_moderate(const V4f& v) {
    return std::abs(v.x) <= max_map_coordinate && std::abs(v.y) <= max_map_coordinate &&
           std::abs(v.z) <= max_map_coordinate && std::abs(v.w) <= max_map_coordinate;
}

struct Texinfo {
    BspAxes axes;
    std::uint32_t texture;
    bool special;
};

/// Reads the lumps of fixed-size records, whose fields differ in width between the variants.
class RecordReader {
public:
    RecordReader(const Lumps& lumps, BspWorld& world, Report& report)
        : lumps_(lumps),
          world_(world),
          report_(report),
          index_size_(lumps.variant() == Variant::bsp2 || lumps.variant() == Variant::psb2 ? 4 : 2),
          box_size_(lumps.variant() == Variant::bsp2 ? 24 : 12),
          shared_edges_(lumps[Lump::face_edges].size() / 4, shared_edge_limit, "lump faces", report) {}

    void read_trees() {
        world_.planes = records(Lump::planes, 20, [](ByteReader& in) {
            return BspPlane{in.read_vector<V3f>(), in.read<float>()};
        });
        const std::size_t node_size = 4 + 4 * index_size_ + box_size_;
        const std::size_t node_count = lumps_.count(Lump::nodes, node_size);
        world_.nodes = records(Lump::nodes, node_size, [&](ByteReader& in) {
            return BspNode{in.read<std::uint32_t>(), links(in, node_count), box(in), range(in)};
        });
        world_.hull_nodes = records(Lump::clipnodes, 4 + 2 * index_size_, [&](ByteReader& in) {
            constexpr std::size_t first_contents = 0xFFF1;
            return BspHullNode{in.read<std::uint32_t>(), links(in, first_contents)};
        });
        world_.leaves =
            records(Lump::leaves, 12 + 2 * index_size_ + box_size_, [&](ByteReader& in) { return leaf(in); });
        world_.leaf_faces = records(Lump::leaf_faces, index_size_, [&](ByteReader& in) { return index(in); });
        world_.models = records(Lump::models, 64, [&](ByteReader& in) { return model(in); });
    }

    /// Returns each face's offset in the lighting lump.
    std::vector<std::uint32_t> read_faces() {
        vertices_ = records(Lump::vertices, 12, [&](ByteReader& in) {
            const auto vertex = in.read_vector<V3f>();
            if (!is_moderate(V4f(vertex))) {
                fail(Lump::vertices, fmt::format("is not finite, or beyond {}", max_map_coordinate));
            }
            return vertex;
        });
        edges_ = records(Lump::edges, 2 * index_size_, [&](ByteReader& in) {
            return std::array{index(in), index(in)};
        });
        face_edges_ = records(Lump::face_edges, 4, [](ByteReader& in) { return in.read<std::int32_t>(); });
        texinfos_ = records(Lump::texinfo, 40, [&](ByteReader& in) { return texinfo(in); });
        std::vector<std::uint32_t> light_offsets;
        world_.faces = records(Lump::faces, 12 + 4 * index_size_, [&](ByteReader& in) {
            BspFace result = face(in);
            light_offsets.push_back(in.read<std::uint32_t>());
            return result;
        });
        return light_offsets;
    }

private:
    template <class Read>
    std::vector<std::invoke_result_t<Read, ByteReader&>> records(Lump lump, std::size_t size,
                                                                 const Read& read) {
        std::vector<std::invoke_result_t<Read, ByteReader&>> result(lumps_.count(lump, size));
        for (entry_ = 0; entry_ < result.size(); ++entry_) {
            ByteReader record = little_endian(lumps_[lump].substr(entry_ * size, size));
            result[entry_] = read(record);
        }
        return result;
    }

    [[noreturn]] void fail(Lump lump, const std::string& fault) const {
        lumps_.fail(lump, fmt::format("entry {} {}", entry_, fault));
    }

    /// What the face that is being read names.
    template <class T>
    const T& named(const std::vector<T>& list, std::uint64_t number, std::string_view kind) const {
        if (number >= list.size()) {
            fail(Lump::faces, fmt::format("leads to {} {}, but there are {}", kind, number, list.size()));
        }
        return list[number];
    }

    std::uint32_t index(ByteReader& in) const {
        return index_size_ == 4 ? in.read<std::uint32_t>() : in.read<std::uint16_t>();
    }

    BspRange range(ByteReader& in) const { return {index(in), index(in)}; }

    /// Large maps outgrow signed 16 bits, so such a link is negative only from `first_negative` up.
    std::array<std::int32_t, 2> links(ByteReader& in, std::size_t first_negative) const {
        std::array<std::int32_t, 2> result{};
        for (std::int32_t& link : result) {
            const std::uint32_t value = index(in);
            const bool wraps = index_size_ == 2 && value >= std::max<std::size_t>(first_negative, 0x8000);
            link = static_cast<std::int32_t>(wraps ? value - 0x10000 : value);
        }
        return result;
    }

    Box3f box(ByteReader& in) const {
        if (box_size_ == 24) {
            return {in.read_vector<V3f>(), in.read_vector<V3f>()};
        }
        return {V3f(in.read_vector<Imath::V3s>()), V3f(in.read_vector<Imath::V3s>())};
    }

    BspLeaf leaf(ByteReader& in) {
        BspLeaf result{.contents = BspContents{in.read<std::int32_t>()}};
        const auto row = in.read<std::uint32_t>();
        if (row < world_.visibility.size()) {
            result.visibility = entry_ == 0 ? bsp_none : row;
        } else if (row != bsp_none && entry_ != 0 && !world_.visibility.empty()) {
            report_.warn("lump visibility: it lacks a leaf's row, so that leaf sees everything");
        }
        result.bounds = box(in);
        result.faces = range(in);
        return result;
    }

    BspModel model(ByteReader& in) {
        BspModel result{.bounds = {in.read_vector<V3f>(), in.read_vector<V3f>()}};
        in.take(12);
        result.root = in.read<std::int32_t>();
        const std::size_t hulls = world_.hull_nodes.empty() ? 0 : world_.game == BspGame::quake ? 2 : 3;
        for (std::size_t hull = 0; hull < 3; ++hull) {
            const auto root = in.read<std::int32_t>();
            if (hull < hulls) {
                // For a hull without nodes, compilers leave the number that the next node would have had.
                const bool is_empty = static_cast<std::size_t>(root) == world_.hull_nodes.size();
                result.hull_roots.push_back(is_empty ? static_cast<std::int32_t>(BspContents::empty) : root);
            }
        }
        const auto leaves = in.read<std::uint32_t>();
        world_.world_leaves = entry_ == 0 ? leaves : world_.world_leaves;
        result.faces = {in.read<std::uint32_t>(), in.read<std::uint32_t>()};
        return result;
    }

    Texinfo texinfo(ByteReader& in) {
        Texinfo result{{in.read_vector<V4f>(), in.read_vector<V4f>()},
                       in.read<std::uint32_t>(),
                       (in.read<std::uint32_t>() & 1U) != 0};
        if (!is_moderate(result.axes[0]) || !is_moderate(result.axes[1])) {
            report_.warn("lump texinfo: an entry has numbers out of range, so its faces have one colour");
            result.axes = {V4f(0), V4f(0)};
        }
        return result;
    }

    BspRange add_corners(std::uint64_t first_edge, std::uint32_t count) {
        if (count > face_corner_limit.most) {
            fail(Lump::faces, "has " + face_corner_limit.excess());
        }
        shared_edges_.use(count);
        const BspRange corners{static_cast<std::uint32_t>(world_.corners.size()), count};
        for (std::uint32_t i = count; i-- > 0;) {  // The file's run clockwise.
            const std::int64_t edge = named(face_edges_, first_edge + i, "face edge");
            const std::uint32_t vertex = named(edges_, std::abs(edge), "edge")[edge < 0 ? 1 : 0];
            world_.corners.push_back(named(vertices_, vertex, "vertex"));
        }
        return corners;
    }

    BspFace face(ByteReader& in) {
        BspFace result{.plane = index(in), .flipped = index(in) != 0};
        const auto first_edge = in.read<std::uint32_t>();
        result.corners = add_corners(first_edge, index(in));
        const Texinfo& info = named(texinfos_, index(in), "texinfo");
        if (info.texture < world_.textures.size()) {
            result.texture = info.texture;
        } else {
            report_.warn("lump textures: it lacks a face's texture, so that face is grey");
        }
        result.texture_axes = info.axes;
        result.unlit = info.special;
        for (std::uint8_t& style : result.lightmap.styles) {
            style = in.read<std::uint8_t>();
        }
        return result;
    }

    const Lumps& lumps_;
    BspWorld& world_;
    Report& report_;
    std::size_t index_size_;
    std::size_t box_size_;
    SharedData shared_edges_;
    std::size_t entry_ = 0;
    std::vector<V3f> vertices_;
    std::vector<std::array<std::uint32_t, 2>> edges_;
    std::vector<std::int32_t> face_edges_;
    std::vector<Texinfo> texinfos_;
};

}  // namespace

BspWorld read_world(const Lumps& lumps, const GameFiles& files, Report& report) {
    BspWorld world{.game = lumps.variant() == Variant::bsp30 ? BspGame::half_life : BspGame::quake};
    world.visibility.assign(lumps[Lump::visibility].begin(), lumps[Lump::visibility].end());
    world.textures = read_textures(lumps, world.game, report);
    RecordReader reader(lumps, world, report);
    reader.read_trees();
    const std::vector<std::uint32_t> light_offsets = reader.read_faces();
    try {
        check_bsp(world);
    } catch (const Error& error) {
        report.fail(fmt::format("lump {}", error.what()));
    }
    world.entities = parse_entities(lumps[Lump::entities], report);
    read_lightmaps(lumps, light_offsets, files, world, report);
    load_external_textures(world, Entities(world).worldspawn(), files, report);
    return world;
}

}  // namespace raykiln::io::quake

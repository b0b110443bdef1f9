// NanoVDB's own library follows a file's offsets unchecked, so the few that a grid of floats needs are read
// here. The layout is that of version 32 (Museth 2021, "NanoVDB: a GPU-friendly and portable VDB data
// structure").

#include "formats/nanovdb/reader.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <map>
#include <set>

#include "byte_reader.h"
#include "files/scene_files.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::nanovdb {
namespace {

constexpr std::uint32_t known_version = 32;
constexpr std::uint32_t float_grid = 1;
enum class Codec : std::uint16_t { none, zip };

/// The places of fields, from the start of their structures.
namespace at {
constexpr std::size_t grid_matrix = 384;
constexpr std::size_t grid_translation = 528;
constexpr std::size_t tree = 672;
constexpr std::size_t tree_root = 24;
constexpr std::size_t root_count = 24;
constexpr std::size_t root_table = 64;
constexpr std::size_t root_tile_size = 32;
constexpr std::size_t leaf_values = 96;
}  // namespace at

/// An inner node has 2^bits children a side, each of them `child_side` voxels wide.
struct NodeLayout {
    unsigned bits;
    int child_side;
    std::size_t child_mask;
    std::size_t table;
};

constexpr NodeLayout upper_node{5, 128, 4128, 8256};
constexpr NodeLayout lower_node{4, 8, 544, 1088};
constexpr int root_child_side = 4096;

/// Its x is the most significant, as in all nodes.
V3i child_at(unsigned number, unsigned bits) {
    const unsigned mask = (1U << bits) - 1;
    return V3i(Imath::Vec3<unsigned>(number >> 2 * bits, number >> bits & mask, number & mask));
}

float density_of(float value) { return value > 0 ? std::min(value, max_strength) : 0; }

class TreeReader {
public:
    TreeReader(std::string_view bytes, const Report& report) : bytes_(bytes), report_(report) {}

    DensityGrid read() {
        const std::uint64_t root = at::tree + from(at::tree + at::tree_root).read<std::uint64_t>();
        ByteReader in = from(root);
        const auto low = in.read_vector<V3i>();
        start_grid(low, in.read_vector<V3i>());
        const auto count = from(root + at::root_count).read<std::uint32_t>();
        std::set<std::uint64_t> keys;
        for (std::uint64_t i = 0; i < count; ++i) {
            in = from(root + at::root_table + i * at::root_tile_size);
            const auto key = in.read<std::uint64_t>();
            const auto child = in.read<std::uint64_t>();
            const auto coordinate = [&](unsigned shift) {
                return static_cast<int>(static_cast<std::uint32_t>(key >> shift) << 12U);
            };
            const V3i corner(coordinate(42), coordinate(21), coordinate(0));
            constexpr std::uint64_t coordinate_bits = 0xFFFFFULL << 42U | 0xFFFFFULL << 21U | 0xFFFFFULL;
            if (!keys.insert(key & coordinate_bits).second) {
                report_.fail("the grid is damaged: its root has a tile twice");
            }
            in.take(sizeof(std::uint32_t));
            if (child != 0) {
                read_node(root + child, corner, upper_node);
            } else {
                fill(corner, root_child_side, in.read<float>());
            }
        }
        return std::move(grid_);
    }

private:
    [[nodiscard]] ByteReader from(std::uint64_t offset) const {
        if (offset > bytes_.size()) {
            report_.fail("the grid is damaged: a part of it lies beyond its end");
        }
        ByteReader in(bytes_.substr(offset), std::endian::little, offset);
        in.expect("the grid");
        return in;
    }

    /// With a voxel to spare all round, over which the density fades. The bricks are the file's leaves.
    void start_grid(const V3i& low, const V3i& high) {
        const bool is_empty = high.x < low.x || high.y < low.y || high.z < low.z;
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t first =
                is_empty ? 0 : (std::int64_t{low[axis]} - 1) & ~std::int64_t{brick_side - 1};
            const std::int64_t side = is_empty ? 1 : std::int64_t{high[axis]} + 2 - first;
            if (side > max_grid_side || std::abs(first) > std::numeric_limits<int>::max() / 2) {
                report_.fail(fmt::format("the grid is over the limit of {} voxels a side, or too far out",
                                         max_grid_side));
            }
            corner_[axis] = static_cast<int>(first);
            grid_.size[axis] = static_cast<int>(side);
        }
        if (grid_.brick_count() > max_grid_bricks) {
            report_.fail(
                fmt::format("the grid's box is over the limit of {} voxels", max_grid_bricks * brick_voxels));
        }
        grid_.bricks.assign(grid_.brick_count(), no_brick);
        M44d world_from_index;
        ByteReader matrix = from(at::grid_matrix);
        ByteReader translation = from(at::grid_translation);
        for (int row = 0; row < 3; ++row) {
            for (int column = 0; column < 3; ++column) {
                world_from_index[column][row] = matrix.read<double>();
            }
            world_from_index[3][row] = translation.read<double>();
        }
        // The file's voxels have their centres at whole numbers.
        grid_.world_from_grid = M44f(M44d().setTranslation(V3d(corner_) - V3d(0.5)) * world_from_index);
    }

    /// The bricks that a cube of the file covers, ends included.
    [[nodiscard]] Imath::Box3i bricks_in(const V3i& corner, int side) const {
        Imath::Box3i box;
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t first = (std::int64_t{corner[axis]} - corner_[axis]) / brick_side;
            box.min[axis] = static_cast<int>(std::max<std::int64_t>(first, 0));
            box.max[axis] = static_cast<int>(
                std::min<std::int64_t>(first + side / brick_side, grid_.bricks_along(axis)) - 1);
        }
        return box;
    }

    std::uint32_t add_brick(float density) {
        // Each stands for some bytes of a sound file.
        if (grid_.densities.size() > 2 * bytes_.size()) {
            report_.fail("the grid is damaged: it has more leaves than its size allows");
        }
        grid_.densities.resize(grid_.densities.size() + brick_voxels, density);
        return static_cast<std::uint32_t>(grid_.densities.size() / brick_voxels - 1);
    }

    void fill(const V3i& corner, int side, float value) {
        const Imath::Box3i box = density_of(value) > 0 ? bricks_in(corner, side) : Imath::Box3i();
        if (box.isEmpty()) {
            return;
        }
        const auto [entry, is_new] = even_bricks_.try_emplace(density_of(value));
        if (is_new) {
            entry->second = add_brick(entry->first);
        }
        for (int z = box.min.z; z <= box.max.z; ++z) {
            for (int y = box.min.y; y <= box.max.y; ++y) {
                std::fill_n(&grid_.bricks[grid_.place_of_brick({box.min.x, y, z})], box.size().x + 1,
                            entry->second);
            }
        }
    }

    void read_leaf(std::uint64_t offset, const V3i& brick) {
        ByteReader in = from(offset + at::leaf_values);
        grid_.bricks[grid_.place_of_brick(brick)] = add_brick(0);
        for (unsigned number = 0; number < brick_voxels; ++number) {
            grid_.set(brick * brick_side + child_at(number, 3), density_of(in.read<float>()));
        }
    }

    void read_node(std::uint64_t offset, const V3i& corner, const NodeLayout& layout) {
        if (bricks_in(corner, layout.child_side << layout.bits).isEmpty()) {
            return;
        }
        const unsigned count = 1U << 3 * layout.bits;
        const std::string_view mask = from(offset + layout.child_mask).take(count / 8);
        ByteReader table = from(offset + layout.table);
        for (unsigned number = 0; number < count; ++number) {
            const auto entry = table.read<std::uint64_t>();
            const V3i own = corner + child_at(number, layout.bits) * layout.child_side;
            if ((static_cast<unsigned char>(mask[number / 8]) >> number % 8 & 1U) == 0) {
                fill(own, layout.child_side, std::bit_cast<float>(static_cast<std::uint32_t>(entry)));
            } else if (layout.child_side > brick_side) {
                read_node(offset + entry, own, lower_node);
            } else if (const Imath::Box3i box = bricks_in(own, brick_side); !box.isEmpty()) {
                read_leaf(offset + entry, box.min);
            }
        }
    }

    std::string_view bytes_;
    const Report& report_;
    DensityGrid grid_;
    /// The file's number for the grid's first voxel.
    V3i corner_{0};
    std::map<float, std::uint32_t> even_bricks_;
};

struct StoredGrid {
    std::uint64_t size = 0;
    std::uint64_t stored_size = 0;
    std::uint32_t type = 0;
    std::string_view name{};
};

StoredGrid read_stored_grid(ByteReader& in) {
    constexpr std::size_t hash_and_count = 16;
    constexpr std::size_t class_and_boxes = 100;
    constexpr std::size_t counts_and_version = 36;
    StoredGrid stored{in.read<std::uint64_t>(), in.read<std::uint64_t>()};
    in.take(hash_and_count);
    stored.type = in.read<std::uint32_t>();
    in.take(class_and_boxes);
    const auto name_size = in.read<std::uint32_t>();
    in.take(counts_and_version);
    stored.name = until_nul(in.take(name_size));
    return stored;
}

DensityGrid unpack_grid(ByteReader in, const StoredGrid& stored, Codec codec, const Report& report) {
    if (stored.type != float_grid || (codec != Codec::none && codec != Codec::zip)) {
        report.fail(
            "only grids of floats are read, plain or zipped, as in pbrt; save it again with nanovdb_convert");
    }
    if (codec == Codec::none) {
        return TreeReader(in.take(stored.size), report).read();
    }
    const std::string_view packed = in.take(in.read<std::uint64_t>());
    report.files().unpack_limit()->add_input(packed.size());
    report.files().unpack_limit()->take(stored.size, report.path());
    constexpr std::uint64_t best_ratio = 1032;
    std::string bytes(std::min(stored.size, packed.size() * best_ratio), '\0');
    uLongf size = bytes.size();
    if (uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                   reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK ||
        size != stored.size) {
        report.fail("the grid is damaged: it cannot be unpacked");
    }
    return TreeReader(bytes, report).read();
}

}  // namespace

DensityGrid read_grid(std::string_view bytes, std::string_view name, const Report& report) {
    constexpr unsigned major_version_shift = 21;
    // A file is one or more segments, each with a list of grids and then their data.
    for (ByteReader in(bytes, std::endian::little); in.remaining() > 0;) {
        const std::size_t start = in.offset();
        if (const std::string_view magic = in.take(8); magic != "NanoVDB0" && magic != "NanoVDB2") {
            throw FormatError(
                start, "not a NanoVDB file; an OpenVDB file can be turned into one by nanovdb_convert");
        }
        if (const std::uint32_t version = in.read<std::uint32_t>() >> major_version_shift;
            version != known_version) {
            throw FormatError(start, fmt::format("it has NanoVDB's version {}, but only {} is read", version,
                                                 known_version));
        }
        const auto count = in.read<std::uint16_t>();
        const auto codec = in.read<Codec>();
        std::vector<StoredGrid> grids;
        while (grids.size() < count) {
            grids.push_back(read_stored_grid(in));
        }
        in.expect("a grid");
        for (const StoredGrid& stored : grids) {
            if (stored.name == name) {
                return unpack_grid(in, stored, codec, report);
            }
            in.take(stored.stored_size);
        }
    }
    report.fail("it has no grid called " + quote(name));
}

}  // namespace raykiln::io::nanovdb

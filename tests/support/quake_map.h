#pragma once

// A tiny map compiler for tests: rooms and brush models that are boxes.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "raykiln/scene/vectors.h"

namespace raykiln::test::quake {

enum class Version { bsp29, psb2, bsp2, bsp30 };

enum Lump : std::size_t {
    entities,
    planes,
    textures,
    vertices,
    visibility,
    nodes,
    texinfo,
    faces,
    lighting,
    clipnodes,
    leaves,
    leaf_faces,
    edges,
    face_edges,
    models
};

using Lumps = std::array<std::string, 15>;

/// The bytes of the values, one after another, on a little-endian machine.
template <class... T>
std::string packed(T... values) {
    std::string bytes;
    (bytes.append(std::bit_cast<std::array<char, sizeof(T)>>(values).data(), sizeof(T)), ...);
    return bytes;
}

inline std::string padded(std::string text, std::size_t size) {
    text.resize(size);
    return text;
}

inline int size_of(const std::string& bytes) { return static_cast<int>(bytes.size()); }

/// Index i is the grey i, but for 224, which is pure red, and 255, which is pure blue.
inline std::string palette() {
    std::string colors;
    for (int i = 0; i < 256; ++i) {
        colors += i == 224   ? std::string("\xFF\0\0", 3)
                  : i == 255 ? std::string("\0\0\xFF", 3)
                             : std::string(3, static_cast<char>(i));
    }
    return colors;
}

struct Texture {
    std::string name;
    /// The indices of its two halves.
    std::uint8_t left = 128;
    std::uint8_t right = left;
    bool external = false;
    int side = 64;
};

inline std::string miptex(const Texture& texture, bool with_palette) {
    std::string header = padded(texture.name, 16) + packed(texture.side, texture.side);
    std::string texels;
    for (int side = texture.side; side >= texture.side / 8; side /= 2) {
        header += packed(texture.external ? 0 : 40 + size_of(texels));
        for (int i = 0; i < side * side; ++i) {
            texels += static_cast<char>(i % side < side / 2 ? texture.left : texture.right);
        }
    }
    return texture.external ? header
                            : header + texels + (with_palette ? packed(std::uint16_t{256}) + palette() : "");
}

inline std::string wad(const std::vector<Texture>& contents, bool is_wad3) {
    std::string data;
    std::string directory;
    for (const Texture& texture : contents) {
        const std::string entry = miptex(texture, is_wad3);
        directory += packed(12 + size_of(data), size_of(entry), size_of(entry), is_wad3 ? 0x43 : 0x44) +
                     padded(texture.name, 16);
        data += entry;
    }
    return (is_wad3 ? "WAD3" : "WAD2") + packed(size_of(directory) / 32, 12 + size_of(data)) + data +
           directory;
}

inline std::string pak(const std::vector<std::pair<std::string, std::string>>& files) {
    std::string data;
    std::string directory;
    for (const auto& [name, bytes] : files) {
        directory += padded(name, 56) + packed(12 + size_of(data), size_of(bytes));
        data += bytes;
    }
    return "PACK" + packed(12 + size_of(data), size_of(directory)) + data + directory;
}

struct Box {
    Box3f bounds;
    int texture = 0;
    int top_texture = texture;
};

struct Map {
    Version version = Version::bsp29;
    std::vector<Texture> textures{{"wall"}};
    std::vector<Box> rooms{{{V3f(-128, -128, 0), V3f(128, 128, 128)}}};
    /// Models *1, *2, ...
    std::vector<Box> brushes{};
    /// Worldspawn's keys, and the entities after it, with ' for ".
    std::string worldspawn{};
    std::string entities{};
    /// The samples of one style, if the map is lit.
    std::function<int(const V3f&)> light{};
    int style = 0;
    /// Cuts each side into another number of strips, which makes T-junctions.
    bool has_t_junctions = false;
    /// A rotation of all the geometry.
    M33f turn{};
};

class Compiler {
public:
    explicit Compiler(const Map& map) : map_(map) {
        out_[Lump::entities] = "{ 'classname' 'worldspawn' " + map.worldspawn + " }\n" + map.entities + '\0';
        for (char& c : out_[Lump::entities]) {
            c = c == '\'' ? '"' : c;
        }
        add_textures();
        out_[edges] = index(0) + index(0);
        add_leaf(-2, Box3f(V3f(0)));
        for (std::size_t i = 0; i < map.rooms.size(); ++i) {
            add_box(map.rooms[i], true, i + 1 < map.rooms.size() ? nodes_ + 6 : ~0);
        }
        add_model(map.rooms[0].bounds, 0, static_cast<int>(map.rooms.size()), 0);
        for (const Box& brush : map.brushes) {
            const int first_face = faces_;
            add_box(brush, false, ~leaves_);
            add_model(brush.bounds, nodes_ - 6, 1, first_face);
        }
    }

    [[nodiscard]] const Lumps& lumps() const { return out_; }

private:
    [[nodiscard]] std::string index(int value) const {
        return packed(value).substr(0,
                                    map_.version == Version::bsp2 || map_.version == Version::psb2 ? 4 : 2);
    }

    [[nodiscard]] std::string box(const Box3f& bounds) const {
        std::string bytes;
        for (const float x :
             {bounds.min.x, bounds.min.y, bounds.min.z, bounds.max.x, bounds.max.y, bounds.max.z}) {
            bytes += map_.version == Version::bsp2 ? packed(x) : packed(static_cast<std::int16_t>(x));
        }
        return bytes;
    }

    static std::string vector(const V3f& v) { return packed(v.x, v.y, v.z); }

    void add_textures() {
        const auto count = static_cast<int>(map_.textures.size());
        std::string data;
        out_[textures] = packed(count);
        for (const Texture& texture : map_.textures) {
            out_[textures] += packed(4 + 4 * count + size_of(data));
            data += miptex(texture, map_.version == Version::bsp30);
        }
        out_[textures] += data;
    }

    void add_leaf(int contents, const Box3f& bounds) {
        out_[leaves] += packed(contents, -1) + box(bounds) + index(0) + index(0) + packed(0);
        ++leaves_;
    }

    void add_model(const Box3f& bounds, int root, int leaf_count, int first_face) {
        out_[models] += vector(bounds.min) + vector(bounds.max) + vector(V3f(0)) +
                        packed(root, 0, 0, 0, leaf_count, first_face, faces_ - first_face);
    }

    /// A chain of six nodes, each of which leads to `outside`.
    void add_box(const Box& solid, bool is_room, int outside) {
        for (int side = 0; side < 6; ++side) {
            const int axis = side / 2;
            const bool is_max = side % 2 == 1;
            const int first_face = faces_;
            V3f normal(0);
            normal[axis] = 1;
            out_[planes] += vector(normal * map_.turn) +
                            packed((is_max ? solid.bounds.max : solid.bounds.min)[axis], axis);
            const int strips = map_.has_t_junctions ? side + 2 : 1;
            const int across = (axis + 1) % 3;
            for (int strip = 0; strip < strips; ++strip) {
                Box3f face = solid.bounds;
                (is_max ? face.min : face.max)[axis] = (is_max ? face.max : face.min)[axis];
                const float width = solid.bounds.size()[across] / static_cast<float>(strips);
                face.max[across] = face.min[across] + width * static_cast<float>(strip + 1);
                face.min[across] += width * static_cast<float>(strip);
                add_face(face, axis, is_max == is_room, side == 5 ? solid.top_texture : solid.texture);
            }
            const int inside = side < 5 ? nodes_ + 1 : is_room ? ~leaves_ : ~0;
            out_[nodes] += packed(nodes_) + index(is_max ? outside : inside) +
                           index(is_max ? inside : outside) + box({V3f(-9999), V3f(9999)}) +
                           index(first_face) + index(faces_ - first_face);
            ++nodes_;
        }
        add_leaf(-1, solid.bounds);
    }

    /// Its texture runs along the two axes after `axis`, a texel a unit.
    void add_face(const Box3f& face, int axis, bool flipped, int texture) {
        V3f s(0);
        V3f t(0);
        s[(axis + 1) % 3] = 1;
        t[(axis + 2) % 3] = 1;
        out_[texinfo] += vector(s) + packed(0.0F) + vector(t) + packed(0.0F, texture, 0);
        const V3f first = face.size() * (flipped ? s : t);
        const V3f last = face.size() * (flipped ? t : s);
        const std::array corners{face.min, face.min + first, face.max, face.min + last};
        for (int i = 0; i < 4; ++i) {
            out_[vertices] += vector(corners[i] * map_.turn);
            const std::string from = index(4 * faces_ + i);
            const std::string to = index(4 * faces_ + (i + 1) % 4);
            out_[edges] += i % 2 == 0 ? from + to : to + from;
            out_[face_edges] += packed((4 * faces_ + i + 1) * (i % 2 == 0 ? 1 : -1));
        }
        out_[faces] += index(nodes_) + index(flipped ? 1 : 0) + packed(4 * faces_) + index(4) +
                       index(faces_) + packed(map_.style | ~0xFF, map_.light ? size_of(out_[lighting]) : -1);
        ++faces_;
        if (map_.light) {
            add_samples(face, s, t);
        }
    }

    void add_samples(const Box3f& face, const V3f& s, const V3f& t) {
        const auto first = [&](const V3f& axis) {
            return static_cast<int>(std::floor(face.min.dot(axis) / 16));
        };
        const auto last = [&](const V3f& axis) {
            return static_cast<int>(std::ceil(face.max.dot(axis) / 16));
        };
        for (int y = first(t); y <= last(t); ++y) {
            for (int x = first(s); x <= last(s); ++x) {
                const V3f point = face.min * (V3f(1) - s - t) + s * static_cast<float>(16 * x) +
                                  t * static_cast<float>(16 * y);
                out_[lighting].append(map_.version == Version::bsp30 ? 3 : 1,
                                      static_cast<char>(map_.light(point)));
            }
        }
    }

    const Map& map_;
    Lumps out_;
    int nodes_ = 0;
    int leaves_ = 0;
    int faces_ = 0;
};

/// With BSPX lumps, if there are any.
inline std::string assemble(const Lumps& lumps, Version version,
                            const std::vector<std::pair<std::string, std::string>>& extensions = {}) {
    std::string header =
        std::array<std::string, 4>{packed(29), "2PSB", "BSP2", packed(30)}[static_cast<std::size_t>(version)];
    std::string data;
    for (const std::string& lump : lumps) {
        header += packed(124 + size_of(data), size_of(lump));
        data += padded(lump, (lump.size() + 3) / 4 * 4);
    }
    const auto count = static_cast<int>(extensions.size());
    std::string directory = count == 0 ? "" : "BSPX" + packed(count);
    std::string extra;
    for (const auto& [name, bytes] : extensions) {
        directory +=
            padded(name, 24) + packed(124 + size_of(data) + 8 + 32 * count + size_of(extra), size_of(bytes));
        extra += bytes;
    }
    return header + data + directory + extra;
}

inline std::string compile(const Map& map) { return assemble(Compiler(map).lumps(), map.version); }

}  // namespace raykiln::test::quake

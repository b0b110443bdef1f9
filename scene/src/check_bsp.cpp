#include <cmath>
#include <string_view>

#include "raykiln/scene/bsp.h"
#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln {
namespace {

constexpr std::size_t bsp_palette_bytes = 768;

/// An element of one of the world's lists, and the faults that it can have.
struct BspElement {
    std::string_view list;
    std::size_t index;

    void require(bool holds, std::string_view fault) const {
        if (!holds) {
            throw Error(std::string(list) + ": entry " + std::to_string(index) + " " + std::string(fault));
        }
    }

    void require_index(std::string_view target, std::uint64_t value, std::size_t size) const {
        if (value >= size) {
            require(false, "names " + std::string(target) + " " + std::to_string(value) + ", but there are " +
                               std::to_string(size));
        }
    }

    void require_range(std::string_view target, const BspRange& range, std::size_t size) const {
        if (range.count > 0) {
            require_index(target, std::uint64_t{range.first} + range.count - 1, size);
        }
    }

    void require_link(const BspWorld& world, std::int32_t link) const {
        if (link >= 0) {
            require_index("node", link, world.nodes.size());
        } else {
            require_index("leaf", ~link, world.leaves.size());
        }
    }

    void require_hull_link(const BspWorld& world, std::int32_t link) const {
        if (link >= 0) {
            require_index("clipnode", link, world.hull_nodes.size());
        }
    }

    void require_finite(const V4f& v) const {
        require(std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z) && std::isfinite(v.w),
                "has a number that is not finite");
    }

    void require_finite(const V3f& v, float w = 0) const { require_finite(V4f(v.x, v.y, v.z, w)); }
};

template <class T, class Check>
void check_each(std::string_view list, const std::vector<T>& elements, const Check& check) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
        check(elements[i], BspElement{list, i});
    }
}

/// A depth-first search without recursion, since a tree can be one long chain.
template <class Node>
void check_no_cycle(std::string_view list, const std::vector<Node>& nodes) {
    constexpr std::uint8_t finished = 4;
    std::vector<std::uint8_t> visits(nodes.size());  // 1 to 3 while a node is on the path.
    std::vector<std::size_t> path;
    for (std::size_t start = 0; start < nodes.size(); ++start) {
        if (visits[start] == 0) {
            visits[start] = 1;
            path.push_back(start);
        }
        while (!path.empty()) {
            const std::size_t node = path.back();
            const std::size_t side = visits[node]++ - 1;
            if (side == 2) {
                path.pop_back();
                continue;
            }
            const std::int32_t child = nodes[node].children[side];
            if (child >= 0 && visits[child] != finished) {
                BspElement{list, node}.require(visits[child] == 0, "closes a cycle");
                visits[child] = 1;
                path.push_back(child);
            }
        }
    }
}

void check_bsp_trees(const BspWorld& world) {
    check_each("planes", world.planes, [](const BspPlane& plane, const BspElement& element) {
        element.require_finite(plane.normal, plane.distance);
    });
    check_each("nodes", world.nodes, [&](const BspNode& node, const BspElement& element) {
        element.require_index("plane", node.plane, world.planes.size());
        element.require_link(world, node.children[0]);
        element.require_link(world, node.children[1]);
        element.require_range("face", node.faces, world.faces.size());
    });
    check_each("leaves", world.leaves, [&](const BspLeaf& leaf, const BspElement& element) {
        element.require_range("leaf face", leaf.faces, world.leaf_faces.size());
        if (leaf.visibility != bsp_none) {
            element.require_index("visibility byte", leaf.visibility, world.visibility.size());
        }
    });
    check_each("clipnodes", world.hull_nodes, [&](const BspHullNode& node, const BspElement& element) {
        element.require_index("plane", node.plane, world.planes.size());
        element.require_hull_link(world, node.children[0]);
        element.require_hull_link(world, node.children[1]);
    });
    BspElement{"models", 0}.require(!world.models.empty(), "(the world) is missing");
    BspElement{"models", 0}.require_index("leaf", world.world_leaves, world.leaves.size());
    check_each("models", world.models, [&](const BspModel& model, const BspElement& element) {
        element.require_link(world, model.root);
        for (const std::int32_t root : model.hull_roots) {
            element.require_hull_link(world, root);
        }
        element.require_range("face", model.faces, world.faces.size());
    });
    check_no_cycle("nodes", world.nodes);
    check_no_cycle("clipnodes", world.hull_nodes);
}

void check_bsp_lightmap(const BspWorld& world, const BspLightmap& map, const BspElement& element) {
    if (map.first_sample == bsp_none) {
        return;
    }
    const std::size_t samples = world.lighting.size() / world.lighting_channels;
    const std::uint64_t layer = std::uint64_t{map.width} * map.height;
    element.require(layer > 0 && layer <= samples && map.first_sample + layers_of(map) * layer <= samples,
                    "has a lightmap outside the lighting");
    element.require_finite(map.axes[0]);
    element.require_finite(map.axes[1]);
}

void check_bsp_surfaces(const BspWorld& world) {
    if (world.lighting_channels != 1 && world.lighting_channels != 3) {
        throw Error("lighting: a sample has " + std::to_string(world.lighting_channels) + " channels");
    }
    if (!world.palette.empty() && world.palette.size() != bsp_palette_bytes) {
        throw Error("palette: it does not have 256 colours");
    }
    check_each("corners", world.corners,
               [](const V3f& corner, const BspElement& element) { element.require_finite(corner); });
    check_each("faces", world.faces, [&](const BspFace& face, const BspElement& element) {
        element.require_index("plane", face.plane, world.planes.size());
        element.require_range("corner", face.corners, world.corners.size());
        if (face.texture != bsp_none) {
            element.require_index("texture", face.texture, world.textures.size());
        }
        element.require_finite(face.texture_axes[0]);
        element.require_finite(face.texture_axes[1]);
        check_bsp_lightmap(world, face.lightmap, element);
    });
    check_each("leaf faces", world.leaf_faces, [&](std::uint32_t face, const BspElement& element) {
        element.require_index("face", face, world.faces.size());
    });
    check_each("textures", world.textures, [](const BspTexture& texture, const BspElement& element) {
        element.require(texture.palette.empty() || texture.palette.size() == bsp_palette_bytes,
                        "has a palette without 256 colours");
        std::uint64_t width = texture.width;
        std::uint64_t height = texture.height;
        for (const std::vector<std::uint8_t>& mip : texture.mips) {
            element.require(mip.size() == width * height, "has a mip of the wrong size");
            width /= 2;
            height /= 2;
        }
    });
}

}  // namespace

void check_bsp(const BspWorld& world) {
    check_bsp_trees(world);
    check_bsp_surfaces(world);
}

}  // namespace raykiln

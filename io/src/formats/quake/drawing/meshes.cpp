#include "formats/quake/drawing/meshes.h"

#include <numeric>

#include "mesh/t_junctions.h"
#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::io::quake {
namespace {

/// The compilers take a corner this near to an edge to be on it.
constexpr double compiler_tolerance = 0.02;

/// How far in front of its face an emitting layer lies: less than any detail of a map, more than rounding.
constexpr float layer_height = 0.125F;

/// The texture size of a slot that has none.
constexpr double default_texture_side = 16;

V2f texture_uv(const BspWorld& world, const BspFace& face, const V3f& point, const V3f& first_corner) {
    V2f uv;
    for (int i = 0; i < 2; ++i) {
        const BspTexture* texture = face.texture == bsp_none ? nullptr : &world.textures[face.texture];
        const std::uint32_t side = texture == nullptr ? 0 : i == 0 ? texture->width : texture->height;
        const double size = side == 0 ? default_texture_side : side;
        // Whole repeats are taken off, which keeps the texels sharp far from the origin.
        const double repeats = std::floor(along(face.texture_axes[i], first_corner) / size);
        uv[i] = static_cast<float>(along(face.texture_axes[i], point) / size - repeats);
    }
    return {uv.x, 1 - uv.y};
}

}  // namespace

Mesh make_mesh(const BspWorld& world, const ModelInstance& instance, Materials& materials,
               const LightmapAtlas* atlas, Report& report) {
    std::vector<std::uint32_t> faces;
    std::vector<V3f> corners;
    std::vector<Outline> outlines;
    for_each_face(world, {&instance, 1}, [&](const ModelInstance& /*instance*/, std::uint32_t face) {
        const std::span<const V3f> own = corners_of(world, world.faces[face]);
        Outline& outline = outlines.emplace_back(own.size());
        std::iota(outline.begin(), outline.end(), static_cast<std::uint32_t>(corners.size()));
        corners.insert(corners.end(), own.begin(), own.end());
        faces.push_back(face);
    });
    report.warn("skipped a face with fewer than three corners",
                world.models[instance.model].faces.count - faces.size());
    close_t_junctions(corners, outlines, compiler_tolerance, report);

    Mesh mesh;
    mesh.name = instance.name;
    Outline vertices;
    const auto add_face = [&](std::size_t i, std::uint32_t material, float height) {
        const BspFace& face = world.faces[faces[i]];
        const V3f lift = normal_of(world, face) * height;
        vertices.clear();
        for (const std::uint32_t corner : outlines[i]) {
            const V3f& point = corners[corner];
            vertices.push_back(static_cast<std::uint32_t>(mesh.positions.size()));
            mesh.positions.push_back((point + lift) * instance.world_from_model);
            mesh.uvs.push_back(texture_uv(world, face, point, corners[outlines[i][0]]));
            if (atlas != nullptr) {
                mesh.second_uvs.push_back(atlas->uv(faces[i], point));
            }
        }
        add_seamed_polygon(mesh, vertices, material, report);
    };
    for (std::size_t i = 0; i < faces.size(); ++i) {
        if (outlines[i].size() < 3) {
            continue;  // A sliver that its neighbours have closed over.
        }
        if (const std::optional<std::uint32_t> material =
                materials.surface(instance, world.faces[faces[i]])) {
            add_face(i, *material, 0);
        }
        if (const std::optional<std::uint32_t> material = materials.emitting_layer(world.faces[faces[i]])) {
            add_face(i, *material, layer_height);
        }
    }
    return mesh;
}

}  // namespace raykiln::io::quake

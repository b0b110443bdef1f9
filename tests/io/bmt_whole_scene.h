#pragma once

#include "formats/bmt/extension_writer.h"
#include "raykiln/scene/bsp.h"

namespace raykiln::test {

inline std::shared_ptr<const BspWorld> world_with_every_field() {
    const Box3f box({-1, -2, -3}, {4, 5, 6});
    const BspAxes axes{V4f(1, 2, 3, 4), V4f(5, 6, 7, 8)};
    return std::make_shared<const BspWorld>(
        BspWorld{.game = BspGame::half_life,
                 .planes = {{{1, 0, 0}, 2}, {{0, 1, 0}, 3}},
                 .nodes = {{1, {~1, ~0}, box, {0, 1}}},
                 .leaves = {{}, {BspContents::water, box, {0, 1}, 1}},
                 .world_leaves = 1,
                 .hull_nodes = {{1, {-3, -4}}},
                 .models = {{box, 0, {0, -1}, {0, 1}}},
                 .faces = {{1, true, {1, 3}, 0, axes, true, {1, 2, 1, {0, 255, 255, 7}, axes}}},
                 .corners = {{9, 9, 9}, {0, 3, 0}, {0, 3, 1}, {1, 3, 0}},
                 .leaf_faces = {0},
                 .textures = {{"{fence",
                               BspTextureKind::masked,
                               BspTextureSource::external,
                               2,
                               3,
                               {{1, 2, 3, 4, 5, 6}, {7}},
                               std::vector<std::uint8_t>(768, 8)}},
                 .palette = std::vector<std::uint8_t>(768, 9),
                 .lighting_channels = 3,
                 .lighting = {1, 2, 3, 4, 5, 6, 7, 8, 9},
                 .visibility = {0, 1},
                 .entities = {{{"classname", "worldspawn"}, {"wad", ""}}, {}}});
}

/// The scene of tests/data/version_1.bmt. Neither may change: the file stands for those that users keep.
inline Scene scene_with_every_field() {
    const auto bytes = std::make_shared<const Image>(Image{1, 2, 2, std::vector<std::uint8_t>{1, 2, 3, 4}});
    const auto shorts = std::make_shared<const Image>(Image{2, 1, 1, std::vector<std::uint16_t>{258, 65534}});
    const auto sky = std::make_shared<const Image>(Image{1, 1, 3, std::vector<float>{0.5F, 2, 300}});
    const M33f turn(0, 1, 0, 0, 0, 1, 1, 0, 0);
    return {
        .up_axis = UpAxis::z,
        .meshes = {{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}},
                    .normals = {{0, 0, 1}, {0, 1, 2}, {1, 0, 3}},
                    .uvs = {{0, 1}, {2, 3}, {4, 5}},
                    .triangles = {{0, 1, 2}, {2, 1, 0}},
                    .materials = {1, 0},
                    .second_uvs = {{6, 7}, {8, 9}, {10, 11}},
                    .colors = {{1, 0, 0, 1}, {0, 1, 0, 0.5F}, {0, 0, 1, 0}},
                    .tangents = {{1, 0, 0, 1}, {0, 1, 0, -1}, {1, 1, 0, 1}}},
                   {}},
        .materials = {{},
                      {.base_color = {Rgb(0.1F, 0.2F, 0.3F), 0},
                       .metallic = {0.15F, 1},
                       .roughness = {0.25F, 2},
                       .emission = {Rgb(4, 5, 6), 3},
                       .specular = {0.35F, 4},
                       .specular_color = {Rgb(7, 8, 9), 1},
                       .ior = {1.33F, 0},
                       .transmission = {0.45F, 3},
                       .thin = true,
                       .absorption = Rgb(10, 11, 12),
                       .clearcoat = {0.55F, 2},
                       .clearcoat_roughness = {0.65F, 4},
                       .normal_map = {-2, 3},
                       .clearcoat_normal_map = {3, 2},
                       .shading = Shading::unlit,
                       .lightmap = {Rgb(13, 14, 15), 4},
                       .alpha_mode = AlphaMode::add,
                       .opacity = {0.75F, 2},
                       .alpha_cutoff = 0.85F,
                       .visibility = {false, true, false, false},
                       .emits_from_back = true}},
        .textures = {CheckerTexture{Rgb(0.25F), Rgb(0.75F), {3, 4}}, RampTexture{Rgb(0.125F), Rgb(0.375F)},
                     ImageTexture{"wood.png", bytes, true, Channel::alpha, TextureFilter::nearest,
                                  Wrap::clamp, Wrap::mirror, true, M33f(1, 2, 0, 3, 4, 0, 5, 6, 1)},
                     ImageTexture{"deep.png", shorts}, ImageTexture{"wood.png", bytes}},
        .groups = {{.meshes = {1, 0},
                    .lights = {PointLight{Rgb(1, 2, 3), {4, 5, 6}, {7, 8}},
                               SpotLight{Rgb(2, 3, 4), {5, 6, 7}, {8, 9, 10}, 11, 12, {13, 14}}}},
                   {.placements = {{0, M44f(0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1)}}}},
        .root = {.meshes = {0},
                 .lights = {AmbientLight{Rgb(3, 4, 5)}, SunLight{Rgb(4, 5, 6), {7, 8, 9}, 10},
                            EnvironmentLight{"sky.hdr", sky, Rgb(5, 6, 7), turn, true}},
                 .placements = {{1}, {0}}},
        .cameras = {{"plan", {1, 2, 3}, {4, 5, 6}, {0, 0, 7}, 8, 9, 10, 11, 12}, {}},
        .emitters_are_decoration = true,
        .bsp = world_with_every_field()};
}

/// Unchecked, so that it can make damaged files.
inline std::string whole_bytes(const Scene& scene, std::uint32_t max_record_size = 0xFFFFFFFF) {
    std::string bytes;
    io::bmt::write_whole(
        scene, [&](std::string_view part) { bytes += part; }, max_record_size);
    return bytes;
}

}  // namespace raykiln::test

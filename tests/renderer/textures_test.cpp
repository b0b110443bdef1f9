// Textures and vertex attributes, as a camera sees them on a flat square.

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>

#include "contexts.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

ImageTexture image_of(const Image& texels, bool srgb = false) {
    return {.image = std::make_shared<Image>(texels), .srgb = srgb};
}

/// Red and green over blue and grey.
ImageTexture four_colors(bool srgb = false) {
    return image_of({2, 2, 3, std::vector<std::uint8_t>{255, 0, 0, 0, 255, 0, 0, 0, 255, 128, 128, 128}},
                    srgb);
}

/// Its x and y are its uvs, and its second uvs are those the other way round.
Mesh unit_square() {
    Mesh mesh = quad({0.5F, 0.5F, 0}, {0.5F, 0, 0}, {0, 0.5F, 0});
    mesh.second_uvs = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
    return mesh;
}

Camera camera_over(float u, float v) {
    return {.eye = {u, v, 1}, .look_at = {u, v, 0}, .ortho_height = 1e-5F};
}

Rgb seen(const Texture& texture, float u, float v, const Material& material = {.emission = {Rgb(1), 0}}) {
    Scene scene{.textures = {texture}, .cameras = {camera_over(u, v)}};
    add(scene, unit_square(), material);
    return mean_radiance(scene, 1);
}

}  // namespace

TEST_CASE("Textures are read from the bottom left, decoded and filtered", "[textures]") {
    check_color(seen(four_colors(), 0.25F, 0.75F), {1, 0, 0}, 0, 1e-4);
    check_color(seen(four_colors(), 0.25F, 0.25F), {0, 0, 1}, 0, 1e-4);
    check_color(seen(four_colors(), 0.125F, 0.75F), {0.75F, 0.25F, 0}, 0, 1e-4);
    check_color(seen(four_colors(true), 0.75F, 0.25F), Rgb(0.21586F), 0, 1e-4);
    check_color(seen(image_of({1, 1, 2, std::vector<std::uint16_t>{13107, 0}}), 0.3F, 0.6F), Rgb(0.2F), 1e-4);
    check_color(seen(image_of({1, 1, 4, std::vector<float>{5, 6, 7, 0}}), 0.3F, 0.6F), {5, 6, 7}, 1e-4);
    check_color(seen(ImageTexture{}, 0.3F, 0.6F), Rgb(0.5F), 0);
    check_color(seen(RampTexture{{1, 0, 0}, {0, 0, 1}}, 0.3F, 0.6F), {0.4F, 0, 0.6F}, 1e-4);
}

TEST_CASE("An image is moved, wrapped and filtered as its use says", "[textures]") {
    // The image coordinates are (3 v - 1, 0.75).
    const auto [wrap, filter, v, red] = GENERATE(
        table<Wrap, TextureFilter, float, float>({{Wrap::repeat, TextureFilter::bilinear, 0.7F, 0.7F},
                                                  {Wrap::repeat, TextureFilter::nearest, 0.7F, 1},
                                                  {Wrap::repeat, TextureFilter::nearest, 0.3F, 0},
                                                  {Wrap::clamp, TextureFilter::bilinear, 0.9F, 0},
                                                  {Wrap::clamp, TextureFilter::bilinear, 0.3F, 1},
                                                  {Wrap::mirror, TextureFilter::bilinear, 0.85F, 0.6F},
                                                  {Wrap::mirror, TextureFilter::bilinear, 0.3F, 1},
                                                  {Wrap::mirror, TextureFilter::nearest, 0.1F, 0}}));
    CAPTURE(wrap, filter, v);
    ImageTexture texture = four_colors();
    texture.wrap_u = wrap;
    texture.filter = filter;
    texture.image_from_uv = {0, 0, 0, 3, 0, 0, -1, 0.75F, 1};
    check_color(seen(texture, 0.5F, v), {red, 1 - red, 0}, 0, 1e-3);
    texture.second_uvs = true;
    check_color(seen(texture, v, 0.5F), {red, 1 - red, 0}, 0, 1e-3);
}

TEST_CASE("A number takes its channel, and alpha is never sRGB", "[textures]") {
    const Material veil{.emission = {Rgb(1)}, .alpha_mode = AlphaMode::add, .opacity = {1, 0}};
    const auto value = [&](const std::vector<std::uint8_t>& texel, Channel channel, bool srgb) {
        ImageTexture texture = image_of({1, 1, static_cast<int>(texel.size()), texel}, srgb);
        texture.channel = channel;
        return seen(texture, 0.3F, 0.6F, veil);
    };
    check_color(value({0, 51, 0, 0}, Channel::green, false), Rgb(0.2F), 1e-5);
    check_color(value({0, 0, 0, 102}, Channel::alpha, true), Rgb(0.4F), 1e-5);
    check_color(value({51, 102}, Channel::blue, false), Rgb(0.2F), 1e-5);
    check_color(value({51, 102}, Channel::alpha, false), Rgb(0.4F), 1e-5);
    check_color(value({0, 0, 0}, Channel::alpha, false), Rgb(1), 1e-5);
}

TEST_CASE("Shading and the hit filter read an image alike", "[textures]") {
    // An unlit surface is shaded across lanes, and an additive one point by point.
    std::mt19937 random(1);
    const auto below = [&](std::uint32_t count) { return static_cast<int>(random() % count); };
    for (int round = 0; round < 100; ++round) {
        CAPTURE(round);
        Image image{1 + below(4), 1 + below(3), 1 + below(4)};
        std::vector<std::uint8_t> bytes(static_cast<std::size_t>(image.width) * image.height *
                                        image.channels);
        std::ranges::generate(bytes, [&] { return below(256); });
        image.texels = bytes;
        ImageTexture texture = image_of(image, below(2) == 0);
        texture.channel = static_cast<Channel>(below(4));
        texture.filter = static_cast<TextureFilter>(below(2));
        texture.wrap_u = static_cast<Wrap>(below(3));
        texture.wrap_v = static_cast<Wrap>(below(3));
        texture.second_uvs = below(2) == 0;
        texture.image_from_uv = {4.1F, 0.3F, 0, -0.7F, 3.9F, 0, -1.6F, -1.4F, 1};
        Scene scene{.textures = {texture}, .cameras = {camera_over(0.5F, 0.5F)}};
        scene.cameras[0].ortho_height = 0.9F;
        const auto picture = [&](const Material& material) {
            scene.materials = {material};
            return render(scene, settings_for(scene, 6), 1);
        };
        add(scene, unit_square());
        const Film color = picture({.base_color = {Rgb(1), 0}, .shading = Shading::unlit});
        const Film added_color = picture({.emission = {Rgb(1), 0}, .alpha_mode = AlphaMode::add});
        const Film added_number =
            picture({.emission = {Rgb(1)}, .alpha_mode = AlphaMode::add, .opacity = {1, 0}});
        // Under a sun straight above, smooth metal is black, and the rest is white.
        scene.root.lights = {SunLight{Rgb(pi_f), {0, 0, -1}}};
        const Film number = picture({.base_color = {Rgb(1)}, .metallic = {1, 0}, .roughness = {0}});
        float worst = 0;
        for (std::size_t i = 0; i < color.pixels().size(); ++i) {
            worst =
                std::max(worst, std::abs(1 - number.pixels()[i].mean[0] - added_number.pixels()[i].mean[0]));
            for (std::size_t c = 0; c < 3; ++c) {
                worst =
                    std::max(worst, std::abs(color.pixels()[i].mean[c] - added_color.pixels()[i].mean[c]));
            }
        }
        CHECK(worst < 1e-4F);
    }
}

TEST_CASE("An unlit surface shows its colour times its lightmap, in any light", "[textures]") {
    Scene scene{.textures = {four_colors(), RampTexture{}},
                .root = {.lights = {AmbientLight{Rgb(9)}, SunLight{Rgb(9), {0, 0, -1}}}},
                .cameras = {camera_over(0.75F, 0.25F)}};
    std::get<ImageTexture>(scene.textures[0]).second_uvs = true;
    add(scene, unit_square(),
        {.base_color = {Rgb(1), 1},
         .emission = {{0, 0, 2}},
         .shading = Shading::unlit,
         .lightmap = {Rgb(3), 0}});
    check_color(mean_radiance(scene, 1), {0.75F, 0, 2}, 0, 1e-3);
    scene.materials[0].lightmap.factor = Rgb(5);
    check_color(mean_radiance(scene, 1), {1, 0, 2}, 0, 1e-3);
}

TEST_CASE("Vertex colours multiply colour and opacity, of their own mesh alone", "[textures]") {
    Mesh colored = unit_square();
    colored.colors = {{0, 1, 0, 0}, {1, 1, 0, 1}, {1, 1, 0, 1}, {0, 1, 0, 0}};
    Scene scene = in_white_sky(colored, matte(Rgb(0.5F)), camera_over(0.25F, 0.5F));
    add(scene, quad({5, 0, 0}, {1, 0, 0}, {0, 1, 0}));
    check_color(mean_radiance(scene, 64), {0.125F, 0.5F, 0}, 0.02);
    scene.materials[0] = {.shading = Shading::unlit, .alpha_mode = AlphaMode::blend};
    check_color(mean_radiance(scene, 64), Rgb(0.75F) + Rgb(0.125F, 0.5F, 0) * 0.25F, 0.002);
    scene.cameras = {camera_over(5, 0)};
    check_color(mean_radiance(scene, 64), Rgb(0.5F), 0.002);
}

TEST_CASE("A normal map tilts toward rising u and v, however its mesh is placed", "[textures]") {
    const auto [with_tangents, with_normals] = GENERATE(std::pair(false, false), std::pair(false, true),
                                                        std::pair(true, false), std::pair(true, true));
    const float mirror = GENERATE(1.0F, -1.0F);
    const float side = GENERATE(1.0F, -1.0F);
    const std::uint64_t flatten_limit = GENERATE(std::uint64_t{0}, default_flatten_limit);
    CAPTURE(with_tangents, with_normals, mirror, side, flatten_limit);

    // u rises along y and v along x, so the tangent space is left-handed.
    Mesh mesh = unit_square();
    mesh.uvs = mesh.second_uvs;
    mesh.tangents.assign(with_tangents ? 4 : 0, {0, 1, 0, -1});
    mesh.normals.assign(with_normals ? 4 : 0, {0, 0, 2});
    const V3f toward_sun = V3f(1, 2, 4).normalized() * side;
    Scene scene{.textures = {image_of({1, 1, 3, std::vector<float>{0.9F, 0.3F, 0.9F}})},
                .groups = {{}},
                .root = {.lights = {SunLight{Rgb(pi_f), -toward_sun}}},
                .cameras = {camera_over(0.3F * mirror, 0.6F)}};
    scene.cameras[0].eye.z = side;
    add(scene, mesh, {.base_color = {Rgb(1)}, .normal_map = {0.5F, 0}}, scene.groups.data());
    scene.root.placements = {{0, M44f().setScale(V3f(2 * mirror, 1, 3))},
                             {0, M44f().setTranslation(V3f(9, 0, 0))}};

    Film film({0, 0, 2, 2});
    trace_samples(context_for(scene, settings_for(scene, 2), flatten_limit), film, {0, 1});
    const V3f normal = V3f(-0.2F * mirror, 0.4F, 0.8F).normalized() * side;
    check_color(mean_of(film), Rgb(normal.dot(toward_sun)), 1e-3);
}

}  // namespace raykiln::test

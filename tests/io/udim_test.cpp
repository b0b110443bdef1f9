#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "image/texels.h"
#include "image/udim/uv_cuts.h"
#include "io/scene_bytes.h"
#include "support/catch.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// Of one grey.
std::string grey_tile(std::uint32_t value, int side = 1) {
    const std::string size = std::to_string(side);
    return "P5 " + size + " " + size + " 255\n" +
           std::string(std::size_t{1} * side * side, static_cast<char>(value));
}

/// A rectangle whose x and y are its u and v.
std::string uv_card(float u0, float v0, float u1, float v1) {
    std::string text;
    for (const V2f& corner : {V2f(u0, v0), V2f(u1, v0), V2f(u1, v1), V2f(u0, v1)}) {
        const std::string numbers = std::to_string(corner.x) + " " + std::to_string(corner.y);
        text.append("v ").append(numbers).append(" 0\nvt ").append(numbers).append("\n");
    }
    return text + "f -4/-4 -3/-3 -2/-2 -1/-1\n";
}

std::string card_in_tile(float u, float v) { return uv_card(u + 0.1F, v + 0.1F, u + 0.9F, v + 0.9F); }

struct TiledModel : TempFolder {
    [[nodiscard]] Outcome read(const std::string& maps, const std::string& cards,
                               const std::string& library = "a.mtl") const {
        write_file(*this / library, "newmtl skin\nKd 1 1 1\n" + maps + "\n");
        return try_reading("mtllib " + library + "\nusemtl skin\n" + cards, *this / "a.obj");
    }
};

const Material& card_material_at(const Scene& scene, const V2f& point) {
    for (const Mesh& mesh : scene.meshes) {
        for (std::size_t face = 0; face < mesh.triangles.size(); ++face) {
            const auto is_left_of_edge = [&](std::size_t i) {
                const V3f from = mesh.positions[mesh.triangles[face][i]];
                const V3f to = mesh.positions[mesh.triangles[face][(i + 1) % 3]];
                return (to - from).cross(V3f(point.x, point.y, 0) - from).z > 0;
            };
            if (is_left_of_edge(0) && is_left_of_edge(1) && is_left_of_edge(2)) {
                return scene.materials.at(mesh.materials[face]);
            }
        }
    }
    throw Error("no triangle is there");
}

/// The byte that a texture shows at a point of the cards, or -1 without an image.
int tile_byte_at(const Scene& scene, std::uint32_t texture_index, const V2f& uv) {
    if (texture_index == no_texture) {
        return -1;
    }
    const auto& texture = std::get<ImageTexture>(scene.textures.at(texture_index));
    if (!texture.image) {
        return -1;
    }
    const V2f place = uv * texture.image_from_uv;
    if (texture.wrap_u == Wrap::clamp) {
        CHECK((place.x > 0 && place.x < 1 && place.y > 0 && place.y < 1));
    }
    return std::get<std::vector<std::uint8_t>>(texture.image->texels).front();
}

int color_in_tile(const Scene& scene, float u, float v) {
    const V2f point(u + 0.37F, v + 0.59F);
    return tile_byte_at(scene, card_material_at(scene, point).base_color.texture, point);
}

bool names_file(const Scene& scene, const std::string& name) {
    return std::ranges::count(scene.files, std::filesystem::path(name), &std::filesystem::path::filename) > 0;
}

TEST_CASE("Each way to name tiles gives each face its own", "[udim]") {
    const auto [pattern, first, second] = GENERATE(table<std::string, std::string, std::string>({
        {"a.<UDIM>.pgm", "a.1001.pgm", "a.1013.pgm"},
        {"A_<udim>.PGM", "a_1001.pgm", "a_1013.pgm"},
        {"a.%(UDIM)d.pgm", "a.1001.pgm", "a.1013.pgm"},
        {"a_<UVTILE>.pgm", "a_u1_v1.pgm", "a_u3_v2.pgm"},
        {"a_u<u>_v<v>.pgm", "a_u0_v0.pgm", "a_u2_v1.pgm"},
        {"a_<U>_<V>.pgm", "a_u1_v1.pgm", "a_u3_v2.pgm"},
        {"C:\\Work\\a.<UDIM>.pgm", "a.1001.pgm", "a.1013.pgm"},
        {"a_1001_1024.pgm", "a_1001_1024.pgm", "a_1013_1024.pgm"},
        {"a_u1_v1.pgm", "a_u1_v1.pgm", "a_u3_v2.pgm"},
    }));
    CAPTURE(pattern);
    const TiledModel model;
    write_file(model / first, grey_tile(10, 2));
    write_file(model / second, grey_tile(20, 5));
    const Outcome outcome = model.read("map_Kd " + pattern, card_in_tile(0, 0) + card_in_tile(2, 1));
    require_clean(outcome);
    CHECK(color_in_tile(outcome.scene, 0, 0) == 10);
    CHECK(color_in_tile(outcome.scene, 2, 1) == 20);
    CHECK(outcome.scene.meshes.front().triangles.size() == 4);
}

TEST_CASE("Tiles are found from their library, and all are named though only those in use are read",
          "[udim]") {
    const TiledModel model;
    std::filesystem::create_directories(model / "parts/images");
    write_file(model / "parts/images/a.1002.pgm", grey_tile(20));
    write_file(model / "parts/images/a.1005.pgm", "not an image");
    write_file(model / "parts/images/b.1007.pgm", "not an image");
    const Outcome outcome =
        model.read("map_Kd images/a.<UDIM>.pgm\nnewmtl unused\nmap_Kd images/b.<UDIM>.pgm",
                   card_in_tile(1, 0), "parts/a.mtl");
    require_clean(outcome);
    CHECK(color_in_tile(outcome.scene, 1, 0) == 20);
    CHECK(outcome.scene.materials.size() == 1);
    CHECK(names_file(outcome.scene, "a.1005.pgm"));
    CHECK(names_file(outcome.scene, "b.1007.pgm"));
}

TEST_CASE("A face across tiles is cut, and each map has its own tiles", "[udim]") {
    const TiledModel model;
    write_file(model / "a.1001.pgm", grey_tile(10));
    write_file(model / "a.1002.pgm", grey_tile(20));
    write_file(model / "a.1012.pgm", grey_tile(30));
    write_file(model / "r.1011.pgm", grey_tile(40));
    write_file(model / "m.pgm", grey_tile(50));
    const Outcome outcome =
        model.read("map_Kd a.<UDIM>.pgm\nmap_Pr r.<UDIM>.pgm\nmap_Pm m.pgm", uv_card(-1, 0, 2, 2));
    const Scene& scene = outcome.scene;
    CHECK(std::vector{color_in_tile(scene, -1, 0), color_in_tile(scene, 0, 0), color_in_tile(scene, 1, 0),
                      color_in_tile(scene, 0, 1),
                      color_in_tile(scene, 1, 1)} == std::vector{-1, 10, 20, -1, 30});
    const V2f point(0.37F, 1.59F);
    CHECK(tile_byte_at(scene, card_material_at(scene, point).roughness.texture, point) == 40);
    CHECK(tile_byte_at(scene, card_material_at(scene, point).metallic.texture, point) == 50);
    CHECK(card_material_at(scene, {1.37F, 1.59F}).roughness.texture == no_texture);
    CHECK(mentions(outcome.warnings, "'a.1011.pgm' is missing"));
    CHECK(mentions(outcome.warnings, "outside all tiles of the texture 'a.<UDIM>.pgm'"));
}

TEST_CASE("An image that repeats is not taken for a tile because of its number", "[udim]") {
    const TiledModel model;
    write_file(model / "photo.1001.pgm", grey_tile(10));
    write_file(model / "photo.1002.pgm", grey_tile(20));
    const std::string cards = GENERATE(uv_card(0, 0, 2, 1), uv_card(0, 0, 4, 4),
                                       uv_card(0, 0, 1, 1) + uv_card(1, 0, 2, 1) + uv_card(2, 0, 3, 1));
    const Outcome outcome = model.read("map_Kd photo.1001.pgm", cards);
    require_clean(outcome);
    CHECK(color_in_tile(outcome.scene, 1, 0) == 10);
    CHECK(color_in_tile(model.read("map_Kd photo.1002.pgm", card_in_tile(0, 0)).scene, 0, 0) == 20);
}

TEST_CASE("The tiles of a map are judged together", "[udim]") {
    const TiledModel model;
    const auto red_targa = [](std::uint32_t alpha) {
        return u32(0x200) + std::string(8, 0) + u32(0x01000100) + u16(0x2008) + u32(0x8000 | alpha);
    };
    write_file(model / "a.1001.tga", red_targa(255));
    write_file(model / "a.1002.tga", red_targa(0));
    const Outcome outcome = model.read("map_d a.<UDIM>.tga", card_in_tile(0, 0) + card_in_tile(1, 0));
    require_clean(outcome);
    REQUIRE(outcome.scene.materials.size() == 2);
    for (const Material& material : outcome.scene.materials) {
        CHECK(material.alpha_mode == AlphaMode::mask);
        CHECK(std::get<ImageTexture>(outcome.scene.textures.at(material.opacity.texture)).channel ==
              Channel::alpha);
    }
}

TEST_CASE("Tiles survive being written as BMT", "[udim]") {
    const TiledModel model;
    write_file(model / "a.1001.pgm", grey_tile(10));
    write_file(model / "a.1002.pgm", grey_tile(20));
    const TempFolder elsewhere;
    Warnings warnings;
    write_bmt(model.read("map_Kd a.<UDIM>.pgm", uv_card(0, 0, 2, 1)).scene, elsewhere / "a.bmt");
    const Scene copy = read_scene(elsewhere / "a.bmt", warnings);
    CHECK(color_in_tile(copy, 0, 0) == 10);
    CHECK(color_in_tile(copy, 1, 0) == 20);
}

TEST_CASE("Cutting at the borders of tiles keeps a mesh closed, across seams too", "[udim]") {
    std::mt19937 random(GENERATE(1, 2, 3, 4, 5));
    std::uniform_real_distribution<float> coordinate(-1, 5);
    const std::array<V3f, 4> corners{V3f(0, 0, 0), V3f(1, 0, 0), V3f(0, 1, 0), V3f(0, 0, 1)};
    // A tetrahedron with an island for each face. The last has no tiles.
    Mesh mesh{.materials = {0, 0, 0, 1}};
    for (const Triangle& face :
         {Triangle{0, 2, 1}, Triangle{0, 1, 3}, Triangle{1, 2, 3}, Triangle{0, 3, 2}}) {
        const auto first = static_cast<std::uint32_t>(mesh.positions.size());
        mesh.triangles.push_back({first, first + 1, first + 2});
        for (const std::uint32_t corner : face) {
            mesh.positions.push_back(corners[corner]);
            const float u = coordinate(random);
            mesh.uvs.emplace_back(u, coordinate(random));
        }
    }
    const std::vector<std::vector<io::CutLines>> lines{
        {{io::ImageAxis({}, 0), -1, 5}, {io::ImageAxis({}, 1), -1, 5}}};
    Mesh refused = mesh;
    CHECK(!io::cut_triangles(refused, lines, 5));
    REQUIRE(io::cut_triangles(mesh, lines, 10'000));

    std::map<std::array<float, 6>, int> balance_of_edge;
    double area = 0;
    for (std::size_t face = 0; face < mesh.triangles.size(); ++face) {
        const auto [a, b, c] = mesh.triangles[face];
        area +=
            (mesh.positions[b] - mesh.positions[a]).cross(mesh.positions[c] - mesh.positions[a]).length() / 2;
        const V2f middle = (mesh.uvs[a] + mesh.uvs[b] + mesh.uvs[c]) / 3;
        const V2f tile_middle(std::floor(middle.x) + 0.5F, std::floor(middle.y) + 0.5F);
        for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
            const V3f p = mesh.positions[from];
            const V3f q = mesh.positions[to];
            ++balance_of_edge[{p.x, p.y, p.z, q.x, q.y, q.z}];
            --balance_of_edge[{q.x, q.y, q.z, p.x, p.y, p.z}];
            CHECK((mesh.materials[face] == 1 || mesh.uvs[from].equalWithAbsError(tile_middle, 0.501F)));
        }
    }
    CHECK(std::ranges::all_of(balance_of_edge, [](const auto& entry) { return entry.second == 0; }));
    CHECK(area == Approx(1.5 + std::sqrt(3.0) / 2));
}

TEST_CASE("Heights give the normals of their slopes, and wrap around only if asked", "[texture]") {
    constexpr int side = 100;  // The relief is then one texel high.
    std::vector<float> heights;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            heights.push_back(static_cast<float>(2 * x + 2 * y));
        }
    }
    const auto normal_at = [&](std::size_t x, std::size_t y, bool wraps) {
        const Image normals = io::normals_from_heights({side, side, 1, heights}, Channel::red, wraps);
        const std::uint16_t* const texel =
            &std::get<std::vector<std::uint16_t>>(normals.texels)[3 * (y * side + x)];
        return V3d(texel[0], texel[1], texel[2]) / 65535 * 2 - V3d(1);
    };
    for (const std::size_t y : {1, 24, 25, 50, 98}) {
        CHECK(normal_at(7, y, true).equalWithAbsError(V3d(-2, 2, 1) / 3, 2e-5));
    }
    CHECK(normal_at(0, 0, false).equalWithAbsError(V3d(-1, 1, 1).normalized(), 2e-5));
    CHECK(normal_at(0, 0, true).equalWithAbsError(V3d(98, -98, 1).normalized(), 2e-5));
}

}  // namespace
}  // namespace raykiln::test

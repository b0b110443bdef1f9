#include <algorithm>
#include <cmath>
#include <map>

#include "formats/viewbsp/document.h"
#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/data.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// A textured 2 x 2 floor at z = 0 and an orange triangle that stands on it at x = 1.
std::string floor_aod() {
    return "#AOD V1.1 ascii\n#vertices\n0 0 0\n0 2 0\n2 2 0\n2 0 0\n1 2 0\n1 0 0\n1 1 1\n"
           "#faces\n1 2 3 4\n6 7 5\n#faceproperties\npersptex_shad \"floor\"\nflat_shad rgb_col 1 0.5 0\n"
           "#correspondences\n4 1 2 3\n16 8\n0 8\n0 0\n16 0\n#textures\n16/8 \"floor\" tiles.tga\n";
}

std::string floor_bsp() {
    return "#BSP V1.1 ascii\n#vertices\n0 0 0\n0 2 0\n2 2 0\n2 0 0\n1 2 0 ; 5\n1 0 0\n1 1 1\n"
           "#polygons\n1 2 5 6\n6 5 3 4\n6 7 5\n#faces\n1, 2\n3\n"
           "#faceproperties\npersptex_shad \"floor\"\nflat_shad rgb_col 1 0.5 0\n"
           "#correspondences\n0 0 0\n0 2 0\n2 2 0\n0 8 1\n0 0 1\n16 0 1\n"
           "#bsptree\n1: polygon 3 fronttree 2 backtree 3\n2: polygon 2\n3: polygon 1\n"
           "#textures\n16/8 \"floor\" tiles.tga\n<end\n";
}

struct FolderWithTiles : TempFolder {
    FolderWithTiles() { write_file(*this / "tiles.tga", targa_file(1, {{255, 0, 0, 255}})); }
};

/// The texture coordinates at a point on the scene's first mesh.
V2f uv_on_surface(const Scene& scene, const V3f& point) {
    const Mesh& mesh = scene.meshes.at(0);
    for (const auto& [a, b, c] : mesh.triangles) {
        const V3f normal =
            (mesh.positions[b] - mesh.positions[a]).cross(mesh.positions[c] - mesh.positions[a]);
        const auto weight = [&](std::uint32_t from, std::uint32_t to) {
            return (mesh.positions[from] - point).cross(mesh.positions[to] - point).dot(normal) /
                   normal.length2();
        };
        const V3f w(weight(b, c), weight(c, a), weight(a, b));
        if (std::min({w.x, w.y, w.z}) > -1e-5F &&
            std::abs((point - mesh.positions[a]).dot(normal.normalized())) < 1e-5F) {
            return mesh.uvs.at(a) * w.x + mesh.uvs.at(b) * w.y + mesh.uvs.at(c) * w.z;
        }
    }
    return V2f(NAN);
}

bool shows_texel(const Scene& scene, const V3f& point, const V2f& texel) {
    return (uv_on_surface(scene, point) - V2f(texel.x / 16, 1 - texel.y / 8)).length() < 1e-5F;
}

/// The signed volume, and the number of edges that no triangle runs back along.
std::pair<double, std::ptrdiff_t> volume_and_open_edges(const Scene& scene) {
    double volume = 0;
    std::map<std::array<float, 6>, int> edges;
    for (const Mesh& mesh : scene.meshes) {
        for (const Triangle& triangle : mesh.triangles) {
            const auto corner = [&](std::size_t i) { return mesh.positions[triangle[i % 3]]; };
            volume += V3d(corner(0)).dot(V3d(corner(1)).cross(V3d(corner(2)))) / 6;
            for (std::size_t i = 0; i < 3; ++i) {
                const V3f a = corner(i);
                const V3f b = corner(i + 1);
                ++edges[{a.x, a.y, a.z, b.x, b.y, b.z}];
                --edges[{b.x, b.y, b.z, a.x, a.y, a.z}];
            }
        }
    }
    return {volume,
            std::count_if(edges.begin(), edges.end(), [](const auto& edge) { return edge.second > 0; })};
}

TEST_CASE("A ViewBSP model far from the origin keeps its shape", "[viewbsp]") {
    const Outcome outcome = try_reading(
        "#AOD V1.1 ascii\n#vertices\n500000.1 5400000.1 0\n500000.1 5400000.7 0\n500000.4 5400000.1 0\n"
        "#faces\n1 2 3\n#faceproperties\npersptex_shad \"a\"\n",
        "far.aod");
    CHECK(placed_area(outcome.scene) == Approx(0.3 * 0.6 / 2).epsilon(1e-5));
}

TEST_CASE("The ViewBSP samples have their counts, areas, volumes and textures", "[viewbsp]") {
    struct Sample {
        const char* name;
        /// Vertices, faces, textured faces, polygons, tree lines, and triangles before seams are closed.
        std::array<std::size_t, 6> counts;
        double area;
        double volume;
        Box3d bounds;
    };
    const Box3d boxes({-1, -1, -1}, {2.34, 1.68, 1.9});
    const Box3d features({0, 0, 0}, {1.375, 6, 2});
    for (const Sample& sample :
         std::vector<Sample>{{"two_boxes.aod", {16, 12, 10, 12, 0, 24}, 36, 10.5, boxes},
                             {"two_boxes.bsp", {33, 12, 10, 22, 22, 44}, 36, 10.5, boxes},
                             {"two_boxes_oldtree.bsp", {33, 12, 10, 22, 22, 44}, 36, 10.5, boxes},
                             {"two_boxes_trace.bsp", {33, 12, 10, 22, 22, 68}, 36, 10.5, boxes},
                             {"features.aod", {16, 8, 3, 8, 0, 15}, 15.08543, 0, features},
                             {"features.bsp", {16, 9, 3, 9, 9, 15}, 15.08543, 0, features},
                             {"three_objects.bsp",
                              {60, 41, 0, 86, 88, 108},
                              52.62334,
                              16.16392,
                              {{-5, -1, -1}, {5, 1, 1}}}}) {
        const std::optional<std::filesystem::path> path = data_file(std::string("viewbsp/") + sample.name);
        if (!path) {
            return;
        }
        CAPTURE(sample.name);
        const std::string bytes = file_contents(*path);
        Warnings warnings;
        io::Report report(*path, warnings);
        const io::viewbsp::Document document = io::viewbsp::parse(bytes, report);
        std::array<std::size_t, 6> counts{document.vertices.size(), document.faces.size(), 0,
                                          document.polygons.size(), document.tree.size(),  0};
        for (const io::viewbsp::FaceProperties& face : document.properties) {
            counts[2] += face.texture ? 1 : 0;
        }
        for (const io::viewbsp::IndexList& polygon : document.polygons) {
            counts[5] += polygon.indices.size() - 2;
        }
        CHECK(counts == sample.counts);

        const Outcome outcome = try_reading(bytes, *path);
        require_clean(outcome);
        const Scene& scene = outcome.scene;
        const Box3d bounds = placed_bounds(scene);
        CHECK(std::abs(placed_area(scene) - sample.area) < 1e-4);
        CHECK((bounds.min - sample.bounds.min).length() + (bounds.max - sample.bounds.max).length() < 1e-5);
        if (sample.volume > 0) {
            const auto [volume, open_edges] = volume_and_open_edges(scene);
            CHECK(std::abs(volume - sample.volume) < 1e-4);
            CHECK(open_edges == 0);
        }
        if (sample.area == 36) {
            CHECK((shows_texel(scene, {-0.5F, 0.5F, 1}, {4, 2}) &&
                   shows_texel(scene, {-0.5F, -0.5F, 1}, {4, 6}) &&
                   shows_texel(scene, {0.5F, -0.5F, 1}, {12, 6})));
            // As many as the format's own compiler makes when it closes the seams.
            CHECK(placed_triangle_count(scene) == (scene.bsp ? 68 : 24));
        } else if (sample.volume > 0) {
            for (int x = -6; x <= 6; x += 2) {
                const BspContents expected = x % 4 == 0 ? BspContents::solid : BspContents::empty;
                CHECK(contents_at(*scene.bsp, V3f(V3d(x, -0.1, 0.1))) == expected);
            }
        }
    }
}

TEST_CASE("Every spelling of a ViewBSP model gives the same surface", "[viewbsp]") {
    const FolderWithTiles folder;
    const std::vector<std::string> files{
        floor_bsp(),
        floor_aod(),
        with_all(floor_aod(), "4 1 2 3\n16 8\n0 8\n0 0\n16 0", "0.0 0 0\n0 2 0\n2 2 0\n0 8 1\n0 0 1\n16 0 1"),
        with_all(floor_bsp(), "polygon 3 fronttree 2 backtree 3\n2: polygon 2", "3 |0|0|2-3|\n2: 2 |0|0|"),
        with_all(floor_bsp(), "floor", "a; b, c"),
        with_all(floor_bsp(), "tiles.tga", ".\\TILES.tga ; 1"),
        with_all(floor_bsp(), "persptex_shad", "TexMat_Shad"),
        with_all(floor_bsp(), "1 1 1", "+1/1e0, 1 9")};
    for (const std::string& bytes : files) {
        CAPTURE(bytes);
        const Outcome outcome = try_reading(bytes, folder / "a.txt");
        require_clean(outcome);
        const Scene& scene = outcome.scene;
        CHECK((placed_area(scene) == Approx(5) && shows_texel(scene, {1.5F, 0.5F, 0}, {12, 6})));
        CHECK(
            (scene.emitters_are_decoration && scene.materials.at(1).base_color.factor.y == Approx(0.21404)));
        if (scene.bsp) {
            CHECK((contents_at(*scene.bsp, {1.5F, 1, 1}) == BspContents::empty &&
                   contents_at(*scene.bsp, {0.5F, 1, -1}) == BspContents::solid));
        }
    }
}

TEST_CASE("Placement moves the surface and the tree, and leaves the texture on it", "[viewbsp]") {
    const FolderWithTiles folder;
    for (const float z_scale : {3.0F, -3.0F}) {
        const std::string placement =
            "#setorigin\n1 0 0\n#scalefactors\n2 1 " + std::to_string(z_scale) + "\n#xchange\nyzx\n";
        const Outcome outcome = try_reading(with_all(floor_bsp(), "<end", placement), folder / "a.bsp");
        require_clean(outcome);
        CHECK(shows_texel(outcome.scene, {0, 1, 0.5F}, {12, 6}));
        CHECK(contents_at(*outcome.scene.bsp, {z_scale, 1, 1}) == BspContents::empty);
        CHECK(contents_at(*outcome.scene.bsp, {-z_scale, 1, 1}) == BspContents::solid);
    }
}

TEST_CASE("Each half of a warped quadrilateral has its own mapping", "[viewbsp]") {
    const FolderWithTiles folder;
    const Outcome outcome =
        try_reading(with_all(with_all(floor_aod(), "2 0 0", "2 0 1"), "16 8\n", "32 8\n"), folder / "a.aod");
    CHECK(shows_texel(outcome.scene, {2, 0, 1}, {32, 8}));
    CHECK(shows_texel(outcome.scene, {0.5F, 1.5F, 0}, {4, 2}));
}

TEST_CASE("ViewBSP's shading kinds become materials", "[viewbsp]") {
    const FolderWithTiles folder;
    write_file(folder / "a.pal", std::string(3, '\0') + u8(63) + u8(0) + u8(63) + std::string(762, '\0'));
    const auto shaded = [&](const std::string& line) {
        const Outcome outcome = try_reading(
            with_all(floor_aod(), "flat_shad rgb_col 1 0.5 0", line) + "#palette\na.pal", folder / "a.aod");
        require_clean(outcome);
        return outcome.scene;
    };
    const Material constant = shaded("no_shad 1").materials.at(1);
    CHECK((constant.shading == Shading::unlit && constant.base_color.factor == Rgb(1, 0, 1)));
    CHECK(shaded("gouraud_shad indexed_col 1").meshes.at(1).normals.at(0) == V3f(1, 0, 0));
    const Material full =
        shaded(
            "material_shad material_col ambient_col 0 0 0 1 diffuse_col 0 1 0 1 specular_col 1 1 1 1 "
            "emissive_col 0 0 1 1 shininess 0.5 transparency 0.25")
            .materials.at(1);
    CHECK((full.base_color.factor == Rgb(0, 1, 0) && full.emission.factor == Rgb(0, 0, 1) &&
           full.specular.factor == 1 && full.opacity.factor == 0.75F && full.alpha_mode == AlphaMode::blend));
}

TEST_CASE("Bad ViewBSP geometry and links are errors that name the line", "[viewbsp]") {
    const FolderWithTiles folder;
    check_faults(
        floor_bsp(), folder / "a.bsp", &Outcome::error,
        {{"V1.1", "V2.0", "line 1: expected the version"},
         {"#faces", "#facets", "line 14: unknown section '#facets'"},
         {"1 1 1", "1 1", "line 9: expected a number, but found nothing"},
         {"1 1 1", "1 1 nan", "line 9: expected a finite number"},
         {"1 1 1", "1,0 1,0 1,5", "line 9: the numbers seem to have decimal commas"},
         {"1 1 1", "1,0/1,0/1,5", "line 9: the numbers seem to have decimal commas"},
         {"1 0.5 0", "1 0,5 0", "line 19: the numbers seem to have decimal commas"},
         {"16 0 1", "15,5 0 1", "line 26: the numbers seem to have decimal commas"},
         {"3: polygon 1", "3: polygon 1 plane 0 0 1 0,5", "line 30: the numbers seem to have decimal"},
         {"6 7 5", "6 8 5", "line 13: vertex 8 is out of range"},
         {"6 7 5", "6 0 5", "line 13: vertex 0 is out of range"},
         {"6 7 5", "6 7", "line 13: a polygon needs three"},
         {"1, 2\n", "1, 4\n", "line 15: polygon 4 is out of range"},
         {"1, 2\n", "1, 3\n", "line 16: polygon 3 is listed twice"},
         {"1, 2\n", "1\n", "line 12: polygon 2 belongs to no face"},
         {"flat_shad", "flat", "line 19: expected a shading keyword"},
         {"backtree 3", "backtree 4", "line 28: the link 4 is out of range"},
         {"3: polygon 1", "3: polygon 1 frontlist 1", "line 30: node 1 is reached twice"},
         {"backtree 3", "", "line 30: no link leads from the root to node 3"},
         {"3: polygon 1", "3: polygon 2", "line 30: polygon 2 is in two nodes"},
         {"3: polygon 1", "3: polygon -1", "line 30: polygon -1 is out of range"},
         {"<end", "#xchange\nxxz", "line 34: expected x, y and z"},
         {"<end", "#scalefactors\n9e17 1 1", "line 5: the placement moves"}});
}

TEST_CASE("Bad ViewBSP textures and colours are warnings", "[viewbsp]") {
    const FolderWithTiles folder;
    check_faults(floor_bsp(), folder / "a.bsp", &Outcome::warnings,
                 {{"2 2 0\n0 8", "0 1 0\n0 8", "line 18: a face's three correspondence points are collinear"},
                  {"16 0 1\n", "", "line 21: a correspondence is damaged"},
                  {"#correspondences", "#comment", "line 18: a textured face has no correspondence"},
                  {"8 \"floor\"", "8 \"wall\"", "line 18: the texture 'floor' is not in #textures"},
                  {"16/8", "0/8", "line 32: skipped a texture"},
                  {"tiles.tga", "gone.tga", "'gone.tga' is missing"},
                  {"rgb_col 1 0.5 0", "3", "names no palette"},
                  {"rgb_col 1 0.5 0", "3\n#palette\ngone.pal", "the palette 'gone.pal' is missing"},
                  {"rgb_col 1 0.5 0", "256", "line 19: a palette index"},
                  {"flat_shad rgb_col 1 0.5 0", "", "#faceproperties ends after 1 of 2"}});
}

TEST_CASE("Mutated and deep ViewBSP files are read or refused", "[viewbsp]") {
    check_mutations(floor_bsp(), "a.bsp", 2000);
    check_mutations(floor_aod(), "a.aod", 2000);
    std::string chain;
    for (int node = 4; node < 100'000; ++node) {
        chain += "\n0: plane 1 0 0 0 backtree " + std::to_string(node + 1);
    }
    const Outcome deep = try_reading(
        with_all(floor_bsp(), "3: polygon 1", "3: polygon 1 backtree 4" + chain + "\n0: plane 1 0 0 0"));
    REQUIRE(deep.scene.bsp);
    CHECK(leaf_at(*deep.scene.bsp, V3f(-1)) == deep.scene.bsp->world_leaves);
}

}  // namespace
}  // namespace raykiln::test

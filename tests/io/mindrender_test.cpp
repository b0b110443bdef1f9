#include "formats/mindrender/tree.h"
#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

std::string cube_tree() {
    return "#SURFACES 1\n#HEAD 5\n#POLYGONS 6\n#IN 4 #OUT -1\n#IN 3 #OUT -1\n#IN -1 #OUT -1\n#IN 2 #OUT -1\n"
           "#IN 1 #OUT -1\n#IN 0 #OUT -1\n";
}

/// The cube from -1 to 1, in the format of that extension.
std::string cube_model(const std::string& extension) {
    std::string vertices;
    std::string faces;
    std::string records;
    int count = 0;
    for (int side = 0; side < 6; ++side) {
        records += "p" + u8(0) + u16(4);
        for (const V2f& corner : {V2f(-1, -1), V2f(1, -1), V2f(1, 1), V2f(-1, 1)}) {
            V3f p(side < 3 ? 1 : -1);
            p[(side + 1) % 3] *= corner.x;
            p[(side + 2) % 3] = extension == ".aod" ? -corner.y : corner.y;
            vertices +=
                "v " + std::to_string(p.x) + " " + std::to_string(p.y) + " " + std::to_string(p.z) + "\n";
            faces += (count % 4 == 0 ? "\nf " : " ") + std::to_string(count + 1);
            records += floats({p.x, p.y, p.z});
            ++count;
        }
    }
    if (extension == ".aod") {
        return "#AOD V1.1 ascii\n#vertices\n" + with_all(vertices, "v", "") + "#faces" +
               with_all(faces, "f", "");
    }
    return extension == ".obj" ? vertices + faces : bmt_file(records);
}

TEST_CASE("A MindRender tree tells inside from outside of its model", "[mindrender]") {
    for (const std::string extension : {".obj", ".aod", ".bmt"}) {
        const TempFolder folder;
        write_file(folder / ("cube" + extension), cube_model(extension));
        for (const std::string& tree : {cube_tree(), with_all(with_all(cube_tree(), "\n", " "), " #", "#")}) {
            const Outcome outcome = try_reading(tree, folder / "cube.bsp");
            CAPTURE(extension, tree, outcome.error, outcome.warnings);
            REQUIRE((outcome.scene.format == "mindrender" && placed_area(outcome.scene) == Approx(24)));
            int wrong = 0;
            for (int i = 0; i < 27; ++i) {
                const V3f point = V3f(Imath::V3i(i % 3, i / 3 % 3, i / 9)) * 1.1F - V3f(1.05F);
                wrong += (contents_at(*outcome.scene.bsp, point) == BspContents::solid) != (i == 13) ? 1 : 0;
            }
            CHECK((wrong == 0 && !mentions(outcome.warnings, "cube.bsp")));
        }
    }
}

TEST_CASE("A MindRender tree may number its nodes, and link across surfaces", "[mindrender]") {
    const std::vector<std::pair<int, int>> links{
        {-1, -1}, {18, 19}, {-1, -1}, {20, 21}, {-1, -1}, {22, 24}, {-1, -1}, {6, -1},  {25, 27},
        {-1, -1}, {9, -1},  {10, -1}, {11, -1}, {31, 30}, {-1, -1}, {14, -1}, {15, -1}, {16, -1},
        {0, -1},  {-1, -1}, {1, 2},   {-1, -1}, {3, 4},   {-1, -1}, {23, -1}, {5, 7},   {-1, -1},
        {26, -1}, {-1, -1}, {28, -1}, {29, -1}, {8, 12},  {13, 17}};
    std::string text = "#SURFACES 2\n#HEAD 32\n#POLYGONS 18\n";
    for (std::size_t i = 0; i < links.size(); ++i) {
        text += (i == 18 ? "#POLYGONS 15\n" : "") + std::to_string(i) + (i < 10 ? " #IN " : "#IN ") +
                std::to_string(links[i].first) + " #OUT " + std::to_string(links[i].second) + "\n";
    }
    Warnings warnings;
    const io::mindrender::Tree tree = io::mindrender::parse_tree(text, io::Report("a.bsp", warnings));
    std::string preorder;
    for (std::vector<std::int64_t> pending{static_cast<std::int64_t>(tree.root)}; !pending.empty();) {
        const std::int64_t node = pending.back();
        pending.pop_back();
        if (node >= 0) {
            preorder += std::to_string(node) + " ";
            const std::vector<std::int64_t>& next = tree.nodes[static_cast<std::size_t>(node)].links;
            pending.insert(pending.end(), next.rbegin(), next.rend());
        }
    }
    CHECK(preorder ==
          "32 13 31 8 25 5 22 3 20 1 18 0 19 2 21 4 24 23 7 6 27 26 12 11 10 9 30 29 28 17 16 15 14 ");
    CHECK(mentions(
        try_reading(text, "none/two.bsp").error,
        "33 polygons in the tree's order: two.obj is missing, two.aod is missing, two.bmt is missing"));
}

TEST_CASE("A damaged or mismatched MindRender tree is refused with the cause", "[mindrender]") {
    const TempFolder folder;
    write_file(folder / "cube.obj", cube_model(".obj"));
    check_faults(cube_tree(), folder / "cube.bsp", &Outcome::error,
                 {{"HEAD 5", "HEAD 6", "line 2: the root 6 is out of range"},
                  {"SURFACES 1", "SURFACES 2", "expected #POLYGONS to start surface 2 of 2"},
                  {"POLYGONS 6", "POLYGONS 2000000000", "line 9: expected #IN in surface 1"},
                  {"POLYGONS 6", "POLYGONS 5", "line 9: expected the end of the file"},
                  {"#IN 3", "#IN 6", "line 5: the link 6 is out of range"},
                  {"#IN 3", "#IN 3.0", "line 5: expected a whole number"},
                  {"#IN 3", "2 #IN 3", "line 5: expected the polygon number 1"},
                  {"#IN -1", "#IN 5", "line 6: node 5 is reached twice"},
                  {"#IN 2", "#IN -1", "line 6: no link leads from the root to node 2"},
                  {cube_tree(), "#SURFACES 1 #HEAD 0 #POLYGONS 1 #IN -1 #OUT -1",
                   "has 1 polygons, but cube.obj has 6"}});
    check_faults(cube_tree(), folder / "cube.bsp", &Outcome::warnings,
                 {{"#IN 4 #OUT -1", "#IN -1 #OUT 4", "line 4: a polygon of cube.obj is not on the side"}});
    check_mutations(cube_tree(), folder / "cube.bsp", 1000);
    write_file(folder / "cube.obj", "v 0 0\n");
    CHECK(mentions(try_reading(cube_tree(), folder / "cube.bsp").error, "cube.obj: line 1:"));
}

TEST_CASE("A MindRender tree may be one very long chain", "[mindrender]") {
    constexpr int count = 100'000;
    std::string tree =
        "#SURFACES 1 #HEAD " + std::to_string(count - 1) + " #POLYGONS " + std::to_string(count);
    std::string model = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    for (int i = 0; i < count; ++i) {
        tree += "#IN " + std::to_string(i - 1) + "#OUT -1";
        model += "f 1 2 3\n";
    }
    const TempFolder folder;
    write_file(folder / "a.obj", model);
    const Outcome outcome = try_reading(tree, folder / "a.bsp");
    require_clean(outcome);
    CHECK(contents_at(*outcome.scene.bsp, V3f(-1)) == BspContents::solid);
}

}  // namespace
}  // namespace raykiln::test

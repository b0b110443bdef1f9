#include <functional>

#include "cli/run.h"
#include "raykiln/io/internal/checkpoint.h"
#include "shapes.h"

namespace raykiln::test {
namespace {

/// It stops after the one sample that `--time` always allows.
const std::string no_time = " --time 1e-9";

Outcome render_small(const std::string& output, const std::string& options,
                     const std::string& scene = sample_scene("materials")) {
    return run(with_options({scene, "-o", output}, small_layered_image + options));
}

TEST_CASE("A stopped or finished render resumes to the straight one", "[resume]") {
    const TempFolder folder;
    const std::string out = folder / "out.exr";
    const Outcome stopped = render_small(out, "--resume --spp 24 --isa portable" + no_time);
    CHECK(stopped.code == 0);
    CHECK(mentions(stopped.err, "Stopped at 1 of 24 samples, which are saved in " + out));
    CHECK(is_unfinished_render(out));

    // The samples and the instruction set come from the file.
    CHECK(mentions(render_small(out, "--resume").err, "24 spp"));
    CHECK_FALSE(is_unfinished_render(out));
    CHECK(mentions(render_small(out, "--resume --spp 64 --threads 3 --checkpoint 0.001").err, "at 24 spp"));
    const Rendering resumed = read_rendering(out);
    CHECK((resumed.film ==
           rendered(sample_scene("materials"), small_layered_image + "--spp 64 --isa portable").film));
    CHECK(resumed.settings.isa == "portable");

    const std::string finished = file_contents(out);
    for (const std::string samples : {"", "--spp 64", "--spp 8"}) {
        std::filesystem::remove(folder / "copy.png");
        CHECK(render_small(out, "--resume --strict -o " + (folder / "copy.png").string() + ' ' + samples)
                  .code == 0);
        CHECK(file_contents(out) == finished);
        CHECK(std::filesystem::exists(folder / "copy.png"));
    }
}

TEST_CASE("Time alone sets no limit on samples, and its render is finished", "[resume]") {
    const TempFolder folder;
    const std::string out = render_to(folder / "out.exr", sample_scene("box"), "--size 2x2" + no_time);
    CHECK((read_rendering(out).samples == 1 && !is_unfinished_render(out)));
    // Twice as long each time, so that a busy machine gets there too.
    for (int milliseconds = 20; milliseconds < 20000 && read_rendering(out).samples <= 64;
         milliseconds *= 2) {
        render_to(out, sample_scene("box"),
                  "--size 2x2 --resume --time " + std::to_string(milliseconds) + "e-3");
    }
    CHECK((read_rendering(out).samples > 64 && !is_unfinished_render(out)));
}

TEST_CASE("An unfinished render is overwritten only by force", "[resume]") {
    const TempFolder folder;
    for (const auto& [output, checkpoint] :
         {std::pair{"a.exr", "a.exr"}, {"b.png", "b.png.checkpoint.exr"}}) {
        render_small(folder / output, "--spp 4" + no_time);
        const std::string before = file_contents(folder / checkpoint);
        const Outcome refused = render_small(folder / output, "--spp 2");
        CHECK((refused.code == 1 && mentions(refused.err, checkpoint) && mentions(refused.err, "--force")));
        CHECK(file_contents(folder / checkpoint) == before);
        CHECK(render_small(folder / output, "--spp 2 --seed 1 --force").code == 0);
        CHECK_FALSE(is_unfinished_render(folder / checkpoint));
    }
}

TEST_CASE("A picture keeps a checkpoint beside it until it is finished", "[resume]") {
    const TempFolder folder;
    write_file(folder / "out.exr", "not ours");
    render_small(folder / "out.jpg", "--spp 8" + no_time);
    CHECK(file_contents(folder / "out.jpg").starts_with("\xFF\xD8"));
    CHECK(mentions(render_small(folder / "out.jpg", "--resume").err, "out.jpg.checkpoint.exr at 1 spp"));
    render_small(folder / "straight.jpg", "--spp 8");
    CHECK(file_contents(folder / "out.jpg") == file_contents(folder / "straight.jpg"));
    CHECK(file_contents(folder / "out.exr") == "not ours");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 3);
}

TEST_CASE("A resume names a picture's checkpoint that other outputs pass over", "[resume]") {
    const TempFolder folder;
    render_small(folder / "out.png", "--spp 2" + no_time);
    const Outcome outcome =
        render_small(folder / "out.png", "--resume --strict -o " + (folder / "out.exr").string());
    CHECK((outcome.code == 1 && mentions(outcome.err, "out.png.checkpoint.exr: not resumed")));
}

TEST_CASE("A resume with another setting is refused, and names it", "[resume]") {
    const TempFolder folder;
    const std::string out = folder / "out.exr";
    const std::string sky = render_to(folder / "sky.exr", sample_scene("box"), "--size 2x1 --spp 1");
    const std::string before =
        file_contents(render_to(out, sample_scene("box"), "--size 8x8 --spp 4" + no_time));
    for (const auto& [options, difference] : std::vector<std::pair<std::string, std::string>>{
             {"--size 8x9", "size (8x8 against 8x9)"},
             {"--size 8x8 --crop 0,0,8,7", "crop (none against 0,0,8,7)"},
             {"--size 8x8 --seed 5 --depth 2", "seed (0 against 5), max depth (none against 2)"},
             {"--size 8x8 --filter box", "filter (gaussian against box)"},
             {"--size 8x8 --transparent", "transparent (off against on)"},
             {"--size 8x8 --clamp 3", "clamp"},
             {"--size 8x8 --noise 0.5", "noise"},
             {"--size 8x8 --aov depth", "aovs (none against depth)"},
             {"--size 8x8 --studio on", "studio lights"},
             {"--size 8x8 --look-at 0,1.0000001,0", "camera look at (0,1,0 against 0,1.0000001,0)"},
             {"--size 8x8 --shard 1/2", "shard (0/1 against 1/2)"},
             {"--size 8x8 --env " + sky, "the environment"}}) {
        const Outcome outcome = run(with_options({sample_scene("box"), "-o", out, "--resume"}, options));
        CAPTURE(options, outcome.err);
        CHECK((outcome.code == 1 && mentions(outcome.err, out) && mentions(outcome.err, difference)));
        CHECK(file_contents(out) == before);
    }
}

TEST_CASE("A resume of another scene is refused, and names the part", "[resume]") {
    const TempFolder folder;
    const auto texels = [](std::uint8_t last) {
        std::vector<std::uint8_t> grey(std::size_t{200} * 200, 128);
        grey.back() = last;
        return std::make_shared<const Image>(Image{200, 200, 1, std::move(grey)});
    };
    Scene original{.textures = {ImageTexture{.path = "wood.png", .image = texels(0)}},
                   .root = {.lights = {AmbientLight{Rgb(1)}}},
                   .cameras = {{.eye = {0, 0, 3}}}};
    samples::put(original, samples::quad(V3f(0), {1, 0, 0}, {0, 1, 0}), {.base_color = {Rgb(1), 0}});
    const std::string out = folder / "out.exr";
    render_small(out, "--spp 2", saved(original, folder / "first.bmt"));

    for (const auto& [part, edit] : std::vector<std::pair<std::string, std::function<void(Scene&)>>>{
             {"the texture 'wood.png'",
              [&](Scene& s) { std::get<ImageTexture>(s.textures[0]).image = texels(1); }},
             {"the geometry", [](Scene& s) { s.meshes[0].positions[3].z = 1e-9F; }},
             {"the geometry",
              [](Scene& s) {
                  s.root.placements.push_back({0, samples::pose({0, 0, -1})});
              }},
             {"the materials", [](Scene& s) { s.materials[0].roughness.factor = 0.25F; }},
             {"the materials", [](Scene& s) { std::get<ImageTexture>(s.textures[0]).srgb = true; }},
             {"the lights", [](Scene& s) { s.root.lights[0] = AmbientLight{Rgb(2)}; }}}) {
        Scene scene = original;
        edit(scene);
        const Outcome outcome = render_small(out, "--resume --spp 4", saved(scene, folder / "edited.bmt"));
        CAPTURE(outcome.err);
        CHECK((outcome.code == 1 && outcome.err.ends_with(" in " + part + '\n')));
    }
    original.cameras.push_back({.name = "unused"});
    CHECK(render_small(out, "--resume --spp 4", saved(original, folder / "moved.bmt")).code == 0);
}

TEST_CASE("A resume leaves alone a file that it cannot read", "[resume]") {
    const TempFolder folder;
    const std::string out = folder / "out.exr";
    write_file(out, "");
    REQUIRE(render_small(out, "--resume --spp 2").code == 0);
    const std::string whole = file_contents(out);
    for (const std::string& bytes :
         {std::string("text"), whole.substr(0, 100), whole.substr(0, whole.size() - 9)}) {
        write_file(out, bytes);
        const Outcome outcome = render_small(out, "--resume --spp 4");
        CHECK((outcome.code == 1 && mentions(outcome.err, out) && file_contents(out) == bytes));
    }
}

TEST_CASE("A change in a texture without a name is told so", "[resume]") {
    const TempFolder folder;
    const auto wall = [&](std::uint8_t grey) {
        const Image image{1, 1, 1, std::vector{grey}};
        Scene scene{.textures = {ImageTexture{.image = std::make_shared<const Image>(image)}}};
        samples::put(scene, samples::quad(V3f(0), {1, 0, 0}, {0, 1, 0}), {.base_color = {Rgb(1), 0}});
        return saved(scene, folder / "wall.bmt");
    };
    render_small(folder / "out.exr", "--spp 1", wall(1));
    CHECK(render_small(folder / "out.exr", "--resume", wall(2)).err.ends_with("in the unnamed textures\n"));
}

TEST_CASE("Adaptive sampling until a time tells the samples that were taken", "[resume]") {
    const TempFolder folder;
    const Arguments arguments = with_options({saved({}, folder / "void.bmt"), "-o", folder / "out.exr"},
                                             "--size 2x2 --noise 0.1 --resume");
    const Outcome first = run(with_options(arguments, "--time 1000"));
    const auto count =
        std::to_string(static_cast<int>(read_rendering(folder / "out.exr").film.at(0, 0).count));
    CHECK(mentions(first.err, count + " spp on average and " + count + " at most"));
    CHECK(mentions(run(arguments).err, "at " + count + " spp"));
}

TEST_CASE("Two programs never write to one output", "[resume]") {
    const TempFolder folder;
    const std::string out = folder / "out.png";
    const std::string other = folder / "other.exr";
    std::filesystem::create_symlink("out.png.checkpoint.exr", folder / "link.exr");
    write_file(folder / "link.exr", "");
    {
        const RenderFiles running({out});
        CHECK(render_small(other, "--spp 1").code == 0);
        for (const Outcome& outcome : {render_small(out, "--force"), render_small(folder / "link.exr", ""),
                                       run({"develop", other, "-o", out}), run({"merge", other, "-o", out}),
                                       run({"diff", other, other, "-o", out})}) {
            CHECK((outcome.code == 1 && mentions(outcome.err, "another render is writing to it")));
        }
    }
    CHECK(render_small(out, "--spp 1").code == 0);
}

}  // namespace
}  // namespace raykiln::test

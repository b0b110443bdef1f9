// The files in tests/data/checkpoints stand for those that users keep, and may never change. Release 1.0.0
// rendered them from version_1.bmt, with the options below. If a test here fails, so do users' checkpoints.

#include <algorithm>
#include <functional>

#include "cli/run.h"
#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::test {
namespace {

const std::string stored_scene = RAYKILN_SOURCE_DIR "/tests/data/version_1.bmt";

/// Also `--spp 4 --isa portable --time 1e-9`.
const std::string unfinished_options =
    "--size 24x16 --crop 2,3,20,11 --seed 7 --depth 5 --clamp 8 --noise 0.25 --aov all --filter tent "
    "--transparent --studio on --eye 1,2,9 --look-at 0,0.5,0 --up 0,1,0.25 --fov 35 --lens-radius 0.125 "
    "--focus 8 --shard 1/3";
/// Also `--spp 2 --isa portable`, and `--shard`. Their merge with `--denoise` is denoised.exr.
const std::string shard_options = "--size 16x4 --ortho 6 --aov albedo,normal";

std::string stored_copy(const std::string& name, const TempFolder& folder) {
    std::filesystem::copy_file(RAYKILN_SOURCE_DIR "/tests/data/checkpoints/" + name, folder / name);
    return folder / name;
}

Outcome resume_stored(const std::string& path, const std::string& options) {
    return run(with_options({stored_scene, "-o", path, "--resume"}, options));
}

void change_origin(const std::string& path, const std::function<void(RenderOrigin&)>& change) {
    Rendering rendering = read_rendering(path);
    RenderOrigin origin = *rendering.origin;
    change(origin);
    rendering.origin = std::make_shared<const RenderOrigin>(origin);
    write_image(rendering, path);
}

TEST_CASE("A stored checkpoint opens whole", "[stored]") {
    const TempFolder folder;
    const Rendering stored = read_rendering(stored_copy("unfinished.exr", folder));
    CHECK((stored.unfinished_at == 1U && stored.samples == 4 && stored.shard == Shard{1, 3}));
    CHECK(stored.render_seconds > 0);
    const RenderSettings& s = stored.settings;
    CHECK((s.size == V2i(24, 16) && s.seed == 7 && s.max_depth == 5U && s.clamp == 8 && s.noise == 0.25F));
    CHECK((s.filter == PixelFilter::tent && s.transparent && s.isa == "portable"));
    CHECK(s.aovs == AovSet{Aov::albedo, Aov::normal, Aov::depth, Aov::position, Aov::object_id,
                           Aov::material_id, Aov::face_id});
    const Camera& c = s.camera;
    CHECK((c.eye == V3f(1, 2, 9) && c.look_at == V3f(0, 0.5F, 0) && c.up == V3f(0, 1, 0.25F)));
    CHECK((c.fov_degrees == 35 && !c.ortho_height && c.lens_radius == 0.125F && c.focus_distance == 8));
    CHECK((stored.origin->version == "1.0.0" && stored.origin->studio_lights));
    // Reading has held every channel against the file's hash.
    CHECK(stored.film.window() == PixelWindow{2, 3, 20, 11});
}

TEST_CASE("Scenes and options hash as they did for a stored checkpoint", "[stored]") {
    const TempFolder folder;
    const RenderOrigin stored = *read_rendering(stored_copy("unfinished.exr", folder)).origin;
    const std::string out = folder / "out.exr";
    REQUIRE(resume_stored(out, "--spp 1 " + unfinished_options).code == 0);
    const RenderOrigin fresh = *read_rendering(out).origin;
    CHECK((stored.source && fresh.source == stored.source));
    CHECK(fresh.content.whole == stored.content.whole);
    CHECK(fresh.content.parts == stored.content.parts);
}

TEST_CASE("A stored checkpoint resumes", "[stored]") {
    const TempFolder folder;
    const std::string path = stored_copy("unfinished.exr", folder);
    const Rendering stored = read_rendering(path);
    const Outcome outcome = resume_stored(path, unfinished_options);
    CAPTURE(outcome.err);
    REQUIRE(outcome.code == 0);
    CHECK(mentions(outcome.err, "Resuming"));
    CHECK(std::ranges::count(stored.film.pixels(), 1.0F, &FilmPixel::count) == 58);
    CHECK(std::ranges::equal(stored.film.pixels(), read_rendering(path).film.pixels(),
                             [](const FilmPixel& a, const FilmPixel& b) { return b.count == 4 * a.count; }));
}

TEST_CASE("Stored shards merge, and their merge resumes", "[stored]") {
    const TempFolder folder;
    const std::string out = folder / "out.exr";
    CHECK(run({"merge", stored_copy("shard_1.exr", folder), stored_copy("shard_0.exr", folder), "-o", out,
               "--strict"})
              .code == 0);
    CHECK((read_rendering(out).film == read_rendering(stored_copy("denoised.exr", folder)).film));
    CHECK(mentions(resume_stored(out, shard_options + " --spp 3").err, "at 2 spp"));
    CHECK(read_rendering(out).film.at(15, 3).count == 3);
}

TEST_CASE("A stored denoised render develops", "[stored]") {
    const TempFolder folder;
    const std::string path = stored_copy("denoised.exr", folder);
    const Rendering stored = read_rendering(path);
    // As oiiotool --dumpdata prints them.
    CHECK(stored.denoised.at(16 + 8) == Rgb(2.417412996F, 11.469031334F, 2312.450683594F));
    CHECK(stored.film.at(8, 1).mean == std::array{2.5F, 12.0F, 2100.0F, 1.0F});
    CHECK(run({"develop", path, "-o", folder / "a.png", "-o", folder / "a.exr", "--strict"}).code == 0);
    const Rendering copy = read_rendering(folder / "a.exr");
    CHECK((copy.film == stored.film && copy.denoised == stored.denoised));
    CHECK(copy.origin->source == stored.origin->source);
}

TEST_CASE("A release that reads the same file differently still resumes it", "[stored]") {
    const TempFolder folder;
    const std::string path = stored_copy("shard_0.exr", folder);
    const std::string options = shard_options + " --shard 0/2 --spp 3";
    change_origin(path, [](RenderOrigin& origin) {
        origin.version = "0.9.0";
        ++origin.content.whole;
        ++origin.content.parts.at("the materials");
    });
    CHECK(resume_stored(path, options + " --seed 1").code == 1);
    CHECK(resume_stored(path, options + " --eye 1,2,3").code == 1);
    const Outcome outcome = resume_stored(path, options);
    CHECK((outcome.code == 0 && mentions(outcome.err, "begun by raykiln 0.9.0") &&
           mentions(outcome.err, "a difference in the materials")));

    change_origin(path, [](RenderOrigin& origin) { origin.source = 1; });
    CHECK(resume_stored(path, options).code == 1);
}

TEST_CASE("A camera that release 1.0 rounded to floats still matches its options", "[stored]") {
    const TempFolder folder;
    const std::string options = "--size 4x4 --look-at 0.3,0,0 --spp 2 --eye ";
    const std::string path = render_to(folder / "out.exr", stored_scene, options + "0.1,2.2,9.7 --time 1e-9");
    Rendering old = read_rendering(path);
    old.settings.camera.eye = V3f(0.1F, 2.2F, 9.7F);
    old.settings.camera.look_at = V3f(0.3F, 0, 0);
    write_image(old, path);
    change_origin(path, [](RenderOrigin& origin) {
        origin.version = "1.0.0";
        origin.source.reset();  // As if the scene had been converted since.
    });
    CHECK(resume_stored(path, options + "0.10001,2.2,9.7").code == 1);
    CHECK(resume_stored(path, options + "0.1,2.2,9.7").code == 0);
}

TEST_CASE("Shards of different releases merge, with a warning", "[stored]") {
    const TempFolder folder;
    const std::string first = stored_copy("shard_0.exr", folder);
    change_origin(first, [](RenderOrigin& origin) { origin.version = "0.9.0"; });
    const Outcome outcome =
        run({"merge", first, stored_copy("shard_1.exr", folder), "-o", folder / "out.exr"});
    CHECK((outcome.code == 0 && mentions(outcome.err, "begun by raykiln 0.9.0")));
}

TEST_CASE("A file of a newer format is refused by name, and kept", "[stored]") {
    const TempFolder folder;
    const std::string path = stored_copy("unfinished.exr", folder);
    std::string bytes = file_contents(path);
    const std::string attribute("raykiln/formatVersion\0int\0\4\0\0\0", 30);
    bytes.at(bytes.find(attribute) + attribute.size()) = 99;
    write_file(path, bytes);
    const std::string out = folder / "out.png";
    for (const Outcome& outcome : {resume_stored(path, unfinished_options), run({"merge", path, "-o", out}),
                                   run({"develop", path, "-o", out}), run({"diff", path, path})}) {
        CAPTURE(outcome.err);
        CHECK((outcome.code == 1 && mentions(outcome.err, "written by 'raykiln 1.0.0' in format 99")));
    }
    CHECK(mentions(run({stored_scene, "-o", path}).err, "holds an unfinished render"));
    CHECK(file_contents(path) == bytes);
}

}  // namespace
}  // namespace raykiln::test

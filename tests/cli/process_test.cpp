// These tests start the real program.

#include "cli/process.h"

#include <random>

#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::test {
namespace {

/// A folder with an output from before, which a failure must leave alone.
struct EarlierOutput {
    EarlierOutput() { write_file(path, "earlier"); }

    [[nodiscard]] bool is_untouched() const {
        return file_contents(path) == "earlier" &&
               std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1;
    }

    TempFolder folder;
    std::string path = folder / "out.exr";
};

TEST_CASE("The program renders, and answers with its exit codes", "[process]") {
    const TempFolder folder;
    const Outcome outcome =
        Process({sample_scene("box"), "-o", folder / "a.exr", "--size", "16x16", "--eye", "-1,1,4"}).finish();
    CHECK(outcome.code == 0);
    CHECK(outcome.out.empty());
    CHECK(outcome.err.starts_with("Wrote "));
    CHECK(read_rendering(folder / "a.exr").settings.camera.eye == V3f(-1, 1, 4));

    render_to(folder / "b.exr", sample_scene("box"), "--size 16x16");
    CHECK(Process({"diff", folder / "a.exr", folder / "b.exr"}).finish().code == 3);
    CHECK(Process({"--no-such-option"}).finish().code == 2);
}

TEST_CASE("A bad scene is exit 1 with the file, the byte and the cause", "[process]") {
    const TempFolder folder;
    const auto bytes_of = [](const Scene& scene) {
        std::ostringstream bytes;
        Warnings warnings;
        write_bmt_version_0(scene, bytes, warnings);
        return bytes.str();
    };
    const std::string header = bytes_of({});
    const std::string camera = bytes_of({.cameras = {{.eye = {1, 2, 3}}}});
    const std::string eye = camera.substr(6, 12);
    // A mesh record: no normals, one vertex and one triangle, whose last corner is vertex 7.
    const std::string mesh = std::string("m\0\0\0\0\1\0\0\0\1", 10) + eye + std::string(11, '\0') + '\7';

    for (const auto& [bytes, place, cause] : std::vector<std::array<std::string, 3>>{
             {"", "byte 0", "empty"},
             {"GIF89a, as it happens", "byte 0", "not a"},
             {camera.substr(0, 20), "byte 18", "truncated"},
             {header + mesh, "byte 34", "vertex index 7"},
             {camera + "?", "byte 42", "unknown"},
             {camera.substr(0, 18) + eye + camera.substr(30), "byte 18", "own eye"}}) {
        const EarlierOutput earlier;
        write_file(folder / "bad.bmt", bytes);
        const Outcome outcome = Process({folder / "bad.bmt", "-o", earlier.path}).finish();
        CAPTURE(place, cause, outcome.err);
        CHECK(outcome.code == 1);
        CHECK(mentions(outcome.err, (folder / "bad.bmt").string()));
        CHECK(mentions(outcome.err, place));
        CHECK(mentions(outcome.err, cause));
        CHECK(earlier.is_untouched());
    }
}

TEST_CASE("Seven threads all work, on any number of cores, until a signal stops them and saves",
          "[process]") {
    const int signal = GENERATE(SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU);
    const TempFolder folder;
    const Process process(with_options({sample_scene("box"), "-o", folder / "out.png"},
                                       "--size 64x64 --spp 1000000 --threads 7 --quiet"));
    CHECK(process.comes_to_work_on(7));
    const Outcome outcome = process.stop(signal);
    CHECK(outcome.code == 128 + signal);
    CHECK(mentions(outcome.err, "--resume"));
    CHECK(file_contents(folder / "out.png").starts_with("\x89PNG"));
    CHECK(is_unfinished_render(folder / "out.png.checkpoint.exr"));
}

/// A render that will not end by itself, and spends much of its time on checkpoints.
Arguments endless_render(const std::string& output) {
    return with_options({sample_scene("materials"), "-o", output},
                        small_layered_image + "--spp 16000000 --resume --checkpoint 0.001 --threads 2");
}

TEST_CASE("A render that is killed at 20 random moments ends like a straight one", "[process]") {
    const TempFolder folder;
    const std::string out = folder / "out.exr";
    std::mt19937 random(1);
    for (int kill = 0; kill < 20; ++kill) {
        const std::string before = file_contents(out);
        const Process process(endless_render(out));
        CHECK(comes_to_change(out, before));
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 8000));
        REQUIRE(process.stop(SIGKILL).code == -1);
    }
    const Rendering killed = read_rendering(out);
    const float most = std::ranges::max(killed.film.pixels(), {}, &FilmPixel::count).count;
    const std::string options = small_layered_image + "--spp " + std::to_string(static_cast<int>(most) + 5);
    render_to(out, sample_scene("materials"), options + " --resume");
    CHECK((read_rendering(out).film == rendered(sample_scene("materials"), options).film));
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("A folder that vanishes, or a disk that fills, leaves the last checkpoint", "[process]") {
    const TempFolder folder;
    std::filesystem::create_directory(folder / "here");
    const Process process(endless_render(folder / "here/out.exr"));
    CHECK(comes_to_change(folder / "here/out.exr", ""));
    std::filesystem::rename(folder / "here", folder / "gone");
    const Outcome vanished = process.finish();
    CHECK((vanished.code == 1 && mentions(vanished.err, "here/out.exr: cannot write: No such file")));

    const std::string out = folder / "gone/out.exr";
    const std::string before = file_contents(out);
    const Outcome full = Process(endless_render(out), "ulimit -f 2").finish();
    CAPTURE(full.err);
    CHECK((full.code == 1 && mentions(full.err, "cannot write") &&
           mentions(full.err, "last good checkpoint is " + out)));
    CHECK(file_contents(out) == before);
    CHECK(read_rendering(out).unfinished_at.has_value());
}

TEST_CASE("A write that fails half way is exit 1", "[process]") {
    const EarlierOutput earlier;
    const Outcome outcome =
        Process({sample_scene("box"), "-o", earlier.path, "--size", "64x64", "--spp", "2"}, "ulimit -f 8")
            .finish();
    CAPTURE(outcome.err);
    CHECK(outcome.code == 1);
    CHECK(mentions(outcome.err, earlier.path));
    CHECK(earlier.is_untouched());
}

TEST_CASE("Running out of memory is a clear message", "[process][memory-cap]") {
    const EarlierOutput earlier;
    const Outcome outcome =
        Process({sample_scene("box"), "-o", earlier.path, "--size", "16000x16000", "--threads", "1"},
                "ulimit -v 3000000")
            .finish();
    CHECK(outcome.code == 1);
    CHECK(mentions(outcome.err, "out of memory"));
    CHECK(earlier.is_untouched());
}

TEST_CASE("Threads that cannot start are a clear message", "[process][memory-cap]") {
    const EarlierOutput earlier;
    // The stacks alone would take 4 GB.
    const Outcome outcome =
        Process({sample_scene("box"), "-o", earlier.path, "--threads", "1024"}, "ulimit -v 1500000").finish();
    CAPTURE(outcome.err);
    CHECK(outcome.code == 1);
    CHECK((mentions(outcome.err, "out of memory") && mentions(outcome.err, "fewer --threads")));
    CHECK(file_contents(earlier.path) == "earlier");
}

}  // namespace
}  // namespace raykiln::test

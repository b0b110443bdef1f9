#include <algorithm>
#include <random>

#include "cli/run.h"

namespace raykiln::test {
namespace {

std::string render_shard(const std::string& output, int index, int count, const std::string& options) {
    return render_to(
        output, sample_scene("materials"),
        small_layered_image + options + " --shard " + std::to_string(index) + '/' + std::to_string(count));
}

TEST_CASE("Shards merge in any order into the straight render", "[merge]") {
    std::mt19937 random(1);
    for (const auto& [count, options] : {std::pair{3, "--spp 40 --crop 3,2,33,15"}, {64, "--spp 40"}}) {
        const TempFolder folder;
        Arguments parts;
        for (int index = 0; index < count; ++index) {
            const std::string part = folder / (std::to_string(index) + ".exr");
            if (index == 1) {
                render_shard(part, index, count, options + std::string(" --time 1e-9"));
            }
            parts.push_back(render_shard(part, index, count, options + std::string(" --resume")));
        }
        std::shuffle(parts.begin(), parts.end(), random);
        parts.insert(parts.begin(), {"merge", "-o", folder / "out.exr", "-o", folder / "out.png"});
        REQUIRE(run(with_options(parts, "--exposure 1")).code == 0);

        render_to(folder / "straight.png", sample_scene("materials"),
                  small_layered_image + options + " --exposure 1 -o " + (folder / "straight.exr").string());
        CHECK((read_rendering(folder / "out.exr").film == read_rendering(folder / "straight.exr").film));
        CHECK(file_contents(folder / "out.png") == file_contents(folder / "straight.png"));
    }
}

TEST_CASE("A merge reads only the own tiles of each of many shards, and checks those", "[merge]") {
    const TempFolder folder;
    const std::string options = "--spp 2 --crop 3,2,33,15";
    Arguments merge{"merge", "-o", folder / "out.exr"};
    for (int index = 0; index < 5; ++index) {
        merge.push_back(render_shard(folder / (std::to_string(index) + ".exr"), index, 5, options));
    }
    const Film straight = rendered(sample_scene("materials"), small_layered_image + options).film;
    REQUIRE(run(merge).code == 0);
    CHECK((read_rendering(folder / "out.exr").film == straight));

    const std::string part = merge.back();
    const std::string sound = file_contents(part);
    const auto merge_with_wrong_hash = [&](const std::string& name) {
        std::string bytes = sound;
        char& digit = bytes.at(bytes.find(name) + name.size() + sizeof "\0string" + 4);
        digit = digit == '0' ? '1' : '0';
        write_file(part, bytes);
        return run(merge);
    };
    CHECK(merge_with_wrong_hash("pixelHash").code == 0);
    CHECK(mentions(merge_with_wrong_hash("shardHash").err, part + ": its pixels are not those"));
    write_file(part, sound.substr(0, sound.size() - 1));
    CHECK(mentions(run(merge).err, part + ": damaged"));
}

TEST_CASE("A merged render can be resumed", "[merge]") {
    const TempFolder folder;
    const std::string out = folder / "out.exr";
    run({"merge", render_shard(folder / "0.exr", 0, 2, "--spp 3"),
         render_shard(folder / "1.exr", 1, 2, "--spp 3"), "-o", out});
    const std::string options = small_layered_image + "--spp 9";
    CHECK(mentions(run(with_options({sample_scene("materials"), "-o", out, "--resume"}, options)).err,
                   "at 3 spp"));
    CHECK((read_rendering(out).film == rendered(sample_scene("materials"), options).film));
}

TEST_CASE("A missing, repeated, unfinished or foreign shard is named", "[merge]") {
    const TempFolder folder;
    const auto path = [&](const std::string& name) { return (folder / (name + ".exr")).string(); };
    for (const int index : {0, 1, 2}) {
        render_shard(path(std::to_string(index)), index, 3, "--spp 2");
    }
    render_shard(path("short"), 1, 3, "--spp 2 --time 1e-9");
    render_shard(path("seed"), 1, 3, "--spp 2 --seed 9");
    render_shard(path("more"), 1, 3, "--spp 3");
    render_shard(path("quarter"), 1, 4, "--spp 2");
    Rendering other_isa = read_rendering(path("1"));
    other_isa.settings.isa = "other";
    write_image(other_isa, path("isa"));
    render_to(path("scene"), sample_scene("box"), small_layered_image + "--spp 2 --shard 1/3");

    for (const auto& [names, message] : std::vector<std::pair<std::string, std::string>>{
             {"0 2", "shard 1/3 is missing"},
             {"1", "shards 0/3, 2/3 are missing"},
             {"0 1 2 1", "1.exr: shard 1/3 is repeated"},
             {"0 short 2", "short.exr: shard 1/3 is unfinished, at 1 of 2 samples"},
             {"seed 0 2", "seed.exr: from another render"},
             {"0 2 seed", "in seed (9 against 0)"},
             {"0 more 2", "in samples (3 against 2)"},
             {"0 quarter 2", "in the number of shards (4 against 3)"},
             {"0 isa 2", "in isa ('other' against"},
             {"0 scene 2", "the geometry"},
             {"0 absent 2", "absent.exr: cannot read"}}) {
        Arguments arguments{"merge", "-o", path("out")};
        std::ranges::transform(with_options({}, names), std::back_inserter(arguments), path);
        const Outcome outcome = run(arguments);
        CAPTURE(names, outcome.err);
        CHECK((outcome.code == 1 && mentions(outcome.err, message) && !std::filesystem::exists(path("out"))));
    }
    for (const auto& [output, message] : {std::pair{"1", "will not overwrite"}, {"short", "unfinished"}}) {
        CHECK(mentions(run({"merge", path("0"), path("1"), path("2"), "-o", path(output)}).err, message));
    }
    CHECK(run({sample_scene("box"), "-o", folder / "part.png", "--shard", "0/2"}).code == 2);
}

}  // namespace
}  // namespace raykiln::test

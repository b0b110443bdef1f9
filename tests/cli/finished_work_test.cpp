// Nothing finished is lost to something unfinished.

#include <set>

#include "cli/process.h"
#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::test {
namespace {

/// A folder with renders of one small scene.
class Desk {
public:
    /// The names of outputs follow "-o", and are taken to be in the folder.
    [[nodiscard]] Arguments command(const std::string& options) const {
        Arguments arguments = with_options({sample_scene("box"), "--size", "16x16"}, options);
        for (std::size_t i = 1; i < arguments.size(); ++i) {
            arguments[i] = arguments[i - 1] == "-o" ? path(arguments[i]) : arguments[i];
        }
        return arguments;
    }

    Outcome render(const std::string& options) const { return run(command(options)); }

    /// Signals a long render once it has saved to `checkpoint`.
    Outcome interrupt(const std::string& options, const std::string& checkpoint, int signal) const {
        const std::string before = bytes(checkpoint);
        const Process process(command(options + " --spp 10000000 --checkpoint 0.01 --threads 1"));
        CHECK(comes_to_change(path(checkpoint), before));
        return process.stop(signal);
    }

    [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
    [[nodiscard]] std::string bytes(const std::string& name) const { return file_contents(path(name)); }

    /// In order, with spaces between, and without the drafts of killed renders.
    [[nodiscard]] std::string names() const {
        std::set<std::string> sorted;
        for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
            sorted.insert(entry.path().filename());
        }
        std::string list;
        for (const std::string& name : sorted) {
            list += name.starts_with('.') ? "" : (list.empty() ? "" : " ") + name;
        }
        return list;
    }

private:
    TempFolder folder_;
};

const std::string cut_short = " --spp 1000 --time 1e-9";

TEST_CASE("A finished render stays until the next one is finished", "[finished work]") {
    const auto [signal, again] =
        GENERATE(table<int, std::string>({{SIGINT, " --seed 1"}, {SIGKILL, " --resume"}}));
    const std::string outputs = "-o out.exr -o out.png -o out.jpg";
    const Desk desk;
    desk.render(outputs + " --spp 8");
    const std::array before{desk.bytes("out.exr"), desk.bytes("out.png"), desk.bytes("out.jpg")};

    const Outcome stopped = desk.interrupt(outputs + again, "out.exr.checkpoint.exr", signal);
    CHECK((signal == SIGKILL || mentions(stopped.err, "saved in " + desk.path("out.exr.checkpoint.exr"))));
    CHECK_FALSE(mentions(stopped.err, "Wrote"));
    CHECK((before == std::array{desk.bytes("out.exr"), desk.bytes("out.png"), desk.bytes("out.jpg")}));
    CHECK(mentions(desk.render(outputs).err, "out.exr.checkpoint.exr: holds an unfinished render; --resume"));

    const Film saved = read_rendering(desk.path("out.exr.checkpoint.exr")).film;
    const auto samples = static_cast<int>(std::ranges::max(saved.pixels(), {}, &FilmPixel::count).count) + 1;
    const std::string options = " --spp " + std::to_string(samples) + (signal == SIGINT ? again : "");
    CHECK(mentions(desk.render(outputs + options + " --resume").err, "Resuming"));
    CHECK((read_rendering(desk.path("out.exr")).film ==
           rendered(sample_scene("box"), "--size 16x16" + options).film));
    CHECK(desk.bytes("out.png") != before[1]);
    CHECK(desk.names() == "out.exr out.jpg out.png");
}

TEST_CASE("A finished picture outlasts interruptions, and a preview does not", "[finished work]") {
    const Desk desk;
    desk.render("-o old.png --spp 8");
    const std::string finished = desk.bytes("old.png");
    std::string preview;
    for (const char* start : {" --force", " --resume"}) {
        desk.interrupt(std::string("-o old.png -o new.jpg") + start, "old.png.checkpoint.exr", SIGTERM);
        CHECK(desk.bytes("old.png") == finished);
        CHECK(std::exchange(preview, desk.bytes("new.jpg")) != desk.bytes("new.jpg"));
    }
    CHECK(desk.render("-o old.png -o new.jpg --resume --time 1e-9").code == 0);
    CHECK(desk.bytes("old.previous.png") == finished);
    CHECK(desk.names() == "new.jpg old.png old.png.checkpoint.exr old.previous.png");
}

TEST_CASE("A time limit gives the outputs, and keeps the finished ones beside them", "[finished work]") {
    const std::string limit = GENERATE(as<std::string>{}, cut_short, " --time 1e-9", cut_short + " --resume",
                                       cut_short + " --force");
    const Desk desk;
    desk.render("-o out.exr -o out.png --spp 8");
    const std::array before{desk.bytes("out.exr"), desk.bytes("out.png")};
    const Outcome outcome = desk.render("-o out.exr -o out.png --quiet" + limit);
    CAPTURE(limit, outcome.err);
    CHECK((outcome.code == 0 && mentions(outcome.err, "as " + desk.path("out.previous.exr"))));
    CHECK(read_rendering(desk.path("out.exr")).samples != 8);
    CHECK(desk.bytes("out.png") != before[1]);

    desk.render("-o out.exr -o out.png --resume --time 1e-9");
    desk.render("-o out.exr -o out.png --resume --spp 9");
    CHECK(desk.names() == "out.exr out.png out.previous.exr out.previous.png");

    const std::string second = desk.bytes("out.exr");
    desk.render("-o out.exr -o out.png" + limit);
    CHECK(desk.bytes("out.previous-2.exr") == second);
    CHECK((before == std::array{desk.bytes("out.previous.exr"), desk.bytes("out.previous.png")}));
}

TEST_CASE("A render that ends within its time keeps nothing", "[finished work]") {
    const Desk desk;
    desk.render("-o out.exr --spp 8");
    CHECK(desk.render("-o out.exr --spp 2 --time 1000 --require-spp").code == 0);
    CHECK(desk.names() == "out.exr");
}

TEST_CASE("Finished work is kept behind a link, and under the longest of names", "[finished work]") {
    const Desk desk;
    const std::string longest = std::string(251, 'n') + ".exr";
    std::filesystem::create_symlink(longest, desk.path("link.exr"));
    desk.render("-o link.exr --spp 8");
    const std::string finished = desk.bytes(longest);
    CHECK(desk.render("-o link.exr" + cut_short).code == 0);
    CHECK((std::filesystem::is_symlink(desk.path("link.exr")) && is_unfinished_render(desk.path(longest))));
    CHECK(desk.bytes(with_options({}, desk.names()).at(1)) == finished);
}

TEST_CASE("A resume leaves a finished picture, unless it asks for more samples", "[finished work]") {
    const std::string name = GENERATE("out.png", "out.jpg");
    const Desk desk;
    desk.render("--spp 100 -o " + name);
    const std::string finished = desk.bytes(name);
    for (const char* options : {"", " --spp 100", " --spp 2", " --time 1e-9"}) {
        const Outcome outcome = desk.render("--resume -o " + name + options);
        CHECK(
            (outcome.code == 0 && mentions(outcome.err, "finished picture") && desk.bytes(name) == finished));
    }
    desk.render("--resume --spp 101 -o " + name);
    const std::string better = desk.bytes(name);
    CHECK((better != finished && desk.names() == name));

    CHECK(desk.render("--resume -o new.exr -o " + name).code == 0);
    CHECK(desk.bytes("out.previous" + name.substr(3)) == better);
}

TEST_CASE("Only force puts a shard in the place of another, or of a whole render", "[finished work]") {
    const auto [first, second] = GENERATE(table<std::string, std::string>({{"--shard 0/2", "--shard 1/2"},
                                                                           {"--shard 0/2", "--shard 0/3"},
                                                                           {"--shard 0/2", ""},
                                                                           {"", "--shard 0/2"}}));
    const Desk desk;
    desk.render("-o out.exr --spp 2 " + first);
    const std::string before = desk.bytes("out.exr");
    CHECK(mentions(desk.render("-o out.exr --spp 2 " + second).err, "; --force overwrites it"));
    CHECK(desk.render("-o out.exr --spp 2 --resume " + second).code == 1);
    CHECK(desk.bytes("out.exr") == before);
    CHECK(desk.render("-o out.exr --spp 3 " + first).code == 0);
    CHECK(desk.render("-o out.exr --spp 2 --force " + second).code == 0);
}

TEST_CASE("The picture of one shard does not cost the picture of the whole", "[finished work]") {
    const Desk desk;
    desk.render("-o out.png --spp 2");
    const std::string whole = desk.bytes("out.png");
    desk.render("-o 0.exr -o out.png --spp 2 --shard 0/2");
    desk.render("-o 1.exr -o out.png --spp 2 --shard 1/2");
    CHECK(desk.bytes("out.previous.png") == whole);
    CHECK(desk.names() == "0.exr 1.exr out.png out.previous.png");
}

TEST_CASE("No command overwrites a checkpoint that it cannot read, unless forced", "[finished work]") {
    const Desk desk;
    desk.render("-o whole.exr --spp 2");
    desk.render("-o out.exr" + cut_short);
    const std::string sound = desk.bytes("out.exr");
    const auto changed = [&](const std::string& word) {
        std::string bytes = sound;
        ++bytes.at(bytes.find(word));
        return bytes;
    };
    const std::string out = desk.path("out.exr");
    const std::string whole = desk.path("whole.exr");
    for (const std::string& damaged :
         {sound.substr(0, 2), sound.substr(0, 200), sound.substr(0, 600), sound.substr(0, sound.size() - 1),
          changed("chlist"), changed("v/1"), changed("formatVersion"), std::string(sound.size(), '\0')}) {
        write_file(out, damaged);
        write_file(desk.path("a.png.checkpoint.exr"), damaged);
        for (const Outcome& outcome :
             {desk.render("-o out.exr"), desk.render("-o out.exr --resume"), desk.render("-o a.png"),
              run({"develop", whole, "-o", out}), run({"merge", whole, "-o", out}),
              run({"diff", whole, whole, "-o", out})}) {
            CAPTURE(damaged.size(), outcome.err);
            CHECK((outcome.code == 1 && desk.bytes("out.exr") == damaged &&
                   desk.bytes("a.png.checkpoint.exr") == damaged));
        }
        CHECK(desk.render("-o out.exr --spp 1 --force").code == 0);
        CHECK(desk.render("-o a.png --spp 1 --force").code == 0);
        CHECK(desk.names() == "a.png out.exr whole.exr");
    }
}

TEST_CASE("Neither develop nor diff costs a finished render", "[finished work]") {
    const Desk desk;
    desk.render("-o done.exr -o done.png --spp 2");
    desk.render("-o part.exr" + cut_short);
    const std::array before{desk.bytes("done.exr"), desk.bytes("done.png")};
    const std::string part = desk.path("part.exr");
    CHECK(run({"develop", part, "-o", desk.path("done.exr")}).code == 1);
    CHECK(run({"diff", part, part, "-o", desk.path("done.exr")}).code == 1);
    for (int time = 0; time < 2; ++time) {
        CHECK(run({"develop", part, "-o", desk.path("done.png")}).code == 0);
        CHECK(run({"diff", part, part, "-o", desk.path("where.exr")}).code == 0);
    }
    CHECK((before == std::array{desk.bytes("done.exr"), desk.bytes("done.previous.png")}));
    CHECK(desk.names() == "done.exr done.png done.previous.png part.exr where.exr");
}

TEST_CASE("One write that fails does not cost the others", "[finished work]") {
    const Desk desk;
    desk.render("-o in.exr --spp 2 --aov all");
    const std::string in = desk.path("in.exr");
    for (const Arguments& command : {Arguments{"develop", in}, {"merge", in}}) {
        Arguments arguments = command;
        arguments.insert(arguments.end(), {"-o", desk.path("a.exr"), "-o", desk.path("b.png")});
        const Outcome outcome = Process(arguments, "ulimit -f 4").finish();
        CHECK((outcome.code == 1 && mentions(outcome.err, "a.exr: cannot write")));
        CHECK(desk.names() == "b.png in.exr");
        std::filesystem::remove(desk.path("b.png"));
    }
}

TEST_CASE("Finished samples whose picture could not be written wait for a resume", "[finished work]") {
    const Desk desk;
    desk.render("-o straight.png -o samples.exr --spp 3");
    {
        RenderFiles files({desk.path("out.png")});
        std::filesystem::create_directory(desk.path("out.png"));
        CHECK_THROWS_AS(files.save(read_rendering(desk.path("samples.exr"))), Error);
        std::filesystem::remove(desk.path("out.png"));
    }
    CHECK(mentions(desk.render("-o out.png" + cut_short).err, "--resume continues it"));
    CHECK(desk.render("-o out.png --resume").code == 0);
    CHECK(desk.bytes("out.png") == desk.bytes("straight.png"));
    CHECK(desk.names() == "out.png samples.exr straight.png");
}

TEST_CASE("Outputs that would overwrite each other are refused", "[finished work]") {
    const Desk desk;
    std::filesystem::create_symlink("out.exr", desk.path("link.png"));
    CHECK(mentions(desk.render("-o out.exr -o link.png").err, "the same file as"));
    CHECK(mentions(desk.render("-o out.exr -o out.exr.checkpoint.exr").err, "it is the checkpoint of"));
    CHECK(desk.render("-o out.exr -o ./out.exr --spp 1").code == 0);
}

}  // namespace
}  // namespace raykiln::test

#pragma once

#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "program.h"
#include "raykiln/io/image_file.h"
#include "raykiln/io/scene_file.h"
#include "support/catch.h"
#include "support/temp_folder.h"

namespace raykiln::test {

using Arguments = std::vector<std::string>;

/// Options for a film with all the state that one can have.
inline const std::string small_layered_image = "--size 33x17 --aov all --noise 0.05 ";

struct Outcome {
    int code = 0;
    std::string out{};
    std::string err{};
};

/// The paths, followed by the options split at spaces.
inline Arguments with_options(Arguments arguments, const std::string& options) {
    std::istringstream words(options);
    for (std::string word; words >> word;) {
        arguments.push_back(word);
    }
    return arguments;
}

/// Runs the program in this process, which saves loading its libraries.
inline Outcome run(const Arguments& arguments, bool on_terminal = false) {
    std::ostringstream out;
    std::ostringstream err;
    const cli::ExitCode code = cli::run_program(arguments, {out, err, on_terminal});
    return {static_cast<int>(code), out.str(), err.str()};
}

inline bool mentions(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline std::string sample_scene(const std::string& name) {
    return RAYKILN_SOURCE_DIR "/scenes/" + name + ".bmt";
}

inline std::string saved(const Scene& scene, const std::filesystem::path& path) {
    write_bmt(scene, path);
    return path;
}

/// Renders to `output`, which must succeed without a warning, and returns that path.
inline std::string render_to(const std::string& output, const std::string& scene,
                             const std::string& options) {
    const Outcome outcome = run(with_options({scene, "-o", output, "--quiet", "--strict"}, options));
    INFO(outcome.err);
    REQUIRE(outcome.code == 0);
    return output;
}

inline Rendering rendered(const std::string& scene, const std::string& options) {
    const TempFolder folder;
    return read_rendering(render_to(folder / "out.exr", scene, options));
}

}  // namespace raykiln::test

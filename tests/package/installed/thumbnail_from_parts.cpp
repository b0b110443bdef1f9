// A program as the manual of release 1.0 showed it, without `Engine`. It must keep working unchanged.

#include <exception>
#include <iostream>

#include "raykiln/io/image_file.h"
#include "raykiln/io/scene_file.h"
#include "raykiln/renderer/renderer.h"
#include "raykiln/renderer/studio.h"
#include "raykiln/renderer/view.h"

using namespace raykiln;

namespace {

constexpr int side = 256;
constexpr std::uint32_t samples = 16;

Rendering render_thumbnail(Scene scene, Warnings& warnings) {
    const View view = choose_view(scene, {.size = V2i{side, side}});
    if (!has_lighting(scene)) {
        add_studio_lights(scene, view.camera);
    }
    const RenderSettings settings{.size = view.size, .camera = view.camera};
    const Renderer renderer(scene, settings, warnings);

    Rendering rendering{.film = Film({0, 0, side, side}), .settings = settings, .samples = samples};
    renderer.add_samples(rendering.film, 0, samples);
    return rendering;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        std::cerr << "usage: thumbnail SCENE OUT\n";
        return 2;
    }
    try {
        Warnings warnings;
        write_image(render_thumbnail(read_scene(argv[1], warnings), warnings), argv[2]);
        for (const std::string& warning : warnings.lines()) {
            std::cerr << "warning: " << warning << '\n';
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}

// Makes the same picture of any scene file as `render SCENE -o OUT --size 256x256 --spp 16`.

#include <exception>
#include <iostream>

#include "raykiln/engine/engine.h"

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "usage: thumbnail SCENE OUT\n";
        return 2;
    }
    raykiln::Engine(argv[1]).render(
        {.output = {.files = {argv[2]}}, .view = {.size = raykiln::V2i(256)}, .samples = 16},
        {.warning = [](const std::string& text) { std::cerr << "warning: " << text << '\n'; }});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

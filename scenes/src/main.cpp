#include <filesystem>
#include <iostream>

#include "raykiln/io/scene_file.h"
#include "samples.h"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "Usage: write_scenes FOLDER\n";
        return 2;
    }
    try {
        raykiln::Warnings warnings;
        for (const auto& [file_name, scene] : raykiln::samples::all_scenes()) {
            raykiln::write_bmt_version_0(scene, std::filesystem::path(argv[1]) / file_name, warnings);
        }
        for (const std::string& line : warnings.lines()) {
            std::cerr << "write_scenes: warning: " << line << '\n';
        }
    } catch (const std::exception& error) {
        std::cerr << "write_scenes: error: " << error.what() << '\n';
        return 1;
    }
}

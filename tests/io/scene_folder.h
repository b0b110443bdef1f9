#pragma once

// A folder of scenes and of the files that they name.

#include <algorithm>

#include "io/scene_bytes.h"
#include "support/temp_folder.h"

namespace raykiln::test {

/// An image of one texel, which `red_of` knows again.
inline std::string image_with_red(char red) { return std::string("P6 1 1 255\n") + red + "gb"; }

/// Of the first texel of the scene's first image, or 0 if it has none.
inline char red_of(const Outcome& outcome) {
    for (const Texture& texture : outcome.scene.textures) {
        if (const auto* file = std::get_if<ImageTexture>(&texture); file != nullptr && file->image) {
            return static_cast<char>(std::get<std::vector<std::uint8_t>>(file->image->texels).at(0));
        }
    }
    return 0;
}

/// A triangle of area 2.
inline std::string obj_with_library(const std::string& library) {
    return "mtllib " + library + "\nv 0 0 0\nv 2 0 0\nv 0 2 0\nvt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n";
}

inline std::string library_with_image(const std::string& image) {
    return "newmtl wood\nKd 1 1 1\nmap_Kd " + image + "\n";
}

/// One triangle, whose corners are the first 36 bytes of the buffer.
inline std::string gltf_with_buffer(const std::string& uri) {
    return R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": ")" +
           uri + "\"}]}";
}

/// For a triangle of area 2.
inline std::string triangle_buffer() {
    constexpr std::array<float, 9> corners{0, 0, 0, 2, 0, 0, 0, 2, 0};
    return {reinterpret_cast<const char*>(corners.data()), sizeof(corners)};
}

inline std::string lfs_pointer() {
    return "version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, 'a') +
           "\nsize 4718592\n";
}

class SceneFolder : public TempFolder {
public:
    void put(const std::string& name, const std::string& bytes) const {
        std::filesystem::create_directories((path() / name).parent_path());
        write_file(path() / name, bytes);
    }

    /// Makes `name` a link to `target`. Both are paths from this folder.
    void link(const std::string& name, const std::string& target) const {
        std::filesystem::create_directories((path() / name).parent_path());
        std::filesystem::create_symlink(path() / target, path() / name);
    }

    [[nodiscard]] Outcome open(const std::string& name, ReadOptions options = {}) const {
        options.option_prefix = "--";
        try {
            Warnings warnings;
            return {read_scene(path() / name, warnings, options), joined(warnings)};
        } catch (const Error& error) {
            return {.error = error.what()};
        }
    }

    /// Writes `models/chair.obj`, whose library names an image, and reads it.
    [[nodiscard]] Outcome open_with_image(const std::string& image, const ReadOptions& options = {}) const {
        put("models/chair.obj", obj_with_library("chair.mtl"));
        put("models/chair.mtl", library_with_image(image));
        return open("models/chair.obj", options);
    }

    /// Whether no output may replace the file.
    [[nodiscard]] bool is_kept(const Outcome& outcome, const std::string& name) const {
        return std::ranges::any_of(outcome.scene.files, [&](const std::filesystem::path& file) {
            std::error_code absent;
            return std::filesystem::equivalent(file, path() / name, absent);
        });
    }
};

}  // namespace raykiln::test

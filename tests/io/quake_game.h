#pragma once

#include <functional>
#include <span>
#include <string>

#include "raykiln/io/scene_file.h"
#include "support/quake_map.h"
#include "support/temp_folder.h"

namespace raykiln::test::quake {

struct Loaded {
    Scene scene{};
    /// The warnings, or the error.
    std::string messages{};

    [[nodiscard]] bool says(std::string_view part) const { return messages.find(part) != std::string::npos; }
};

/// A folder with a Quake game, `id1`, that has a palette.
class Game {
public:
    Game() { put("id1/gfx/palette.lmp", palette()); }

    void put(const std::string& name, const std::string& bytes) const {
        std::filesystem::create_directories((folder_ / name).parent_path());
        write_file(folder_ / name, bytes);
    }

    [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / name; }

    [[nodiscard]] Loaded open(const std::string& name, const ReadOptions& options = {}) const {
        return loading([&](Warnings& warnings) { return read_scene(path(name), warnings, options); });
    }

    [[nodiscard]] Loaded load(const std::string& bytes, const ReadOptions& options = {}) const {
        return loading([&](Warnings& warnings) {
            return read_scene(std::as_bytes(std::span(bytes)), path("id1/maps/room.bsp"), warnings, options);
        });
    }

private:
    static Loaded loading(const std::function<Scene(Warnings&)>& read) {
        Loaded loaded;
        try {
            Warnings warnings;
            loaded.scene = read(warnings);
            for (const std::string& line : warnings.lines()) {
                loaded.messages += line + '\n';
            }
        } catch (const Error& error) {
            loaded.messages = error.what();
        }
        return loaded;
    }

    TempFolder folder_;
};

inline int evenly_lit(const V3f& /*point*/) { return 100; }

}  // namespace raykiln::test::quake

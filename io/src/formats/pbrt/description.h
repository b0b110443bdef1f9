#pragma once

// What a scene's directives define, with the state at each of them. Names may be used before their
// definitions, so nothing is made until all is read.

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/pbrt/entity.h"

namespace raykiln::io::pbrt {

/// The name of something, where it is used.
struct Reference {
    std::string_view name{};
    Place place{};
};

/// The state that applies to a shape.
struct Look {
    /// Null for a named material, and for the default.
    const Entity* material = nullptr;
    std::optional<Reference> named_material{};
    const Entity* area_light = nullptr;
    /// An empty name is a vacuum.
    Reference inside{};
    Reference outside{};
    bool is_reversed = false;
};

struct Shape {
    Entity entity{};
    Look look{};
};

struct Instance {
    Reference object{};
    M44d transform{};
};

template <class T>
using Named = std::map<std::string_view, T>;

struct SourceFile {
    Report report;
    std::string text{};
};

/// Its names point into the main file's bytes, and into `files`.
struct Description {
    std::map<std::filesystem::path, SourceFile> files{};
    /// Stand for the names that version 3 has defined again. Each is the name, a line end and a number.
    std::deque<std::string> aliases{};
    /// Of all the files, each counted once.
    std::uint64_t bytes = 0;
    bool is_version_3 = false;

    Entity camera{.type = "perspective"};
    Reference camera_medium{};
    Entity film{.type = "rgb"};
    Entity sampler{};
    Entity integrator{.type = "volpath"};

    std::deque<Shape> shapes{};
    Named<std::deque<Shape>> objects{};
    std::deque<Instance> instances{};
    std::deque<Entity> lights{};
    /// What `Look` points to.
    std::deque<Entity> unnamed{};
    Named<Entity> materials{};
    Named<Entity> media{};
    Named<Entity> float_textures{};
    Named<Entity> spectrum_textures{};
};

/// `text` is that of the report's file. Throws `Error`.
[[nodiscard]] Description parse(std::string_view text, Report& report);

[[nodiscard]] bool is_directive(std::string_view word);

/// Fails if there is none. `kind` is a word such as "material".
template <class T>
[[nodiscard]] const T& look_up(const Named<T>& all, const Reference& reference, const char* kind) {
    const auto found = all.find(reference.name);
    if (found == all.end()) {
        reference.place.fail(std::string("the ") + kind + " " + quote(reference.name) + " is not defined");
    }
    return found->second;
}

}  // namespace raykiln::io::pbrt

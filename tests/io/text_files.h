#pragma once

// Helpers for the tests of text formats.

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "io/scene_bytes.h"
#include "raykiln/scene/bsp.h"

namespace raykiln::test {

/// `from` must occur.
inline std::string with_all(std::string text, const std::string& from, const std::string& to) {
    REQUIRE(mentions(text, from));
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

/// The text as editors and other systems save it.
inline std::vector<std::string> spellings_of(const std::string& text) {
    return {with_all(text, "\n", "\r\n"), with_all(text, "\n", "\r"), with_all(text, "\n", " \n\n\t"),
            with_all(text, " ", " \t"),   "\xEF\xBB\xBF" + text,      text.substr(0, text.size() - 1)};
}

/// An edit to a good file, and part of the message that it must bring.
struct TextFault {
    std::string from;
    std::string to;
    std::string message;
};

inline void check_faults(const std::string& text, const std::filesystem::path& path,
                         std::string Outcome::*messages, const std::vector<TextFault>& faults) {
    for (const TextFault& fault : faults) {
        const Outcome outcome = try_reading(with_all(text, fault.from, fault.to), path);
        CAPTURE(fault.to, fault.message, outcome.error, outcome.warnings);
        CHECK(mentions(outcome.*messages, fault.message));
    }
}

/// A few cuts, copies and awkward words at random places.
inline std::string mutated_text(std::string text, std::mt19937& random) {
    const std::vector<std::string> words{"0", "-1", "7", "4294967296", "1e30", "nan", "\n",
                                         " ", "\"", "#", "\\",         "/",    "-"};
    for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
        const std::size_t at = random() % text.size();
        const std::string copy = text.substr(random() % text.size(), random() % 30);
        const std::size_t cut = random() % (random() % 4 == 0 ? 40 : 2);
        text.replace(at, cut, random() % 4 == 0 ? copy : words[random() % words.size()]);
    }
    return text;
}

/// Whether all that the renderer indexes is in range.
inline bool has_sound_indices(const Scene& scene) {
    bool is_sound = true;
    for (const Mesh& mesh : scene.meshes) {
        for (const std::size_t size : {mesh.normals.size(), mesh.uvs.size(), mesh.colors.size()}) {
            is_sound &= size == 0 || size == mesh.positions.size();
        }
        is_sound &= mesh.materials.size() == mesh.triangles.size();
        for (std::size_t i = 0; is_sound && i < mesh.triangles.size(); ++i) {
            is_sound &= mesh.materials[i] < scene.materials.size();
            for (const std::uint32_t vertex : mesh.triangles[i]) {
                is_sound &= vertex < mesh.positions.size() && std::isfinite(mesh.positions[vertex].length2());
            }
        }
    }
    return is_sound;
}

/// Each mutation must give an error that names the file, or a sound scene; and both must happen.
inline void check_mutations(const std::string& text, const std::filesystem::path& path, int count) {
    std::mt19937 random(1);
    int refused = 0;
    for (int i = 0; i < count; ++i) {
        const std::string bytes = mutated_text(text, random);
        const Outcome outcome = try_reading(bytes, path);
        if (outcome.scene.bsp) {
            check_bsp(*outcome.scene.bsp);
        }
        refused += outcome.error.empty() ? 0 : 1;
        if (outcome.error.empty() ? !has_sound_indices(outcome.scene)
                                  : !mentions(outcome.error, path.string())) {
            FAIL(outcome.error << "\n" << bytes);
        }
    }
    CHECK((refused > 0 && refused < count));
}

/// An uncompressed Targa file of RGBA texels, from the top row.
inline std::string targa_file(std::uint32_t width, const std::vector<std::array<std::uint32_t, 4>>& texels) {
    std::string bytes = u16(0) + u8(2) + std::string(9, '\0') + u8(width) + u8(0) +
                        u8(static_cast<std::uint32_t>(texels.size()) / width) + u8(0) + u8(32) + u8(0x28);
    for (const auto& [r, g, b, a] : texels) {
        bytes += u8(b) + u8(g) + u8(r) + u8(a);
    }
    return bytes;
}

}  // namespace raykiln::test

#pragma once

// Scene files for tests, spelled byte by byte without the project's writer.

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "raykiln/io/scene_file.h"
#include "support/catch.h"

namespace raykiln::test {

inline std::string u8(std::uint32_t value) { return {static_cast<char>(value & 0xFF)}; }
inline std::string u16(std::uint32_t value) { return u8(value >> 8) + u8(value); }
inline std::string u32(std::uint32_t value) { return u16(value >> 16) + u16(value); }

inline std::string floats(const std::vector<float>& values) {
    std::string bytes;
    for (const float value : values) {
        bytes += u32(std::bit_cast<std::uint32_t>(value));
    }
    return bytes;
}

inline std::string sized(const std::string& data) {
    return u32(static_cast<std::uint32_t>(data.size())) + data;
}
inline std::string bmt_file(const std::string& records) { return "BMT" + u8(0) + records; }
inline std::string material_record(std::uint32_t id, const std::string& data) {
    return "b" + u32(id) + sized(data);
}
inline std::string triangle_record() { return "p" + u8(0) + u16(3) + floats({0, 0, 0, 1, 0, 0, 0, 1, 0}); }
inline std::string moved_by(float x, float y, float z) {
    return floats({1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z});
}

inline std::string camera_record(const V3f& eye, const V3f& at, float fov = 40, float aspect = 1,
                                 float lens = 0) {
    return "c" + u8(0) + floats({eye.x, eye.y, eye.z, at.x, at.y, at.z, fov, aspect, lens});
}

/// Every kind of record, light, material and procedural texture. Each string leaves a whole file.
inline std::vector<std::string> records_of_every_kind() {
    const std::string red = "c" + floats({1, 0, 0});
    const std::string blue = "c" + floats({0, 0, 1});
    const auto number = [](float value) { return "f" + floats({value}); };
    return {
        camera_record({0, 1, 5}, {0, 1, 0}, 30, 2, 0.25F),
        "l" + u16(1) + floats({1, 2, 3}),
        "l" + u16(2) + floats({1, 2, 3, 0, -2, 0}),
        "l" + u16(3) + floats({1, 2, 3, 4, 5, 6}),
        "l" + u16(4) + floats({1, 2, 3, 4, 5, 6, 0, 0, -1, 20, 60}),
        "l" + u16(5) + floats({1, 2, 3, 1, -1, 0, 0.5F}),
        material_record(0, u16(1) + "C" + u16(1) + red + blue + "u" + floats({2, 3})),
        material_record(1, u16(2) + red + number(0.08F)),
        material_record(2, u16(4) + red + "c" + floats({0.04F, 0.08F, 0.16F}) + "F" + u16(2) + number(0.25F) +
                               number(0.75F)),
        material_record(3, u16(256) + blue + number(0.1F) + number(0.2F) + "c" + floats({3, 4, 5}) +
                               number(0.6F) + number(1.7F) + number(0.8F)),
        triangle_record(),
        "B" + u32(1),
        "p" + u8(0) + u16(5) + floats({0, 0, 0, 2, 0, 0, 2, 2, 0, 1, 1, 0, 0, 2, 0}),
        "p" + u8(1) + u16(3) + floats({0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 2, 0, 1, 0, 0, 0, 3}),
        "p" + u8(2) + u16(3) + floats({0, 0, 0, 0.1F, 0.2F, 1, 0, 0, 0.3F, 0.4F, 0, 1, 0, 0.5F, 0.6F}),
        "m" + u8(3) + u32(3) + u32(1) +
            floats({0, 0, 7, 0, 0, 1, 0, 0, 1, 0, 7, 0, 1, 1, 1, 0, 0, 1, 7, 1, 0, 1, 0, 1}) + u32(2) +
            u32(0) + u32(1),
        "i" + u32(0) + moved_by(10, 0, 0) + triangle_record() + "i" + u32(1) + moved_by(0, 20, 0) + "B" +
            u32(2) + triangle_record() + "l" + u16(3) + floats({1, 1, 1, 0, 0, 1}) + "i" + u32(1) + "i" +
            u32(0),
        "I" + u32(1) + floats({0, -1, 0, 0, -2, 0, 0, 0, 0, 0, 1, 30}),
    };
}

inline std::string bmt_of_every_kind() {
    std::string records;
    for (const std::string& record : records_of_every_kind()) {
        records += record;
    }
    return bmt_file(records);
}

/// What came of reading a file.
struct Outcome {
    Scene scene{};
    /// One a line.
    std::string warnings{};
    std::string error{};
};

inline std::string joined(const Warnings& warnings) {
    std::string text;
    for (const std::string& line : warnings.lines()) {
        text += line + "\n";
    }
    return text;
}

inline Outcome try_reading(const std::string& bytes, const std::filesystem::path& path = "a.bmt") {
    try {
        Warnings warnings;
        return {read_scene(std::as_bytes(std::span(bytes)), path, warnings), joined(warnings)};
    } catch (const Error& error) {
        return {.error = error.what()};
    }
}

/// For a file that must give neither an error nor a warning.
inline void require_clean(const Outcome& outcome) {
    CAPTURE(outcome.error, outcome.warnings);
    REQUIRE((outcome.error.empty() && outcome.warnings.empty()));
}

inline bool mentions(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

}  // namespace raykiln::test

#include "raykiln/io/scene_file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <new>
#include <system_error>

#include "mesh/repair.h"
#include "quake/files/game_files.h"
#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/origin.h"
#include "report.h"
#include "scene_formats.h"

namespace raykiln {
namespace {

/// `expected_size` is 0 for a pipe.
std::string read_to_end(std::istream& stream, std::uintmax_t expected_size, const io::Report& report) {
    std::string bytes;
    std::array<char, 1 << 16> block{};
    while (stream.read(block.data(), block.size()) || stream.gcount() > 0) {
        bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
        if (bytes.size() == block.size()) {
            io::check_has_reader(bytes, expected_size, report);  // Spares reading a huge foreign file.
            bytes.reserve(expected_size);
        }
    }
    if (stream.bad()) {
        report.fail_at(bytes.size(), "reading failed");
    }
    return bytes;
}

std::string read_scene_bytes(io::Report& report) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(report.path(), error);
    if (is_directory(status)) {
        report.fail("cannot read: it is a folder");
    }
    if (is_character_file(status) || is_block_file(status)) {
        report.fail("cannot read: it is a device");
    }
    std::ifstream stream(report.path(), std::ios::binary);
    if (!stream) {
        const std::string cause = std::generic_category().message(errno);
        if (std::optional<std::string> map = io::quake::read_packed_map(report.path(), report)) {
            return std::move(*map);
        }
        report.fail("cannot read: " + cause);
    }
    const std::uintmax_t size = std::filesystem::file_size(report.path(), error);
    return read_to_end(stream, error ? 0 : size, report);
}

/// Has `read(report)` read the scene, and makes that fit to render.
template <class Read>
Scene read_sound_scene(const std::filesystem::path& path, Warnings& warnings, Read read) {
    io::Report report(path, warnings);
    try {
        Scene scene = read(report);
        for (Mesh& mesh : scene.meshes) {
            io::repair_mesh(mesh, report);
        }
        try {
            check_scene(scene);
        } catch (const Error& error) {
            report.fail(error.what());
        }
        drop_negligible_remainders(scene);
        scene.files = {path};
        scene.files.insert(scene.files.end(), report.named_files().begin(), report.named_files().end());
        return scene;
    } catch (const std::bad_alloc&) {
        report.fail("out of memory while reading it or a file that it names");
    }
}

}  // namespace

Scene read_scene(const std::filesystem::path& path, Warnings& warnings, const ReadOptions& options) {
    return read_sound_scene(path, warnings, [&](io::Report& report) {
        return io::read_any_format(read_scene_bytes(report), report, options);
    });
}

Scene read_scene(std::span<const std::byte> bytes, const std::filesystem::path& path, Warnings& warnings,
                 const ReadOptions& options) {
    return read_sound_scene(path, warnings, [&](io::Report& report) {
        return io::read_any_format({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, report,
                                   options);
    });
}

}  // namespace raykiln

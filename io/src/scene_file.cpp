#include "raykiln/io/scene_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "bmt/reader.h"
#include "bmt/writer.h"
#include "byte_reader.h"
#include "gltf/reader.h"
#include "mesh/repair.h"
#include "output_file.h"
#include "ply/reader.h"
#include "raykiln/scene/placement.h"
#include "report.h"
#include "text.h"

namespace raykiln {
namespace {

struct SceneFormat {
    /// Also the extension.
    std::string_view name;
    bool (*recognises)(std::string_view bytes);
    Scene (*read)(std::string_view bytes, io::Report& report, const ReadOptions& options);
};

template <Scene (*read)(std::string_view, io::Report&)>
Scene without_options(std::string_view bytes, io::Report& report, const ReadOptions& /*options*/) {
    return read(bytes, report);
}

constexpr std::array scene_formats{
    SceneFormat{"bmt", io::bmt::recognises, without_options<io::bmt::read>},
    SceneFormat{"gltf", io::gltf::recognises, without_options<io::gltf::read>},
    SceneFormat{"ply", io::ply::recognises, without_options<io::ply::read>},
};

const SceneFormat& choose_format(std::string_view bytes, const io::Report& report) {
    if (bytes.empty()) {
        report.fail_at(0, "the file is empty");
    }
    for (const SceneFormat& format : scene_formats) {
        if (format.recognises(bytes)) {
            return format;
        }
    }
    const std::string extension = io::lower_case(report.path().extension().string());
    std::string names;
    for (const SceneFormat& format : scene_formats) {
        if (extension == fmt::format(".{}", format.name)) {
            return format;
        }
        names += fmt::format("{}.{}", names.empty() ? "" : ", ", format.name);
    }
    report.fail_at(0, fmt::format("not a scene in a supported format ({})", names));
}

/// Placements can add up to more than can be rendered, although each one is sound.
void check_placed_scene(const Scene& scene, const io::Report& report) {
    try {
        const Box3d bounds = placed_bounds(scene);
        if (!bounds.isEmpty() && !(io::is_within_range(bounds.min) && io::is_within_range(bounds.max))) {
            throw Error(
                fmt::format("instances reach beyond the limit of {} on coordinates", io::max_coordinate));
        }
        static_cast<void>(place_lights(scene));
    } catch (const Error& error) {
        report.fail(error.what());
    }
}

Scene parse_scene(std::string_view bytes, io::Report& report, const ReadOptions& options) {
    const SceneFormat& format = choose_format(bytes, report);
    Scene scene;
    try {
        scene = format.read(bytes, report, options);
    } catch (const io::FormatError& error) {
        report.fail_at(error.offset(), error.what());
    }
    scene.format = format.name;
    for (Mesh& mesh : scene.meshes) {
        io::repair_mesh(mesh, report);
    }
    if (!scene.groups.empty()) {
        check_placed_scene(scene, report);
    }
    return scene;
}

Scene parse_stream(std::istream& stream, std::size_t expected_size, io::Report& report,
                   const ReadOptions& options) {
    std::string bytes;
    std::array<char, 1 << 16> block{};
    while (stream.read(block.data(), block.size()) || stream.gcount() > 0) {
        bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
        if (bytes.size() == block.size()) {
            choose_format(bytes, report);  // Refuses a huge foreign file without reading it all.
            bytes.reserve(expected_size);
        }
    }
    if (stream.bad()) {
        report.fail_at(bytes.size(), "reading failed");
    }
    return parse_scene(bytes, report, options);
}

}  // namespace

Scene read_scene(const std::filesystem::path& path, Warnings& warnings, const ReadOptions& options) {
    io::Report report(path, warnings);
    std::error_code error;
    if (std::filesystem::is_directory(path, error)) {
        report.fail("cannot read: it is a folder");
    }
    std::ifstream stream(path, std::ios::binary);
    if (!stream) {
        report.fail("cannot read: " + std::generic_category().message(errno));
    }
    const std::uintmax_t size = std::filesystem::file_size(path, error);  // A pipe has none.
    return parse_stream(stream, error ? 0 : size, report, options);
}

Scene read_scene(std::span<const std::byte> bytes, const std::filesystem::path& path, Warnings& warnings,
                 const ReadOptions& options) {
    io::Report report(path, warnings);
    return parse_scene({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, report, options);
}

Scene read_scene(std::istream& stream, const std::filesystem::path& path, Warnings& warnings,
                 const ReadOptions& options) {
    io::Report report(path, warnings);
    return parse_stream(stream, 0, report, options);
}

void write_bmt(const Scene& scene, std::ostream& stream, Warnings& warnings) {
    io::Report report("BMT output", warnings);
    io::bmt::write(scene, stream, report);
    if (!stream.flush()) {
        report.fail("cannot write to the stream");
    }
}

void write_bmt(const Scene& scene, const std::filesystem::path& path, Warnings& warnings) {
    io::Report report(path, warnings);
    io::replace_file(path, [&](std::ostream& stream) { io::bmt::write(scene, stream, report); });
    io::bmt::warn_of_absent_images(scene, report);
}

}  // namespace raykiln

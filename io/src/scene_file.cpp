#include "raykiln/io/scene_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "assimp/reader.h"
#include "bmt/extension_writer.h"
#include "bmt/reader.h"
#include "bmt/writer.h"
#include "byte_reader.h"
#include "gltf/reader.h"
#include "mesh/repair.h"
#include "mindrender/reader.h"
#include "obj/reader.h"
#include "output_file.h"
#include "ply/reader.h"
#include "quake/files/game_files.h"
#include "quake/reader.h"
#include "raykiln/scene/internal/check.h"
#include "report.h"
#include "text.h"
#include "text_lines.h"
#include "viewbsp/reader.h"

namespace raykiln {
namespace {

struct SceneFormat {
    /// Empty for a reader of several formats, which names the one that it finds.
    std::string_view name;
    bool (*recognises)(std::string_view bytes);
    Scene (*read)(std::string_view bytes, io::Report& report, const ReadOptions& options);
    /// Separated by blanks. They decide when no format recognises the content.
    std::string_view extensions = name;
};

template <Scene (*read)(std::string_view, io::Report&)>
Scene without_options(std::string_view bytes, io::Report& report, const ReadOptions& /*options*/) {
    return read(bytes, report);
}

constexpr std::array scene_formats{
    SceneFormat{"bmt", io::bmt::recognises, without_options<io::bmt::read>},
    SceneFormat{"gltf", io::gltf::recognises, without_options<io::gltf::read>, "gltf glb"},
    SceneFormat{"ply", io::ply::recognises, without_options<io::ply::read>},
    SceneFormat{"quake", io::quake::recognises, io::quake::read, "bsp pak"},
    SceneFormat{"aod", io::viewbsp::recognises_aod, without_options<io::viewbsp::read>},
    SceneFormat{"viewbsp", io::viewbsp::recognises_bsp, without_options<io::viewbsp::read>, ""},
    SceneFormat{"mindrender", io::mindrender::recognises, without_options<io::mindrender::read>, ""},
    SceneFormat{"", io::assimp::recognises, without_options<io::assimp::read>, io::assimp::extensions},
    SceneFormat{"obj", io::obj::recognises, without_options<io::obj::read>},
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
        constexpr int most_named = 3;
        int count = 0;
        for (std::string_view rest = format.extensions; !rest.empty();) {
            const std::string known = fmt::format(".{}", io::take_word(rest));
            if (extension == known) {
                return format;
            }
            names += ++count <= most_named ? known + ", " : "";
        }
    }
    report.fail_at(0, fmt::format("not a scene in a supported format ({}and others)", names));
}

Scene parse_scene(std::string_view bytes, io::Report& report, const ReadOptions& options) {
    const SceneFormat& format = choose_format(bytes, report);
    Scene scene;
    try {
        scene = format.read(bytes, report, options);
    } catch (const io::FormatError& error) {
        report.fail_at(error.offset(), error.what());
    }
    if (scene.format.empty()) {
        scene.format = format.name;
    }
    if (format.read != io::quake::read && (options.lighting || !options.palette.empty())) {
        report.warn("--lighting and --palette are ignored, since this is not a Quake or Half-Life map");
    }
    for (Mesh& mesh : scene.meshes) {
        io::repair_mesh(mesh, report);
    }
    try {
        check_scene(scene);
    } catch (const Error& error) {
        report.fail(error.what());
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

constexpr const char* stream_name = "BMT output";

void check_writable(const Scene& scene, const std::filesystem::path& name) {
    try {
        check_scene(scene);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: cannot write the scene: {}", name.string(), error.what()));
    }
}

void write_version_1(const Scene& scene, std::ostream& stream) {
    io::bmt::write_whole(scene, [&](std::string_view bytes) { stream << bytes; });
}

void finish_stream(std::ostream& stream) {
    if (!stream.flush()) {
        throw Error(fmt::format("{}: cannot write to the stream", stream_name));
    }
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
        const std::string cause = std::generic_category().message(errno);
        if (const std::optional<std::string> map = io::quake::read_packed_map(path, report)) {
            return parse_scene(*map, report, options);
        }
        report.fail("cannot read: " + cause);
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

void write_bmt(const Scene& scene, std::ostream& stream) {
    check_writable(scene, stream_name);
    write_version_1(scene, stream);
    finish_stream(stream);
}

void write_bmt(const Scene& scene, const std::filesystem::path& path) {
    check_writable(scene, path);
    io::replace_file(path, [&](std::ostream& stream) { write_version_1(scene, stream); });
}

void check_bmt_output(const std::filesystem::path& path) {
    if (io::lower_case(path.extension().string()) != ".bmt") {
        throw Error(path.string() + ": cannot write: the name must end in .bmt");
    }
    io::check_replaceable(path);
}

void write_bmt_version_0(const Scene& scene, std::ostream& stream, Warnings& warnings) {
    check_writable(scene, stream_name);
    io::Report report(stream_name, warnings);
    io::bmt::write(scene, stream, report);
    finish_stream(stream);
}

void write_bmt_version_0(const Scene& scene, const std::filesystem::path& path, Warnings& warnings) {
    check_writable(scene, path);
    io::Report report(path, warnings);
    io::replace_file(path, [&](std::ostream& stream) { io::bmt::write(scene, stream, report); });
    io::bmt::warn_of_absent_images(scene, report);
}

}  // namespace raykiln

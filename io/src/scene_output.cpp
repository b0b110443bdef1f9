#include "raykiln/io/internal/scene_output.h"

#include <fmt/format.h>

#include <ostream>

#include "files/output_file.h"
#include "formats/bmt/extension_writer.h"
#include "formats/bmt/writer.h"
#include "raykiln/io/scene_file.h"
#include "raykiln/scene/internal/check.h"
#include "report.h"
#include "text/lower_case.h"

namespace raykiln {
namespace {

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

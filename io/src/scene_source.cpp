#include "scene_source.h"

#include <fmt/format.h>

#include <array>
#include <system_error>

#include "byte_reader.h"
#include "files/file_names.h"
#include "files/git_lfs.h"
#include "files/gzip.h"
#include "files/input_file.h"
#include "files/scene_files.h"
#include "formats/quake/files/game_files.h"
#include "scene_formats.h"
#include "text/text_lines.h"
#include "zipped_scene.h"

namespace raykiln::io {
namespace {

constexpr std::size_t signature_block_size = 1 << 16;

void refuse_other_archives(std::string_view bytes, const Report& report) {
    using namespace std::string_view_literals;
    struct Signature {
        std::string_view kind;
        std::size_t offset;
        std::string_view bytes;
    };
    constexpr std::array signatures{
        Signature{"RAR", 0, "Rar!\x1a\x07"},    Signature{"7z", 0, "7z\xbc\xaf\x27\x1c"},
        Signature{"xz", 0, "\3757zXZ\0"sv},     Signature{"bzip2", 4, "1AY&SY"},
        Signature{"tar", 257, "ustar\00000"sv}, Signature{"tar", 257, "ustar  \0"sv}};
    for (const Signature& signature : signatures) {
        if (bytes_at(bytes, signature.offset).starts_with(signature.bytes)) {
            report.fail(fmt::format("it is a {} archive, and only zip and gzip are read, so unpack it first",
                                    signature.kind));
        }
    }
}

/// Reads the rest only if the start may be a scene's, which spares reading a huge foreign file.
std::string read_file_or_pipe(const Report& report) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(report.path(), error);
    if (is_directory(status)) {
        report.fail("cannot read: it is a folder");
    }
    if (is_character_file(status) || is_block_file(status)) {
        report.fail("cannot read: it is a device");
    }
    DiskFile file(report.path());
    std::string bytes;
    file.read(bytes, signature_block_size);
    if (bytes.size() == signature_block_size) {
        const std::uint64_t size = is_regular_file(status) ? size_of_file(report) : 0;
        if (!is_gzip(bytes) && !is_zip(bytes)) {
            refuse_other_archives(bytes, report);
            check_has_reader(bytes, size, report.unpacked());
        }
        bytes.reserve(size);
        file.read(bytes);
    }
    return bytes;
}

/// `buffer` holds the result, if that differs from `bytes`. Some web servers gzip a gzipped file again.
std::string_view without_gzip_layers(std::string_view bytes, std::string& buffer, const Report& report) {
    constexpr int most_layers = 4;
    for (int layers = 0; is_gzip(bytes); ++layers) {
        if (layers == most_layers) {
            report.fail(fmt::format("it is gzipped more than the limit of {} times over", most_layers));
        }
        buffer = gunzip(bytes, report);
        bytes = buffer;
    }
    return bytes;
}

Scene read_plain_contents(std::string_view bytes, const Report& file_report, const ReadOptions& options) {
    Report report = file_report.unpacked();
    refuse_lfs_pointer(bytes, report);
    refuse_other_archives(bytes, report);
    return read_any_format(bytes, report, options);
}

/// Whether a zip archive is itself a file of some scene format. 3MF is a package of the Open Packaging
/// Conventions.
bool is_zipped_format(std::string_view bytes, const Report& report) {
    return is_one_of(extension_of(report.unpacked().path().native()), {"3mf", "amf", "ifczip", "zae"}) ||
           ZipArchive(bytes, report).find("_rels/.rels") != nullptr;
}

/// `wanted` is a file or a folder within the archive, or empty for all of it.
Scene read_from_zip(std::string_view bytes, const Report& zip_report, const std::filesystem::path& wanted,
                    const ReadOptions& options) {
    SceneFiles& files = zip_report.files();
    files.enter(std::make_unique<ZipTree>(bytes, zip_report));
    Report report = zip_report.about(find_zipped_scene(wanted, zip_report));
    const std::optional<std::string> packed_map = quake::read_packed_map(report);
    const std::string contents = packed_map ? *packed_map : read_whole_file(report);
    std::string buffer;
    return read_plain_contents(without_gzip_layers(contents, buffer, report), report, options);
}

}  // namespace

Scene read_scene_at_path(Report& report, const ReadOptions& options) {
    SceneFiles& files = report.files();
    if (const std::filesystem::path holder = files.tree().file_above(report.path()); !holder.empty()) {
        files.record(holder);
        const Report holder_report = report.about(holder);
        const std::string start = read_file_part(holder_report, 0, signature_block_size);
        refuse_lfs_pointer(start, holder_report);
        if (is_zip(start)) {
            return read_from_zip(read_whole_file(holder_report), holder_report,
                                 report.path().lexically_relative(holder), options);
        }
    }
    const std::optional<std::string> packed_map = quake::read_packed_map(report);
    return packed_map ? read_scene_in_bytes(*packed_map, report, options)
                      : read_scene_in_bytes(read_file_or_pipe(report), report, options);
}

Scene read_scene_in_bytes(std::string_view bytes, Report& report, const ReadOptions& options) {
    report.files().unpack_limit()->add_input(bytes.size());
    std::string buffer;
    bytes = without_gzip_layers(bytes, buffer, report);
    return is_zip(bytes) && !is_zipped_format(bytes, report) ? read_from_zip(bytes, report, {}, options)
                                                             : read_plain_contents(bytes, report, options);
}

}  // namespace raykiln::io

#include "files/input_file.h"

#include "files/file_names.h"
#include "files/git_lfs.h"
#include "files/gzip.h"
#include "files/scene_files.h"

namespace raykiln::io {

std::string read_whole_file(const Report& report) {
    SceneFiles& files = report.files();
    std::string bytes = files.tree().read(report.path(), 0, UINT64_MAX);
    refuse_lfs_pointer(bytes, report);
    if (files.archive() == nullptr) {
        files.unpack_limit()->add_input(bytes.size());
    }
    // A binary buffer may start like a gzip file by chance, so the name must agree.
    if (is_gzip(bytes) && extension_of(report.path().native()) == "gz") {
        return gunzip(bytes, report);
    }
    return bytes;
}

std::uint64_t size_of_file(const Report& report) { return report.files().tree().size(report.path()); }

std::string read_file_part(const Report& report, std::uint64_t offset, std::uint64_t size) {
    return report.files().tree().read(report.path(), offset, size);
}

}  // namespace raykiln::io

#include "files/zip_archive.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <zip.h>

#include <array>
#include <new>

#include "files/file_names.h"
#include "files/scene_files.h"

namespace raykiln::io {
namespace {

std::string describe_zip_error(zip_error_t* error) {
    switch (zip_error_code_zip(error)) {
        case ZIP_ER_MEMORY:
            throw std::bad_alloc();
        case ZIP_ER_NOZIP:
#ifdef ZIP_ER_TRUNCATED_ZIP  // Newer versions of libzip tell the two apart.
        case ZIP_ER_TRUNCATED_ZIP:
#endif
            return "its directory is missing, as after a download that broke off";
        case ZIP_ER_NOPASSWD:
        case ZIP_ER_ENCRNOTSUPP:
            return "it is encrypted, so unpack the archive with its password first";
        case ZIP_ER_COMPNOTSUPP:
            return "its method of compression is not supported, so unpack the archive first";
        default:
            return fmt::format("it is damaged ({})", zip_error_strerror(error));
    }
}

zip* open_zip(std::string_view bytes, const Report& report) {
    zip_error_t error;
    zip_error_init(&error);
    const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> cleanup(&error, zip_error_fini);
    zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
    zip* const archive = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
    if (archive == nullptr) {
        zip_source_free(source);
        report.fail("cannot read the zip archive: " + describe_zip_error(&error));
    }
    return archive;
}

bool is_link_entry(zip* archive, std::uint64_t index) {
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    return zip_file_get_external_attributes(archive, index, 0, &system, &attributes) == 0 &&
           system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
}

}  // namespace

bool is_zip(std::string_view bytes) {
    // A file's header, or the end of an archive without files.
    return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

ZipArchive::ZipArchive(std::string_view bytes, const Report& report)
    : path_(report.path()),
      limit_(report.files().unpack_limit()),
      archive_(open_zip(bytes, report), zip_discard) {
    const auto count = static_cast<std::uint64_t>(zip_get_num_entries(archive_.get(), 0));
    for (std::uint64_t index = 0; index < count; ++index) {
        zip_stat_t status;
        if (zip_stat_index(archive_.get(), index, ZIP_FL_ENC_RAW, &status) != 0) {
            continue;
        }
        const std::string_view name = status.name;
        if (!name.ends_with('/') && !name.ends_with('\\') && !is_link_entry(archive_.get(), index)) {
            entries_.push_back({path_in_archive(name), status.size, index});
            position_of_name_.try_emplace(entries_.back().name, entries_.size() - 1);
        }
    }
    for (std::size_t position = 0; position < entries_.size(); ++position) {
        for (const std::string& reading : folded_readings(entries_[position].name)) {
            position_of_name_.try_emplace(reading, position);
        }
    }
}

const ZipArchive::Entry* ZipArchive::find(std::string_view name) const {
    const std::string path = path_in_archive(name);
    for (const std::string& key : {path, folded_name(path)}) {
        if (const auto found = position_of_name_.find(key); found != position_of_name_.end()) {
            return &entries_[found->second];
        }
    }
    return nullptr;
}

std::string ZipArchive::read(const Entry& entry) const {
    const std::filesystem::path path = path_ / entry.name;
    limit_->take(entry.size, path);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive_.get(), entry.index, 0), zip_fclose);
    if (!file) {
        fail_on_file(path, "cannot unpack: " + describe_zip_error(zip_get_error(archive_.get())));
    }
    std::string contents;
    contents.reserve(entry.size);
    std::array<char, 1 << 16> block{};
    // Only the read that finds the end checks the CRC.
    while (const zip_int64_t size = zip_fread(file.get(), block.data(), block.size())) {
        if (size < 0) {
            fail_on_file(path, "cannot unpack: " + describe_zip_error(zip_file_get_error(file.get())));
        }
        if (contents.size() + size > entry.size) {
            fail_on_file(
                path, fmt::format("cannot unpack: it holds more than the {} bytes that the archive declares",
                                  entry.size));
        }
        contents.append(block.data(), size);
    }
    return contents;
}

}  // namespace raykiln::io

#include "formats/quake/files/pak.h"

#include <utility>

#include "files/file_names.h"
#include "files/input_file.h"
#include "formats/quake/files/bytes.h"
#include "formats/quake/limits.h"
#include "text/lower_case.h"

namespace raykiln::io::quake {
namespace {

constexpr std::size_t pak_header_size = 12;
constexpr std::size_t pak_name_size = 56;
constexpr std::size_t pak_entry_size = pak_name_size + 8;

std::string pak_key(std::string_view name) { return lower_case(path_in_archive(name)); }

PakEntry read_pak_range(ByteReader& reader, std::uint64_t file_size, const std::string& subject) {
    const std::size_t place = reader.offset();
    const PakEntry range{reader.read<std::uint32_t>(), reader.read<std::uint32_t>()};
    if (std::uint64_t{range.offset} + range.size > file_size) {
        throw FormatError(place, "truncated: " + subject + " lies beyond the end of the archive");
    }
    return range;
}

PakEntry locate_directory(std::string_view header, std::uint64_t file_size) {
    if (!is_pak(header)) {
        throw FormatError(0, "not a PAK archive");
    }
    ByteReader reader = little_endian(header);
    reader.take(4);
    const PakEntry range = read_pak_range(reader, file_size, "the directory");
    if (range.size / pak_entry_size > pak_entry_limit.most) {
        throw FormatError(range.offset, pak_entry_limit.excess());
    }
    return range;
}

PakDirectory parse_directory(std::string_view bytes, std::size_t offset, std::uint64_t file_size) {
    ByteReader reader(bytes, std::endian::little, offset);
    reader.expect("an entry of the directory");
    PakDirectory directory;
    std::uint64_t total_size = 0;
    while (reader.remaining() > 0) {
        const std::string name(until_nul(reader.take(pak_name_size)));
        const PakEntry entry = read_pak_range(reader, file_size, quote(name));
        total_size += entry.size;
        if (total_size > file_size + shared_byte_limit.most) {
            throw FormatError(reader.offset() - pak_entry_size, shared_byte_limit.excess());
        }
        directory.try_emplace(pak_key(name), entry);
    }
    return directory;
}

}  // namespace

bool is_pak(std::string_view bytes) { return bytes.starts_with("PACK"); }

PakDirectory parse_pak(std::string_view bytes) {
    const PakEntry range = locate_directory(bytes, bytes.size());
    return parse_directory(bytes.substr(range.offset, range.size), range.offset, bytes.size());
}

PakFile::PakFile(Report report) : report_(std::move(report)) {
    const std::uint64_t size = size_of_file(report_);
    const PakEntry range = locate_directory(read_file_part(report_, 0, pak_header_size), size);
    directory_ = parse_directory(read_file_part(report_, range.offset, range.size), range.offset, size);
}

std::optional<std::string> PakFile::read(const std::string& name) const {
    const auto found = name.size() > pak_name_size ? directory_.end() : directory_.find(pak_key(name));
    if (found == directory_.end()) {
        return std::nullopt;
    }
    return read_file_part(report_, found->second.offset, found->second.size);
}

}  // namespace raykiln::io::quake

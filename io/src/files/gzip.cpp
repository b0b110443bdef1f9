#include "files/gzip.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>
#include <new>

#include "byte_reader.h"
#include "files/scene_files.h"

namespace raykiln::io {
namespace {

/// Gives `sink` the contents block by block. A file may have several members, one after another (RFC 1952,
/// section 2.2).
template <class Sink>
void inflate_members(std::string_view bytes, const Report& report, Sink sink) {
    constexpr int with_gzip_header = 16;
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + with_gzip_header) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
    std::array<char, 1 << 16> block{};
    for (std::size_t offset = 0;;) {
        const auto offered = static_cast<uInt>(std::min<std::size_t>(bytes.size() - offset, UINT_MAX));
        stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data() + offset));
        stream.avail_in = offered;
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = block.size();
        const int status = inflate(&stream, Z_NO_FLUSH);
        offset += offered - stream.avail_in;
        if (status == Z_MEM_ERROR) {
            throw std::bad_alloc();
        }
        if (status == Z_BUF_ERROR) {
            report.fail_at(offset, "truncated: the gzip data breaks off");
        }
        if (status != Z_OK && status != Z_STREAM_END) {
            report.fail_at(offset, fmt::format("the gzip data is damaged ({})",
                                               stream.msg != nullptr ? stream.msg : zError(status)));
        }
        sink(std::string_view(block.data(), block.size() - stream.avail_out));
        if (status == Z_STREAM_END) {
            if (bytes.find_first_not_of('\0', offset) == std::string_view::npos) {
                return;
            }
            inflateReset(&stream);
        }
    }
}

/// The last four bytes give the size of the last member, modulo 2^32.
std::uint64_t gzip_size_hint(std::string_view bytes) {
    constexpr std::size_t size = sizeof(std::uint32_t);
    return bytes.size() < size
               ? 0
               : ByteReader(bytes.substr(bytes.size() - size), std::endian::little).read<std::uint32_t>();
}

}  // namespace

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b\x08"); }

std::string gunzip(std::string_view bytes, const Report& report) {
    // The true size shows only at the end. A file that grows suspiciously is measured first, and unpacked
    // again if it is within the limit, so that a bomb takes no memory.
    UnpackLimit& limit = *report.files().unpack_limit();
    const std::uint64_t usual_size = UnpackLimit::ratio * bytes.size();
    std::string contents;
    contents.reserve(std::min(gzip_size_hint(bytes), usual_size));
    std::uint64_t size = 0;
    inflate_members(bytes, report, [&](std::string_view block) {
        size += block.size();
        if (size <= usual_size) {
            contents += block;
        } else {
            // Only now is the hint believed, since that of a file that broke off is garbage.
            limit.check(std::max(size, gzip_size_hint(bytes)), report.path());
        }
    });
    limit.take(size, report.path());
    if (size > usual_size) {
        contents.clear();
        contents.reserve(size);
        inflate_members(bytes, report, [&](std::string_view block) { contents += block; });
    }
    return contents;
}

}  // namespace raykiln::io

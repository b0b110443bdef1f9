#include "formats/gltf/container.h"

#include <fmt/format.h>

#include "byte_reader.h"
#include "formats/gltf/reader.h"
#include "text/syntax_errors.h"

namespace raykiln::io::gltf {
namespace {

constexpr std::string_view glb_magic = "glTF";

bool is_json_object(std::string_view bytes) {
    const std::size_t start = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    return start != std::string_view::npos && bytes[start] == '{';
}

/// KHR_binary_glTF, after the version. The body runs to the end of the file.
Chunks split_glb_version_1(ByteReader& in) {
    in.take(sizeof(std::uint32_t));  // The file's length.
    const auto size = in.read<std::uint32_t>();
    if (in.read<std::uint32_t>() != 0) {
        throw FormatError(in.offset() - sizeof(std::uint32_t), "the content is not JSON");
    }
    in.expect("the JSON");
    return {in.take(size), in.take(in.remaining())};
}

/// glTF 2.0, section 4.4.
Chunks split_glb(std::string_view bytes) {
    ByteReader in(bytes, std::endian::little);
    if (in.take(glb_magic.size()) != glb_magic) {
        throw FormatError(0, with_encoding_advice("not a glTF file: it starts with neither 'glTF' nor '{'"));
    }
    const auto version = in.read<std::uint32_t>();
    if (version == 1) {
        return split_glb_version_1(in);
    }
    if (version != 2) {
        throw FormatError(glb_magic.size(),
                          fmt::format("glTF version {} is not supported, only versions 1 and 2", version));
    }
    const auto length = in.read<std::uint32_t>();
    if (length > bytes.size()) {
        throw FormatError(bytes.size(), fmt::format("truncated: the header promises {} bytes", length));
    }
    in.expect("a chunk");
    Chunks chunks;
    for (bool is_first = true; is_first || in.offset() < length; is_first = false) {
        const auto size = in.read<std::uint32_t>();
        const std::string_view type = in.take(4);
        if (is_first && type != "JSON") {
            throw FormatError(in.offset() - type.size(), "the first chunk is not JSON");
        }
        const std::string_view data = in.take(size);
        if (is_first) {
            chunks.json = data;
        } else if (type == std::string_view("BIN\0", 4) && !chunks.binary) {
            chunks.binary = data;
        }
    }
    return chunks;
}

}  // namespace

bool recognises(std::string_view bytes) { return bytes.starts_with(glb_magic) || is_json_object(bytes); }

Chunks split_container(std::string_view bytes) {
    return is_json_object(bytes) ? Chunks{bytes} : split_glb(bytes);
}

}  // namespace raykiln::io::gltf

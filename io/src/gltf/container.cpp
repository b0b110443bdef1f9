#include "gltf/container.h"

#include <fmt/core.h>

#include "byte_reader.h"
#include "gltf/reader.h"
#include "syntax_errors.h"

namespace raykiln::io::gltf {
namespace {

constexpr std::string_view glb_magic = "glTF";

bool is_json_object(std::string_view bytes) {
    const std::size_t start = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    return start != std::string_view::npos && bytes[start] == '{';
}

/// glTF 2.0, section 4.4.
Chunks split_glb(std::string_view bytes) {
    ByteReader in(bytes, std::endian::little);
    if (in.take(glb_magic.size()) != glb_magic) {
        throw FormatError(0, with_encoding_advice("not a glTF file: it starts with neither 'glTF' nor '{'"));
    }
    if (const auto version = in.read<std::uint32_t>(); version != 2) {
        throw FormatError(glb_magic.size(),
                          fmt::format("glTF version {} is not supported, only version 2", version));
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

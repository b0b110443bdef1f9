#include "formats/quake/parse/miptex.h"

#include <fmt/format.h>

#include "formats/quake/files/bytes.h"
#include "formats/quake/files/palette.h"

namespace raykiln::io::quake {
namespace {

constexpr std::size_t miptex_header_size = 40;
constexpr std::uint32_t max_texture_side = 16384;

}  // namespace

void MiptexReader::read(std::size_t offset, BspTexture& texture) {
    const std::string_view miptex = bytes_at(bytes_, offset);
    ByteReader header = little_endian(miptex);
    header.require(miptex_header_size);
    texture.name = until_nul(header.take(16));
    const auto width = header.read<std::uint32_t>();
    const auto height = header.read<std::uint32_t>();
    std::array<std::size_t, 4> starts{};
    for (std::size_t& start : starts) {
        start = header.read<std::uint32_t>();
    }
    texture.source = starts[0] == 0 ? BspTextureSource::external : BspTextureSource::embedded;
    if (std::max(width, height) > max_texture_side) {
        throw FormatError(
            offset, fmt::format("{} x {} is over the limit of {} a side", width, height, max_texture_side));
    }
    texture.width = width;
    texture.height = height;
    if (starts[0] == offset + miptex_header_size) {  // Some tools count from the start of the lump.
        for (std::size_t& start : starts) {
            start -= offset;
        }
    }
    if (texture.source == BspTextureSource::embedded) {
        read_texels(miptex, starts, texture);
    }
}

void MiptexReader::read_texels(std::string_view miptex, const std::array<std::size_t, 4>& starts,
                               BspTexture& texture) {
    const auto size_of = [&](std::size_t level) {
        return std::size_t{texture.width >> level} * (texture.height >> level);
    };
    if (size_of(0) == 0 || bytes_at(miptex, starts[0]).size() < size_of(0)) {
        throw FormatError(0, fmt::format("it lacks its {} x {} texels", texture.width, texture.height));
    }
    if (has_palettes_) {
        const std::string_view palette = bytes_at(bytes_at(miptex, starts[3]), size_of(3));
        ByteReader reader = little_endian(palette);
        reader.expect("its palette");
        const std::size_t count = std::min<std::size_t>(reader.read<std::uint16_t>(), 256);
        const std::string_view colors = reader.take(3 * count);
        texture.palette.assign(colors.begin(), colors.end());
        texture.palette.resize(palette_bytes);
    }
    texels_.use(size_of(0));
    for (std::size_t level = 0; level < starts.size() && starts[level] != 0; ++level) {
        const std::string_view mip = bytes_at(miptex, starts[level], size_of(level));
        if (mip.size() < size_of(level)) {
            break;
        }
        texture.mips.emplace_back(mip.begin(), mip.end());
    }
}

}  // namespace raykiln::io::quake

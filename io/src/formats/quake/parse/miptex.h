#pragma once

#include <array>
#include <string_view>

#include "formats/quake/limits.h"
#include "raykiln/scene/bsp.h"

namespace raykiln::io::quake {

/// Decodes the textures of one lump or file.
class MiptexReader {
public:
    /// `place` names the bytes in an error. All arguments must outlive this.
    MiptexReader(std::string_view bytes, bool has_palettes, std::string_view place, const Report& report)
        : bytes_(bytes),
          has_palettes_(has_palettes),
          texels_(bytes.size(), shared_texel_limit, place, report) {}

    /// Throws `FormatError`, after filling in as much as is sound.
    void read(std::size_t offset, BspTexture& texture);

private:
    void read_texels(std::string_view miptex, const std::array<std::size_t, 4>& starts, BspTexture& texture);

    std::string_view bytes_;
    bool has_palettes_;
    SharedData texels_;
};

}  // namespace raykiln::io::quake

#pragma once

#include <array>
#include <string_view>

#include "raykiln/scene/bsp.h"

namespace raykiln::io::quake {

/// Decodes the textures of one lump or file.
class MiptexReader {
public:
    /// Entries may share their texels, but not so often that they take far more memory than the file.
    MiptexReader(std::string_view bytes, bool has_palettes)
        : bytes_(bytes), has_palettes_(has_palettes), texels_left_(4 * bytes.size()) {}

    /// Throws `FormatError`, after filling in as much as is sound.
    void read(std::size_t offset, BspTexture& texture);

private:
    void read_texels(std::string_view miptex, const std::array<std::size_t, 4>& starts, BspTexture& texture);

    std::string_view bytes_;
    bool has_palettes_;
    std::size_t texels_left_;
};

}  // namespace raykiln::io::quake

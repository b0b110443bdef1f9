#pragma once

#include <OpenImageIO/filesystem.h>

#include <cstdint>
#include <optional>

namespace raykiln::io {

struct DeclaredSize {
    std::int64_t width = 0;
    std::int64_t height = 0;
};

/// What the header of a PNG, JPEG, GIF or BMP file says; none for any other. OpenImageIO 2.4 cannot be asked,
/// since it unpacks the last three as it opens them, however large they are.
[[nodiscard]] std::optional<DeclaredSize> declared_size(OIIO::Filesystem::IOProxy& file);

}  // namespace raykiln::io

#pragma once

// Images to compare with, whichever program wrote them.

#include <filesystem>

#include "raykiln/io/image_file.h"

namespace raykiln {

enum class ImageKind {
    /// An EXR of raykiln's, with its variance.
    rendering,
    /// Any other EXR.
    linear,
    /// A PNG. Its values are the stored ones, from 0 to 1.
    picture
};

struct AnyImage {
    /// Of the other kinds, it holds only the size, the film's means, and whether there is transparency.
    Rendering rendering;
    ImageKind kind = ImageKind::rendering;
};

/// Throws `Error`.
[[nodiscard]] AnyImage read_any_image(const std::filesystem::path& path);

/// The image as it would be read back from a PNG, written without exposure.
[[nodiscard]] AnyImage as_picture(AnyImage image);

}  // namespace raykiln

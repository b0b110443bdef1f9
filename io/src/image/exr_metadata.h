#pragma once

// The attributes of a rendering's EXR file. docs/exr.md lists them; they are a promise.

#include <OpenImageIO/imageio.h>

#include <string>
#include <string_view>
#include <vector>

#include "raykiln/io/image_file.h"

namespace raykiln::io {

/// What the `software` attribute holds in a new file.
extern const std::string_view this_software;

void store_metadata(const Rendering& rendering, OIIO::ImageSpec& spec);

/// Everything but the pixels: the film is empty. Throws `Error`, without the file's name.
[[nodiscard]] Rendering load_metadata(const OIIO::ImageSpec& spec);

/// Holds for any version of the format.
[[nodiscard]] bool is_unfinished(const OIIO::ImageSpec& spec);

struct Setting {
    std::string name;
    /// Differs whenever the setting does.
    std::string value;
};

/// In words, the stored settings that decide pixels. The list has the same names for every rendering.
[[nodiscard]] std::vector<Setting> describe_settings(const Rendering& rendering);

}  // namespace raykiln::io

#pragma once

#include <map>
#include <optional>
#include <string>

#include "files/named_files.h"
#include "formats/fbx/document.h"
#include "image/material_maps.h"

namespace raykiln::io::fbx {

struct FileTexture {
    MaterialMap map{};
    /// The name of its texture coordinates.
    std::string_view uv_set{};
};

/// The images of a file's textures, embedded or not.
class Textures {
public:
    /// Notes every file that the document names.
    explicit Textures(Document& document);

    /// For a texture, or for a stack or a shader network of them. Null, with a warning, if it has no image.
    [[nodiscard]] const FileTexture* find(const Object& texture);

private:
    [[nodiscard]] const Object* first_with_image(const Object& texture);
    [[nodiscard]] TextureSource source_of(const Object& texture);
    [[nodiscard]] std::string_view content_of(const Object& video);

    Document& document_;
    NamedFiles files_;
    /// An image is embedded once, however many objects name its file.
    std::map<std::string_view, const Object*> video_of_file_;
    std::map<const Object*, std::string> decoded_of_video_;
    std::map<const Object*, std::optional<FileTexture>> textures_;
};

}  // namespace raykiln::io::fbx

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "files/named_files.h"
#include "formats/viewbsp/document.h"
#include "image/texture_files.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io::viewbsp {

/// Adds to a scene the materials and textures of a document's faces, each distinct one once.
class Materials {
public:
    Materials(const Document& document, Scene& scene, Report& report);

    /// The texture that a face names. Null if it names none or, with a warning, one that is not defined.
    [[nodiscard]] const TextureRecord* texture_of(const FaceProperties& face);

    /// An index into `Scene::materials`. `texture` is null for a face that is left untextured.
    [[nodiscard]] std::uint32_t material_of(const FaceProperties& face, const TextureRecord* texture);

private:
    [[nodiscard]] std::string file_name(std::string_view rest_of_line);
    [[nodiscard]] std::string read_palette();
    [[nodiscard]] std::optional<Rgb> color_of(const FaceProperties& face);
    [[nodiscard]] std::uint32_t texture_index(const TextureRecord& texture);

    const Document& document_;
    Scene& scene_;
    Report& report_;
    NamedFiles named_files_;
    TextureFiles texture_files_;
    /// Read when first needed. Empty if that failed.
    std::optional<std::string> palette_;
    std::map<std::string_view, const TextureRecord*> texture_of_name_;
    std::map<const TextureRecord*, std::uint32_t> index_of_texture_;
    std::map<std::pair<std::array<float, 12>, std::uint32_t>, std::uint32_t> index_of_material_;
};

}  // namespace raykiln::io::viewbsp

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "files/named_files.h"
#include "formats/x3d/document.h"
#include "image/material_maps.h"

namespace raykiln::io::x3d {

/// The first of a node's URLs that leads to a file, or else its first. All are noted as the scene's files.
[[nodiscard]] std::string choose_url(const Node& node, NamedFiles& files);

/// The same text for nodes that have the same type and values.
[[nodiscard]] std::string signature_of(const Node* node);

/// Turns Appearance nodes into materials. Files repeat them for every shape, so equal ones become one.
class Appearances {
public:
    struct Look {
        std::uint32_t material = 0;
        bool is_textured = false;
        /// Null if there is none.
        const Node* texture_transform = nullptr;
    };

    Appearances(NamedFiles& files, Report& report) : files_(files), report_(report) {}

    /// `appearance` may be null. The colours of a geometry take the place of the material's.
    [[nodiscard]] Look look_of(const Node* appearance, bool has_colors);

    /// To a scene that has no materials yet.
    void add_to(Scene& scene) const { add_mapped_materials(materials_, scene, report_); }

private:
    [[nodiscard]] Look read(const Node* appearance, bool has_colors);

    NamedFiles& files_;
    Report& report_;
    std::vector<MappedMaterial> materials_;
    std::map<std::string, std::uint32_t> material_of_signature_;
    std::map<std::pair<const Node*, bool>, Look> looks_;
};

void transform_uvs(Mesh& mesh, const Node& texture_transform);

}  // namespace raykiln::io::x3d

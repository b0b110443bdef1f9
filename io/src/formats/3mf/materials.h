#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/3mf/package.h"
#include "image/material_maps.h"

namespace raykiln::io::threemf {

/// The linear colour of "#RRGGBB" or "#RRGGBBAA".
[[nodiscard]] std::optional<Rgba> color_of_hex(std::string_view text);

/// The materials that the parts of one package ask for, each made once.
class MaterialTable {
public:
    MaterialTable(const ZipArchive& package, Report& report) : package_(package), report_(report) {}

    /// For a surface of which the file says nothing.
    [[nodiscard]] std::uint32_t plain();
    /// Of one colour. A name and a colour that recur give the same material.
    [[nodiscard]] std::uint32_t colored(const std::string& name, const Rgba& color);
    /// `base` as a metal or a glossy dielectric.
    [[nodiscard]] std::uint32_t with_finish(std::uint32_t base, float metallic, float roughness);
    /// For a <texture2d> element. Plain, with a warning, if the package lacks its image.
    [[nodiscard]] std::uint32_t textured(pugi::xml_node texture);

    [[nodiscard]] const MappedMaterial& operator[](std::uint32_t material) const {
        return materials_[material];
    }

    /// To a scene that has no materials yet.
    void add_to(Scene& scene) const;

private:
    [[nodiscard]] std::uint32_t add_once(const std::string& key, const MappedMaterial& material);

    const ZipArchive& package_;
    Report& report_;
    std::vector<MappedMaterial> materials_;
    std::map<std::string, std::uint32_t> material_of_key_;
    std::map<const ZipArchive::Entry*, std::string> image_files_;
};

}  // namespace raykiln::io::threemf

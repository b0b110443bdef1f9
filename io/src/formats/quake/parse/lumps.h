#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string_view>

#include "formats/quake/files/bytes.h"
#include "report.h"

namespace raykiln::io::quake {

enum class Variant { bsp29, psb2, bsp2, bsp30 };

/// In the order of the file's directory.
enum class Lump {
    entities,
    planes,
    textures,
    vertices,
    visibility,
    nodes,
    texinfo,
    faces,
    lighting,
    clipnodes,
    leaves,
    leaf_faces,
    edges,
    face_edges,
    models
};

/// Whether the bytes start like a map of Quake or of any of its descendants, supported or not.
[[nodiscard]] bool is_map(std::string_view bytes);

/// The parts of a map file, which must outlive this.
class Lumps {
public:
    /// Refuses the maps of other games by name. A lump that lies outside the file is an error, unless the map
    /// can be drawn without it.
    Lumps(std::string_view file, Report& report);

    [[nodiscard]] Variant variant() const { return variant_; }
    [[nodiscard]] std::string_view operator[](Lump lump) const {
        return lumps_[static_cast<std::size_t>(lump)];
    }
    /// A BSPX lump; empty if there is none.
    [[nodiscard]] std::string_view extension(std::string_view name) const;

    /// Fails unless the lump is a whole number of records.
    [[nodiscard]] std::size_t count(Lump lump, std::size_t record_size) const;
    [[noreturn]] void fail(Lump lump, std::string_view cause) const;

private:
    void read_extensions(std::string_view file, std::size_t end_of_lumps);

    Report& report_;
    Variant variant_;
    std::array<std::string_view, 15> lumps_{};
    std::map<std::string_view, std::string_view> extensions_;
};

}  // namespace raykiln::io::quake

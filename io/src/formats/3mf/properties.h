#pragma once

// The looks that triangles and their corners pick from numbered groups: the base materials of the core
// specification, and the groups of the Materials and Properties Extension.

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "formats/3mf/materials.h"
#include "formats/3mf/package.h"

namespace raykiln::io::threemf {

struct Property {
    /// A triangle takes that of its first corner.
    std::uint32_t material = 0;
    /// These two vary across a triangle.
    std::optional<Rgba> color{};
    std::optional<V2f> uv{};
};

/// By their resource ids, which hold within one part.
using PropertyGroups = std::map<std::uint32_t, std::vector<Property>>;

[[nodiscard]] PropertyGroups read_property_groups(const XmlPart& part, MaterialTable& materials,
                                                  Report& report);

/// Null, with a warning, if there is no such group or entry.
[[nodiscard]] const Property* find_property(const PropertyGroups& groups, std::uint32_t group,
                                            std::uint32_t index, Report& report);

}  // namespace raykiln::io::threemf

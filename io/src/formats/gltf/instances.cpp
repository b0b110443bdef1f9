#include "formats/gltf/instances.h"

#include <fmt/format.h>

namespace raykiln::io::gltf {

std::size_t Instances::count(const Document& document, int node) {
    const auto& [translations, rotations, scales] = document.model().nodes[node].instancing;
    for (const int accessor : {translations, rotations, scales}) {
        if (accessor >= 0) {
            return document.model().accessors[accessor].count;
        }
    }
    return 1;
}

Instances::Instances(const Document& document, int node) : size_(count(document, node)) {
    const auto attribute = [&](int accessor, std::string_view name,
                               int components) -> std::optional<Accessor> {
        if (accessor < 0) {
            return std::nullopt;
        }
        Accessor values(document, accessor);
        if (values.components() != components || values.size() != size_) {
            document.fail("nodes", node,
                          fmt::format("its {} does not have {} numbers for each instance", name, components));
        }
        return values;
    };
    const Node::Instancing& source = document.model().nodes[node].instancing;
    translations_ = attribute(source.translations, "TRANSLATION", 3);
    rotations_ = attribute(source.rotations, "ROTATION", 4);
    scales_ = attribute(source.scales, "SCALE", 3);
}

M44d Instances::node_from_instance(std::size_t i) const {
    return composed(translations_ ? xyz(translations_->vector(i)) : V3f(0),
                    rotations_ ? rotations_->vector(i) : V4f(0), scales_ ? xyz(scales_->vector(i)) : V3f(1));
}

}  // namespace raykiln::io::gltf

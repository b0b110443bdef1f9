#include "formats/fbx/nodes.h"

#include <algorithm>
#include <array>
#include <numbers>

namespace raykiln::io::fbx {
namespace {

M44d translation_by(const V3d& offset) { return M44d().setTranslation(offset); }
M44d scaling_by(const V3d& factors) { return M44d().setScale(factors); }

/// Turns about each of the fixed axes, in the order of their letters.
M44d euler_rotation(const V3d& degrees, std::string_view order = "xyz") {
    M44d rotation;
    for (const char letter : order) {
        V3d axis(0);
        axis[letter - 'x'] = 1;
        rotation *= M44d().setAxisAngle(axis, degrees.dot(axis) * std::numbers::pi / 180);
    }
    return rotation;
}

M44d local_rotation(const Properties& properties) {
    const V3d degrees = properties.vector("Lcl Rotation", V3d(0));
    if (!properties.flag("RotationActive", true) || properties.flag("RotationSpaceForLimitOnly", false)) {
        return euler_rotation(degrees);
    }
    constexpr auto orders = std::to_array<std::string_view>({"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"});
    const double order = properties.number("RotationOrder", 0);
    return euler_rotation(properties.vector("PostRotation", V3d(0))).transposed() *
           euler_rotation(degrees,
                          orders[order >= 0 && order < orders.size() ? static_cast<std::size_t>(order) : 0]) *
           euler_rotation(properties.vector("PreRotation", V3d(0)));
}

/// A node is scaled about one pivot and then turned about another. This is where its origin ends up.
V3d local_translation(const Properties& properties, const V3d& scale, const M44d& rotation) {
    const auto get = [&](std::string_view name) { return properties.vector(name, V3d(0)); };
    const V3d scaled = get("ScalingPivot") * (V3d(1) - scale) + get("ScalingOffset");
    return (scaled - get("RotationPivot")) * rotation + get("RotationPivot") + get("RotationOffset") +
           get("Lcl Translation");
}

M44d geometric_transform(const Properties& properties) {
    return scaling_by(properties.vector("GeometricScaling", V3d(1))) *
           euler_rotation(properties.vector("GeometricRotation", V3d(0))) *
           translation_by(properties.vector("GeometricTranslation", V3d(0)));
}

/// A node's transform with its scale kept apart, since children can inherit that in three ways.
struct NodeFrame {
    M44d world_from_unscaled{};
    V3d own_scale{1};
    /// What it took over from its ancestors along its own axes.
    V3d inherited_scale{1};

    [[nodiscard]] V3d scale() const { return own_scale * inherited_scale; }
    [[nodiscard]] M44d world_from_node() const { return scaling_by(scale()) * world_from_unscaled; }
};

NodeFrame child_frame(const NodeFrame& parent, const Properties& properties) {
    constexpr double along_own_axes = 0;        // "RrSs", which never shears.
    constexpr double as_matrices_do = 1;        // "RSrs".
    constexpr double without_parent_scale = 2;  // "Rrs", Maya's segment scale compensation.
    const V3d scale = properties.vector("Lcl Scaling", V3d(1));
    const M44d rotation = local_rotation(properties);
    const V3d translation = local_translation(properties, scale, rotation);
    const double inheritance = properties.number("InheritType", as_matrices_do);
    if (inheritance != along_own_axes && inheritance != without_parent_scale) {
        return {rotation * translation_by(translation) * parent.world_from_node(), scale};
    }
    return {rotation * translation_by(translation * parent.scale()) * parent.world_from_unscaled, scale,
            inheritance == along_own_axes ? parent.scale() : parent.inherited_scale};
}

struct NodeVisit {
    const Object* model = nullptr;
    NodeFrame parent{};
    bool is_parent_hidden = false;
    /// In a coarser level of detail.
    bool is_spare = false;
};

}  // namespace

Nodes::Nodes(Document& document) {
    std::vector<NodeVisit> pending;
    const auto visit_children = [&](const NodeVisit& visit) {
        const std::vector<const Object*> children = document.attached(*visit.model, "Model");
        for (std::size_t i = children.size(); i-- > 0;) {
            const bool is_coarser = visit.model->subtype == "LodGroup" && i > 0;
            pending.push_back(
                {children[i], visit.parent, visit.is_parent_hidden, visit.is_spare || is_coarser});
        }
    };
    visit_children({&document.root()});
    while (!pending.empty()) {
        const NodeVisit visit = pending.back();
        pending.pop_back();
        if (!index_of_model_.try_emplace(visit.model, nodes_.size()).second) {
            document.report().warn("placed a node that has several parents under only the first");
            continue;
        }
        const Properties& properties = visit.model->properties;
        const NodeFrame frame = child_frame(visit.parent, properties);
        // In Blender an object is hidden alone, whatever its files say.
        const bool inherits = !document.blender() && properties.flag("Visibility Inheritance", true);
        const bool is_hidden = !properties.flag("Visibility", true) || (inherits && visit.is_parent_hidden);
        nodes_.push_back({visit.model, frame.world_from_node(), geometric_transform(properties),
                          !is_hidden && !visit.is_spare && properties.flag("Show", true)});
        visit_children({visit.model, frame, is_hidden, visit.is_spare});
    }
    const auto strays = std::ranges::count_if(document.objects(), [&](const Object& object) {
        return object.type() == "Model" && object.subtype == "Mesh" && find(&object) == nullptr;
    });
    document.report().warn("dropped a mesh whose node is not connected to the scene",
                           static_cast<std::size_t>(strays));
}

const Node* Nodes::find(const Object* model) const {
    const auto found = index_of_model_.find(model);
    return found != index_of_model_.end() ? &nodes_[found->second] : nullptr;
}

}  // namespace raykiln::io::fbx

#include "formats/3mf/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/3mf/mesh.h"
#include "mesh/placements.h"

namespace raykiln::io::threemf {
namespace {

constexpr std::size_t max_component_depth = 256;

const ZipArchive::Entry& root_part(const ZipArchive& package, const Report& report) {
    std::string uri = "3D/3dmodel.model";
    if (const auto* const entry = package.find("_rels/.rels")) {
        const XmlPart relationships(package, *entry, report);
        const pugi::xml_node start = relationships.root().find_child(
            [](pugi::xml_node link) { return attribute_of(link, "Type").ends_with("/3dmodel"); });
        uri = start.empty() ? uri : attribute_of(start, "Target");
    }
    const ZipArchive::Entry* const entry = find_part(package, uri);
    if (entry == nullptr) {
        report.fail("the model " + quote(uri) + " is missing from the package");
    }
    return *entry;
}

double millimetres_of_unit(std::string_view unit) {
    static const std::map<std::string_view, double> units{
        {"micron", 0.001}, {"centimeter", 10}, {"inch", 25.4}, {"foot", 304.8}, {"meter", 1000}};
    const auto found = units.find(unit);
    return found != units.end() ? found->second : 1;
}

/// A part that defines objects. The Production Extension lets a package have several.
struct ModelPart {
    ModelPart(const ZipArchive& package, const ZipArchive::Entry& entry, MaterialTable& materials,
              Report& report)
        : xml(package, entry, report),
          properties(read_property_groups(xml, materials, report)),
          millimetres(millimetres_of_unit(attribute_of(xml.root(), "unit"))) {
        for (const pugi::xml_node object : children_named(child_named(xml.root(), "resources"), "object")) {
            if (!objects.try_emplace(xml.index(object, "id"), object).second) {
                xml.fail(object, "two objects have the same id");
            }
        }
    }

    XmlPart xml;
    PropertyGroups properties;
    /// In one of its units.
    double millimetres;
    std::map<std::uint32_t, pugi::xml_node> objects{};
};

M44d transform_of(const XmlPart& part, pugi::xml_node element) {
    const std::vector<double> m = part.numbers(element, "transform");
    if (m.empty()) {
        return {};
    }
    if (m.size() != 12) {
        part.fail(element, fmt::format("a transform has {} numbers in place of 12", m.size()));
    }
    return {m[0], m[1], m[2], 0, m[3], m[4], m[5], 0, m[6], m[7], m[8], 0, m[9], m[10], m[11], 1};
}

class PackageReader {
public:
    PackageReader(std::string_view bytes, Report& report)
        : report_(report),
          package_(bytes, report),
          materials_(package_, report),
          slicer_(read_slicer_settings(package_, report)),
          root_(model_part(root_part(package_, report))) {}

    Scene read() && {
        for (const pugi::xml_node item : children_named(child_named(root_.xml.root(), "build"), "item")) {
            place(root_, item, {}, scene_.root);
        }
        if (scene_.root.placements.empty()) {
            const bool is_sliced = std::ranges::any_of(
                package_.entries(), [](const auto& entry) { return entry.name.ends_with(".gcode"); });
            report_.fail(is_sliced ? "the file has no faces to render: it is a sliced plate, with only G-code"
                                   : "the file has no faces to render");
        }
        materials_.add_to(scene_);
        return std::move(scene_);
    }

private:
    struct BuiltObject {
        /// None if the object has nothing to show.
        std::optional<std::uint32_t> group{};
        V3d origin{0};
    };

    const ModelPart& model_part(const ZipArchive::Entry& entry) {
        return parts_.try_emplace(&entry, package_, entry, materials_, report_).first->second;
    }

    const ModelPart& part_named_by(const ModelPart& from, pugi::xml_node reference) {
        const std::string_view uri = attribute_of(reference, "path");
        if (uri.empty()) {
            return from;
        }
        const ZipArchive::Entry* const entry = find_part(package_, uri);
        if (entry == nullptr) {
            from.xml.fail(reference, "the model " + quote(uri) + " is missing from the package");
        }
        return model_part(*entry);
    }

    [[nodiscard]] const ObjectSettings& settings_of(const ModelPart& part, std::uint32_t id) const {
        static const ObjectSettings none;
        const auto found = slicer_.objects.find(id);
        return &part == &root_ && found != slicer_.objects.end() ? found->second : none;
    }

    /// `reference` is an item or a component, and `volume` is what the slicer says of it.
    void place(const ModelPart& from, pugi::xml_node reference, Volume volume, Group& parent) {
        const ModelPart& part = part_named_by(from, reference);
        const std::uint32_t id = from.xml.index(reference, "objectid");
        const auto object = part.objects.find(id);
        if (object == part.objects.end()) {
            from.xml.fail(reference, fmt::format("there is no object with the id {}", id));
        }
        if (!is_solid(volume, report_) || is_cura_modifier(object->second)) {
            return;
        }
        const Volume& whole = settings_of(part, id).whole;
        volume.filament = whole.filament > 0 ? whole.filament : volume.filament;
        for (const std::string_view name :
             {std::string_view(whole.name), attribute_of(object->second, "name")}) {
            volume.name = volume.name.empty() ? name : volume.name;
        }
        const BuiltObject built = build_once(part, object->second, volume);
        const M44d parent_from_group = M44d().setTranslation(built.origin) *
                                       M44d().setScale(part.millimetres / from.millimetres) *
                                       transform_of(from.xml, reference);
        if (built.group) {
            add_placement(parent, *built.group, parent_from_group, volume.name, report_);
        }
    }

    BuiltObject build_once(const ModelPart& part, pugi::xml_node object, Volume volume) {
        volume.filament =
            volume.filament <= slicer_.filament_colors.size() ? std::max(volume.filament, 1U) : 1;
        const std::pair key(object, volume.filament);
        if (const auto known = built_.find(key); known != built_.end()) {
            return known->second;
        }
        if (!ancestors_.insert(object).second) {
            part.xml.fail(object, "an object is a component of itself");
        }
        if (ancestors_.size() > max_component_depth) {
            part.xml.fail(object,
                          fmt::format("components nest deeper than the limit of {}", max_component_depth));
        }
        const BuiltObject built = build(part, object, volume);
        ancestors_.erase(object);
        return built_[key] = built;
    }

    BuiltObject build(const ModelPart& part, pugi::xml_node object, const Volume& volume) {
        const ObjectSettings& settings = settings_of(part, part.xml.index(object, "id"));
        BuiltObject built;
        Group group;
        if (const pugi::xml_node mesh = mesh_element(object)) {
            built.origin = add_mesh(part, mesh, settings, volume, group);
        } else if (const pugi::xml_node shape = child_named(object, "booleanshape")) {
            report_.warn("showed only the base of a Boolean shape");
            place(part, shape, {.filament = volume.filament}, group);
        } else {
            place_components(part, object, settings, volume.filament, group);
        }
        if (!group.meshes.empty() || !group.placements.empty()) {
            built.group = static_cast<std::uint32_t>(scene_.groups.size());
            scene_.groups.push_back(std::move(group));
        }
        return built;
    }

    pugi::xml_node mesh_element(pugi::xml_node object) {
        if (const pugi::xml_node displaced = child_named(object, "displacementmesh")) {
            report_.warn("ignored a displacement map");
            return displaced;
        }
        const pugi::xml_node mesh = child_named(object, "mesh");
        if (!child_named(mesh, "beamlattice").empty()) {
            report_.warn("ignored a lattice of beams");
        }
        return mesh;
    }

    /// Returns the mesh's origin.
    V3d add_mesh(const ModelPart& part, pugi::xml_node element, const ObjectSettings& settings,
                 const Volume& volume, Group& group) {
        const Volume own = volume_of(settings, part.xml.index(element.parent(), "id"), 0, volume.filament);
        LocalMesh local =
            read_mesh(part.xml, element, {part.properties, settings, slicer_.filament_colors, own.filament},
                      materials_, report_);
        if (!local.mesh.triangles.empty()) {
            local.mesh.name = volume.name;
            group.meshes.push_back(static_cast<std::uint32_t>(scene_.meshes.size()));
            scene_.meshes.push_back(std::move(local.mesh));
        }
        return local.origin;
    }

    void place_components(const ModelPart& part, pugi::xml_node object, const ObjectSettings& settings,
                          std::uint32_t filament, Group& group) {
        std::map<std::uint32_t, std::size_t> uses;
        for (const pugi::xml_node component :
             children_named(child_named(object, "components"), "component")) {
            const std::uint32_t id = part.xml.index(component, "objectid");
            place(part, component, volume_of(settings, id, uses[id]++, filament), group);
        }
    }

    /// What the slicer says of one `use`, from 0, of the object `id` within another.
    static Volume volume_of(const ObjectSettings& settings, std::uint32_t id, std::size_t use,
                            std::uint32_t inherited_filament) {
        const auto found = settings.components.find(id);
        Volume volume = found != settings.components.end()
                            ? found->second[std::min(use, found->second.size() - 1)]
                            : Volume{};
        volume.filament = volume.filament > 0 ? volume.filament : inherited_filament;
        return volume;
    }

    Report& report_;
    ZipArchive package_;
    MaterialTable materials_;
    SlicerSettings slicer_;
    std::map<const ZipArchive::Entry*, ModelPart> parts_;
    const ModelPart& root_;
    /// By their elements and filaments.
    std::map<std::pair<pugi::xml_node, std::uint32_t>, BuiltObject> built_;
    std::set<pugi::xml_node> ancestors_;
    Scene scene_{.up_axis = UpAxis::z};
};

}  // namespace

bool recognises(std::string_view bytes) {
    return is_zip(bytes) && bytes.rfind(".model") != std::string_view::npos;
}

Scene read(std::string_view bytes, Report& report) { return PackageReader(bytes, report).read(); }

}  // namespace raykiln::io::threemf

#include "formats/3mf/properties.h"

#include <algorithm>

#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::threemf {
namespace {

float clamped_share(double value) { return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0; }

class PropertyReader {
public:
    PropertyReader(const XmlPart& part, MaterialTable& materials, Report& report)
        : part_(part), materials_(materials), report_(report) {}

    PropertyGroups read() && {
        const pugi::xml_node resources = child_named(part_.root(), "resources");
        for (const pugi::xml_node texture : children_named(resources, "texture2d")) {
            textures_[part_.index(texture, "id")] = materials_.textured(texture);
        }
        for (const pugi::xml_node list : children_named(resources, "pbmetallicdisplayproperties")) {
            finishes_[part_.index(list, "id")] = children_named(list, "pbmetallic");
        }
        // Each kind refers only to those before it.
        read_all(resources, "basematerials", &PropertyReader::base_materials);
        read_all(resources, "colorgroup", &PropertyReader::colors);
        read_all(resources, "texture2dgroup", &PropertyReader::texture_coordinates);
        read_all(resources, "compositematerials", &PropertyReader::composites);
        read_all(resources, "multiproperties", &PropertyReader::layered);
        return std::move(groups_);
    }

private:
    using Properties = std::vector<Property>;

    void read_all(pugi::xml_node resources, std::string_view kind,
                  Properties (PropertyReader::*read_group)(pugi::xml_node)) {
        for (const pugi::xml_node group : children_named(resources, kind)) {
            Properties properties = (this->*read_group)(group);
            add_finishes(group, properties);
            groups_[part_.index(group, "id")] = std::move(properties);
        }
    }

    [[nodiscard]] Rgba color_attribute(pugi::xml_node element, std::string_view attribute) const {
        const std::string_view text = attribute_of(element, attribute);
        const std::optional<Rgba> color = color_of_hex(text);
        if (!color) {
            part_.fail(element, expected_but_found("a colour such as #FF8000", text));
        }
        return *color;
    }

    Properties base_materials(pugi::xml_node group) {
        Properties properties;
        for (const pugi::xml_node base : children_named(group, "base")) {
            properties.push_back({materials_.colored(std::string(attribute_of(base, "name")),
                                                     color_attribute(base, "displaycolor"))});
        }
        return properties;
    }

    Properties colors(pugi::xml_node group) {
        const std::uint32_t white = materials_.colored("", Rgba(1));
        Properties properties;
        for (const pugi::xml_node color : children_named(group, "color")) {
            properties.push_back({.material = white, .color = color_attribute(color, "color")});
        }
        return properties;
    }

    Properties texture_coordinates(pugi::xml_node group) {
        const auto texture = textures_.find(part_.index(group, "texid"));
        if (texture == textures_.end()) {
            part_.fail(group, "a group of texture coordinates names a texture that is not defined");
        }
        Properties properties;
        for (const pugi::xml_node point : children_named(group, "tex2coord")) {
            properties.push_back({.material = texture->second,
                                  .uv = V2f(Imath::V2d(part_.number(point, "u"), part_.number(point, "v")))});
        }
        return properties;
    }

    [[nodiscard]] Rgb color_of(const Property& property) const {
        return property.color ? Rgb(property.color->r, property.color->g, property.color->b)
                              : materials_[property.material].material.base_color.factor;
    }

    /// Mixtures of base materials.
    Properties composites(pugi::xml_node group) {
        const std::uint32_t bases = part_.index(group, "matid");
        const std::vector<std::uint32_t> ingredients = part_.indices(group, "matindices");
        Properties properties;
        for (const pugi::xml_node composite : children_named(group, "composite")) {
            const std::vector<double> shares = part_.numbers(composite, "values");
            Rgb sum(0);
            float total = 0;
            for (std::size_t i = 0; i < std::min(shares.size(), ingredients.size()); ++i) {
                if (const Property* const base = find_property(groups_, bases, ingredients[i], report_)) {
                    sum += color_of(*base) * clamped_share(shares[i]);
                    total += clamped_share(shares[i]);
                }
            }
            properties.push_back(
                {total > 0 ? materials_.colored("", Rgba(sum.x / total, sum.y / total, sum.z / total, 1))
                           : materials_.plain()});
        }
        return properties;
    }

    /// Layers of other properties, from the bottom up.
    Properties layered(pugi::xml_node group) {
        constexpr std::size_t most_layers = 64;
        const std::vector<std::uint32_t> layers = part_.indices(group, "pids");
        if (layers.size() > most_layers) {
            part_.fail(group, "more layers of properties than the limit of " + std::to_string(most_layers));
        }
        std::vector<bool> multiplies{false};
        for (std::string_view rest = attribute_of(group, "blendmethods"); !rest.empty();) {
            multiplies.push_back(take_word(rest) == "multiply");
        }
        multiplies.resize(layers.size());
        Properties properties;
        for (const pugi::xml_node multi : children_named(group, "multi")) {
            std::vector<std::uint32_t> indices = part_.indices(multi, "pindices");
            indices.resize(layers.size());
            std::optional<Property> stack;
            for (std::size_t i = 0; i < layers.size(); ++i) {
                if (const Property* const layer = find_property(groups_, layers[i], indices[i], report_)) {
                    stack = stack ? blended(*stack, *layer, multiplies[i]) : *layer;
                }
            }
            properties.push_back(stack ? *stack : Property{materials_.plain()});
        }
        return properties;
    }

    Property blended(const Property& under, const Property& over, bool multiplies) {
        const Property& textured = over.uv ? over : under;
        if (multiplies && !(under.uv && over.uv)) {
            const Rgb product = color_of(under) * color_of(over);
            return {textured.uv ? textured.material : materials_.colored("", Rgba(1)),
                    Rgba(product.x, product.y, product.z, 1), textured.uv};
        }
        if (textured.uv) {
            report_.warn("showed only the top texture of a surface with several layers");
            return textured;
        }
        const float cover = over.color ? over.color->a : 1;
        const Rgb mix = color_of(under) * (1 - cover) + color_of(over) * cover;
        return {materials_.colored("", Rgba(1)), Rgba(mix.x, mix.y, mix.z, 1)};
    }

    void add_finishes(pugi::xml_node group, Properties& properties) {
        const std::optional<std::uint32_t> id = part_.optional_index(group, "displaypropertiesid");
        if (!id) {
            return;
        }
        const std::vector<pugi::xml_node>& finishes = finishes_[*id];
        if (finishes.empty()) {
            report_.warn("ignored display properties other than metalness and roughness");
        }
        for (std::size_t i = 0; i < std::min(properties.size(), finishes.size()); ++i) {
            const auto share = [&](std::string_view name, float fallback) {
                return attribute_of(finishes[i], name).empty()
                           ? fallback
                           : clamped_share(part_.number(finishes[i], name));
            };
            properties[i].material = materials_.with_finish(properties[i].material, share("metallicness", 0),
                                                            share("roughness", 1));
        }
    }

    const XmlPart& part_;
    MaterialTable& materials_;
    Report& report_;
    std::map<std::uint32_t, std::uint32_t> textures_;
    std::map<std::uint32_t, std::vector<pugi::xml_node>> finishes_;
    PropertyGroups groups_;
};

}  // namespace

PropertyGroups read_property_groups(const XmlPart& part, MaterialTable& materials, Report& report) {
    return PropertyReader(part, materials, report).read();
}

const Property* find_property(const PropertyGroups& groups, std::uint32_t group, std::uint32_t index,
                              Report& report) {
    const auto found = groups.find(group);
    if (found == groups.end() || index >= found->second.size()) {
        report.warn("ignored a reference to a colour or material that is not defined");
        return nullptr;
    }
    return &found->second[index];
}

}  // namespace raykiln::io::threemf

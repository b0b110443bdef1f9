#include "formats/3mf/slicer_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/3mf/materials.h"
#include "text/lower_case.h"
#include "text/text_lines.h"

namespace raykiln::io::threemf {
namespace {

/// A mesh is copied for each filament that prints it.
constexpr std::size_t max_filaments = 256;

using ColorTexts = std::vector<std::string>;

ColorTexts bambu_colors(const std::string& text, Report& report) {
    const auto settings = nlohmann::json::parse(text, nullptr, false);
    if (settings.is_discarded()) {
        report.warn("ignored the colours of the filaments, since the project's settings are damaged");
    }
    ColorTexts colors;
    if (const auto list = settings.find("filament_colour"); list != settings.end()) {
        for (const nlohmann::json& color : *list) {
            colors.push_back(color.is_string() ? color.get<std::string>() : "");
        }
    }
    return colors;
}

/// From a line such as `; extruder_colour = "";#FF8000`.
ColorTexts prusa_list(std::string_view text, std::string_view key) {
    const std::string start = fmt::format("; {} = ", key);
    ColorTexts values;
    NumberedLines lines(text);
    while (const std::optional<std::string_view> line = lines.next()) {
        for (std::size_t at = start.size(); line->starts_with(start) && at < line->size();) {
            const std::size_t end = std::min(line->find(';', at), line->size());
            values.emplace_back(without_quotes(without_outer_blanks(line->substr(at, end - at))));
            at = end + 1;
        }
    }
    return values;
}

/// PrusaSlicer shows an extruder's own colour if it has one, and otherwise its filament's.
ColorTexts prusa_colors(std::string_view text) {
    ColorTexts colors = prusa_list(text, "extruder_colour");
    const ColorTexts filaments = prusa_list(text, "filament_colour");
    colors.resize(std::max(colors.size(), filaments.size()));
    for (std::size_t i = 0; i < filaments.size(); ++i) {
        if (!color_of_hex(colors[i])) {
            colors[i] = filaments[i];
        }
    }
    return colors;
}

std::vector<Rgb> read_filament_colors(const ZipArchive& package, Report& report) {
    ColorTexts texts;
    if (const auto* const bambu = package.find("Metadata/project_settings.config")) {
        texts = bambu_colors(package.read(*bambu), report);
    } else if (const auto* const prusa = package.find("Metadata/Slic3r_PE.config")) {
        texts = prusa_colors(package.read(*prusa));
    }
    if (texts.size() > max_filaments) {
        report.fail(fmt::format("it has more filaments than the limit of {}", max_filaments));
    }
    std::vector<Rgb> colors;
    for (const std::string& text : texts) {
        const std::optional<Rgba> color = color_of_hex(text);
        colors.push_back(color ? Rgb(color->r, color->g, color->b) : Material().base_color.factor);
    }
    return colors;
}

Volume::Role role_of_type(std::string_view type) {
    if (is_one_of(type, {"negative_part", "NegativeVolume"})) {
        return Volume::Role::negative;
    }
    return is_one_of(type, {"modifier_part", "support_blocker", "support_enforcer", "ParameterModifier",
                            "SupportBlocker", "SupportEnforcer"})
               ? Volume::Role::modifier
               : Volume::Role::solid;
}

Volume read_volume(pugi::xml_node element) {
    Volume volume{.role = role_of_type(attribute_of(element, "subtype"))};
    for (const pugi::xml_node entry : element.children("metadata")) {
        const std::string_view key = attribute_of(entry, "key");
        const std::string_view value = attribute_of(entry, "value");
        if (key == "name") {
            volume.name = value;
        } else if (key == "extruder") {
            volume.filament = word_as<std::uint32_t>(value).value_or(0);
        } else if (key == "volume_type" || key == "part_type") {
            volume.role = role_of_type(value);
        } else if (key == "modifier" && value == "1" && volume.role == Volume::Role::solid) {
            volume.role = Volume::Role::modifier;
        }
    }
    return volume;
}

ObjectSettings read_object_settings(const XmlPart& part, pugi::xml_node object) {
    ObjectSettings settings{.whole = read_volume(object)};
    for (const pugi::xml_node piece : object) {
        if (const std::optional<std::uint32_t> first = part.optional_index(piece, "firstid")) {
            settings.ranges[*first] = {part.index(piece, "lastid"), read_volume(piece)};
        } else if (name_of(piece) == "part") {
            settings.components[part.index(piece, "id")].push_back(read_volume(piece));
        }
    }
    return settings;
}

}  // namespace

SlicerSettings read_slicer_settings(const ZipArchive& package, Report& report) {
    SlicerSettings settings{.filament_colors = read_filament_colors(package, report)};
    for (const char* const name : {"Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"}) {
        if (const auto* const entry = package.find(name)) {
            const XmlPart part(package, *entry, report);
            for (const pugi::xml_node object : part.root().children("object")) {
                settings.objects.try_emplace(part.index(object, "id"), read_object_settings(part, object));
            }
        }
    }
    return settings;
}

bool is_cura_modifier(pugi::xml_node object) {
    const auto marks_modifier = [](pugi::xml_node entry) {
        return is_one_of(attribute_of(entry, "name"),
                         {"cura:anti_overhang_mesh", "cura:cutting_mesh", "cura:infill_mesh"}) &&
               lower_case(entry.child_value()) == "true";
    };
    return !child_named(object, "metadatagroup").find_child(marks_modifier).empty();
}

}  // namespace raykiln::io::threemf

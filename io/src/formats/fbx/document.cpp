#include "formats/fbx/document.h"

#include <fmt/format.h>

#include "formats/fbx/ascii.h"
#include "formats/fbx/binary.h"

namespace raykiln::io::fbx {
namespace {

/// A binary file spells a name as "name\0\1Type", and an ASCII file as "Type::name".
std::string plain_name(std::string_view text, bool is_binary) {
    if (is_binary) {
        return std::string(text.substr(0, text.find('\0')));
    }
    const std::size_t colons = text.find("::");
    text.remove_prefix(colons != std::string_view::npos ? colons + 2 : 0);
    constexpr std::string_view escaped_quote = "&quot;";
    std::string name;
    while (!text.empty()) {
        const bool is_escape = text.starts_with(escaped_quote);
        name += is_escape ? '"' : text[0];
        text.remove_prefix(is_escape ? escaped_quote.size() : 1);
    }
    return name;
}

std::variant<std::int64_t, std::string_view> take_id(Values& values) {
    const std::optional<Value> value = values.next();
    if (const auto* const number = value ? std::get_if<std::int64_t>(&*value) : nullptr) {
        return *number;
    }
    if (const auto* const name = value ? std::get_if<std::string_view>(&*value) : nullptr) {
        return *name;
    }
    throw FormatError(values.offset(), "expected the number or the name of an object");
}

}  // namespace

Document::Document(std::string_view bytes, Report& report)
    : report_(report),
      budget_(bytes.size(), report),
      top_(bytes.starts_with(binary_signature) ? parse_binary(bytes) : parse_ascii(bytes)),
      root_{&top_},
      settings_(top_["GlobalSettings"].exists() ? top_["GlobalSettings"] : top_["Objects"]["GlobalSettings"]),
      blender_(blender_version_in(text_of(top_["FBXHeaderExtension"]["Creator"]))) {
    constexpr double oldest_version = 6000;
    const double version =
        Values(top_["FBXHeaderExtension"]["FBXVersion"]).next_number().value_or(oldest_version);
    if (version < oldest_version) {
        report.fail(fmt::format("FBX {} is not supported, only versions 6 and 7", version / 1000));
    }
    if (!top_["Objects"].exists() || !top_["Connections"].exists()) {
        report.fail(
            "it lacks the 'Objects' or the 'Connections' of FBX 6 and 7, so it is truncated or older");
    }
    read_templates();
    std::map<Id, Object*> object_of_id{
        {0, &root_}, {"Model::Scene", &root_}, {std::string_view("Scene\0\1Model", 12), &root_}};
    for (const std::string_view type : {"Model", "NodeAttribute", "Geometry", "Deformer", "Material",
                                        "Texture", "LayeredTexture", "Video"}) {
        read_objects(type, object_of_id);
    }
    read_connections(object_of_id);
}

void Document::read_templates() {
    for (const Record& definition : top_["Definitions"].all("ObjectType")) {
        template_of_type_.try_emplace(text_of(definition), definition["PropertyTemplate"]);
    }
}

void Document::read_objects(std::string_view type, std::map<Id, Object*>& object_of_id) {
    for (const Record& record : top_["Objects"].all(type)) {
        Values values(record);
        const Id id = take_id(values);
        const auto* const id_text = std::get_if<std::string_view>(&id);
        std::string name = plain_name(id_text != nullptr ? *id_text : values.next_text(), record.is_binary);
        Object& object = objects_.emplace_back(Object{&record, std::move(name), values.next_text(),
                                                      Properties(record, &template_of_type_[type])});
        if (!object_of_id.try_emplace(id, &object).second) {
            report_.warn("ignored an object that has the same identifier as another");
        }
    }
}

void Document::read_connections(const std::map<Id, Object*>& object_of_id) {
    for (const std::string_view spelling : {"C", "Connect"}) {
        for (const Record& record : top_["Connections"].all(spelling)) {
            Values values(record);
            const std::string_view kind = values.next_text();
            if (kind != "OO" && kind != "OP") {  // The others lead from a property.
                continue;
            }
            const auto source = object_of_id.find(take_id(values));
            const auto target = object_of_id.find(take_id(values));
            if (source != object_of_id.end() && target != object_of_id.end()) {
                target->second->connections.push_back(
                    {source->second, kind == "OP" ? values.next_text() : ""});
            }
        }
    }
}

std::vector<const Object*> Document::attached(const Object& object, std::string_view type) {
    budget_.spend(object.connections.size() * sizeof(Connection));
    std::vector<const Object*> found;
    for (const auto& [source, property] : object.connections) {
        if (property.empty() && source->type() == type) {
            found.push_back(source);
        }
    }
    return found;
}

std::vector<V3d> Document::vectors(const Record& record) {
    const std::vector<double> numbers = array<double>(record);
    if (numbers.size() % 3 != 0) {
        throw FormatError(record.offset, fmt::format("{} has {} numbers, which is no multiple of 3",
                                                     quote(record.name), numbers.size()));
    }
    std::vector<V3d> result(numbers.size() / 3);
    for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
    }
    return result;
}

}  // namespace raykiln::io::fbx

#include "formats/fbx/properties.h"

#include "byte_reader.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::fbx {

Properties::Properties(const Record& owner, const Properties* defaults) : defaults_(defaults) {
    for (const Record& record : owner["Properties70"].all("P")) {
        add(record, 3);
    }
    for (const Record& record : owner["Properties60"].all("Property")) {
        add(record, 2);
    }
}

void Properties::add(const Record& record, int labels) {
    Values values(record);
    const std::string_view name = values.next_text();
    const std::string_view type = values.next_text();
    for (int i = 1; i < labels; ++i) {
        values.next();
    }
    const bool is_numeric =
        type.starts_with("Lcl ") || is_one_of(type, {"Color", "ColorRGB", "Vector3D", "Number", "double"});
    Property& property = own_[name] = {};
    property.text = Values(values).next_text();
    for (int i = 0; i < 3; ++i) {
        if (const std::string_view word = Values(values).next_text(); is_numeric && !word.empty()) {
            throw FormatError(record.offset, not_a_number(word));
        }
        const std::optional<double> number = values.next_number();
        if (!number) {
            break;
        }
        property.numbers = property.numbers.value_or(V3d(*number));
        (*property.numbers)[i] = *number;
    }
}

const Properties::Property* Properties::find(std::string_view name) const {
    if (const auto found = own_.find(name); found != own_.end()) {
        return &found->second;
    }
    return defaults_ != nullptr ? defaults_->find(name) : nullptr;
}

double Properties::number(std::string_view name, double fallback) const {
    return vector(name, V3d(fallback)).x;
}

V3d Properties::vector(std::string_view name, const V3d& fallback) const {
    const Property* const property = find(name);
    return property != nullptr ? property->numbers.value_or(fallback) : fallback;
}

std::string_view Properties::text(std::string_view name) const {
    const Property* const property = find(name);
    return property != nullptr ? property->text : std::string_view();
}

}  // namespace raykiln::io::fbx

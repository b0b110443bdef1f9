#include "formats/3mf/package.h"

#include <fmt/format.h>

#include <type_traits>

#include "text/syntax_errors.h"
#include "text/text_lines.h"
#include "text/uri.h"
#include "text/xml_damage.h"

namespace raykiln::io::threemf {
namespace {

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace

std::string_view name_of(pugi::xml_node element) { return without_prefix(element.name()); }

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
    return parent.find_child([&](pugi::xml_node child) { return name_of(child) == name; });
}

std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> children;
    for (const pugi::xml_node child : parent) {
        if (name_of(child) == name) {
            children.push_back(child);
        }
    }
    return children;
}

std::string_view attribute_of(pugi::xml_node element, std::string_view name) {
    const auto has_name = [&](pugi::xml_attribute other) { return without_prefix(other.name()) == name; };
    return without_outer_blanks(element.find_attribute(has_name).value());
}

const ZipArchive::Entry* find_part(const ZipArchive& package, std::string_view uri) {
    // The standard keeps the escapes in the archive's names, but not every writer does.
    const ZipArchive::Entry* const entry = package.find(uri);
    return entry != nullptr ? entry : package.find(percent_decoded(uri));
}

XmlPart::XmlPart(const ZipArchive& package, const ZipArchive::Entry& entry, const Report& report)
    : report_(report), name_(entry.name), text_(package.read(entry)) {
    const pugi::xml_parse_result result = document_.load_buffer_inplace(text_.data(), text_.size());
    if (const std::optional<std::string> damage = xml_damage(result)) {
        fail_at(result.offset, *damage);
    }
}

void XmlPart::fail_at(std::ptrdiff_t offset, std::string_view cause) const {
    report_.fail(fmt::format("byte {} of {}: {}", offset, quote(name_), cause));
}

void XmlPart::fail(pugi::xml_node element, std::string_view cause) const {
    fail_at(element.offset_debug(), cause);
}

template <class T>
T XmlPart::parse(pugi::xml_node element, std::string_view attribute, std::string_view word) const {
    const std::optional<T> value = word_as<T>(word);
    if (!value) {
        fail(element, expected_but_found(
                          fmt::format("{} as the {} of {}", std::is_integral_v<T> ? "an index" : "a number",
                                      attribute, quote(name_of(element))),
                          word));
    }
    return *value;
}

template <class T>
std::vector<T> XmlPart::parse_list(pugi::xml_node element, std::string_view attribute) const {
    std::vector<T> values;
    for (std::string_view rest = attribute_of(element, attribute); !rest.empty();) {
        values.push_back(parse<T>(element, attribute, take_word(rest)));
    }
    return values;
}

double XmlPart::number(pugi::xml_node element, std::string_view attribute) const {
    return parse<double>(element, attribute, attribute_of(element, attribute));
}

std::vector<double> XmlPart::numbers(pugi::xml_node element, std::string_view attribute) const {
    return parse_list<double>(element, attribute);
}

std::uint32_t XmlPart::index(pugi::xml_node element, std::string_view attribute) const {
    return parse<std::uint32_t>(element, attribute, attribute_of(element, attribute));
}

std::vector<std::uint32_t> XmlPart::indices(pugi::xml_node element, std::string_view attribute) const {
    return parse_list<std::uint32_t>(element, attribute);
}

std::optional<std::uint32_t> XmlPart::optional_index(pugi::xml_node element,
                                                     std::string_view attribute) const {
    const std::string_view word = attribute_of(element, attribute);
    return word.empty() ? std::nullopt : std::optional(parse<std::uint32_t>(element, attribute, word));
}

}  // namespace raykiln::io::threemf

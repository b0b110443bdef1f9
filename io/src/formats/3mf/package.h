#pragma once

// A 3MF file is a zip archive whose files are called parts. Most of them are XML.

#include <cstdint>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "files/zip_archive.h"
#include "report.h"

namespace raykiln::io::threemf {

// Each file chooses its own prefixes for the extensions' namespaces, so these go by names without them.

[[nodiscard]] std::string_view name_of(pugi::xml_node element);
[[nodiscard]] pugi::xml_node child_named(pugi::xml_node parent, std::string_view name);
[[nodiscard]] std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name);
/// Without outer blanks. Empty if the attribute is absent.
[[nodiscard]] std::string_view attribute_of(pugi::xml_node element, std::string_view name);

/// The part that a URI from the root of the package names. Null if there is none.
[[nodiscard]] const ZipArchive::Entry* find_part(const ZipArchive& package, std::string_view uri);

/// Whatever fails here names the part and the place in it.
class XmlPart {
public:
    XmlPart(const ZipArchive& package, const ZipArchive::Entry& entry, const Report& report);

    [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }

    [[noreturn]] void fail(pugi::xml_node element, std::string_view cause) const;

    // The values of attributes. Those that give no `optional` or list fail if the attribute is absent.

    [[nodiscard]] double number(pugi::xml_node element, std::string_view attribute) const;
    [[nodiscard]] std::vector<double> numbers(pugi::xml_node element, std::string_view attribute) const;
    [[nodiscard]] std::uint32_t index(pugi::xml_node element, std::string_view attribute) const;
    [[nodiscard]] std::vector<std::uint32_t> indices(pugi::xml_node element,
                                                     std::string_view attribute) const;
    [[nodiscard]] std::optional<std::uint32_t> optional_index(pugi::xml_node element,
                                                              std::string_view attribute) const;

private:
    [[noreturn]] void fail_at(std::ptrdiff_t offset, std::string_view cause) const;
    template <class T>
    [[nodiscard]] T parse(pugi::xml_node element, std::string_view attribute, std::string_view word) const;
    template <class T>
    [[nodiscard]] std::vector<T> parse_list(pugi::xml_node element, std::string_view attribute) const;

    const Report& report_;
    std::string name_;
    /// The document points into this.
    std::string text_;
    pugi::xml_document document_;
};

}  // namespace raykiln::io::threemf

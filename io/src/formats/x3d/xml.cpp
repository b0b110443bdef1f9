#include <algorithm>
#include <pugixml.hpp>

#include "formats/x3d/document.h"
#include "text/xml_damage.h"

namespace raykiln::io::x3d {
namespace {

class XmlConverter {
public:
    XmlConverter(std::string_view text, Document& document) : text_(text), document_(document) {}

    void convert() {
        pugi::xml_document xml;
        const pugi::xml_parse_result result = xml.load_buffer(text_.data(), text_.size());
        if (const std::optional<std::string> damage = xml_damage(result)) {
            document_.report.fail_on_line(line_at(result.offset), *damage);
        }
        for (const pugi::xml_node unit : xml.child("X3D").child("head").children("unit")) {
            document_.set_unit(unit.attribute("category").value(),
                               unit.attribute("conversionFactor").as_string("1"),
                               line_at(unit.offset_debug()));
        }
        add_children(xml.child("X3D").child("Scene"), document_.start_node("Group", "", 1, 0), 1);
    }

private:
    /// The offsets only grow.
    std::size_t line_at(std::ptrdiff_t offset) {
        const std::size_t end = std::clamp(static_cast<std::size_t>(offset), counted_, text_.size());
        line_ += static_cast<std::size_t>(std::ranges::count(text_.substr(counted_, end - counted_), '\n'));
        counted_ = end;
        return line_;
    }

    void add_children(pugi::xml_node parent, Node& node, int depth) {
        for (const pugi::xml_node element : parent) {
            if (const Node* child =
                    element.type() == pugi::node_element ? node_of(element, depth) : nullptr) {
                node.children.emplace_back(element.attribute("containerField").value(), child);
            }
        }
    }

    const Node* node_of(pugi::xml_node element, int depth) {
        const std::size_t line = line_at(element.offset_debug());
        if (const pugi::xml_attribute use = element.attribute("USE")) {
            return document_.use(use.value(), line);
        }
        Node& node = document_.start_node(element.name(), element.attribute("DEF").value(), line, depth);
        for (const pugi::xml_attribute attribute : element.attributes()) {
            node.fields[attribute.name()] = attribute.value();
        }
        add_children(element, node, depth + 1);
        document_.finish_node(node);
        return &node;
    }

    std::string_view text_;
    Document& document_;
    std::size_t counted_ = 0;
    std::size_t line_ = 1;
};

}  // namespace

void parse_xml(std::string_view text, Document& document) { XmlConverter(text, document).convert(); }

}  // namespace raykiln::io::x3d

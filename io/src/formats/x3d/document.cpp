#include "formats/x3d/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "text/lower_case.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::x3d {
namespace {

std::string_view text_of_field(const Node& node, std::string_view field) {
    const auto found = node.fields.find(field);
    return found != node.fields.end() ? std::string_view(found->second) : "";
}

std::string_view take_value(std::string_view& text) {
    return take_word(text, [](char c) { return is_blank(c) || is_line_end(c) || c == ','; });
}

template <class T, class Parse>
std::vector<T> values_of_field(const Node& node, std::string_view field, Parse parse) {
    std::vector<T> values;
    std::string_view rest = text_of_field(node, field);
    for (std::string_view word = take_value(rest); !word.empty(); word = take_value(rest)) {
        const std::optional<T> value = parse(word);
        if (!value) {
            node.fail(expected_but_found(
                fmt::format("{} in the {} of {}", std::is_integral_v<T> ? "an integer" : "a number", field,
                            quote(node.type)),
                word));
        }
        values.push_back(*value);
    }
    return values;
}

std::vector<double> tuples_of_field(const Node& node, std::string_view field, std::size_t size) {
    std::vector<double> values = node.numbers(field);
    if (values.size() % size != 0) {
        node.fail(fmt::format("the {} of {} has {} numbers, which is no multiple of {}", field,
                              quote(node.type), values.size(), size));
    }
    return values;
}

}  // namespace

void Node::fail(std::string_view cause) const { document->report.fail_on_line(line, cause); }

const Node* Node::child(std::initializer_list<std::string_view> types) const {
    const auto found = std::ranges::find_if(
        children, [&](const auto& entry) { return is_one_of(entry.second->type, types); });
    return found != children.end() ? found->second : nullptr;
}

std::vector<double> Node::numbers(std::string_view field) const {
    return values_of_field<double>(*this, field, word_as_mesh_value);
}

std::vector<std::int32_t> Node::integers(std::string_view field) const {
    return values_of_field<std::int32_t>(*this, field, word_as<std::int32_t>);
}

std::vector<V3d> Node::vectors(std::string_view field, std::size_t size) const {
    const std::vector<double> v = tuples_of_field(*this, field, size);
    std::vector<V3d> list;
    for (std::size_t i = 0; i < v.size(); i += size) {
        list.emplace_back(v[i], v[i + 1], size > 2 ? v[i + 2] : 0);
    }
    return list;
}

std::vector<M44d> Node::rotations(std::string_view field) const {
    const std::vector<double> v = tuples_of_field(*this, field, 4);
    std::vector<M44d> list;
    for (std::size_t i = 0; i < v.size(); i += 4) {
        const V3d axis(v[i], v[i + 1], v[i + 2]);
        list.push_back(axis == V3d(0) ? M44d()
                                      : M44d().setAxisAngle(axis, v[i + 3] * document->radians_per_unit));
    }
    return list;
}

std::vector<std::string> Node::strings(std::string_view field) const {
    const std::string_view text = text_of_field(*this, field);
    if (text.find('"') == std::string_view::npos) {  // As XML files often give a single one.
        return text.empty() ? std::vector<std::string>() : std::vector{std::string(text)};
    }
    std::vector<std::string> list;
    bool is_inside = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '"') {
            is_inside = !is_inside;
            list.resize(list.size() + (is_inside ? 1 : 0));
        } else if (is_inside) {
            // Any other backslash is part of a Windows path.
            i += is_one_of(text.substr(i, 2), {"\\\"", "\\\\"}) ? 1 : 0;
            list.back() += text[i];
        }
    }
    return list;
}

double Node::number(std::string_view field, double fallback) const {
    const std::vector<double> values = numbers(field);
    return values.empty() ? fallback : values.front();
}

double Node::angle(std::string_view field, double fallback) const {
    const std::vector<double> values = numbers(field);
    return values.empty() ? fallback : values.front() * document->radians_per_unit;
}

V3d Node::vector(std::string_view field, const V3d& fallback, std::size_t size) const {
    const std::vector<V3d> values = vectors(field, size);
    return values.empty() ? fallback : values.front();
}

M44d Node::rotation(std::string_view field) const {
    const std::vector<M44d> values = rotations(field);
    return values.empty() ? M44d() : values.front();
}

bool Node::flag(std::string_view field, bool fallback) const {
    std::string_view text = text_of_field(*this, field);
    const std::string word = lower_case(std::string(take_value(text)));
    return word.empty() ? fallback : word == "true" || word == "1";
}

void Document::set_unit(std::string_view category, std::string_view factor, std::size_t line) {
    const double value = word_as_mesh_value(take_value(factor)).value_or(0);
    if (!std::isnormal(value) || value < 0) {
        report.fail_on_line(line, "the factor of a unit is not a positive number");
    }
    if (category == "angle") {
        radians_per_unit = value;
    } else if (category == "length") {
        metres_per_unit = value;
    } else if (!is_one_of(category, {"force", "mass"})) {
        report.warn_on_line(line, "ignored a unit of the category " + quote(category));
    }
}

Node& Document::start_node(std::string_view type, std::string_view name, std::size_t line, int depth) {
    if (depth > max_depth) {
        report.fail_on_line(line, fmt::format("its nodes nest deeper than the limit of {}", max_depth));
    }
    return nodes.emplace_back(Node{this, line, std::string(type), std::string(name)});
}

void Document::finish_node(const Node& node) {
    if (!node.name.empty()) {
        defined[node.name] = &node;
    }
}

const Node* Document::use(std::string_view name, std::size_t line) {
    const auto found = defined.find(name);
    if (found == defined.end()) {
        report.warn_on_line(line, "ignored the USE of a node that is not defined before it");
        return nullptr;
    }
    return found->second;
}

}  // namespace raykiln::io::x3d

#pragma once

// X3D is VRML 97 with more nodes and an XML spelling, so both are read into one graph.

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "raykiln/scene/vectors.h"
#include "report.h"

namespace raykiln::io::x3d {

inline constexpr int max_depth = 256;

struct Document;

struct Node {
    const Document* document = nullptr;
    std::size_t line = 0;
    std::string type{};
    /// What DEF calls it.
    std::string name{};
    /// The fields that hold values, as the file spells them.
    std::map<std::string, std::string, std::less<>> fields{};
    /// With the names of their fields, which XML may leave out. USE makes a node the child of several.
    std::vector<std::pair<std::string, const Node*>> children{};

    [[noreturn]] void fail(std::string_view cause) const;

    /// The first of any of these types, or null.
    [[nodiscard]] const Node* child(std::initializer_list<std::string_view> types) const;

    // The values of fields. They fail on a word of another type.

    [[nodiscard]] std::vector<double> numbers(std::string_view field) const;
    /// In tuples of `size`, with zeros after those.
    [[nodiscard]] std::vector<V3d> vectors(std::string_view field, std::size_t size = 3) const;
    [[nodiscard]] std::vector<std::int32_t> integers(std::string_view field) const;
    [[nodiscard]] std::vector<std::string> strings(std::string_view field) const;
    [[nodiscard]] double number(std::string_view field, double fallback) const;
    /// In radians, as `fallback` is.
    [[nodiscard]] double angle(std::string_view field, double fallback) const;
    [[nodiscard]] V3d vector(std::string_view field, const V3d& fallback, std::size_t size = 3) const;
    [[nodiscard]] bool flag(std::string_view field, bool fallback) const;
    /// From axes and angles.
    [[nodiscard]] std::vector<M44d> rotations(std::string_view field) const;
    [[nodiscard]] M44d rotation(std::string_view field) const;
};

/// One file. Its nodes point to it and to each other, and form no cycle.
struct Document {
    Report report;
    /// Of this file, from that of the scene.
    std::filesystem::path folder{};
    /// The first is the root.
    std::deque<Node> nodes{};
    /// The latest finished node of each name.
    std::map<std::string, const Node*, std::less<>> defined{};
    double radians_per_unit = 1;
    double metres_per_unit = 1;

    /// For a UNIT statement. Fails unless the factor is a positive number.
    void set_unit(std::string_view category, std::string_view factor, std::size_t line);
    /// Fails if it is deeper than the limit.
    Node& start_node(std::string_view type, std::string_view name, std::size_t line, int depth);
    void finish_node(const Node& node);
    /// Null, with a warning, if there is none of that name.
    [[nodiscard]] const Node* use(std::string_view name, std::size_t line);
};

// These fill an empty document, and throw `Error`.

void parse_vrml(std::string_view text, Document& document);
void parse_xml(std::string_view text, Document& document);

}  // namespace raykiln::io::x3d

#pragma once

// An FBX scene is a list of objects, such as nodes, meshes and materials, and a list of connections between
// them.

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conventions/blender_exports.h"
#include "formats/fbx/budget.h"
#include "formats/fbx/properties.h"
#include "formats/fbx/record.h"
#include "report.h"

namespace raykiln::io::fbx {

struct Object;

struct Connection {
    const Object* source = nullptr;
    /// The property that the source feeds. Empty if it is attached to the object as a whole.
    std::string_view property{};
};

struct Object {
    /// Its name is the object's type, such as "Model" for a node.
    const Record* record = nullptr;
    std::string name{};
    /// Such as "Mesh" or "Camera".
    std::string_view subtype{};
    Properties properties{};
    /// What is connected to it, in the order of the file.
    std::vector<Connection> connections{};

    [[nodiscard]] std::string_view type() const { return record->name; }
    [[nodiscard]] bool is_texture() const { return type() == "Texture" || type() == "LayeredTexture"; }
    [[nodiscard]] const Record& operator[](std::string_view child_name) const {
        return (*record)[child_name];
    }
};

/// A file's objects, and what is needed to read them. The file's bytes must outlive it.
class Document {
public:
    /// Throws `FormatError`.
    Document(std::string_view bytes, Report& report);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    /// Those of the types that a still picture needs.
    [[nodiscard]] const std::deque<Object>& objects() const { return objects_; }
    /// The node to which the scene's top nodes are connected.
    [[nodiscard]] const Object& root() const { return root_; }
    [[nodiscard]] const Properties& settings() const { return settings_; }
    /// If Blender wrote the file.
    [[nodiscard]] const std::optional<BlenderVersion>& blender() const { return blender_; }

    /// The objects of one type that are attached to `object` as a whole.
    [[nodiscard]] std::vector<const Object*> attached(const Object& object, std::string_view type);

    template <class T>
    [[nodiscard]] std::vector<T> array(const Record& record) {
        return read_array<T>(record, budget_);
    }
    /// An array of x, y and z.
    [[nodiscard]] std::vector<V3d> vectors(const Record& record);

    [[nodiscard]] Budget& budget() { return budget_; }
    [[nodiscard]] Report& report() { return report_; }

private:
    /// Version 7 numbers its objects, and version 6 goes by their names.
    using Id = std::variant<std::int64_t, std::string_view>;

    void read_templates();
    void read_objects(std::string_view type, std::map<Id, Object*>& object_of_id);
    void read_connections(const std::map<Id, Object*>& object_of_id);

    Report& report_;
    Budget budget_;
    Record top_;
    std::map<std::string_view, Properties> template_of_type_;
    std::deque<Object> objects_;
    Object root_;
    Properties settings_;
    std::optional<BlenderVersion> blender_;
};

}  // namespace raykiln::io::fbx

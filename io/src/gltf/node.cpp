#include "gltf/node.h"

#include <Imath/ImathQuat.h>

#include <nlohmann/json.hpp>

namespace raykiln::io::gltf {
namespace {

template <class Vector>
Vector vector_or(const nlohmann::json& node, const char* key, Vector value) {
    if (const auto numbers = node.find(key); numbers != node.end()) {
        for (int i = 0; i < static_cast<int>(Vector::dimensions()); ++i) {
            value[i] = (*numbers)[i].get<double>();
        }
    }
    return value;
}

M44d parent_from_node(const nlohmann::json& node) {
    const auto numbers = node.find("matrix");
    if (numbers == node.end()) {
        return composed(vector_or(node, "translation", V3d(0)), vector_or(node, "rotation", Imath::V4d(0)),
                        vector_or(node, "scale", V3d(1)));
    }
    M44d matrix;  // glTF's columns are Imath's rows. The last row of the file's is always 0 0 0 1.
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 3; ++column) {
            matrix[row][column] = (*numbers)[4 * row + column].get<double>();
        }
    }
    return matrix;
}

void read_extensions(const nlohmann::json& extensions, Node& node) {
    if (const auto lights = extensions.find("KHR_lights_punctual"); lights != extensions.end()) {
        node.light = lights->at("light");
    }
    if (const auto instancing = extensions.find("EXT_mesh_gpu_instancing"); instancing != extensions.end()) {
        const nlohmann::json& attributes = instancing->at("attributes");
        node.instancing = {attributes.value("TRANSLATION", -1), attributes.value("ROTATION", -1),
                           attributes.value("SCALE", -1)};
    }
}

}  // namespace

Node read_node(const nlohmann::json& source) {
    Node node{.name = source.value("name", ""),
              .parent_from_node = parent_from_node(source),
              .children = source.value("children", std::vector<int>()),
              .weights = source.value("weights", std::vector<double>()),
              .mesh = source.value("mesh", -1),
              .skin = source.value("skin", -1),
              .camera = source.value("camera", -1)};
    if (const auto extensions = source.find("extensions"); extensions != source.end()) {
        read_extensions(*extensions, node);
    }
    return node;
}

M44d composed(const V3d& translation, const Imath::V4d& rotation, const V3d& scale) {
    const Imath::Quatd turn(rotation.w, rotation.x, rotation.y, rotation.z);
    return M44d().setScale(scale) * turn.normalized().toMatrix44() * M44d().setTranslation(translation);
}

}  // namespace raykiln::io::gltf

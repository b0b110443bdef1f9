#include "mesh_view.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace raykiln::accel {
namespace {

using std::to_string;

void validate_lengths(const MeshView& mesh) {
    if (mesh.positions.size() % 3 != 0) {
        throw std::invalid_argument("the position array has " + to_string(mesh.positions.size()) +
                                    " floats, which is not three for each vertex");
    }
    if (mesh.indices.size() % 3 != 0) {
        throw std::invalid_argument("the index array has " + to_string(mesh.indices.size()) +
                                    " indices, which is not three for each face");
    }
    if (!mesh.visibility.empty() && mesh.visibility.size() != mesh.face_count()) {
        throw std::invalid_argument("the visibility array has " + to_string(mesh.visibility.size()) +
                                    " entries, but there are " + to_string(mesh.face_count()) + " faces");
    }
}

void validate_indices(const MeshView& mesh) {
    const std::size_t vertices = mesh.positions.size() / 3;
    const auto bad = std::ranges::find_if(mesh.indices, [&](std::uint32_t i) { return i >= vertices; });
    if (bad != mesh.indices.end()) {
        throw std::invalid_argument("face " + to_string((bad - mesh.indices.begin()) / 3) + " names vertex " +
                                    to_string(*bad) + ", but there are " + to_string(vertices) + " vertices");
    }
}

void validate_coordinates(const MeshView& mesh) {
    const auto bad = std::ranges::find_if(
        mesh.positions, [](float x) { return std::abs(x) > max_coordinate && std::isfinite(x); });
    if (bad != mesh.positions.end()) {
        const auto place = bad - mesh.positions.begin();
        throw std::invalid_argument(std::string("the ") + "xyz"[place % 3] + " coordinate of vertex " +
                                    to_string(place / 3) + " is beyond the limit of 2^60 (about 1.15e18)");
    }
}

}  // namespace

void validate(const MeshView& mesh) {
    validate_lengths(mesh);
    validate_indices(mesh);
    validate_coordinates(mesh);
}

}  // namespace raykiln::accel

#include "formats/pbrt/transforms.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "mesh/node_tree.h"

namespace raykiln::io::pbrt {
namespace {

V3d take_vector(Tokens& tokens) { return {tokens.take_number(), tokens.take_number(), tokens.take_number()}; }

/// The file's columns are Imath's rows.
M44d take_matrix(Tokens& tokens) {
    const auto expect = [&](Token::Kind kind) {
        if (const Token token = tokens.take(); token.kind != kind) {
            token.place.fail("expected 16 numbers in brackets, but found " + token.description());
        }
    };
    const Place place = tokens.peek().place;
    expect(Token::Kind::open);
    M44d matrix;
    for (int i = 0; i < 16; ++i) {
        matrix[i / 4][i % 4] = tokens.take_number();
    }
    expect(Token::Kind::close);
    for (int row = 0; row < 4; ++row) {
        constexpr double rounding = 1e-4;
        const double affine = row == 3 ? 1 : 0;
        if (std::abs(std::exchange(matrix[row][3], affine) - affine) > rounding) {
            place.fail("the matrix is not affine: its 4th, 8th, 12th and 16th numbers must be 0, 0, 0 and 1");
        }
    }
    return matrix;
}

M44d take_rotation(const Place& place, Tokens& tokens) {
    const double degrees = tokens.take_number();
    const V3d axis = take_vector(tokens);
    if (axis == V3d(0) && degrees != 0) {
        place.fail("the axis of a rotation is zero");
    }
    return degrees == 0 ? M44d() : M44d().setAxisAngle(axis, degrees * std::numbers::pi / 180);
}

M44d take_view(const Place& place, Tokens& tokens) {
    const V3d eye = take_vector(tokens);
    const V3d forward = (take_vector(tokens) - eye).normalized();
    const V3d right = take_vector(tokens).normalized().cross(forward).normalized();
    if (right == V3d(0)) {
        place.fail("LookAt looks at its own eye, or along its up vector");
    }
    const V3d up = forward.cross(right);
    return inverse_of({right.x, right.y, right.z, 0, up.x, up.y, up.z, 0, forward.x, forward.y, forward.z, 0,
                       eye.x, eye.y, eye.z, 1},
                      place);
}

M44d take_step(const Token& directive, Tokens& tokens) {
    if (directive.text == "Translate") {
        return M44d().setTranslation(take_vector(tokens));
    }
    if (directive.text == "Scale") {
        return M44d().setScale(take_vector(tokens));
    }
    if (directive.text == "Rotate") {
        return take_rotation(directive.place, tokens);
    }
    if (directive.text == "LookAt") {
        return take_view(directive.place, tokens);
    }
    return directive.text == "Identity" ? M44d() : take_matrix(tokens);
}

}  // namespace

M44d read_transform(const Token& directive, Tokens& tokens, const M44d& current) {
    const bool replaces = directive.text == "Identity" || directive.text == "Transform";
    const M44d matrix = take_step(directive, tokens) * (replaces ? M44d() : current);
    if (!is_matrix_within_range(matrix)) {
        directive.place.fail("the transform has grown beyond 1e18");
    }
    return matrix;
}

M44d inverse_of(const M44d& matrix, const Place& place) {
    const M44d inverse = matrix.inverse();
    if (!std::isnormal(matrix.determinant()) || !is_matrix_within_range(inverse)) {
        place.fail("the transform has no inverse");
    }
    return inverse;
}

}  // namespace raykiln::io::pbrt

#include "world.h"

#include <algorithm>

#include "support/catch.h"

namespace raykiln::accel::test {
namespace {

/// Both only swap, mirror and scale axes by powers of two. Together they mirror.
constexpr Transform exact_inner{{{0, -2, 0, 0}, {0, 0, 0.5F, 0}, {1, 0, 0, 0}}};
constexpr Transform exact_outer{{{0, 0, 1, 0}, {0.25F, 0, 0, 0}, {0, 4, 0, 0}}};

Vector linear_row(const Transform& transform, std::size_t row) {
    return {transform[row][0], transform[row][1], transform[row][2]};
}

Vector turn(const Transform& transform, Vector v) {
    return {dot(linear_row(transform, 0), v), dot(linear_row(transform, 1), v),
            dot(linear_row(transform, 2), v)};
}

PlacedFace place_face(PlacedFace face, const Copy& copy, std::uint32_t first_instance) {
    const Transform& transform = copy.parent_from_object;
    const Vector offset{transform[0][3], transform[1][3], transform[2][3]};
    for (Vector& corner : face.corners) {
        corner = turn(transform, corner) + offset;
    }
    const std::array rows{linear_row(transform, 0), linear_row(transform, 1), linear_row(transform, 2)};
    face.mirrored = face.mirrored != (dot(rows[0], cross(rows[1], rows[2])) < 0);
    face.reach = face.reach * std::max({length(rows[0]), length(rows[1]), length(rows[2])}) + length(offset);
    face.instance += first_instance;
    face.instance_mask &= copy.mask;
    return face;
}

/// Keeps the signs of zeros and the places of NaNs, which a sum of products would not.
Vec3 move_exactly(const Transform& transform, const Vec3& v) {
    Vec3 moved{};
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t column = 0; column < 3; ++column) {
            if (transform[row][column] != 0) {
                moved[row] = transform[row][column] * v[column];
            }
        }
    }
    return moved;
}

World nest_exactly(const World& mesh) { return assemble({{assemble({{mesh, exact_inner}}), exact_outer}}); }

/// A length at which moving the mesh neither vanishes in rounding nor drowns it.
float typical_size(const World& mesh) {
    std::vector<double> sizes;
    std::ranges::transform(mesh.faces, std::back_inserter(sizes), &PlacedFace::reach);
    std::ranges::sort(sizes);
    return sizes.empty() ? 1 : static_cast<float>(sizes[sizes.size() / 2]);
}

}  // namespace

std::uint32_t Shape::add_vertex(Vector p) {
    const Vec3 vertex = rounded(p);
    positions.insert(positions.end(), vertex.begin(), vertex.end());
    return static_cast<std::uint32_t>(positions.size() / 3 - 1);
}

void Shape::add_face(Vector a, Vector b, Vector c) {
    indices.insert(indices.end(), {add_vertex(a), add_vertex(b), add_vertex(c)});
}

void Shape::append(const Shape& other) {
    for (const std::uint32_t index : other.indices) {
        indices.push_back(index + static_cast<std::uint32_t>(positions.size() / 3));
    }
    positions.insert(positions.end(), other.positions.begin(), other.positions.end());
}

World make_world(const Shape& shape, BuildQuality quality) {
    World world{
        Bvh(shape.positions, shape.indices, {.quality = quality, .visibility = shape.visibility}), {}, 1};
    for (std::uint32_t number = 0; number < shape.faces(); ++number) {
        PlacedFace face{.corners = {}, .face = number};
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const float* p =
                &shape.positions[std::size_t{3} * shape.indices[corner + std::size_t{3} * number]];
            face.corners[corner] = {p[0], p[1], p[2]};
            face.reach = std::max(face.reach, length(face.corners[corner]));
        }
        face.visibility = shape.visibility.empty() ? FaceVisibility{} : shape.visibility[number];
        if (const double area = length(face.normal()); std::isfinite(area) && area > 0) {
            world.faces.push_back(face);
        }
    }
    return world;
}

World assemble(const std::vector<Copy>& copies) {
    std::vector<Instance> instances;
    std::vector<PlacedFace> faces;
    std::uint32_t meshes = 0;
    for (const Copy& copy : copies) {
        instances.push_back({copy.world.bvh, copy.parent_from_object, copy.mask});
        for (const PlacedFace& face : copy.world.faces) {
            faces.push_back(place_face(face, copy, meshes));
        }
        meshes += copy.world.meshes;
    }
    return {Bvh(instances), faces, meshes};
}

Transform translation(Vector offset) {
    const auto [x, y, z] = rounded(offset);
    return {{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}};
}

void in_every_setting(const Shape& shape, const std::function<void(const World&)>& check) {
    const auto run = [&](const char* setting, const World& world) {
        CAPTURE(setting);
        check(world);
    };
    const World mesh = make_world(shape);
    const float size = typical_size(mesh);
    const Transform turned{{{0.36F, 0.48F, -0.8F, 0.7F * size},
                            {-0.8F, 0.6F, 0, -1.3F * size},
                            {0.48F, 0.64F, 0.6F, 2.1F * size}}};
    const Transform sheared{{{-1.7F, 0.4F, 0.1F, -size}, {0, 0.6F, 0.3F, 0}, {0.2F, 0, 1.1F, 0.3F * size}}};
    const World once = assemble({{mesh, turned}});
    run("plain mesh", mesh);
    run("turned and moved", once);
    run("nested, mirrored and scaled exactly", nest_exactly(mesh));
    run("nested, mirrored and sheared", assemble({{once, sheared}}));
}

void in_exact_settings(const Shape& shape, const std::vector<Ray>& rays,
                       const std::function<void(const World&, const std::vector<Ray>&)>& check) {
    const auto run = [&](const char* setting, const World& world, const std::vector<Ray>& placed_rays) {
        CAPTURE(setting);
        check(world, placed_rays);
    };
    std::vector<Ray> moved = rays;
    for (Ray& ray : moved) {
        ray.origin = move_exactly(exact_outer, move_exactly(exact_inner, ray.origin));
        ray.direction = move_exactly(exact_outer, move_exactly(exact_inner, ray.direction));
    }
    const World mesh = make_world(shape);
    run("plain mesh", mesh, rays);
    run("one instance in place", assemble({{mesh}}), rays);
    run("nested, mirrored and scaled exactly", nest_exactly(mesh), moved);
}

}  // namespace raykiln::accel::test

#include "formats/pbrt/shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <set>

#include "formats/pbrt/source_files.h"
#include "mesh/placements.h"
#include "text/text_lines.h"

namespace raykiln::io::pbrt {
namespace {

/// A curved outline is kept within this many pixels of the file's own picture.
constexpr double outline_tolerance = 0.1;
/// Of a whole circle. The usual number leaves room for other views, unless there are very many shapes.
constexpr unsigned fewest_segments = 8;
constexpr unsigned usual_segments = 64;
constexpr unsigned lamp_segments = 32;
constexpr unsigned most_segments = 1024;
/// For all curved shapes together: what is spent on other views, and on the shapes that are small in the
/// file's own.
constexpr std::uint64_t spare_triangles = 1U << 21U;
constexpr std::uint64_t small_shape_triangles = 1U << 23U;
constexpr double small_shape_pixels = 64;
/// Of an object's instances, so many are looked at.
constexpr std::size_t most_judged_places = 64;

double triangle_area(const Mesh& mesh, const Triangle& triangle, const M44d& transform) {
    const auto corner = [&](std::size_t i) { return V3d(mesh.positions[triangle[i]]) * transform; };
    return (corner(1) - corner(0)).cross(corner(2) - corner(0)).length() / 2;
}

double mesh_area(const Mesh& mesh, const M44d& transform) {
    double area = 0;
    for (const Triangle& triangle : mesh.triangles) {
        area += triangle_area(mesh, triangle, transform);
    }
    return area;
}

double uv_density(const Mesh& mesh, const std::vector<V2f>& uvs, const M44d& transform) {
    double uv_area = 0;
    for (std::size_t i = 0; !uvs.empty() && i < mesh.triangles.size(); ++i) {
        const auto [a, b, c] = mesh.triangles[i];
        uv_area += std::abs((uvs[b] - uvs[a]).cross(uvs[c] - uvs[a])) / 2;
    }
    return std::sqrt(uv_area / mesh_area(mesh, transform));
}

/// At a distance from the camera.
double pixel_size(const Scene& scene, double distance) {
    const Camera& camera = scene.cameras[0];
    const double angle =
        camera.panorama ? std::numbers::pi : 2 * std::tan(camera.fov_degrees * std::numbers::pi / 360);
    return camera.ortho_height.value_or(angle * distance) /
           static_cast<double>(scene.defaults.size.value_or(V2i(1)).y);
}

/// Those within objects too.
std::vector<const Shape*> shapes_of_type(const Description& description, std::string_view type) {
    std::vector<const Shape*> found;
    const auto search = [&](const std::deque<Shape>& shapes) {
        for (const Shape& shape : shapes) {
            if (shape.entity.type == type) {
                found.push_back(&shape);
            }
        }
    };
    search(description.shapes);
    for (const auto& [name, shapes] : description.objects) {
        search(shapes);
    }
    return found;
}

}  // namespace

Shapes::Shapes(const Description& description, Materials& materials, Report& report, Scene& scene)
    : materials_(materials), report_(report), files_(report), scene_(scene) {
    budget_.add_input(description.bytes);
    load_ply_files(description);
    std::set<std::tuple<const Entity*, std::string_view, const Entity*>> looks;
    for (const Shape* shape : shapes_of_type(description, "sphere")) {
        const Look& look = shape->look;
        looks.emplace(look.material, look.named_material.value_or(Reference()).name, look.area_light);
    }
    sphere_meshes_ = looks.size();
}

void Shapes::load_ply_files(const Description& description) {
    for (const Shape* shape : shapes_of_type(description, "plymesh")) {
        const auto [entry, is_new] = ply_of_name_.try_emplace(shape->entity.text("filename"));
        if (is_new) {
            entry->second = &ply_files_[find_required(files_, entry->first, shape->entity.place)];
        }
        ++entry->second->uses;
    }
    for (auto& [path, file] : ply_files_) {
        Report own = report_.about(path);
        file.local = read_ply_mesh(own);
        file.local.mesh.name = path.stem().string();
        budget_.add_input(4 * file.local.mesh.triangles.size());
    }
}

int Shapes::segments_for(const Quadric& quadric, const Shape& shape, std::span<const M44d> places) const {
    double pixels = 0;
    for (const M44d& place : places.first(std::min(places.size(), most_judged_places))) {
        const M44d world = shape.entity.transform * place;
        const double radius = quadric.radius * std::max({row_of(world, 0).length(), row_of(world, 1).length(),
                                                         row_of(world, 2).length()});
        const double middle =
            quadric.kind == Quadric::Kind::disk ? quadric.first : (quadric.first + quadric.last) / 2;
        const double distance = (V3d(0, 0, middle) * world - scene_.cameras[0].eye).length();
        pixels = std::max(pixels, radius / pixel_size(scene_, std::abs(distance - radius)));
    }
    // A chord lies (pi / segments)^2 / 2 of the radius inside its arc.
    const double wanted = std::numbers::pi * std::sqrt(pixels / (2 * outline_tolerance));
    unsigned segments = std::bit_ceil(wanted < most_segments ? static_cast<unsigned>(wanted) : most_segments);
    const bool is_ball = quadric.kind == Quadric::Kind::sphere;
    const auto within = [&](std::uint64_t triangles) {
        const double fitting = std::sqrt(static_cast<double>(triangles) /
                                         static_cast<double>(std::max<std::size_t>(sphere_meshes_, 1)));
        return is_ball ? std::max(std::bit_floor(static_cast<unsigned>(fitting)), fewest_segments)
                       : most_segments;
    };
    const unsigned usual = is_ball && shape.look.area_light != nullptr ? lamp_segments : usual_segments;
    segments =
        std::max(pixels < small_shape_pixels ? std::min(segments, within(small_shape_triangles)) : segments,
                 std::min(usual, within(spare_triangles)));
    const auto triangles = [&] {
        const V2i steps = quadric.steps(static_cast<int>(segments));
        return std::uint64_t{2} * steps.x * steps.y;
    };
    // The more of the budget is gone, the smaller a share of the rest a shape may take.
    while (segments > fewest_segments &&
           triangles() > budget_.left() / (budget_.is_half_spent() ? 1024 : 3)) {
        segments /= 2;
    }
    return static_cast<int>(segments);
}

LocalMesh Shapes::make_quadric(const Quadric& quadric, int segments, const Shape& shape) {
    Mesh mesh = quadric.tessellate(segments);
    budget_.take(mesh.triangles.size(), shape.entity.place);
    // A small lamp is coarse, and would lose a percent of its light.
    if (shape.look.area_light != nullptr && quadric.kind == Quadric::Kind::sphere) {
        const auto growth = static_cast<float>(std::sqrt(quadric.area() / mesh_area(mesh, M44d())));
        for (V3f& position : mesh.positions) {
            position *= std::isfinite(growth) ? growth : 1;
        }
    }
    return {std::move(mesh)};
}

LocalMesh Shapes::make_mesh(const Shape& shape, const Finish& finish) {
    const Entity& entity = shape.entity;
    if (entity.type == "trianglemesh") {
        return read_triangle_mesh(entity);
    }
    if (entity.type == "bilinearmesh") {
        return read_bilinear_mesh(entity, finish.surface.needs_uvs, budget_);
    }
    if (entity.type == "loopsubdiv") {
        return read_loop_surface(entity, budget_);
    }
    if (entity.type == "heightfield") {
        return read_height_field(entity);
    }
    if (entity.type == "plymesh") {
        PlyFile& file = *ply_of_name_.at(entity.text("filename"));
        budget_.take(file.local.mesh.triangles.size(), entity.place);
        return file.uses == 1 ? std::move(file.local) : file.local;
    }
    if (!is_one_of(entity.type, {"nurbs", "hyperboloid"})) {
        entity.refuse_type("shape");
    }
    entity.warn_of_stand_in("shape", "nothing");
    return {};
}

/// `area` is that of the whole shape, if an area light's power is not for each triangle.
Shapes::Made Shapes::keep(LocalMesh local, const Shape& shape, const M44d& world_from_shape,
                          std::optional<double> area) {
    Mesh& mesh = local.mesh;
    if (mesh.triangles.empty()) {
        return {};
    }
    Finish& finish = materials_.finish_of(shape);
    const M44d world = M44d().setTranslation(local.origin) * world_from_shape;
    if (finish.surface.needs_uvs && mesh.uvs.empty()) {
        give_default_uvs(mesh);
    }
    orient_faces(mesh, shape.look.is_reversed);
    if (finish.surface.projection != nullptr) {
        mesh.second_uvs = projected_uvs(*finish.surface.projection, mesh, world);
    }
    if (finish.has_power && shape.entity.type == "bilinearmesh") {
        area = mesh_area(mesh, world) /
               std::max(static_cast<double>(shape.entity.numbers("indices").size()) / 4, 1.0);
    }
    const double density =
        finish.is_bumped ? uv_density(mesh, finish.surface.needs_uvs ? mesh.uvs : mesh.second_uvs, world) : 1;
    mesh.materials.clear();
    if (finish.has_power && !area) {
        for (const Triangle& triangle : mesh.triangles) {
            mesh.materials.push_back(
                materials_.index_of(finish, {triangle_area(mesh, triangle, world), density}));
        }
    } else {
        mesh.materials.assign(mesh.triangles.size(),
                              materials_.index_of(finish, {area.value_or(1), density}));
    }
    mesh.name = mesh.name.empty() ? shape.entity.type : mesh.name;
    scene_.meshes.push_back(std::move(mesh));
    return {static_cast<std::uint32_t>(scene_.meshes.size() - 1), local.origin};
}

void Shapes::place(Made& made, const M44d& transform, Group& group) {
    const M44d matrix = M44d().setTranslation(made.origin) * transform;
    if (made.mesh && matrix == M44d()) {
        group.meshes.push_back(*made.mesh);
    } else if (made.mesh) {
        if (!made.group) {
            made.group = static_cast<std::uint32_t>(scene_.groups.size());
            scene_.groups.push_back({.meshes = {*made.mesh}});
        }
        add_placement(group, made.group.value_or(0), matrix, {}, report_);
    }
}

void Shapes::add(const Shape& shape, std::span<const M44d> places, Group& group) {
    const Entity& entity = shape.entity;
    const Finish& finish = materials_.finish_of(shape);
    std::optional<Quadric> quadric = Quadric::of(entity);
    if (quadric && !(quadric->area() > 0)) {
        entity.place.warn("dropped a shape that has no area");
        return;
    }
    const int segments = quadric ? segments_for(*quadric, shape, places) : 0;
    const PlyFile* const file = entity.type == "plymesh" ? ply_of_name_.at(entity.text("filename")) : nullptr;
    const bool is_shared = (quadric || file != nullptr) && !finish.is_bumped &&
                           finish.surface.projection == nullptr && (quadric || !finish.has_power);
    // Shapes that differ only in size share a mesh too.
    const double scale = quadric && is_shared && !finish.has_power ? quadric->radius : 1;
    if (quadric) {
        quadric = {quadric->kind, quadric->radius / scale, quadric->first / scale, quadric->last / scale,
                   quadric->turns};
    }
    Made own;
    Made& made = is_shared ? shared_[{&finish, shape.look.is_reversed, file, quadric, segments}] : own;
    if (!made.mesh) {
        made = keep(quadric ? make_quadric(*quadric, segments, shape) : make_mesh(shape, finish), shape,
                    entity.transform * places[0], quadric ? std::optional(quadric->area()) : std::nullopt);
    }
    place(made, M44d().setScale(scale) * entity.transform, group);
    if (places.size() > 1 && finish.surface.projection != nullptr) {
        entity.place.warn(
            "a texture is projected onto the first instance of an object, and the others repeat that");
    }
    if (file != nullptr && entity.find("displacement") != nullptr) {
        entity.place.warn("the displacement of a mesh is not modelled, so it keeps its shape");
    }
    entity.ignore({"edgelength", "shadowalpha"});
    entity.warn_of_unused("shape");
}

/// Hair comes as a shape for each strand.
void Shapes::add_curves(std::span<const Shape* const> curves, const M44d& place, Group& group) {
    const Shape& first = *curves[0];
    const V3d origin = row_of(first.entity.transform, 3);
    LocalMesh local{.origin = origin};
    for (const Shape* curve : curves) {
        append_curve(curve->entity, curve->entity.transform * M44d().setTranslation(-origin), local.mesh);
    }
    first.entity.warn_of_stand_in("shape", "a thin tube");
    Made made = keep(std::move(local), first, place, std::nullopt);
    this->place(made, M44d(), group);
}

Group Shapes::group_of(const std::deque<Shape>& shapes, std::span<const M44d> places) {
    Group group;
    std::vector<const Shape*> curves;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        const Shape& shape = shapes[i];
        if (shape.entity.type != "curve") {
            add(shape, places, group);
            continue;
        }
        curves.push_back(&shape);
        if (i + 1 == shapes.size() || shapes[i + 1].entity.type != "curve" ||
            &materials_.finish_of(shapes[i + 1]) != &materials_.finish_of(shape)) {
            add_curves(std::exchange(curves, {}), places[0], group);
        }
    }
    return group;
}

}  // namespace raykiln::io::pbrt

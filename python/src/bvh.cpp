#include <fmt/format.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "long_work.h"
#include "mesh/local_origin.h"
#include "mesh_arrays.h"
#include "queries.h"
#include "values.h"

namespace raykiln::python {
namespace {

/// Smaller trees are built in less time than Ctrl-C may take.
constexpr std::size_t parts_of_a_long_build = 200'000;

/// Of so many faces or instances. `make` owns its input, and is called once.
template <class Make>
std::shared_ptr<const LocatedBvh> make_tree(std::size_t parts, int threads, Make make) {
    const auto bvh = std::make_shared<std::shared_ptr<const LocatedBvh>>();
    const auto work = [bvh, make = std::make_shared<Make>(std::move(make))] { *bvh = (*make)(); };
    if (parts >= parts_of_a_long_build) {
        BackgroundWork::run([=](BackgroundWork& /*unused*/) { arena_of(threads).execute(work); },
                            nb::bool_(false));
    } else {
        without_gil(threads, work);
    }
    return *bvh;
}

std::shared_ptr<const LocatedBvh> build_tree(LocalMesh given, accel::BuildQuality quality, int threads) {
    const std::size_t faces = given.indices.size() / 3;
    return make_tree(faces, threads, [mesh = std::move(given), quality]() mutable {
        return std::make_shared<const LocatedBvh>(std::move(mesh), quality);
    });
}

SharedBvh build(const Vertices& vertices, const Faces& faces, bool has_doubles, bool is_fast, int threads) {
    const std::span<const V3d> points = elements_of<V3d>(vertices);
    for (std::size_t i = 0; i < points.size(); ++i) {
        check_reach(points[i], "vertex", i);
    }
    std::vector<std::uint32_t> indices = indices_of(faces, points.size());
    io::LocalPoints local = io::to_local_points(points, indices);
    return {build_tree({local.origin, std::move(local.points), std::move(indices)},
                       is_fast ? accel::BuildQuality::fast : accel::BuildQuality::high, threads),
            has_doubles};
}

const LocalMesh& own_mesh(const SharedBvh& bvh) {
    if (bvh.located->mesh() == nullptr) {
        throw std::invalid_argument("a tree of instances has no mesh of its own");
    }
    return *bvh.located->mesh();
}

SharedBvh improve(const SharedBvh& bvh, int threads) {
    return {build_tree(own_mesh(bvh), accel::BuildQuality::high, threads), bvh.has_doubles};
}

using Matrices = nb::ndarray<const double, nb::shape<-1, 4, 4>, nb::c_contig, nb::device::cpu>;

SharedBvh place(const std::vector<SharedBvh>& trees, const Matrices& matrices, bool has_doubles,
                int threads) {
    if (trees.size() != matrices.shape(0)) {
        throw std::invalid_argument(
            fmt::format("there are {} trees but {} transforms", trees.size(), matrices.shape(0)));
    }
    std::vector<LocatedInstance> instances;
    for (const SharedBvh& tree : trees) {
        instances.push_back({tree.located, matrix_of(matrices.data() + 16 * instances.size())});
        has_doubles = has_doubles || tree.has_doubles;
    }
    return {make_tree(
                trees.size(), threads,
                [instances = std::move(instances)] { return std::make_shared<const LocatedBvh>(instances); }),
            has_doubles};
}

/// The mesh as the tree holds it, from which the same tree can be built.
nb::tuple mesh_of(const SharedBvh& bvh) {
    const LocalMesh& mesh = own_mesh(bvh);
    const NewArray<double> vertices({mesh.positions.size()}, 3);
    for (std::size_t i = 0; i < 3 * mesh.positions.size(); ++i) {
        vertices[i] = mesh.positions[i / 3][static_cast<int>(i % 3)] + mesh.origin[static_cast<int>(i % 3)];
    }
    const NewArray<std::int64_t> faces({mesh.indices.size() / 3}, 3);
    std::ranges::copy(mesh.indices, faces.data());
    return nb::make_tuple(vertices.object(), faces.object());
}

}  // namespace

void bind_bvh(nb::module_& module) {
    nb::class_<SharedBvh> type(module, "Bvh");
    type.def_static("build", build)
        .def_static("place", place)
        .def_ro("has_doubles", &SharedBvh::has_doubles)
        .def("improve", improve)
        .def("mesh", mesh_of)
        .def("bounds", [](const SharedBvh& bvh) { return array_of(bvh.located->bounds()); });
    bind_ray_queries(type);
    bind_point_queries(type);
}

}  // namespace raykiln::python

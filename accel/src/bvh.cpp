#include "raykiln/accel/bvh.h"

#include <stdexcept>
#include <string>

#include "build/builder.h"
#include "geometry.h"
#include "instancing.h"
#include "statistics.h"
#include "trace/kernels.h"

namespace raykiln::accel {
namespace {

void require_one_result_a_ray(std::size_t rays, std::size_t results) {
    if (rays != results) {
        throw std::invalid_argument("there are " + std::to_string(rays) + " rays but room for " +
                                    std::to_string(results) + " results");
    }
}

const std::shared_ptr<const Geometry>& checked(const std::shared_ptr<const Geometry>& geometry) {
    if (!geometry) {
        throw std::invalid_argument("the tree has been moved from");
    }
    return geometry;
}

}  // namespace

Bvh::Bvh(std::span<const float> positions, std::span<const std::uint32_t> indices,
         const BuildOptions& options) {
    auto geometry = std::make_shared<Geometry>();
    geometry->mesh = {positions, indices, options.visibility};
    validate(geometry->mesh);
    geometry->tree = build_mesh_tree(geometry->mesh, options.quality);
    geometry->stack_size = geometry->tree.stack_size;
    if (!options.borrow_arrays) {
        geometry->positions.assign(positions.begin(), positions.end());
        geometry->indices.assign(indices.begin(), indices.end());
        geometry->visibility.assign(options.visibility.begin(), options.visibility.end());
        geometry->mesh = {geometry->positions, geometry->indices, geometry->visibility};
    }
    geometry_ = std::move(geometry);
}

Bvh::Bvh(std::span<const Instance> instances) {
    std::vector<GeometryInstance> unwrapped;
    unwrapped.reserve(instances.size());
    for (const Instance& instance : instances) {
        unwrapped.push_back({&checked(instance.bvh.geometry_), &instance});
    }
    geometry_ = std::make_shared<const Geometry>(place_instances(unwrapped));
}

Hit Bvh::intersect(const Ray& ray, const QueryOptions& options) const {
    Hit hit;
    intersect({&ray, 1}, {&hit, 1}, options);
    return hit;
}

void Bvh::intersect(std::span<const Ray> rays, std::span<Hit> hits, const QueryOptions& options) const {
    require_one_result_a_ray(rays.size(), hits.size());
    trace({.geometry = *checked(geometry_),
           .rays = rays,
           .options = options,
           .hits = hits.data(),
           .blocked = nullptr});
}

bool Bvh::occluded(const Ray& ray, const QueryOptions& options) const {
    std::uint8_t blocked = 0;
    occluded({&ray, 1}, {&blocked, 1}, options);
    return blocked != 0;
}

void Bvh::occluded(std::span<const Ray> rays, std::span<std::uint8_t> blocked,
                   const QueryOptions& options) const {
    require_one_result_a_ray(rays.size(), blocked.size());
    trace({.geometry = *checked(geometry_),
           .rays = rays,
           .options = options,
           .hits = nullptr,
           .blocked = blocked.data()});
}

Statistics Bvh::statistics() const { return statistics_of(*checked(geometry_)); }

}  // namespace raykiln::accel

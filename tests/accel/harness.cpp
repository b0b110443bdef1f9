#include "harness.h"

#include <algorithm>
#include <bit>
#include <iomanip>
#include <sstream>

namespace raykiln::accel::test {
namespace {

/// With enough digits to be pasted into a test.
std::string describe(const Ray& ray, const Hit& hit) {
    std::ostringstream text;
    const auto put = [&](const char* label, const Vec3& v) {
        text << label << " {" << v[0] << ", " << v[1] << ", " << v[2] << "}\n";
    };
    text << std::setprecision(9);
    put("origin", ray.origin);
    put("direction", ray.direction);
    text << "range " << ray.t_min << " to " << ray.t_max << ", mask " << ray.mask << "\n";
    text << "hit: instance " << hit.instance << ", face " << hit.face << ", t " << hit.t << ", u " << hit.u
         << ", v " << hit.v << "\n";
    put("normal", hit.normal);
    return text.str();
}

QueryOptions options_for_one(Isa isa, const HitFilter& filter, std::size_t position) {
    const auto renumbered = [&filter, position](std::size_t index, const Hit& hit) {
        return filter(position + index, hit);
    };
    return {.filter = filter ? HitFilter(renumbered) : nullptr, .isa = isa};
}

std::string name_of(const Route& route) {
    return std::string(name(route.isa)) + ", " +
           std::array{"single", "batch", "coherent"}.at(static_cast<std::size_t>(route.kernel));
}

}  // namespace

std::vector<Hit> Route::nearest(const Bvh& bvh, std::span<const Ray> rays, const HitFilter& filter) const {
    // What a query fails to overwrite must not pass for a miss.
    std::vector<Hit> hits(rays.size(), Hit{.t = -1, .u = -1, .v = -1, .face = no_id - 1, .instance = 0});
    if (kernel != Kernel::single) {
        bvh.intersect(rays, hits, {.coherent = kernel == Kernel::coherent, .filter = filter, .isa = isa});
        return hits;
    }
    for (std::size_t i = 0; i < rays.size(); ++i) {
        hits[i] = bvh.intersect(rays[i], options_for_one(isa, filter, i));
    }
    return hits;
}

std::vector<std::uint8_t> Route::blocked(const Bvh& bvh, std::span<const Ray> rays,
                                         const HitFilter& filter) const {
    std::vector<std::uint8_t> flags(rays.size(), 2);
    if (kernel != Kernel::single) {
        bvh.occluded(rays, flags, {.coherent = kernel == Kernel::coherent, .filter = filter, .isa = isa});
        return flags;
    }
    for (std::size_t i = 0; i < rays.size(); ++i) {
        flags[i] = bvh.occluded(rays[i], options_for_one(isa, filter, i)) ? 1 : 0;
    }
    return flags;
}

void on_every_route(const std::function<void(const Route&)>& check) {
    for (const Isa isa : supported_isas()) {
        for (const Kernel kernel : kernels) {
            INFO(name_of({isa, kernel}));
            check({isa, kernel});
        }
    }
}

void require_of_each(std::span<const Ray> rays, std::span<const Hit> hits,
                     const std::function<bool(std::size_t)>& is_right) {
    for (std::size_t i = 0; i < rays.size(); ++i) {
        if (!is_right(i)) {
            FAIL("ray " << i << " of " << rays.size() << "\n" << describe(rays[i], hits[i]));
        }
    }
    SUCCEED();
}

void require_same_bits(std::span<const Ray> rays, std::span<const Hit> hits, std::span<const Hit> expected) {
    using Bits = std::array<std::byte, sizeof(Hit)>;
    require_of_each(rays, hits, [&](std::size_t i) {
        const bool same = std::bit_cast<Bits>(hits[i]) == std::bit_cast<Bits>(expected[i]);
        if (!same) {
            UNSCOPED_INFO("expected the same bits as\n" << describe(rays[i], expected[i]));
        }
        return same;
    });
}

void cast_everywhere(const Bvh& bvh, std::span<const Ray> rays, const HitFilter& filter,
                     const std::function<void(const std::vector<Hit>&)>& check) {
    std::vector<Hit> hits;
    on_every_route([&](const Route& route) {
        if (route.kernel == kernels.front()) {
            hits = route.nearest(bvh, rays, filter);
            check(hits);
        } else {
            require_same_bits(rays, route.nearest(bvh, rays, filter), hits);
        }
        INFO("occlusion must agree with the nearest hit");
        const std::vector<std::uint8_t> blocked = route.blocked(bvh, rays, filter);
        require_of_each(rays, hits, [&](std::size_t i) { return blocked[i] == (hits[i] ? 1 : 0); });
    });
}

void check_against_oracle(const World& world, std::span<const Ray> rays, double least_hit_share,
                          const HitFilter& filter) {
    std::vector<std::vector<Crossing>> truth;
    double certain = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        truth.push_back(crossings(world.faces, rays[i], i, filter));
        certain += std::ranges::any_of(truth.back(), &Crossing::certain) ? 1 : 0;
    }
    cast_everywhere(world.bvh, rays, filter, [&](const std::vector<Hit>& hits) {
        require_of_each(rays, hits, [&](std::size_t i) {
            const std::string fault = find_fault(rays[i], hits[i], truth[i]);
            if (!fault.empty()) {
                UNSCOPED_INFO(fault);
            }
            return fault.empty();
        });
    });
    CHECK(certain / static_cast<double>(rays.size()) >= least_hit_share);
}

void check_shape(const Shape& shape, std::size_t rays) {
    Random random(1);
    in_every_setting(shape, [&](const World& world) {
        check_against_oracle(world, rays_at(world, budget(rays), random), 0.25);
    });
}

void require_faces(const Shape& shape, const std::vector<Ray>& rays,
                   const std::vector<std::uint32_t>& faces) {
    REQUIRE(rays.size() == faces.size());
    // Each ray once among the others, and then as a whole bundle of its own.
    std::vector<Ray> all = rays;
    std::vector<std::uint32_t> expected = faces;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        all.insert(all.begin(), bundle_size, rays[i]);
        expected.insert(expected.begin(), bundle_size, faces[i]);
    }
    in_exact_settings(shape, all, [&](const World& world, const std::vector<Ray>& placed) {
        cast_everywhere(world.bvh, placed, {}, [&](const std::vector<Hit>& hits) {
            require_of_each(placed, hits, [&](std::size_t i) { return hits[i].face == expected[i]; });
        });
    });
}

}  // namespace raykiln::accel::test

// The wide sampling routines, on the compiler's default instruction set. Whole renders cover the others.

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "chi_square.h"
#include "contexts.h"
#include "lights/distant_lights-inl.h"
#include "lights/local_lights-inl.h"
#include "materials/layered_bsdf-inl.h"
#include "raykiln/scene/film.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::HWY_NAMESPACE {
namespace {

using test::chi_square_limit;
using test::SquareHistogram;

constexpr std::size_t sample_count = 60000;

/// Independent numbers, as Pearson's test assumes.
class Random {
public:
    UInt bits() {
        PerLane<std::uint32_t> values;
        std::generate(values.begin(), values.end(), std::ref(engine_));
        return load(values.data());
    }
    Float number() { return unit_float(bits()); }
    Vec2 point() { return {number(), number()}; }

private:
    std::mt19937 engine_{1};
};

/// `sample` gives points of [-1, 1]^2, or for a failure NaN.
template <class Sample, class Density>
double deviate_in_square(Sample sample, Density density) {
    Random random;
    SquareHistogram histogram;
    for (std::size_t i = 0; i < sample_count; i += lanes) {
        const Vec2 point = sample(random);
        const PerLane<float> x = per_lane(point.x);
        const PerLane<float> y = per_lane(point.y);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            histogram.add({x[lane], y[lane]});
        }
    }
    const std::vector<V2f> nodes = SquareHistogram::nodes();
    std::vector<float> densities(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); i += lanes) {
        Columns3<lanes> places;
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            places.set(lane, {nodes[i + lane].x, nodes[i + lane].y, 0});
        }
        const Vec3 place = load(places);
        store(density(Vec2{place.x, place.y}), &densities[i]);
    }
    return histogram.deviate(densities);
}

/// The same for directions, by longitude and polar angle.
template <class Sample, class Density>
double deviate_on_sphere(Sample sample, Density density) {
    const FloatTag tag;
    return deviate_in_square(
        [&](Random& random) -> Vec2 {
            const Vec3 w = sample(random);
            PerLane<float> longitude = per_lane(w.x);
            PerLane<float> polar = per_lane(w.z);
            const PerLane<float> y = per_lane(w.y);
            for (std::size_t lane = 0; lane < lanes; ++lane) {
                polar[lane] = std::atan2(std::hypot(longitude[lane], y[lane]), polar[lane]) / pi * 2 - 1;
                longitude[lane] = std::atan2(y[lane], longitude[lane]) / pi;
            }
            return {load(longitude.data()), load(polar.data())};
        },
        [&](const Vec2& place) {
            const Float longitude = place.x * pi;
            const Float latitude = place.y * (-pi / 2);
            const Float sin_theta = hn::Cos(tag, latitude.raw);
            const Vec3 w{sin_theta * hn::Cos(tag, longitude.raw), sin_theta * hn::Sin(tag, longitude.raw),
                         hn::Sin(tag, latitude.raw)};
            return density(w) * sin_theta * (pi * pi / 2);
        });
}

float first(Float value) { return per_lane(value)[0]; }

Vec3 at_polar_angle(float angle) { return {std::sin(angle), 0, std::cos(angle)}; }

Vec3 direction_unless_black(const Vec3& direction, const Color& weight) {
    return select(is_not_black(weight), direction, all_three(NAN));
}

const Normals level{{0, 0, 1}, {0, 0, 1}};

const AlbedoTable& albedo_table() {
    static const AlbedoTable table = [] {
        AlbedoTable values;
        kernels_for(accel::best_isa()).tabulate_albedo(values);
        kernels_for(accel::best_isa()).tabulate_glass(values, 1.5F, 1.5F);
        kernels_for(accel::best_isa()).tabulate_anisotropy(values);
        kernels_for(accel::best_isa()).tabulate_sheen(values);
        return values;
    }();
    return table;
}

}  // namespace

TEST_CASE("Each pair of dimensions is a (0, 2)-sequence", "[sampling]") {
    const Decision decision = GENERATE(Decision::pixel, Decision::direction);
    const std::uint32_t start = GENERATE(0U, 768U, max_samples - 256);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> points;
    for (std::uint32_t i = start; i < start + 256; i += lanes) {
        const FixedPoint2 point =
            start_sample(5, 17U, 3U, lane_numbers() + i).fixed_point(decision, start % 7);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            points.emplace_back(per_lane(point.x)[lane], per_lane(point.y)[lane]);
        }
    }
    // The first 2^m points put one in each of 2^m equal boxes, of any shape.
    for (unsigned m = 0; m <= 8; ++m) {
        for (unsigned x_bits = 0; x_bits <= m; ++x_bits) {
            std::set<std::pair<std::uint64_t, std::uint64_t>> boxes;
            for (std::size_t i = 0; i < 1U << m; ++i) {
                boxes.emplace(std::uint64_t{points[i].first} >> (32 - x_bits),
                              std::uint64_t{points[i].second} >> (32 - m + x_bits));
            }
            CHECK(boxes.size() == 1U << m);
        }
    }
}

TEST_CASE("The first samples of an aligned square of pixels are a net too, however many", "[sampling]") {
    const unsigned levels = GENERATE(1U, 2U, 3U, 4U);
    const unsigned sample_bits = GENERATE(0U, 1U, 2U, 5U, 8U);
    const unsigned m = 2 * levels + sample_bits;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> points;
    for (std::uint32_t first = 0; first < 1U << m; first += lanes) {
        const UInt i = lane_numbers() + first;
        const auto along = [&](UInt bits) { return (bits & ((1U << levels) - 1)) + (5U << levels); };
        const FixedPoint2 point =
            start_sample(m, along(i), along(i >> static_cast<int>(levels)), i >> static_cast<int>(2 * levels))
                .fixed_point(Decision::sun, sample_bits);
        for (std::size_t lane = 0; lane < lanes && first + lane < 1U << m; ++lane) {
            points.emplace_back(per_lane(point.x)[lane], per_lane(point.y)[lane]);
        }
    }
    for (unsigned x_bits = 0; x_bits <= m; ++x_bits) {
        std::vector<bool> boxes(points.size());
        for (const auto& [x, y] : points) {
            boxes[(x >> (32 - x_bits) << (m - x_bits)) | (y >> (32 - m + x_bits))] = true;
        }
        CAPTURE(levels, sample_bits, x_bits);
        CHECK(std::ranges::count(boxes, false) == 0);
    }
}

TEST_CASE("Over the pixels, any two dimensions of a sample are uniform and independent", "[sampling]") {
    const std::uint32_t index = GENERATE(0U, 37U);
    const int pairing = GENERATE(0, 1, 2, 3);
    std::uint32_t pixel = 0;
    const auto sample = [&](Random&) -> Vec2 {
        const UInt x = lane_numbers() + pixel % 256;
        const UInt y = pixel / 256;
        pixel += lanes;
        const Sampler sampler = start_sample(0, x, y, index);
        const Vec2 u = sampler.point(Decision::direction, 1U);
        const std::array<Float, 4> others{u.y, sampler.point(Decision::sun, 1U).x,
                                          sampler.point(Decision::direction, 2U).x,
                                          start_sample(1, x, y, index).point(Decision::direction, 1U).x};
        return {2 * u.x - 1, 2 * others[pairing] - 1};
    };
    CHECK(deviate_in_square(sample, [](const Vec2&) { return Float(0.25F); }) < chi_square_limit);
}

TEST_CASE("Points in the plane follow their densities", "[sampling]") {
    const auto disc = [](Random& random) { return sample_disc(random.point()); };
    const auto radius2 = [](const Vec2& p) { return square(p.x) + square(p.y); };
    CHECK(deviate_in_square(disc, [&](const Vec2& p) { return select(radius2(p) < 1, Float(1 / pi), 0); }) <
          chi_square_limit);
    // The test notices a density that is 10% off at the rim.
    CHECK(deviate_in_square(disc, [&](const Vec2& p) {
              return select(radius2(p) < 1, (1 + 0.1F * p.x) / pi, 0);
          }) > chi_square_limit);

    const auto triangle = [](Random& random) { return sample_triangle(random.point()); };
    CHECK(deviate_in_square(triangle, [](const Vec2& p) {
              // Nodes on the diagonal count half.
              return select((p.x > 0) & (p.y > 0), 2 * saturate(0.5F + 400 * (1 - p.x - p.y)), 0);
          }) < chi_square_limit);
}

TEST_CASE("Pixel filters are sampled by their weight", "[sampling]") {
    const auto filtered = [](PixelFilter filter, float radius) {
        return [=](Random& random) {
            const Vec2 offset = sample_filter(filter, random.point());
            return Vec2{offset.x / radius, offset.y / radius};
        };
    };
    CHECK(deviate_in_square(filtered(PixelFilter::box, 0.5F), [](const Vec2&) { return Float(0.25F); }) <
          chi_square_limit);
    CHECK(deviate_in_square(filtered(PixelFilter::tent, 1), [](const Vec2& p) {
              return (1 - abs(p.x)) * (1 - abs(p.y));
          }) < chi_square_limit);
    CHECK(deviate_in_square(filtered(PixelFilter::gaussian, 1.5F), [](const Vec2& p) {
              const Float r2 = square(p.x) + square(p.y);
              return select(
                  r2 < 1, Float(hn::Exp(FloatTag(), (-4.5F * r2).raw)) * (4.5F / pi / (1 - std::exp(-4.5F))),
                  0);
          }) < chi_square_limit);
}

TEST_CASE("Caps and visible normals follow their densities", "[sampling]") {
    const float height = 1 - std::cos(pi / 4);
    CHECK(deviate_on_sphere([&](Random& random) { return sample_spherical_cap(random.point(), height); },
                            [&](const Vec3& w) {
                                return select(w.z > 1 - height, Float(1 / (2 * pi * height)), 0);
                            }) < chi_square_limit);

    for (const auto& [alpha, angle] : {std::pair(0.1F, 0.0F), std::pair(0.3F, 1.5F), std::pair(1.0F, 0.8F)}) {
        const Ggx ggx{alpha};
        const Vec3 wo = at_polar_angle(angle);
        CHECK(deviate_on_sphere([&](Random& random) { return ggx.sample_visible_normal(wo, random.point()); },
                                [&](const Vec3& h) {
                                    return select(h.z > 0, max(ggx.visible_normal_pdf(wo, h), 0), 0);
                                }) < chi_square_limit);
    }
}

TEST_CASE("Lambert is sampled by the density that it reports", "[sampling]") {
    const Lambert bsdf{all_three(0.5F), {{0, 0, 1}, at_polar_angle(GENERATE(0.0F, 0.6F))}};
    const auto sample = [&](Random& random) {
        const BsdfSample next = bsdf.sample(random.point(), 0);
        return direction_unless_black(next.direction, next.weight);
    };
    CHECK(deviate_on_sphere(sample, [&](const Vec3& wi) { return bsdf.evaluate(wi).pdf; }) <
          chi_square_limit);
}

TEST_CASE("Every lobe is sampled by the density that it reports", "[sampling]") {
    const auto [name, metallic, transmission, eta, thin, clearcoat, view, tilt] =
        GENERATE(table<const char*, float, float, float, bool, float, float, float>(
            {{"metal", 1, 0, 1.5F, false, 0, 0.7F, 0},
             {"coat at a grazing angle", 0, 0, 1.5F, false, 0, 1.4F, 0},
             {"glass from outside", 0, 1, 1.5F, false, 0, 0.9F, 0},
             {"glass from inside", 0, 1, 1 / 1.5F, false, 0, 0.6F, 0},
             {"thin glass", 0, 1, 1.5F, true, 0, 1.0F, 0},
             {"clearcoat", 0, 0, 1.5F, false, 1, 1.0F, 0},
             {"all at once, with bent normals", 0.3F, 0.4F, 1.5F, false, 0.7F, 1.2F, -0.4F}}));
    INFO(name);
    const LayeredMaterial material{.base_color = {0.8F, 0.5F, 0.2F},
                                   .layered = first_lanes(lanes),
                                   .specular = 1,
                                   .metallic = metallic,
                                   .roughness = 0.6F,
                                   .transmission = transmission,
                                   .eta = eta,
                                   .thin = first_lanes(thin ? lanes : 0),
                                   .clearcoat = clearcoat,
                                   .clearcoat_roughness = 0.45F,
                                   .clearcoat_normal = at_polar_angle(-tilt)};
    const LayeredBsdf bsdf(material, {{0, 0, 1}, at_polar_angle(tilt)}, at_polar_angle(view), albedo_table());
    const auto sample = [&](Random& random) {
        const BsdfSample next = bsdf.sample(random.point(), random.number());
        return direction_unless_black(next.direction, next.weight);
    };
    CHECK(deviate_on_sphere(sample, [&](const Vec3& wi) { return bsdf.evaluate(wi).pdf; }) <
          chi_square_limit);
}

TEST_CASE("Every rare layer is sampled by the density that it reports", "[sampling]") {
    const std::array<RareLayers, 6> layers{
        RareLayers{.sheen_color = {1, 0.5F, 0.2F}, .sheen_roughness = 0.3F},
        RareLayers{.sheen_color = all_three(1), .sheen_roughness = 0.9F},
        RareLayers{.film = {1, 1.3F, 350}},
        RareLayers{.anisotropy = 0.8F, .grain = {0.6F, 0.8F, 0}},
        RareLayers{.diffuse_transmission = 0.7F, .diffuse_transmission_color = {0.2F, 0.9F, 0.4F}},
        RareLayers{.follows_pbrt = first_lanes(lanes), .metal_ior = {0.2F, 1, 3}}};
    const std::size_t number = GENERATE(range(0, 6));
    const float view = GENERATE(0.3F, 1.3F);
    CAPTURE(number, view);
    const LayeredMaterial material{.base_color = {0.3F, 0.2F, 0.1F},
                                   .layered = first_lanes(lanes),
                                   .specular = 1,
                                   .metallic = 0.4F,
                                   .roughness = 0.5F,
                                   .eta = 1.5F,
                                   .rare = layers[number]};
    const LayeredBsdf bsdf(material, level, at_polar_angle(view), albedo_table());
    const auto sample = [&](Random& random) {
        const BsdfSample next = bsdf.sample(random.point(), random.number());
        return direction_unless_black(next.direction, next.weight);
    };
    CHECK(deviate_on_sphere(sample, [&](const Vec3& wi) { return bsdf.evaluate(wi).pdf; }) <
          chi_square_limit);
}

TEST_CASE("Lights are sampled by the density that they divide by", "[sampling]") {
    Scene scene;
    const Surface surface{all_three(0), level, first_lanes(lanes), 0};

    SECTION("triangles, near and far") {
        // Seen from the origin, these tile [-1, 1] x [0, 1] of the plane z = 1: two large, and 128 small.
        test::add(scene, test::quad({-0.5F, 0.5F, 1}, {-0.5F, 0, 0}, {0, 0.5F, 0}), test::emitter(Rgb(2)));
        for (int i = 0; i < 64; ++i) {
            const V3f centre = (V3f(V3d(i % 8, i >> 3, 7.5)) + V3f(0.5F)) / 8;
            test::add(scene, test::quad(centre, {-0.0625F, 0, 0}, {0, 0.0625F, 0}),
                      test::emitter(Rgb(V3d(1 + i % 5))));
        }
        const RenderContext context = test::context_for(scene, {});
        const auto pdf_toward = [&](const Vec3& direction) {
            std::array<accel::Ray, max_lanes> rays;
            std::array<accel::Hit, max_lanes> hits;
            store_rays({all_three(0), direction, infinity}, Packer(first_lanes(lanes)), rays.data());
            context.geometry.bvh().intersect(rays, hits);
            return emitter_pdf(context.local_lights, receiver_at(surface, first_lanes(0)), hits.data(),
                               load_intersections(hits.data()).found);
        };
        std::size_t disagreements = 0;
        const auto sample = [&](Random& random) {
            const LightSample light = sample_local_lights(context, surface, first_lanes(lanes),
                                                          first_lanes(0), {random.bits(), random.bits()});
            disagreements += first(abs(light.pdf / pdf_toward(light.direction) - 1)) < 1e-4F ? 0 : 1;
            return Vec2{light.direction.x / light.direction.z, light.direction.y / light.direction.z};
        };
        const auto density = [&](const Vec2& p) {
            const Vec3 w = normalize({p.x, p.y, 1});
            return pdf_toward(w) * w.z * w.z * w.z;
        };
        CHECK(deviate_in_square(sample, density) < chi_square_limit);
        CHECK(disagreements < 5);  // A point on an edge may go to the neighbour.
    }
    SECTION("the environment, by its brightness and the surface") {
        std::vector<float> texels(std::size_t{13} * 7);
        std::generate(texels.begin(), texels.end(), [i = 0]() mutable { return ++i * 7 % 11; });
        const Environment sky({.image = std::make_shared<Image>(Image{13, 7, 1, texels}),
                               .parent_from_light = {1, 0, 0, 0, 0, 1, 0, -1, 0}});
        const Vec3 normal = at_polar_angle(1);
        const GlossLobe lobe{GENERATE(0.0F, 1.0F), at_polar_angle(2), 0.2F};
        const EnvironmentSampler sampler(sky, normal, first_lanes(0), lobe);
        const auto importance = [&](const Environment::Region& region) {
            return lerp(region_cosine(region, normal, first_lanes(0)), region_gloss(region, lobe),
                        0.9F * lobe.share);
        };
        Float total = 0;
        for (const Environment::Region& region : sky.regions) {
            total = total + region.share * importance(region);
        }
        const auto density = [&](const Vec3& w) {
            const Vec2 place{angle_of({w.y, w.x}) / (2 * pi) + 0.5F,
                             angle_of({w.z, safe_sqrt(1 - square(w.z))}) / pi};
            Float cosine = 0;
            for (const Environment::Region& region : sky.regions) {
                const auto side = static_cast<float>(1U << region.level);
                const UInt apart =
                    (truncate(place.x * side) ^ region.x) | (truncate(place.y * side) ^ region.y);
                cosine = select(apart > 0U, cosine, importance(region));
            }
            return look_up_environment(sky, w, true).pdf * cosine / total;
        };
        std::size_t disagreements = 0;
        const auto sample = [&](Random& random) {
            const auto [w, value, pdf_ratio] = sampler.sample(random.point());
            const Float error = abs(value.pdf * pdf_ratio / density(w) - 1) +
                                abs(sampler.pdf_ratio(w) / pdf_ratio - 1) +
                                length(value.radiance - look_up_environment(sky, w, true).radiance);
            disagreements += first(error) < 1e-3F ? 0 : 1;
            return w;
        };
        CHECK(deviate_on_sphere(sample, density) < chi_square_limit);
        CHECK(disagreements < 5);
    }
    SECTION("suns, by what they give the surface") {
        // The third is below the horizon.
        scene.root.lights = {SunLight{Rgb(3), {0, 0, -1}, 45}, SunLight{Rgb(1), {-1, 0, -0.5F}, 50},
                             SunLight{Rgb(9), {0, 0, 1}, 45}};
        const RenderContext context = test::context_for(scene, {});
        const std::vector<Sun>& suns = context.distant_lights.suns;
        const std::array<float, 2> importance{suns[0].share, suns[1].share * suns[1].toward.z};
        const auto density = [&](const Vec3& w) {
            Float sum = 0;
            for (std::size_t i = 0; i < importance.size(); ++i) {
                const Float pdf = suns[i].pdf * importance[i] / (importance[0] + importance[1]);
                sum = sum + select(dot(w, broadcast(suns[i].toward)) > 1 - suns[i].cap_height, pdf, 0);
            }
            return sum;
        };
        CHECK(deviate_on_sphere(
                  [&](Random& random) {
                      return sample_suns(suns, surface, first_lanes(0), random.point()).direction;
                  },
                  density) < chi_square_limit);
    }
}

}  // namespace raykiln::HWY_NAMESPACE

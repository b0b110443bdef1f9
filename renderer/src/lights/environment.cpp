#include "lights/environment.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "lights/brightness.h"
#include "materials/texture_record.h"

namespace raykiln {
namespace {

/// Cells along each side of the image. The finest are smaller than the sun.
constexpr std::uint32_t fewest_environment_cells = 2U << EnvironmentMap::region_level;
constexpr std::uint32_t most_environment_cells = 1024;

/// With less of its light than this above its mean, a sky is not worth a shadow ray.
constexpr double least_sampled_share = 0.02;

std::vector<Rgb> decode_environment(const EnvironmentLight& light, std::size_t& overflowed_texels) {
    const Image& image = *light.image;
    const Texture texture = ImageTexture{.path = light.path,
                                         .image = light.image,
                                         .srgb = !holds_floats(image),
                                         .filter = TextureFilter::nearest};
    const auto width = static_cast<std::size_t>(image.width);
    std::vector<Rgb> texels(width * image.height + 1, Rgb(0));
    std::atomic<std::size_t> not_finite = 0;
    tbb::parallel_for(0, image.height, [&](int y) {
        for (int x = 0; x < image.width; ++x) {
            const V2f uv(Imath::V2d((x + 0.5) / image.width, 1 - (y + 0.5) / image.height));
            const Rgb radiance = rgb_of(look_up(texture, uv)) * light.scale;
            if (std::isfinite(brightness(radiance))) {
                texels[y * width + x] = radiance;
            } else {
                ++not_finite;
            }
        }
    });
    overflowed_texels = not_finite;
    return texels;
}

/// The mean over one of `cells` equal parts of a line of `count` texels, between which values are linear.
/// `value` is also asked for the texels just outside the line.
template <class Value>
double mean_over_cell(std::uint32_t cell, std::uint32_t cells, std::uint32_t count, const Value& value) {
    const auto tent_integral = [](double x) {
        x = std::clamp(x, -1.0, 1.0);
        return x - x * std::abs(x) / 2;
    };
    const double length = static_cast<double>(count) / cells;
    const double start = cell * length - 0.5;
    double sum = 0;
    for (auto i = static_cast<int>(std::floor(start)); i < start + length + 1; ++i) {
        sum += value(i) * (tent_integral(start + length - i) - tent_integral(start - i));
    }
    return sum / length;
}

/// The mean brightness in each cell of a square grid, row by row.
std::vector<double> cell_brightness(const EnvironmentMap& sky, std::uint32_t side) {
    const auto width = static_cast<int>(sky.width);
    const auto height = static_cast<int>(sky.height);
    std::vector<double> narrowed(std::size_t{side} * sky.height);
    tbb::parallel_for(std::size_t{0}, std::size_t{sky.height}, [&](std::size_t y) {
        for (std::uint32_t x = 0; x < side; ++x) {
            narrowed[y * side + x] = mean_over_cell(x, side, sky.width, [&](int i) {
                return brightness(sky.texels[y * width + (i + width) % width]);
            });
        }
    });
    std::vector<double> cells(std::size_t{side} * side);
    tbb::parallel_for(std::uint32_t{0}, side, [&](std::uint32_t y) {
        for (std::uint32_t x = 0; x < side; ++x) {
            cells[y * side + x] = mean_over_cell(y, side, sky.height, [&](int i) {
                return narrowed[std::size_t{side} * std::clamp(i, 0, height - 1) + x];
            });
        }
    });
    return cells;
}

/// Turns brightness into the flux by which it exceeds the mean, and returns the flux of the whole. What is
/// dimmer is left to the BSDF's own sampling (Karlik et al. 2019, "MIS compensation").
double keep_flux_above_mean(std::vector<double>& cells, std::uint32_t side) {
    constexpr double half_turn = std::numbers::pi;
    std::vector<double> solid_angles(side);
    for (std::uint32_t y = 0; y < side; ++y) {
        solid_angles[y] =
            2 * half_turn / side * (std::cos(half_turn * y / side) - std::cos(half_turn * (y + 1) / side));
    }
    double flux = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        flux += cells[i] * solid_angles[i / side];
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = std::max(cells[i] - flux / (4 * half_turn), 0.0) * solid_angles[i / side];
    }
    return flux;
}

/// Of cells that hold flux.
double greatest_radiance(const std::vector<double>& cells, std::uint32_t side) {
    double greatest = 0;
    for (std::uint32_t y = 0; y < side; ++y) {
        const double solid_angle =
            2 * std::pow(std::numbers::pi / side, 2) * std::sin(std::numbers::pi * (y + 0.5) / side);
        greatest = std::max(
            greatest, std::ranges::max(std::span(cells).subspan(std::size_t{y} * side, side)) / solid_angle);
    }
    return greatest;
}

std::vector<std::vector<EnvironmentMap::Quarters>> stack_levels(std::vector<double> cells, std::uint32_t side,
                                                                double scale) {
    std::vector<std::vector<EnvironmentMap::Quarters>> levels(std::countr_zero(side));
    for (; side > 1; side /= 2) {
        std::vector<EnvironmentMap::Quarters>& level = levels[std::countr_zero(side) - 1];
        std::vector<double> sums;
        for (std::size_t y = 0; y < side; y += 2) {
            for (std::size_t i = y * side; i < (y + 1) * side; i += 2) {
                const auto weight = [&](std::size_t cell) { return static_cast<float>(cells[cell] * scale); };
                level.push_back({weight(i), weight(i + 1), weight(i + side), weight(i + side + 1)});
                sums.push_back(cells[i] + cells[i + 1] + cells[i + side] + cells[i + side + 1]);
            }
        }
        cells = std::move(sums);
    }
    return levels;
}

constexpr std::uint32_t region_level = EnvironmentMap::region_level;

Environment::Region make_region(const EnvironmentMap& sky, std::uint32_t x, std::uint32_t y,
                                std::uint32_t level) {
    const std::uint32_t cells = fewest_environment_cells >> level;
    double flux = 0;
    V3d moment(0);
    for (std::uint32_t row = y * cells; row < (y + 1) * cells; ++row) {
        for (std::uint32_t column = x * cells; column < (x + 1) * cells; ++column) {
            const double weight =
                sky.levels[region_level][(row / 2 << region_level) + column / 2][row % 2 * 2 + column % 2];
            flux += weight;
            moment += weight * direction_in_environment((column + 0.5) / fewest_environment_cells,
                                                        (row + 0.5) / fewest_environment_cells);
        }
    }
    const V3f mean(flux > 0 ? moment / flux : moment);
    // Two standard deviations along one axis, and half a cell.
    const float spread = std::sqrt(2 * std::max(1 - mean.length2(), 0.0F)) +
                         std::numbers::pi_v<float> / fewest_environment_cells;
    return {x,
            y,
            level,
            static_cast<float>(std::ldexp(flux, -2 * static_cast<int>(sky.levels.size()))),
            mean,
            spread,
            mean.normalized()};
}

/// Quarters the region whose light is most spread out, while there is room. The root favours faint
/// lights, which may be all that gloss reflects.
std::vector<Environment::Region> divide_into_regions(const EnvironmentMap& sky) {
    const auto blur = [](const Environment::Region& region) {
        return region.level < region_level ? std::sqrt(region.share) * region.spread * region.spread : 0;
    };
    std::vector<Environment::Region> regions{make_region(sky, 0, 0, 0)};
    for (;;) {
        const auto worst = std::ranges::max_element(regions, {}, blur);
        std::vector<Environment::Region> parts;
        for (std::uint32_t i = 0; i < 4 && blur(*worst) > 0; ++i) {
            parts.push_back(make_region(sky, 2 * worst->x + i % 2, 2 * worst->y + i / 2, worst->level + 1));
        }
        std::erase_if(parts, [](const Environment::Region& part) { return part.share == 0; });
        if (parts.empty() || regions.size() + parts.size() - 1 > EnvironmentMap::max_regions) {
            return regions;
        }
        regions.insert(regions.erase(worst), parts.begin(), parts.end());
    }
}

}  // namespace

V3d direction_in_environment(double across, double down) {
    const double longitude = (2 * across - 1) * std::numbers::pi;
    const double polar = down * std::numbers::pi;
    return {std::sin(polar) * std::sin(longitude), std::cos(polar), -std::sin(polar) * std::cos(longitude)};
}

EnvironmentMap::EnvironmentMap(const EnvironmentLight& light) : image(light.image), scale(light.scale) {
    texels = decode_environment(light, overflowed_texels);
    width = light.image->width;
    height = light.image->height;
    if (light.backdrop) {
        return;
    }
    const std::uint32_t side =
        std::clamp(std::bit_ceil(width), fewest_environment_cells, most_environment_cells);
    std::vector<double> cells = cell_brightness(*this, side);
    const double flux = keep_flux_above_mean(cells, side);
    if (const double above = std::accumulate(cells.begin(), cells.end(), 0.0);
        above > least_sampled_share * flux) {
        sampled_flux = above;
        greatest_pdf = static_cast<float>(greatest_radiance(cells, side) / above);
        levels = stack_levels(std::move(cells), side, side * side / above);
        regions = divide_into_regions(*this);
    }
    for (std::uint32_t i = 0; i < regions.size(); ++i) {
        const std::uint32_t squares = 1U << (region_level - regions[i].level);
        for (std::uint32_t row = regions[i].y * squares; row < (regions[i].y + 1) * squares; ++row) {
            std::fill_n(&region_of_square[(row << region_level) + regions[i].x * squares], squares, i);
        }
    }
}

Environment::Environment(const EnvironmentLight& light, const std::shared_ptr<const EnvironmentMap>& known) {
    const M33f& turn = light.parent_from_light;
    axes[1] = V3f(turn[1][0], turn[1][1], turn[1][2]).normalized();
    const V3f right(turn[0][0], turn[0][1], turn[0][2]);
    axes[2] = right.cross(axes[1]).normalized();
    axes[0] = axes[1].cross(axes[2]);
    axes[2] *= std::copysign(1.0F, turn.determinant());
    if (!is_positive_number(axes[0].length())) {
        throw Error("the matrix of the environment '" + light.path + "' is not a rotation");
    }
    const bool is_known = known && known->image == light.image && known->scale == light.scale;
    map = is_known ? known : std::make_shared<const EnvironmentMap>(light);
    regions = map->regions;
    const auto turned = [&](const V3f& own) { return axes[0] * own.x + axes[1] * own.y + axes[2] * own.z; };
    for (Region& region : regions) {
        region.mean_direction = turned(region.mean_direction);
        region.axis = turned(region.axis);
    }
}

}  // namespace raykiln

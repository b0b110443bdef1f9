#include "caustics/importance.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>

#include "integrator/path_tracer.h"
#include "lights/brightness.h"

namespace raykiln {
namespace {

constexpr std::uint32_t pilot_paths = 4 * wave_size;
/// Every so many of them are traced once more, which tells their noise.
constexpr std::uint32_t repeat_stride = pilot_paths / wave_size;

/// A cell's density counts once it has this many importons. It is cut down if it has many, and the photon is
/// in a part of it that has none.
constexpr std::uint32_t enough_importons = 4;
constexpr double unvisited_share = 1.0 / 8;

/// A place in `ViewImportance::densities_`.
std::size_t kind_of(bool in_medium, Detail detail) { return in_medium ? details.size() : detail; }

/// Returns the brightness of the paths, and then that of the repeats.
std::vector<float> trace_pilot_paths(const RenderContext& context, std::vector<Importon>& importons) {
    std::vector<SampleValue> values(pilot_paths + wave_size);
    const auto tracer = std::make_unique<PathTracer>(context, Gathering{.importons = &importons}, values);
    const auto samples = std::make_unique<SampleQueue>();
    std::size_t kept_importons = 0;
    for (std::uint32_t first = 0; first <= pilot_paths; first += wave_size) {
        kept_importons = importons.size();
        samples->size = wave_size;
        samples->first_slot = first;
        for (std::uint32_t i = 0; i < wave_size; ++i) {
            // Rows in turn, and columns by the golden ratio. No sample of the picture has these numbers.
            const std::uint64_t number = first < pilot_paths ? first + i : i * repeat_stride;
            samples->x[i] = (number * 0x9E3779B9 & 0xFFFFFFFF) * context.settings.size.x >> 32U;
            samples->y[i] = number * context.settings.size.y / pilot_paths;
            samples->index[i] = max_samples + first + i;
        }
        tracer->trace(*samples);
    }
    importons.resize(kept_importons);
    std::vector<float> found(values.size());
    std::ranges::transform(values, found.begin(), [](const SampleValue& value) {
        const auto own = static_cast<float>(brightness({value[0], value[1], value[2]}));
        return std::isfinite(own) ? own : 0;
    });
    return found;
}

/// The value that a share of the others lie below.
float quantile(std::vector<float> values, double share) {
    const auto place =
        values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

double typical_brightness(const std::vector<float>& values) {
    const float most = quantile(values, 0.9);
    double sum = 0;
    for (const float own : values) {
        sum += std::min(own, most);
    }
    return sum / static_cast<double>(values.size());
}

/// A pair that is brighter than is typical is measured against itself.
double relative_variance(std::span<const float> values, double typical) {
    double sum = 0;
    for (std::size_t i = 0; i < wave_size; ++i) {
        const double first = values[i * repeat_stride];
        const double second = values[pilot_paths + i];
        sum += first != second ? std::pow((first - second) / std::max((first + second) / 2, typical), 2) : 0;
    }
    return sum / (2 * wave_size);
}

}  // namespace

ViewImportance::ViewImportance(const RenderContext& context) {
    std::vector<Importon> importons;
    const std::vector<float> values = trace_pilot_paths(context, importons);
    brightness_ = typical_brightness(values);
    std::vector<float> lit;
    std::ranges::copy_if(values, std::back_inserter(lit), [](float value) { return value > 0; });
    // Caustics may be all the light that there is.
    if (!lit.empty()) {
        const double share = static_cast<double>(lit.size()) / static_cast<double>(values.size());
        const double typical = typical_brightness(lit);
        lit_ = {share, typical, relative_variance(values, typical) / share};
    }
    std::erase_if(importons, [](const Importon& importon) { return !is_positive_number(importon.weight); });

    seen_points_.resize(importons.size());
    std::ranges::transform(importons, seen_points_.begin(), &Importon::position);
    for (const Detail detail : details) {
        std::vector<float> radii;
        for (const Importon& importon : importons) {
            if (importon.detail == detail) {
                radii.push_back(importon.radius);
            }
        }
        if (radii.empty()) {
            radii.push_back(context.geometry.magnitude() / 256);
        }
        radii_[detail] = {quantile(radii, 0.05), 2 * quantile(radii, 0.95)};
    }

    const double pixels_per_path =
        static_cast<double>(context.settings.size.x) * context.settings.size.y / pilot_paths;
    for (std::size_t kind = 0; kind <= details.size(); ++kind) {
        std::vector<V3f> positions;
        std::vector<float> weights;
        for (const Importon& importon : importons) {
            if (kind_of(importon.in_medium, importon.detail) == kind) {
                positions.push_back(importon.position);
                weights.push_back(importon.weight);
            }
        }
        const float cell_size = std::min(radii_[fine_detail].least, radii_[coarse_detail].least);
        Density& density =
            densities_.emplace_back(Density{{positions, cell_size, CellIndex::highest_level}, {0}});
        for (const std::uint32_t number : density.cells.order()) {
            density.sums.push_back(density.sums.back() + weights[number] * pixels_per_path);
        }
    }
}

double ViewImportance::of(const Photon& photon, Detail detail) const {
    const auto& [cells, sums] = densities_[kind_of(photon.in_medium(), detail)];
    const auto [x, y, z] = cells.coordinates(photon.position);
    int empty_level = -CellIndex::highest_level;
    for (int level = cells.bottom_level(); level <= cells.top_level(); ++level) {
        const auto [first, count] =
            cells.find(CellIndex::key_of(level, {x >> level, y >> level, z >> level}));
        if (count == 0) {
            empty_level = level;
        } else if (count >= enough_importons) {
            const double extent = std::pow(double{cells.cell_size(level)}, photon.in_medium() ? 3 : 2);
            const bool is_far = empty_level == level - 1 && count >= 4 * enough_importons;
            return raykiln::brightness(photon.power) * (sums[first + count] - sums[first]) / extent *
                   (is_far ? unvisited_share : 1);
        }
    }
    return 0;
}

}  // namespace raykiln

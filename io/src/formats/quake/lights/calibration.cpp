#include "formats/quake/lights/calibration.h"

#include <fmt/format.h>

#include <algorithm>

namespace raykiln::io::quake {
namespace {

constexpr int fitting_rounds = 12;
/// How far a light's gain may be from the median.
constexpr double gain_spread = 16;
/// Keeps every product with a gain a float.
constexpr double greatest_gain = 1e6;
/// The median counts as much as one point that a light brings to this level.
constexpr double prior_level = 0.1;
/// How much the sources may be raised for the places that none of them reaches.
constexpr double max_compensation = 1.5;

Rgb& strength_of(Light& light) {
    if (auto* sun = std::get_if<SunLight>(&light)) {
        return sun->irradiance;
    }
    if (auto* dome = std::get_if<AmbientLight>(&light)) {
        return dome->radiance;
    }
    auto* spot = std::get_if<SpotLight>(&light);
    return spot != nullptr ? spot->intensity : std::get<PointLight>(light).intensity;
}

template <class Gain>
void apply_gains(Rig& rig, const Gain& gain_of) {
    std::size_t source = 0;
    for (Light& light : rig.lights) {
        strength_of(light) *= static_cast<float>(gain_of(source++));
    }
    for (auto& entry : rig.texture_lights) {
        entry.second *= static_cast<float>(gain_of(source++));
    }
}

/// Fits gains by expectation maximisation (Shepp and Vardi 1982, "Maximum likelihood reconstruction for
/// emission tomography"): each point's baked light is shared out among what lights it, and each source is
/// scaled to deliver its shares. Gains stay positive, and the sum of the light is kept.
class GainFit {
public:
    GainFit(const LightTransfer& transfer, double minimum_light)
        : transfer_(transfer),
          least_level_(minimum_light),
          gains_(transfer.sources, 1),
          delivered_(transfer.sources) {
        for (const LightTransfer::Point& point : transfer.points) {
            mean_area_ += point.area / static_cast<double>(transfer.points.size());
            for (const LightTransfer::Contribution& part : point.direct) {
                delivered_[part.source] += double{point.area} * part.level;
            }
        }
    }

    [[nodiscard]] double gain(std::size_t source) const { return gains_[source]; }

    [[nodiscard]] double direct_level(const LightTransfer::Point& point) const {
        double level = 0;
        for (const LightTransfer::Contribution& part : point.direct) {
            level += gains_[part.source] * part.level;
        }
        return level;
    }

    /// The first `similar` sources are drawn toward their median, since few points may see one of them.
    void run(std::size_t similar) {
        for (int round = 0; round < fitting_rounds; ++round) {
            improve(0, 1);
        }
        const double median = median_gain(similar);
        for (int round = 0; round < fitting_rounds; ++round) {
            improve(similar, median);
        }
    }

private:
    void improve(std::size_t similar, double median) {
        std::vector<double> shares(gains_.size());
        for (const LightTransfer::Point& point : transfer_.points) {
            const double level = direct_level(point) + point.bounced + least_level_;
            for (const LightTransfer::Contribution& part : point.direct) {
                shares[part.source] +=
                    level > 0 ? gains_[part.source] * part.level / level * point.baked * point.area : 0;
            }
        }
        const double prior = prior_level * mean_area_;
        for (std::size_t i = 0; i < gains_.size(); ++i) {
            if (i < similar) {
                gains_[i] = std::clamp((shares[i] + prior) / (delivered_[i] + prior / median),
                                       median / gain_spread, median * gain_spread);
            } else if (delivered_[i] > 0) {
                gains_[i] = std::min(shares[i] / delivered_[i], greatest_gain);
            }
        }
    }

    [[nodiscard]] double median_gain(std::size_t count) const {
        std::vector<double> seen;
        for (std::size_t i = 0; i < count; ++i) {
            if (delivered_[i] > 0 && gains_[i] > 1 / greatest_gain) {
                seen.push_back(gains_[i]);
            }
        }
        std::sort(seen.begin(), seen.end());
        return seen.empty() ? 1 : seen[seen.size() / 2];
    }

    const LightTransfer& transfer_;
    double least_level_;
    double mean_area_ = 0;
    std::vector<double> gains_;
    /// Level times area, at a gain of 1.
    std::vector<double> delivered_;
};

}  // namespace

void calibrate(Rig& rig, const LightTransfer& transfer, Report& report) {
    double baked = 0;
    double area = 0;
    for (const LightTransfer::Point& point : transfer.points) {
        baked += double{point.area} * point.baked;
        area += point.area;
    }
    if (baked <= 0) {
        return;
    }
    const double minimum_light = brightness_of(rig.minimum_light);
    GainFit fit(transfer, minimum_light);
    fit.run(rig.lights.size());
    double direct = 0;
    double indirect = minimum_light * area;
    double unreached = 0;
    for (const LightTransfer::Point& point : transfer.points) {
        direct += point.area * fit.direct_level(point);
        indirect += double{point.area} * point.bounced;
        unreached += point.direct.empty() ? point.area * std::max(point.baked - minimum_light, 0.0) : 0;
    }
    if (unreached > baked / 2) {
        report.warn(
            fmt::format("{:.0f}% of the baked light is where none of the map's lights reaches, so tracing "
                        "leaves those places dark; {} baked shows them",
                        100 * unreached / baked, report.option("lighting")));
    }
    const double compensation =
        direct > 0 ? std::clamp((baked - indirect) / direct, 1.0, max_compensation) : 1;
    apply_gains(rig, [&](std::size_t source) { return fit.gain(source) * compensation; });
}

void scale_sources(Rig& rig, float factor) {
    apply_gains(rig, [&](std::size_t /*source*/) { return factor; });
}

}  // namespace raykiln::io::quake

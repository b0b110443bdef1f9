#include "caustics/pilot.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "caustics/importance.h"
#include "caustics/photon_sets.h"
#include "sampling/scramble.h"

namespace raykiln {
namespace {

/// The first rounds find the view, and try the walks on all glass. The others learn what is left to the
/// fine map.
constexpr std::uint32_t trial_rounds = 3;
constexpr std::uint32_t learning_rounds = 5;

/// There are more while each lands so many times as many photons as the one before.
constexpr double closing_in_gain = 1.25;
constexpr std::uint32_t most_learning_rounds = 10;

constexpr std::uint32_t enough_landings = 16;
constexpr double weight_of_misses = 0.5;

constexpr std::uint32_t photons_per_bin = 32;
constexpr double fewest_pilot_photons = 1U << 13U;
constexpr double most_pilot_photons = 1U << 17U;

/// Glass is calm if the walks miss less than this share of the light that goes through it.
constexpr double most_missed = 0.15;

/// Where walks bring the light, a little may still be left to the photons that the pilot has not met.
constexpr double least_unwalked = 0.05;

/// Paths keep the light of small lamps, unless it would add this share to their noise. Photons and their
/// gathering take up to a third more time.
constexpr double tolerated_noise_share = 0.25;

/// Where all casters are glossy, lamps that are small only by this scale go to the caustics too, if they
/// would add this share. With glass that does not pay.
constexpr float wide_lamp_scale = 0.1F;
constexpr double wide_noise_share = 0.5;

/// The pilot misses the rare strong photons of glossy casters. So there are at least as many for a sample as
/// the root of their share of the image, up to this.
constexpr double most_for_rare_photons = 0.25;

/// A photon counts in about this many pixels, and a path's sample deviates by about this share of the image's
/// brightness.
constexpr double pixels_per_photon = 7;
constexpr double path_deviation = 0.5;
/// The limits of the photons for each sample of a pixel.
constexpr double fewest_for_a_sample = 1.0 / 128;
constexpr double most_for_a_sample = 4;

/// The light through one refractor.
struct Tally {
    double all = 0;
    double missed = 0;
};

/// What the photons of a round add to the sum of the pixels.
struct Round {
    double all = 0;
    /// Of the part that is left to them.
    double unwalked = 0;
    double unwalked_squares = 0;
    /// What the emission density is to follow.
    std::vector<double> bin_squares{};
    /// The same for the photons that leave the scene.
    std::vector<double> miss_squares = bin_squares;
    std::uint32_t landed = 0;
    std::map<std::uint32_t, Tally> refractors{};
};

Round run_round(const RenderContext& context, const ViewImportance& importance, const PhotonSet& set,
                bool is_trial) {
    Round round{.bin_squares = std::vector<double>(set.count / photons_per_bin)};
    trace_photons(context, set, [&](std::span<const Deposit> deposits) {
        for (const Deposit& deposit : deposits) {
            const double value = importance.of(deposit.photon, set.detail) / set.count;
            if (deposit.is_miss) {
                round.miss_squares[deposit.number / photons_per_bin] += value * value;
                continue;
            }
            round.landed += value > 0 ? 1 : 0;
            const double unwalked = value * (1 - deposit.walked);
            const double followed = is_trial ? value : std::max(unwalked, value * least_unwalked);
            round.all += value;
            round.unwalked += unwalked;
            round.unwalked_squares += unwalked * unwalked;
            round.bin_squares[deposit.number / photons_per_bin] += followed * followed;
            if (deposit.refractor != Deposit::no_refractor) {
                Tally& tally = round.refractors[deposit.refractor];
                tally = {tally.all + value, tally.missed + unwalked};
            }
        }
    });
    return round;
}

/// The landings of a round, and before the last its misses too. The light of a small view may come from
/// several stretches of the casters' curve, of which the first landings show only some.
std::vector<double> squares_to_follow(const Round& round, bool is_last) {
    if (round.landed < enough_landings) {
        return round.miss_squares;
    }
    std::vector<double> squares = round.bin_squares;
    if (const double missed = sum_of_roots(round.miss_squares); missed > 0 && !is_last) {
        const double scale = weight_of_misses * sum_of_roots(squares) / missed;
        std::ranges::transform(squares, round.miss_squares, squares.begin(),
                               [&](double landed, double miss) { return landed + miss * scale * scale; });
    }
    return squares;
}

/// The variance that caustics would add to a sample if paths had to find them, given the sum of their light
/// times its glare. It compares with `LitPart::noise`.
double path_noise(double glare, const LitPart& lit, double pixels) {
    constexpr double usual_albedo = 0.5;
    return glare > 0 ? usual_albedo * glare / (pixels * lit.share * lit.brightness * lit.brightness) : 0;
}

/// Whether paths can find caustics that add `light` to the image, and with little noise even if all of it
/// comes from the brightest lamp.
bool paths_suffice(const CausticSources& sources, double light, const LitPart& lit, double pixels) {
    return !sources.has_distant && !sources.has_unreachable_local &&
           path_noise(light * sources.brightest_lamp, lit, pixels) <= tolerated_noise_share * lit.noise;
}

/// For a view whose casters are all glossy, the `Caustics::lamp_scale` at which photons pay, if there is one.
/// Most such views have none, so it is judged from a few photons.
std::optional<float> lamp_scale_for_gloss(const RenderContext& context, const ViewImportance& importance,
                                          double pixels) {
    const PhotonSet set{.seed = hash(context.settings.seed),
                        .count = static_cast<std::uint32_t>(fewest_pilot_photons),
                        .measures_glare = true};
    double small_glare = 0;
    double wide_glare = 0;
    trace_photons(context, set, [&](std::span<const Deposit> deposits) {
        for (const Deposit& deposit : deposits) {
            const double value =
                importance.of(deposit.photon, fine_detail) + importance.of(deposit.photon, coarse_detail);
            // The middle of the range over which the two methods share a light.
            const bool is_wide = !deposit.is_distant &&
                                 deposit.photon.solid_angle > 0.75F * small_solid_angle * wide_lamp_scale;
            (is_wide ? wide_glare : small_glare) += value > 0 ? value * deposit.glare / set.count : 0;
        }
    });
    const LitPart& lit = importance.lit_part();
    if (path_noise(wide_glare, lit, pixels) > wide_noise_share * lit.noise) {
        return wide_lamp_scale;
    }
    return path_noise(small_glare, lit, pixels) > tolerated_noise_share * lit.noise ? std::optional(1.0F)
                                                                                    : std::nullopt;
}

/// The number that gives the least error for the time, if a photon costs as much as a sample: each method
/// gets work in proportion to its deviation (Neyman 1934).
double photons_per_sample(const Round& round, const PhotonSet& set, double brightness, double pixels) {
    const double deviation = std::sqrt(round.unwalked_squares * set.count / pixels_per_photon);
    const double best =
        deviation > 0 ? deviation / (path_deviation * (brightness + round.unwalked / pixels)) : 0;
    return std::clamp(best, fewest_for_a_sample * pixels, most_for_a_sample * pixels);
}

double glossy_photons_per_sample(const Round& round, const PhotonSet& set, const LitPart& lit,
                                 double pixels) {
    const double lit_pixels = pixels * lit.share;
    const double share =
        round.unwalked > 0 ? round.unwalked / (lit.brightness * lit_pixels + round.unwalked) : 0;
    return std::max(photons_per_sample(round, set, lit.brightness, lit_pixels),
                    std::min(std::sqrt(share), most_for_rare_photons) * lit_pixels);
}

}  // namespace

void plan_caustics(RenderContext& context) {
    const CausticSources& sources = context.prepared.caustic_sources();
    if (sources.empty() || context.settings.max_depth.value_or(2) < 2) {
        return;
    }
    context.caustics = std::make_unique<Caustics>(sources);
    Caustics& caustics = *context.caustics;
    caustics.is_calm.assign(context.solids.size() + context.materials.records().size(), 1);
    caustics.any_calm = context.materials.any_glass();

    const double pixels = static_cast<double>(context.settings.size.x) * context.settings.size.y;
    const std::uint32_t count = std::bit_floor(
        static_cast<std::uint32_t>(std::clamp(pixels / 4, fewest_pilot_photons, most_pilot_photons)));
    caustics.lamp_scale = sources.has_local && !sources.has_specular ? wide_lamp_scale : 1;
    const ViewImportance importance(context);
    caustics.patch_shares = sources.patch_shares_near(importance.seen_points());
    for (const Detail detail : details) {
        caustics.plans[detail].radii = importance.radii(detail);
    }
    if (!sources.has_specular) {
        const std::optional<float> scale = lamp_scale_for_gloss(context, importance, pixels);
        if (!scale) {
            context.caustics.reset();
            return;
        }
        caustics.lamp_scale = *scale;
    }
    // Also sets how many photons the render will take.
    const auto run = [&](Detail detail, std::uint32_t number) {
        const PhotonSet set{detail, hash(hash(context.settings.seed + detail) + number), count,
                            importance.seen_point()};
        Round round = run_round(context, importance, set, number < trial_rounds);
        caustics.plans[detail].photons_per_sample =
            sources.has_specular ? photons_per_sample(round, set, importance.brightness(), pixels)
                                 : glossy_photons_per_sample(round, set, importance.lit_part(), pixels);
        return round;
    };

    std::array<Round, details.size()> trials;
    std::array<double, details.size()> most_light{};
    for (const Detail detail : details) {
        for (std::uint32_t number = 1; number <= trial_rounds; ++number) {
            const Round& round = trials[detail] = run(detail, number);
            caustics.plans[detail].density.learn(
                squares_to_follow(round, detail == coarse_detail && number == trial_rounds));
            most_light[detail] = std::max(most_light[detail], round.all);
        }
    }
    if (paths_suffice(sources, most_light[fine_detail] + most_light[coarse_detail], importance.lit_part(),
                      pixels)) {
        context.caustics.reset();
        return;
    }
    for (const auto& [refractor, tally] : trials[fine_detail].refractors) {
        caustics.is_calm[refractor] = tally.missed <= most_missed * tally.all ? 1 : 0;
    }
    std::uint32_t landed = trials[fine_detail].landed;
    for (std::uint32_t number = trial_rounds + 1;; ++number) {
        const Round round = run(fine_detail, number);
        const bool closes_in = round.landed > closing_in_gain * std::exchange(landed, round.landed);
        const bool is_last = number >= (closes_in ? most_learning_rounds : learning_rounds);
        caustics.plans[fine_detail].density.learn(squares_to_follow(round, is_last));
        if (is_last) {
            return;
        }
    }
}

}  // namespace raykiln

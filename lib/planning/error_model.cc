// SPDX-License-Identifier: GPL-3.0-or-later
#include "planning/error_model.h"

#include "inference/thresholds.h"
#include "supervision/segment_length.h"
#include "support/distributions.h"
#include "support/fft.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace gr::chowliu {
namespace {

//! The strongest links beside an edge give its closest rivals; the last stands for the
//! rest.
constexpr std::size_t rivals_per_end = 4;
//! The link test shares alpha among this many kinds of test.
constexpr double link_tests = 2 * thresholds::lag_windows.size();
//! A short record's automatic segments are about this share of it.
constexpr double automatic_share = 1.0 / 16;

//! The share of a coherence that Hann segments lose, for each squared sample of lag.
double blur(int length) { return std::pow(two_pi / length, 2) / 3; }

//! What they keep of energy_within: a quarter segment of lags,
//! less the more they are delayed.
Eigen::ArrayXd kept_energies(const link_profile& link, int length)
{
    const int kept_lags = length / 4;
    const auto windows =
        std::min<std::size_t>(link.energy_within.size(), 1 + std::ilogb(kept_lags));
    return std::exp(-blur(length) * link.lag * link.lag) *
           Eigen::ArrayXd::Map(link.energy_within.data(),
                               static_cast<Eigen::Index>(windows));
}

} // namespace

int likely_length(int channels, double samples)
{
    return static_cast<int>(std::clamp<double>(
        automatic_share * samples, min_segment_length, preferred_length(channels, {})));
}

error_model::error_model(const std::vector<link_profile>& links,
                         const std::vector<measured_rival>& measured,
                         int channels,
                         const frequency_grid& grid)
    : d_grid(grid), d_channels(channels)
{
    const double chance =
        settings{}.alpha / (0.5 * channels * (channels - 1)) / link_tests;
    for (int width = 1; width <= grid.length; width *= 2) {
        const double shape = grid.information_scale() * width;
        d_thresholds.push_back(shape *
                               gamma_threshold(shape, chance * width / grid.length));
    }

    for (const measured_rival& rival : measured) {
        d_contests.push_back({ rival.margin, rival.error * rival.error * rival.samples });
    }

    std::map<int, std::vector<const link_profile*>> links_at;
    for (const link_profile& link : links) {
        d_energies.push_back(kept_energies(link, grid.length));
        links_at[link.a].push_back(&link);
        links_at[link.b].push_back(&link);
    }
    for (auto& [node, around] : links_at) {
        std::sort(around.begin(), around.end(), [](const auto* one, const auto* other) {
            return one->energy_within.back() > other->energy_within.back();
        });
        for (const link_profile* link : around) {
            std::size_t rivals = 0;
            for (auto beside = around.begin();
                 beside != around.end() && rivals < rivals_per_end;
                 ++beside) {
                if (*beside != link) {
                    d_contests.push_back(skipping(*link, **beside));
                    ++rivals;
                }
            }
            if (rivals > 0) {
                d_contests.back().copies +=
                    static_cast<double>(around.size() - 1 - rivals);
            }
        }
    }
}

// On a path a - b - c, the edge (a, b) against the pair (a, c).
error_model::contest error_model::skipping(const link_profile& link,
                                           const link_profile& beside) const
{
    const double scale = d_grid.information_scale();
    // Segments blur the pair less than the edge if b delays both a and c alike.
    const bool are_opposed = link.a == beside.a || link.b == beside.b;
    const double sign = are_opposed ? -1 : 1;
    const auto blurred = [&](const Eigen::ArrayXd& coherence,
                             double lag,
                             const Eigen::ArrayXcd& ripple) -> Eigen::ArrayXd {
        return coherence /
               (1 + blur(d_grid.length) * (ripple - std::complex<double>(0, lag)).abs2());
    };
    const Eigen::ArrayXd edge = blurred(link.coherence, link.lag, link.ripple);
    const Eigen::ArrayXd pair = blurred(link.coherence * beside.coherence,
                                        link.lag + sign * beside.lag,
                                        link.ripple + sign * beside.ripple);
    // The variance of the difference of the two log-likelihood ratios.
    const Eigen::ArrayXd variance =
        2 * (edge + pair - pair * (2 - edge - pair) / (1 - pair));
    // Each lag that a weight keeps adds noise, but for the part that b and c have in
    // common.
    const double lags = link.span() + beside.span() + d_grid.length / 8.0;
    return { scale * ((1 - pair) / (1 - edge)).log().mean(),
             scale * std::abs(variance.mean()),
             2 * scale * lags * std::abs(1 - pair.mean() / edge.mean()) };
}

// The root of a noncentral Gamma variable is nearly normal, with the variance 1/2.
double error_model::miss_chance(const Eigen::ArrayXd& energy_within, double samples) const
{
    const double scale = d_grid.information_scale();
    double chance = 1;
    for (std::size_t i = 0; i < d_thresholds.size(); ++i) {
        const int width = 1 << i;
        if ((width <= thresholds::lag_windows.back() &&
             d_grid.length >= thresholds::shortest_for_lag_windows) ||
            i + 1 == d_thresholds.size()) {
            const double energy = energy_within[std::min(static_cast<Eigen::Index>(i),
                                                         energy_within.size() - 1)];
            const double mean =
                scale * (samples * -std::log1p(-std::max(energy, 0.0)) + width) - 0.5;
            chance = std::min(
                chance, normal_cdf(std::sqrt(2 * d_thresholds[i]) - std::sqrt(2 * mean)));
        }
    }
    const double rate = -std::log1p(-energy_within[energy_within.size() - 1]);
    const int bins = std::max(d_grid.length, likely_length(d_channels, samples));
    const double variance = (rate_variance * bins + 2 * rate * samples) / scale;
    return std::max(
        chance,
        normal_cdf((thresholds::least_link_rate - rate) * samples / std::sqrt(variance)));
}

double error_model::failure_chance(double samples) const
{
    // The window wastes half a segment at either end.
    const double used = samples - d_grid.length;
    double chance = 0;
    for (const Eigen::ArrayXd& energies : d_energies) {
        chance += miss_chance(energies, used);
    }
    for (const contest& rival : d_contests) {
        const double variance = (rival.first_order + rival.second_order / used) / used;
        chance += rival.copies * normal_cdf(-rival.margin / std::sqrt(variance));
    }
    return chance;
}

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/link_test.h"

#include "support/distributions.h"

namespace gr::chowliu {
namespace {

// No dependence among bins can fake this many standard deviations.
constexpr double beyond_doubt = 200;
// Rounding alone makes independent inputs this coherent.
constexpr double least_rate = 1e-8;
constexpr int fewest_parts = 4;
constexpr std::array<int, 3> window_lengths{ 1, 4, 16 };
// Theory is let stand while the measured noise is within its own scatter of it.
constexpr double usual_mean_excess = 1.05;
constexpr double usual_variance_excess = 1.4;

//! The sum of squared variances over their squared sum, from independent draws of each.
class concentration
{
public:
    explicit concentration(index_t size) : d_sums(Eigen::ArrayXd::Zero(size)) {}

    void add(const Eigen::ArrayXd& energies)
    {
        d_products += (d_sums * energies).sum();
        d_total_products += d_sums.sum() * energies.sum();
        d_sums += energies;
    }
    double value() const
    {
        return d_total_products > 0 ? d_products / d_total_products : 0;
    }
    double total() const { return d_sums.sum(); }

private:
    Eigen::ArrayXd d_sums;
    double d_products = 0;
    double d_total_products = 0;
};

} // namespace

link_test::link_test(const evidence& seen,
                     const mi_rates& rates,
                     const pair_weights& weights)
    : d_seen(seen), d_rates(rates), d_weights(weights), d_lags(rates.coherency().grid)
{
    const coherency_matrix& coherency = rates.coherency();
    const auto live = static_cast<double>(
        std::count(coherency.live.begin(), coherency.live.end(), true));
    d_pairs = std::max(1.0, live * (live - 1) / 2);
    // Leaving bins out makes neighbouring lags depend on each other.
    const bool whole_band =
        rates.bandwidth() > 0.999 * coherency.grid.information_scale();
    d_tests_lags = coherency.windowed && whole_band &&
                   coherency.grid.length >= 4 * window_lengths.back();
}

double link_test::false_link_chance(int a, int b)
{
    const auto [place, is_new] = d_chances.try_emplace(std::minmax(a, b));
    if (is_new) {
        place->second = std::min(1.0, d_pairs * chance_for_pair(a, b));
    }
    return place->second;
}

double link_test::chance_for_pair(int a, int b)
{
    if (d_rates.corrected(a, b) < least_rate) {
        return 1;
    }
    if (d_rates.significance(a, b) > beyond_doubt) {
        return 0;
    }
    const double ratio = d_rates.raw(a, b) / d_rates.bias(a, b);
    const double tests = d_tests_lags ? 2 : 1;
    const double by_rate = gamma_tail(d_rates.shape(), ratio);
    const double by_lag = d_tests_lags ? chance_by_lag(a, b) : 1;
    const double chance = tests * std::min(by_rate, by_lag);
    if (chance * d_pairs >= 1 || !d_seen.cut().windowed) {
        return chance;
    }
    const noise_excess excess = measure_noise(a, b);
    const bool usual =
        excess.mean < usual_mean_excess && excess.variance < usual_variance_excess;
    const double guarded =
        gamma_tail(d_rates.shape() / excess.variance, ratio / excess.mean);
    return tests * std::min(guarded, usual ? by_lag : 1);
}

double link_test::chance_by_lag(int a, int b)
{
    const coherency_matrix& coherency = d_rates.coherency();
    const int length = coherency.grid.length;
    const complex_buffer& correlation =
        d_lags.correlate(coherency.pair(a, b).real, coherency.bin_weight.data());
    // Further out the segments barely overlap.
    const int reach = length / 4;
    std::vector<double> running{ 0 };
    for (int lag = -reach; lag < reach; ++lag) {
        const int place = lag < 0 ? lag + length : lag;
        running.push_back(running.back() + std::norm(correlation[place]) *
                                               coherency.segments(a, b) /
                                               d_weights.noise_by_lag()[place]);
    }
    double chance = 1;
    for (const int window : window_lengths) {
        const int stride = std::max(1, window / 2);
        double most = 0;
        int places = 0;
        for (int first = 0; first + window <= 2 * reach; first += stride, ++places) {
            most = std::max(most, running[first + window] - running[first]);
        }
        chance = std::min(chance,
                          places * gamma_tail(window * coherency.grid.information_scale(),
                                              most / window));
    }
    return chance * window_lengths.size();
}

link_test::noise_excess link_test::measure_noise(int a, int b)
{
    const coherency_matrix& coherency = d_rates.coherency();
    const frequency_grid& grid = coherency.grid;
    const auto weights =
        Eigen::ArrayXf::Map(coherency.bin_weight.data(), grid.padded_bins());
    const pair_sums whole = d_seen.sums(a, b);
    const coherency_row mean = normalise(whole);
    const Eigen::ArrayXf size = (whole.col(2).sqrt() * whole.col(3).sqrt())
                                    .max(std::numeric_limits<float>::min());

    concentration by_bin(grid.padded_bins());
    concentration by_lag(grid.length);
    double expected = 0;
    int parts = 0;
    for (int part = 0; part < d_seen.parts(); ++part) {
        const pair_sums sums = d_seen.part_sums(part, a, b);
        const Eigen::ArrayXf share = sums.col(2).sqrt() * sums.col(3).sqrt() / size;
        const coherency_row stray =
            sums.leftCols<2>().colwise() / size - mean.colwise() * share;
        by_bin.add((stray.square().rowwise().sum() * weights).cast<double>());
        const complex_buffer& lags = d_lags.correlate(stray.data(), weights.data());
        by_lag.add(Eigen::ArrayXcf::Map(lags.data(), grid.length).abs2().cast<double>());
        expected += d_seen.share(part) * (1 - d_seen.share(part));
        parts += static_cast<int>(d_seen.share(part) > 0);
    }
    if (parts < fewest_parts) {
        return {};
    }
    const double bins_in_use = d_rates.bandwidth() * grid.length;
    const double lags_in_theory = d_weights.noise_by_lag().square().sum();
    return {
        std::max(1.0,
                 by_bin.total() / expected * coherency.segments(a, b) /
                     d_rates.bandwidth()),
        std::max({ 1.0, by_bin.value() * bins_in_use, by_lag.value() / lags_in_theory })
    };
}

} // namespace gr::chowliu

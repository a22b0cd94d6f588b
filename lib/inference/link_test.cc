// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/link_test.h"

#include "inference/thresholds.h"
#include "kernels/readout_kernels.h"
#include "support/distributions.h"

#include <numeric>

namespace gr::chowliu {
namespace {

// No dependence among bins can fake this many standard deviations.
constexpr double beyond_doubt = 200;
constexpr int fewest_parts = 4;
// Theory is let stand while the measured noise is within its own scatter of it.
constexpr double usual_mean_excess = 1.05;
constexpr double usual_variance_excess = 1.4;

//! The sum of squared variances over their squared sum, from independent draws of each.
class concentration
{
public:
    explicit concentration(index_t size)
        : d_sums(Eigen::ArrayXd::Zero(size)), d_squares(Eigen::ArrayXcd::Zero(size))
    {
    }

    //! Values that keep to one line in the plane, as BPSK's do, vary twice as much.
    void add_squares(const Eigen::ArrayXcd& squares)
    {
        d_products += (d_squares.conjugate() * squares).sum().real();
        d_squares += squares;
    }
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
    Eigen::ArrayXcd d_squares;
    double d_products = 0;
    double d_total_products = 0;
};

} // namespace

link_test::link_test(const evidence& seen,
                     const mi_rates& rates,
                     const pair_weights& weights)
    : d_seen(seen),
      d_rates(rates),
      d_weights(weights),
      d_lags(rates.coherency().grid),
      d_bin_weight(rates.coherency().weights_between_lines()),
      d_bandwidth(std::accumulate(d_bin_weight.begin(), d_bin_weight.end(), 0.0))
{
    const coherency_matrix& coherency = rates.coherency();
    const auto live = static_cast<double>(
        std::count(coherency.live.begin(), coherency.live.end(), true));
    d_pairs = std::max(1.0, live * (live - 1) / 2);
    // Leaving bins out makes neighbouring lags depend on each other.
    constexpr double most_of_the_band = 0.9;
    const bool whole_band =
        d_bandwidth > most_of_the_band * coherency.grid.information_scale();
    d_tests_lags = coherency.windowed && whole_band &&
                   coherency.grid.length >= thresholds::shortest_for_lag_windows;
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
    const coherency_matrix& coherency = d_rates.coherency();
    const double rate = kernels::information(coherency.pair(a, b).real,
                                             d_bin_weight.data(),
                                             coherency.grid.padded_bins(),
                                             nullptr);
    const double bias = d_bandwidth * d_rates.bin_bias(a, b);
    const double shape = d_rates.shape() * d_bandwidth / d_rates.bandwidth();
    if (d_bandwidth == 0 || rate - bias + 3 * bias / std::sqrt(shape) <
                                thresholds::least_link_rate * d_bandwidth) {
        return 1;
    }
    const double ratio = rate / bias;
    if ((ratio - 1) * std::sqrt(shape) > beyond_doubt) {
        return 0;
    }
    const double tests = d_tests_lags ? 2 : 1;
    const double by_lag = d_tests_lags ? chance_by_lag(a, b) : 1;
    const double chance = tests * std::min(gamma_tail(shape, ratio), by_lag);
    if (chance * d_pairs >= 1 || !coherency.windowed) {
        return chance;
    }
    const noise_excess excess = measure_noise(a, b);
    const double true_shape = shape / excess.variance;
    if (excess.mean < usual_mean_excess && excess.variance < usual_variance_excess) {
        return tests * std::min(gamma_tail(true_shape, ratio / excess.mean), by_lag);
    }
    return tests * gamma_ratio_tail(
                       true_shape, true_shape * (excess.parts - 1), ratio / excess.mean);
}

double link_test::chance_by_lag(int a, int b)
{
    const coherency_matrix& coherency = d_rates.coherency();
    const int length = coherency.grid.length;
    const complex_buffer& correlation =
        d_lags.correlate(coherency.pair(a, b).real, d_bin_weight.data());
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
    for (const int window : thresholds::lag_windows) {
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
    return chance * thresholds::lag_windows.size();
}

link_test::noise_excess link_test::measure_noise(int a, int b)
{
    const coherency_matrix& coherency = d_rates.coherency();
    const frequency_grid& grid = coherency.grid;
    const auto weights = Eigen::ArrayXf::Map(d_bin_weight.data(), grid.padded_bins());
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
        const Eigen::ArrayXcd values =
            Eigen::ArrayXcf::Map(lags.data(), grid.length).cast<std::complex<double>>();
        by_lag.add(values.abs2());
        if (grid.is_complex) {
            by_lag.add_squares(values.square());
        }
        expected += d_seen.share(part) * (1 - d_seen.share(part));
        parts += static_cast<int>(d_seen.share(part) > 0);
    }
    if (parts < fewest_parts) {
        return {};
    }
    const double bins_in_use = d_bandwidth * grid.length;
    const double lags_in_theory = d_weights.noise_by_lag().square().sum();
    return {
        std::max(1.0, by_bin.total() / expected * coherency.segments(a, b) / d_bandwidth),
        std::max({ 1.0, by_bin.value() * bins_in_use, by_lag.value() / lags_in_theory }),
        parts
    };
}

} // namespace gr::chowliu

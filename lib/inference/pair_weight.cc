// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/pair_weight.h"

#include "kernels/readout_kernels.h"

namespace gr::chowliu {
namespace {

// A fitted number must earn this multiple of what it gains on noise. At 1 noise breaks
// even, and at 2 the fit must predict new data; between them weak links rank best.
constexpr double penalty = 1.5;
constexpr int smoothing_reach = 4; // bins on either side

// The circular autocorrelations of w^2 and of w[n] w[n + M/2], for the Hann window w.
Eigen::ArrayXd hann_noise_by_lag(const frequency_grid& grid)
{
    const int length = grid.length;
    complex_buffer turns(length, cfloat(1));
    rotate(turns.data(), length, 0, 1.0 / length, turns.data());
    Eigen::ArrayXd noise(length);
    for (int lag = 0; lag < length; ++lag) {
        const double share = std::abs(grid.centred(lag)) / static_cast<double>(length);
        const std::complex<double> once = turns[std::abs(grid.centred(lag))];
        const std::complex<double> twice = once * once;
        const double own = 9.0 / 64 + once.real() / 8 + twice.real() / 128;
        const double next =
            ((0.5 - share) * (1 + twice.real() / 2) + 3 * twice.imag() / (4 * two_pi)) /
            64;
        noise[lag] = own + 2 * next;
    }
    return noise / noise.sum();
}

} // namespace

pair_weights::pair_weights(const mi_rates& rates)
    : d_rates(rates),
      d_coherency(rates.coherency()),
      d_lags(d_coherency.grid),
      d_noise_by_lag(hann_noise_by_lag(d_coherency.grid)),
      d_density(d_coherency.grid.padded_bins() + 2 * smoothing_reach)
{
}

double pair_weights::upper_bound(int a, int b) const
{
    constexpr double deviations = 4;
    return d_coherency.windowed
               ? d_rates.corrected(a, b) + deviations * d_rates.null_deviation(a, b)
               : d_rates.raw(a, b);
}

double pair_weights::estimate(int a, int b) const
{
    const auto known = d_fits.find(std::minmax(a, b));
    if (known != d_fits.end()) {
        return known->second.weight;
    }
    return d_coherency.windowed ? d_rates.corrected(a, b) : d_rates.raw(a, b);
}

std::pair<double, double> pair_weights::rates_by_bin(const float* row, double segments)
{
    const frequency_grid& grid = d_coherency.grid;
    const int bins = grid.bins();
    const float* weights = d_coherency.bin_weight.data();
    float* density = d_density.data() + smoothing_reach;
    const double rate = kernels::information(row, weights, grid.padded_bins(), density);
    const auto bias = static_cast<float>(1 / (segments - 1));
    const auto used = Eigen::ArrayXf::Map(weights, bins);
    auto inner = d_density.segment(smoothing_reach, bins);
    inner = (used > 0).select(inner, bias);
    for (int step = 1; step <= smoothing_reach; ++step) {
        for (const int bin : { -step, bins - 1 + step }) {
            const int wrapped = d_lags.wrap(bin);
            density[bin] = density[wrapped < bins ? wrapped : grid.length - wrapped];
        }
    }

    const float threshold =
        static_cast<float>(penalty) * bias * (2 * smoothing_reach + 1);
    float shrunk = 0;
#pragma omp simd reduction(+ : shrunk)
    for (int bin = 0; bin < bins; ++bin) {
        float around = 0;
#pragma GCC unroll 9
        for (int step = -smoothing_reach; step <= smoothing_reach; ++step) {
            around += density[bin + step];
        }
        const float kept = 1 - threshold / (around > threshold ? around : threshold);
        shrunk += kept * (density[bin] - bias) * weights[bin];
    }
    return { shrunk, rate - penalty * bias * d_rates.bandwidth() };
}

double pair_weights::rate_within(const float* row, int lag, int reach, double segments)
{
    double noise = 0;
    for (int step = 0, place = d_lags.wrap(lag - reach); step <= 2 * reach; ++step) {
        noise += d_noise_by_lag[place];
        place = place + 1 == d_coherency.grid.length ? 0 : place + 1;
    }
    const float* model = as_floats(d_lags.smoothed(lag, reach).data());
    return kernels::model_likelihood(row,
                                     model,
                                     d_coherency.bin_weight.data(),
                                     d_coherency.grid.padded_bins()) -
           penalty * d_rates.bandwidth() * noise / (segments - 1);
}

int pair_weights::strongest_lag(const complex_buffer& correlation) const
{
    const int length = d_coherency.grid.length;
    int best = 0;
    float most = 0;
    float before = std::norm(correlation[length - 1]);
    float here = std::norm(correlation[0]);
    for (int lag = 0; lag < length; ++lag) {
        const float after = std::norm(correlation[lag + 1 < length ? lag + 1 : 0]);
        if (before + 2 * here + after > most) {
            most = before + 2 * here + after;
            best = lag;
        }
        before = here;
        here = after;
    }
    return best;
}

const pair_weights::fit& pair_weights::fit_of(int a, int b)
{
    const auto [place, is_new] = d_fits.try_emplace(std::minmax(a, b));
    fit& best = place->second;
    if (!is_new) {
        return best;
    }
    if (!d_coherency.windowed) {
        best.weight = d_rates.raw(a, b);
        return best;
    }
    const float* row = d_coherency.pair(a, b).real;
    const double segments = d_coherency.segments(a, b);
    auto [by_bin, by_lag] = rates_by_bin(row, segments);
    best.lag = strongest_lag(d_lags.correlate(row, d_coherency.bin_weight.data()));
    for (int reach = 2; reach <= d_coherency.grid.length / 4; reach *= 2) {
        const double rate = rate_within(row, best.lag, reach, segments);
        if (rate > by_lag) {
            by_lag = rate;
            best.reach = reach;
        }
    }
    best.weight = (by_bin + by_lag) / 2;
    return best;
}

double pair_weights::reweigh(int a, int b, const float* row, double segments)
{
    const fit& chosen = fit_of(a, b);
    auto [by_bin, by_lag] = rates_by_bin(row, segments);
    if (chosen.reach >= 0) {
        d_lags.correlate(row, d_coherency.bin_weight.data());
        by_lag = rate_within(row, chosen.lag, chosen.reach, segments);
    }
    return (by_bin + by_lag) / 2;
}

} // namespace gr::chowliu

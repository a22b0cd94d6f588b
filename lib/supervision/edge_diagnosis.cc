// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/edge_diagnosis.h"

#include "supervision/link_match.h"

namespace gr::chowliu {
namespace {

constexpr double clear_deviations = 5;
// A carrier offset of two bins, or one that all but cancels the link, leaves less.
constexpr double alias_coherence = 0.1;
// Hann segments tau apart lose this times (tau / M)^2 of their coherence.
constexpr double hann_loss = two_pi * two_pi / 3;

struct lag_spread {
    double mean = 0;
    double variance = 0;
};

lag_spread spread_of(const ranking& pairs, int a, int b)
{
    const coherency_matrix& coherency = pairs.coherency;
    lag_domain lags(coherency.grid);
    const complex_buffer& correlation =
        lags.correlate(coherency.values.row(a, b), coherency.bin_weight.data());
    const int peak = lags.peak_lag();
    const double noise =
        clear_deviations / (coherency.segments(a, b) * coherency.grid.length);
    double total = 0;
    double first = 0;
    double second = 0;
    for (int step = -coherency.grid.length / 4; step <= coherency.grid.length / 4;
         ++step) {
        const double energy = std::norm(correlation[lags.wrap(peak + step)]);
        if (energy > 2 * noise || step == 0) {
            total += energy;
            first += energy * step;
            second += energy * step * step;
        }
    }
    total = std::max(total, std::numeric_limits<double>::min());
    return { peak + first / total, second / total - std::pow(first / total, 2) };
}

//! The carrier offset that turns the link's phase along the window, if it is clear.
double residual_frequency(const link_reading& reading, const segment_spectra& window)
{
    std::complex<double> turn;
    for (int run = 1; run < phase_runs; ++run) {
        turn += std::conj(reading.runs[run - 1]) * reading.runs[run];
    }
    const double error = reading.phase_noise / std::max(reading.agreement, 0.1);
    const double run_samples =
        static_cast<double>(window.size()) * window.cut().hop() / phase_runs;
    return std::abs(std::arg(turn)) > clear_deviations * error
               ? std::arg(turn) / two_pi / run_samples
               : 0;
}

} // namespace

edge_diagnosis diagnose_edge(const ranking& pairs,
                             const segment_spectra& window,
                             const settings& options,
                             int a,
                             int b)
{
    const coherency_matrix& coherency = pairs.coherency;
    const frequency_grid& grid = coherency.grid;
    const double segments = coherency.segments(a, b);
    const coherency_view pair = coherency.pair(a, b);
    // The rate falls by this for each unit share of the coherence that is lost.
    double sensitivity = 0;
    double highest = 0;
    for (int bin = 0; bin < grid.bins(); ++bin) {
        const double coherence = std::min(pair.coherence(bin), max_coherence);
        sensitivity += coherency.bin_weight[bin] * coherence / (1 - coherence);
        highest = std::max(highest, coherency.bin_weight[bin] > 0 ? coherence : 0);
    }
    sensitivity /= pairs.rates.raw(a, b);

    const lag_spread lag = spread_of(pairs, a, b);
    edge_diagnosis result;
    result.pair = { a, b };
    result.offset.delay = std::round(lag.mean);
    if (grid.is_complex && window.size() >= 2 * phase_runs) {
        result.offset.frequency = residual_frequency(
            link_reference(pairs.seen, *pairs.lines, options, a, b).read(window), window);
    }
    const double noise_peak = std::log(grid.bins()) * 1.5 / segments;
    result.is_suspect = std::abs(lag.mean) > grid.length / 6.0 ||
                        (grid.is_complex && highest < alias_coherence + noise_peak);

    const double per_lag = hann_loss / grid.length / grid.length;
    const double turn = two_pi * result.offset.frequency *
                        static_cast<double>(window.cut().span(window.size()));
    result.offset_loss =
        sensitivity *
        (per_lag * (lag.mean * lag.mean - std::pow(lag.mean - result.offset.delay, 2)) +
         turn * turn / 12);
    result.length_loss = sensitivity * per_lag * lag.variance;
    result.rate_error =
        pairs.rates.standard_error(a, b, pairs.rates.mean_coherence(a, b)) /
        pairs.rates.raw(a, b);
    return result;
}

} // namespace gr::chowliu

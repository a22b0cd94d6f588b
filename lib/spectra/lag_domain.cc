// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/lag_domain.h"

#include <algorithm>

namespace gr::chowliu {

lag_domain::lag_domain(const frequency_grid& grid)
    : d_grid(grid),
      d_fft(grid.length),
      d_spectrum(grid.length),
      d_lags(grid.length),
      d_kept(grid.length),
      d_smoothed(std::max(grid.length, grid.padded_bins()), cfloat())
{
}

const complex_buffer& lag_domain::correlate(const float* row, const float* weights)
{
    const int bins = d_grid.bins();
    const float* imag = row + d_grid.padded_bins();
    const float scale = 1 / static_cast<float>(d_grid.length);
    float* spectrum = as_floats(d_spectrum.data());
#pragma omp simd
    for (std::ptrdiff_t bin = 0; bin < bins; ++bin) {
        const float factor = weights[bin] != 0 ? scale : 0;
        spectrum[2 * bin] = row[bin] * factor;
        spectrum[2 * bin + 1] = imag[bin] * factor;
    }
    for (int bin = bins; bin < d_grid.length; ++bin) {
        d_spectrum[bin] = std::conj(d_spectrum[d_grid.length - bin]);
    }
    d_fft.inverse(d_spectrum.data(), d_lags.data());
    return d_lags;
}

const complex_buffer& lag_domain::smoothed(int lag, int reach)
{
    std::fill(d_kept.begin(), d_kept.end(), cfloat());
    const int first = wrap(lag - reach);
    const int count = std::min(2 * reach + 1, d_grid.length);
    const int before_wrap = std::min(count, d_grid.length - first);
    std::copy_n(&d_lags[first], before_wrap, &d_kept[first]);
    std::copy_n(d_lags.begin(), count - before_wrap, d_kept.begin());
    d_fft.forward(d_kept.data(), d_smoothed.data());
    return d_smoothed;
}

int lag_domain::peak_lag() const
{
    const auto weaker = [](cfloat one, cfloat other) {
        return std::norm(one) < std::norm(other);
    };
    return d_grid.centred(static_cast<int>(
        std::max_element(d_lags.begin(), d_lags.end(), weaker) - d_lags.begin()));
}

// Newton's method on |c|^2, from the best whole lag.
correlation_peak lag_domain::peak() const
{
    constexpr int most_steps = 6;
    constexpr double longest_step = 0.25;
    constexpr double close_enough = 2e-3;
    const int length = d_grid.length;
    const int positive = (length + 1) / 2;
    correlation_peak best{ static_cast<double>(peak_lag()), {} };
    complex_buffer turned(length);
    for (int iteration = 0; iteration < most_steps; ++iteration) {
        const double rate = best.delay / length;
        rotate(d_spectrum.data(), positive, 0, rate, turned.data());
        rotate(&d_spectrum[positive],
               length - positive,
               rate * (positive - length),
               rate,
               &turned[positive]);
        std::complex<double> first;
        std::complex<double> second;
        best.value = {};
        for (int bin = 0; bin < length; ++bin) {
            const double omega = two_pi / length * d_grid.centred(bin);
            const std::complex<double> term = turned[bin];
            best.value += term;
            first += omega * term;
            second += omega * omega * term;
        }
        const double slope = -std::imag(std::conj(best.value) * first);
        const double bend = std::real(std::conj(best.value) * second) - std::norm(first);
        if (slope == 0) {
            break;
        }
        const double step = std::clamp(
            slope / std::max(bend, std::abs(slope)), -longest_step, longest_step);
        best.delay += step;
        if (std::abs(step) < close_enough) {
            break;
        }
    }
    return best;
}

} // namespace gr::chowliu

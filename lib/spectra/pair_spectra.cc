// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/spectra.h>

#include "spectra/frequency_grid.h"
#include "support/fft.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace gr::chowliu {
namespace {

frequency_grid grid_of(const pair_spectra& pair)
{
    return { pair.segment_length, pair.is_complex };
}

template <class Value>
auto over_bins(const pair_spectra& pair, Value value)
{
    std::vector<decltype(value(0))> values(pair.coherency.size());
    for (std::size_t rank = 0; rank < values.size(); ++rank) {
        values[rank] = value(static_cast<int>(rank));
    }
    return values;
}

std::complex<double> delayed_coherency(const pair_spectra& pair, int rank, double delay)
{
    const frequency_grid grid = grid_of(pair);
    return std::complex<double>(pair.coherency[rank]) *
           std::polar(1.0, -two_pi * grid.frequency(grid.ascending(rank)) * delay);
}

double amplitude_ratio(const pair_spectra& pair, int rank)
{
    return pair.power_a[rank] > 0 ? std::sqrt(pair.power_b[rank] / pair.power_a[rank])
                                  : 0;
}

} // namespace

std::vector<double> pair_spectra::frequencies() const
{
    const frequency_grid grid = grid_of(*this);
    return over_bins(*this, [&](int rank) {
        return grid.frequency(grid.ascending(rank)) * (sample_rate > 0 ? sample_rate : 1);
    });
}

std::vector<double> pair_spectra::coherence() const
{
    return over_bins(*this, [&](int rank) {
        return std::min(1.0, std::norm(std::complex<double>(coherency[rank])));
    });
}

std::vector<std::complex<double>> pair_spectra::cross_spectrum() const
{
    return over_bins(*this, [&](int rank) {
        return delayed_coherency(*this, rank, removed_delay) *
               std::sqrt(power_a[rank] * power_b[rank]);
    });
}

std::vector<std::complex<double>> pair_spectra::frequency_response() const
{
    return over_bins(*this, [&](int rank) {
        return delayed_coherency(*this, rank, removed_delay) *
               amplitude_ratio(*this, rank);
    });
}

// The squared error over the residual power has an F distribution with 2 and 2 L - 2
// degrees of freedom, whose quantile has a closed form.
std::vector<double> pair_spectra::response_error(double probability) const
{
    if (!(probability > 0 && probability < 1)) {
        throw std::invalid_argument("probability is " + std::to_string(probability) +
                                    ", but must lie between 0 and 1");
    }
    const double quantile = std::expm1(-std::log1p(-probability) / (segments - 1));
    const std::vector<double> explained = coherence();
    return over_bins(*this, [&](int rank) {
        return std::sqrt(quantile * (1 - explained[rank])) * amplitude_ratio(*this, rank);
    });
}

impulse_response pair_spectra::impulse_response() const
{
    const frequency_grid grid = grid_of(*this);
    const long whole = std::lround(removed_delay);
    double largest = 0;
    const auto response = over_bins(*this, [&](int rank) {
        const auto value =
            delayed_coherency(*this, rank, removed_delay - static_cast<double>(whole)) *
            amplitude_ratio(*this, rank);
        largest = std::max(largest, std::abs(value));
        return value;
    });
    // Gains can lie beyond what float32 holds.
    const double scale = largest > 0 ? largest : 1;
    complex_buffer spectrum(grid.length);
    for (int rank = 0; rank < grid.bins(); ++rank) {
        const int bin = grid.ascending(rank);
        spectrum[bin] = cfloat(response[rank] / scale);
        if (grid.multiplicity(bin) == 2) {
            spectrum[grid.length - bin] = std::conj(spectrum[bin]);
        }
    }
    complex_buffer taps(grid.length);
    fft(grid.length).inverse(spectrum.data(), taps.data());

    chowliu::impulse_response result{ whole - grid.length / 2, {} };
    for (int n = 0; n < grid.length; ++n) {
        const cfloat tap = taps[(n + (grid.length + 1) / 2) % grid.length];
        result.taps.push_back(
            std::complex<double>(tap.real(), is_complex ? tap.imag() : 0) *
            (scale / grid.length));
    }
    return result;
}

pair_spectra pair_spectra::reversed() const
{
    pair_spectra other = *this;
    other.removed_delay = -removed_delay;
    other.power_a.swap(other.power_b);
    for (std::complex<float>& value : other.coherency) {
        value = std::conj(value);
    }
    return other;
}

} // namespace gr::chowliu

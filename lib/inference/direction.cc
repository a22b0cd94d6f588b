// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/direction.h"

#include "spectra/lag_domain.h"
#include "spectra/segment_spectra.h"

namespace gr::chowliu {
namespace {

constexpr double least_deviations = 5;
// Noise in an input's colour skews even a pure gain by a little, however long the record.
constexpr double least_share = 0.002;

//! The phase of the minimum-phase filter that gives white noise the input's spectrum.
Eigen::ArrayXf minimum_phase(const coherency_matrix& coherency, int channel)
{
    const frequency_grid& grid = coherency.grid;
    const Eigen::ArrayXd& power = coherency.power.col(channel);
    constexpr double dynamic_range = 1e-13;
    const double top = std::max(power.maxCoeff(), std::numeric_limits<double>::min());
    complex_buffer spectrum(grid.length);
    for (int bin = 0, clean = 0; bin < grid.bins(); ++bin) {
        clean = coherency.line_bins[bin] ? clean : bin; // a tone is no part of the filter
        spectrum[bin] = static_cast<float>(std::log(power[clean] / top + dynamic_range) /
                                           grid.length);
    }
    for (int bin = grid.bins(); bin < grid.length; ++bin) {
        spectrum[bin] = spectrum[grid.length - bin];
    }
    const fft transform(grid.length);
    complex_buffer cepstrum(grid.length);
    transform.inverse(spectrum.data(), cepstrum.data());
    cepstrum[0] = 0;
    std::fill(cepstrum.begin() + (grid.length + 1) / 2, cepstrum.end(), cfloat());
    transform.forward(cepstrum.data(), spectrum.data());
    return Eigen::ArrayXcf::Map(spectrum.data(), grid.bins()).imag();
}

} // namespace

std::optional<int>
find_source(const coherency_matrix& coherency, int a, int b, double removed_delay)
{
    const frequency_grid& grid = coherency.grid;
    const Eigen::ArrayXf phase =
        minimum_phase(coherency, a) - minimum_phase(coherency, b);
    const coherency_view pair = coherency.pair(a, b);
    coherency_row row = coherency_row::Zero(grid.padded_bins(), 2);
    for (int bin = 0; bin < grid.bins(); ++bin) {
        const cfloat value = pair[bin] * std::polar(1.0F, phase[bin]);
        row.row(bin) << value.real(), value.imag();
    }

    lag_domain lags(grid);
    const complex_buffer& correlation =
        lags.correlate(row.data(), coherency.bin_weight.data());
    const double noise = 1 / (coherency.segments(a, b) * grid.length);
    double forward = 0;
    double lagged = 0;
    double total = 0;
    for (int place = 0; place < grid.length; ++place) {
        const double energy = std::norm(correlation[place]);
        const double lag = grid.centred(place) + std::round(removed_delay);
        total += energy;
        if (lag != 0) {
            // After a bulk delay most lags lie on one side, and so does their noise.
            forward += std::copysign(1.0, lag) * (energy - noise);
            lagged += energy;
        }
    }
    const double error = std::sqrt(2 * lagged * noise / grid.information_scale());
    if (std::abs(forward) <= std::max(least_deviations * error, least_share * total)) {
        return std::nullopt;
    }
    return forward > 0 ? a : b;
}

} // namespace gr::chowliu

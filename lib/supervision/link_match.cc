// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/link_match.h"

#include "spectra/lag_domain.h"

namespace gr::chowliu {
namespace {

constexpr float tiny = 1e-30F;
using kernels::least_noise;
// Neighbouring bins of Hann segments share their noise.
constexpr double bins_per_independent = 1.94;
constexpr double clear_deviations = 4;

//! conj(past) now, bin by bin.
coherency_row project(const coherency_row& past,
                      const Eigen::Ref<const coherency_row>& now)
{
    coherency_row product(past.rows(), 2);
    product.col(0) = past.col(0) * now.col(0) + past.col(1) * now.col(1);
    product.col(1) = past.col(0) * now.col(1) - past.col(1) * now.col(0);
    return product;
}

} // namespace

link_reference::link_reference(
    const evidence& seen, const line_map& lines, const settings& options, int a, int b)
    : d_a(a),
      d_b(b),
      d_grid(seen.cut().grid),
      d_mask(Eigen::ArrayXf::Zero(d_grid.padded_bins())),
      d_sums(seen.sums(a, b)),
      d_segments(seen.segments(a, b)),
      d_weight(seen.moments().weight)
{
    const aligned_buffer<float> in_band = bin_weights(d_grid, options);
    for (int bin = 0; bin < d_grid.bins(); ++bin) {
        d_mask[bin] = static_cast<float>(in_band[bin] > 0 && !lines.covers(a, bin) &&
                                         !lines.covers(b, bin));
    }
    derive();
}

void link_reference::add(const pair_sums& sums, double segments, double weight)
{
    d_sums += sums;
    d_segments += segments;
    d_weight += weight;
    derive();
}

void link_reference::rescale(int channel, double factor)
{
    if (factor != 1 && (channel == d_a || channel == d_b)) {
        d_sums.leftCols<2>() *= static_cast<float>(factor);
        d_sums.col(channel == d_a ? 2 : 3) *= static_cast<float>(factor * factor);
        derive();
    }
}

void link_reference::derive()
{
    d_coherency = normalise(d_sums).colwise() * d_mask;
    d_coherence = d_coherency.col(0).square() + d_coherency.col(1).square();
    const Eigen::ArrayXf signal = d_coherence - d_mask / static_cast<float>(d_segments);
    const float total = d_coherence.sum() + tiny;
    d_signal = std::max(signal.sum(), tiny);
    d_typical = std::max(0.0F, (signal * d_coherence).sum() / total);
    d_from_centre.setZero(d_mask.size());
    for (int bin = 0; bin < d_grid.bins(); ++bin) {
        d_from_centre[bin] = static_cast<float>(d_grid.frequency(bin));
    }
    d_centre = d_grid.is_complex ? (d_from_centre * d_coherence).sum() / total : 0;
    d_from_centre -= static_cast<float>(d_centre);
    d_total = total;
    d_spread = (d_from_centre.square() * d_coherence).sum() / total;
    d_scatter = (d_coherence * (1 - d_coherence).square()).sum();
    d_power_weights =
        d_sums.rightCols<2>().max(tiny).inverse().colwise() * (d_coherence / total);
}

link_reading link_reference::read(const segment_spectra& block) const
{
    const index_t bins = d_mask.size();
    Eigen::ArrayXXf runs(4 * bins, phase_runs);
    for (int run = 0; run < phase_runs; ++run) {
        const interval segments = block.part(run, phase_runs);
        kernels::pair_sums(
            block.cells(d_a, segments), block.cells(d_b, segments).cells, &runs(0, run));
    }
    link_reading reading;
    reading.sums.resize(bins, 4);
    const kernels::link_comparison seen = kernels::compare_link(
        { d_coherency.data(), d_from_centre.data(), d_power_weights.data() },
        runs.data(),
        static_cast<int>(bins),
        reading.sums.data());

    reading.weight = block.weights.sum();
    reading.segments =
        block.cut().independent_segments(block.equivalent_segments(d_a, d_b));
    for (int end = 0; end < 2; ++end) {
        reading.power_ratio[end] = seen.power[end] * d_weight / reading.weight;
    }
    double slope = 0;
    for (int run = 0; run < phase_runs; ++run) {
        const std::complex<double> sum(seen.overlap[run].real(),
                                       d_grid.is_complex ? seen.overlap[run].imag() : 0);
        const std::complex<double> unturn =
            d_grid.is_complex ? std::conj(sum) / (std::sqrt(std::norm(sum)) + tiny) : 1;
        reading.runs[run] = sum / d_signal;
        reading.agreement += std::real(sum * unturn) / d_signal;
        slope += std::imag(std::complex<double>(seen.moment[run]) * unturn);
    }

    const double per_bin =
        bins_per_independent * (1 / reading.segments + 1 / d_segments) / 2;
    reading.phase_noise = std::sqrt(per_bin * seen.noise) / d_signal;
    reading.agreement_error = std::sqrt(per_bin * d_scatter) / d_signal;
    reading.coherence_ratio =
        (seen.coherence - d_total / reading.segments) / (d_typical * d_total + tiny);

    const double stiffness =
        two_pi * std::max(reading.agreement, 0.1) * d_spread * d_signal + tiny;
    reading.delay = -slope / stiffness;
    reading.delay_error =
        std::sqrt(per_bin * seen.noise_moment) / stiffness + least_noise;
    return reading;
}

link_fit link_reference::fit(const pair_sums& sums, double segments) const
{
    const coherency_row now = normalise(sums);
    const coherency_row product = project(d_coherency, now);
    lag_domain lags(d_grid);
    lags.correlate(product.data(), d_mask.data());
    const correlation_peak peak = lags.peak();

    // A correlation is a mean over all M bins, and the other sums are over those kept.
    const double to_sum = d_grid.length * d_grid.information_scale();
    const double best =
        (d_grid.is_complex ? std::abs(peak.value) : peak.value.real()) * to_sum;
    const Eigen::ArrayXf coherence = now.square().rowwise().sum();
    const double signal = ((coherence - static_cast<float>(1 / segments)) * d_mask).sum();
    link_fit result{ {},
                     best / d_signal,
                     best / std::sqrt(d_signal * std::max<double>(signal, tiny)) };

    const double per_bin = bins_per_independent * (1 / segments + 1 / d_segments) / 2;
    const Eigen::ArrayXf noise = d_coherence * (1 - coherence).max(least_noise);
    const double phase_error = std::sqrt(per_bin * noise.sum()) / d_signal;
    if (result.agreement < clear_deviations * phase_error) {
        return result;
    }
    const double width = std::sqrt(d_spread);
    const double fraction = peak.delay - std::round(peak.delay);
    const bool is_whole =
        std::abs(fraction) * two_pi * width < clear_deviations * phase_error;
    const double phase = std::arg(
        peak.value * std::polar(1.0, is_whole ? -two_pi * d_centre * fraction : 0));
    result.offset.delay = peak.delay - (is_whole ? fraction : 0);
    result.offset.phase =
        d_grid.is_complex && std::abs(phase) > clear_deviations * phase_error
            ? phase / two_pi
            : 0;
    return result;
}

} // namespace gr::chowliu

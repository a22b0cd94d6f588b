// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/mi_rates.h"

#include "kernels/readout_kernels.h"

#include <numeric>

namespace gr::chowliu {

mi_rates::mi_rates(const coherency_matrix& coherency, thread_pool& pool)
    : d_coherency(coherency),
      d_raw(Eigen::ArrayXXd::Zero(coherency.channels, coherency.channels)),
      d_bandwidth(
          std::accumulate(coherency.bin_weight.begin(), coherency.bin_weight.end(), 0.0))
{
    // However few the bins, they are worth one.
    d_shape =
        std::max(coherency.grid.information_scale(),
                 d_bandwidth * coherency.grid.length * coherency.independent_share());
    pool.for_each(coherency.channels, [&](int a, int /*thread*/) {
        for (int b = a + 1; b < coherency.channels; ++b) {
            d_raw(a, b) = d_raw(b, a) = of_row(coherency.values.row(a, b));
        }
    });
}

double mi_rates::of_row(const float* row) const
{
    return kernels::information(
        row, d_coherency.bin_weight.data(), d_coherency.grid.padded_bins(), nullptr);
}

double mi_rates::standard_error(int a, int b, double coherence) const
{
    const double noise = bin_bias(a, b);
    const double signal = std::max(0.0, coherence - 1 / d_coherency.segments(a, b));
    return d_bandwidth * std::sqrt((2 * signal + noise) * noise / d_shape);
}

double mi_rates::mean_coherence(int a, int b) const
{
    const int bins = d_coherency.grid.padded_bins();
    const coherency_view pair = d_coherency.pair(a, b);
    const auto over_bins = [&](const float* values) {
        return Eigen::ArrayXf::Map(values, bins);
    };
    return ((over_bins(pair.real).square() + over_bins(pair.imag).square()) *
            over_bins(d_coherency.bin_weight.data()))
               .sum() /
           d_bandwidth;
}

} // namespace gr::chowliu

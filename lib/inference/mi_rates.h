// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/coherency.h"
#include "support/thread_pool.h"

namespace gr::chowliu {

/*!
 * Step 4 for all pairs: I = -(h / M) sum over k of ln(1 - g[k]), and its sampling law.
 * Between independent inputs I follows a Gamma distribution.
 */
class mi_rates
{
public:
    //! \p coherency must outlive the rates.
    mi_rates(const coherency_matrix& coherency, thread_pool& pool);

    const coherency_matrix& coherency() const { return d_coherency; }
    const Eigen::ArrayXXd& raw() const { return d_raw; }
    double raw(int a, int b) const { return d_raw(a, b); }
    double of_row(const float* row) const;

    //! The sum of the bin weights: h, times the share of the bins in use.
    double bandwidth() const { return d_bandwidth; }
    //! h M_eff, the shape of the Gamma distribution.
    double shape() const { return d_shape; }
    //! mu, by which each bin's logarithm is too high on average.
    double bin_bias(int a, int b) const { return 1 / (d_coherency.segments(a, b) - 1); }
    double bias(int a, int b) const { return d_bandwidth * bin_bias(a, b); }
    double corrected(int a, int b) const { return d_raw(a, b) - bias(a, b); }

    double null_deviation(int a, int b) const { return bias(a, b) / std::sqrt(d_shape); }
    //! In standard deviations from independence.
    double significance(int a, int b) const
    {
        return corrected(a, b) / null_deviation(a, b);
    }
    //! For Gaussian inputs, whose coherence averages \p coherence over the bins in use.
    double standard_error(int a, int b, double coherence) const;
    double mean_coherence(int a, int b) const;

private:
    const coherency_matrix& d_coherency;
    Eigen::ArrayXXd d_raw;
    double d_bandwidth = 0;
    double d_shape = 0;
};

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "inference/mi_rates.h"
#include "spectra/lag_domain.h"

#include <gnuradio/chowliu/settings.h>

#include <map>

namespace gr::chowliu {

/*!
 * W, the weight by which pairs are ranked: an MI rate that leaves out what holds only
 * noise. It is the mean of two such rates. One keeps a window of lags, which suits short
 * links; the other keeps the bins that are coherent, which suits narrow signals.
 *
 * Without a window, as in Bartlett's procedure, W is the plain rate.
 */
class pair_weights
{
public:
    //! \p rates must outlive the weights.
    explicit pair_weights(const mi_rates& rates);

    double weight(int a, int b) { return fit_of(a, b).weight; }
    //! Quick, and above the weight in all but freak cases.
    double upper_bound(int a, int b) const;
    //! The weight if it has been worked out, or else a quick stand-in.
    double estimate(int a, int b) const;

    //! The weight of another sample of the pair's coherency, with the same lag window.
    double reweigh(int a, int b, const float* row, double segments);

    //! The share of an independent pair's correlation energy at each lag, in DFT order.
    const Eigen::ArrayXd& noise_by_lag() const { return d_noise_by_lag; }

private:
    struct fit {
        double weight = 0;
        int lag = 0;
        int reach = -1; //!< -1 keeps every lag
    };

    const fit& fit_of(int a, int b);
    //! The rate with the noisy bins shrunk, and the penalised rate with all lags.
    std::pair<double, double> rates_by_bin(const float* row, double segments);
    double rate_within(const float* row, int lag, int reach, double segments);
    int strongest_lag(const complex_buffer& correlation) const;

    const mi_rates& d_rates;
    const coherency_matrix& d_coherency;
    lag_domain d_lags;
    Eigen::ArrayXd d_noise_by_lag;
    Eigen::ArrayXf d_density;
    std::map<node_pair, fit> d_fits;
};

} // namespace gr::chowliu

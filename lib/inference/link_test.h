// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "inference/pair_weight.h"
#include "spectra/evidence.h"

#include <map>

namespace gr::chowliu {

/*!
 * Asks whether chance explains a pair's coherence.
 *
 * Half the allowance goes to the MI rate, and half to the energy in a few windows of
 * lags, which shows a short link sooner. Both laws assume that bins are independent, and
 * signals on one symbol clock or in the same bursts break that. So the parts of the
 * evidence are compared, and a pair that is noisier than it should be is held to more.
 */
class link_test
{
public:
    //! All three must outlive the test.
    link_test(const evidence& seen, const mi_rates& rates, const pair_weights& weights);

    //! The chance that some independent pair, of all there are, would look this linked.
    double false_link_chance(int a, int b);

private:
    struct noise_excess {
        double mean = 1;     //!< of I between independent inputs, over what theory gives
        double variance = 1; //!< the same for its variance, at that mean
        int parts = 0;       //!< from which they were measured
    };

    double chance_for_pair(int a, int b);
    double chance_by_lag(int a, int b);
    noise_excess measure_noise(int a, int b);

    const evidence& d_seen;
    const mi_rates& d_rates;
    const pair_weights& d_weights;
    lag_domain d_lags;
    //! What stands in for a tone's bins is a guess, so they do not count here.
    aligned_buffer<float> d_bin_weight;
    double d_bandwidth;
    double d_pairs = 1;
    bool d_tests_lags = false;
    std::map<node_pair, double> d_chances;
};

} // namespace gr::chowliu

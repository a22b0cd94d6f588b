// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/coherency.h"

#include <Eigen/Core>

#include <unordered_map>

namespace gr::chowliu {

//! 1 - g is taken as at least this, since float32 coherencies resolve no finer.
constexpr float min_incoherence = 2e-5F;

//! What the tests of a latent tree need to know of one pair, bin by bin.
struct pair_evidence {
    Eigen::ArrayXf coherence; //!< less the bias of a finite average; may dip below 0
    //! The coherence that is lost because the link varies within a bin. Unlike the loss
    //! to noise, it does not accumulate along the paths of a tree.
    Eigen::ArrayXf leakage;
};

//! Derives pair_evidence for the few pairs that are asked for.
class pair_cache
{
public:
    //! \p usable is 1 in the bins to test, and 0 in the others.
    pair_cache(const coherency_matrix& coherency, Eigen::ArrayXf usable);

    const coherency_matrix& coherency() const { return d_coherency; }
    const Eigen::ArrayXf& usable() const { return d_usable; }
    //! L_eff of the pair that has least.
    float segments(std::initializer_list<int> inputs) const;

    //! Stays valid until trim().
    const pair_evidence& operator()(int a, int b);
    //! Keeps the memory in proportion to the number of inputs.
    void trim();

private:
    pair_evidence derive(int a, int b);
    const Eigen::ArrayXf& gain_slope(int input);

    const coherency_matrix& d_coherency;
    Eigen::ArrayXf d_usable;
    std::vector<Eigen::ArrayXf> d_gain_slopes;
    std::unordered_map<int, pair_evidence> d_pairs;
};

} // namespace gr::chowliu

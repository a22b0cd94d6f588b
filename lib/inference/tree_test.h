// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "inference/ranking.h"

namespace gr::chowliu {

//! The MI rate of a < b given a third input, uncorrected. Stores the partial coherence of
//! the padded bins if asked. \p weights are the bins'.
double partial_rate(const coherency_matrix& coherency,
                    int a,
                    int b,
                    int given,
                    const float* weights,
                    float* coherence = nullptr);

struct misfit {
    std::vector<int> clear; //!< inputs that break the tree assumption
    //! Those too whose misfit the blur of finite segments might explain.
    std::vector<int> suspected;
};

/*!
 * Tests the tree assumption.
 *
 * In a tree, two inputs are independent given any input on the path between them. A loop
 * or an unrecorded source leaves some pair with partial coherence.
 */
misfit misfitting_inputs(const ranking& pairs,
                         const forest& tree,
                         bool clocks_move,
                         thread_pool& pool);

} // namespace gr::chowliu

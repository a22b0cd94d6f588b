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

/*!
 * The inputs that break the tree assumption; none if it holds.
 *
 * In a tree, two inputs are independent given any input on the path between them. A loop
 * or an unrecorded source leaves some pair with partial coherence.
 */
std::vector<int>
misfitting_inputs(const ranking& pairs, const forest& tree, thread_pool& pool);

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "latent/latent_tree.h"
#include "latent/pair_cache.h"

#include <vector>

namespace gr::chowliu {

/*!
 * \brief How far a and b are from reaching c and d through a single node, bin by bin.
 *
 * If they do, their 2 x 2 block of coherencies has rank 1. This is its second canonical
 * coherence, over what chance and leakage would leave; with b = c, that is the partial
 * coherence of a and d. It is about exponential, with a mean of at most 1, if they do.
 */
Eigen::ArrayXf tetrad_misfit(pair_cache& pairs, int a, int b, int c, int d);

//! A few inputs whose coherencies \p tree cannot produce; empty if it fits.
std::vector<int> find_misfit(pair_cache& pairs,
                             const Eigen::ArrayXXd& mi,
                             const std::vector<int>& inputs,
                             const latent_tree& tree);

} // namespace gr::chowliu

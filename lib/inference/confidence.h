// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "inference/ranking.h"

#include <gnuradio/chowliu/topology.h>

namespace gr::chowliu {

/*!
 * Fills in each edge's mi_error, confidence and rival, and returns the confidence of the
 * whole. An edge is right if it is a link at all, and truly outweighs every pair that
 * could replace it; the noise in those margins comes from a jackknife. This covers
 * sampling noise alone, not whether the inputs form a tree.
 */
double assess_confidence(ranking& pairs,
                         const forest& tree,
                         const std::vector<node_pair>& required,
                         std::vector<edge>& edges);

} // namespace gr::chowliu

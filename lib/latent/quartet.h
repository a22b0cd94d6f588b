// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "latent/pair_cache.h"

namespace gr::chowliu {

//! The evidence for an edge between two pairs of inputs.
struct separation {
    double score = 0;      //!< the edge's loss of coherence, in standard errors
    double resolution = 1; //!< that standard error, over the loss of the links around it
};

/*!
 * \brief Does an edge separate inputs a and b from inputs c and d?
 *
 * Coherences multiply along the paths of a tree, so g_ab g_cd exceeds g_ac g_bd and
 * g_ad g_bc if one does, and equals them if all four paths meet at one node. With c = d,
 * it is the edge between that input and the path from a to b.
 */
separation measure_separation(pair_cache& pairs, int a, int b, int c, int d);

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "latent/latent_tree.h"
#include "latent/pair_cache.h"

namespace gr::chowliu {

struct grown_tree {
    latent_tree tree;
    double doubt = 0; //!< the sum of the chances that an edge is missing or spurious
};

/*!
 * \brief The tree with hidden nodes that quartets of \p inputs point to.
 *
 * There must be at least three inputs. Whether any tree fits them is left to the caller.
 */
grown_tree grow_latent_tree(pair_cache& pairs,
                            const Eigen::ArrayXXd& mi,
                            const std::vector<int>& inputs);

} // namespace gr::chowliu

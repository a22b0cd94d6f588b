// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "inference/ranking.h"
#include "supervision/workspace.h"

namespace gr::chowliu {

//! The links that are beyond doubt in some evidence, which is all that alignment and
//! monitoring may lean on.
struct survey {
    forest links;
    double score = 0; //!< the sum of their weights
    //! Pairs of live inputs in different trees, the most coherent first.
    std::vector<node_pair> apart;
    //! Each pair's mean coherence, less what noise gives; only where changes are watched.
    Eigen::ArrayXXf coherence;

    survey() = default;
    survey(ranking& pairs, const settings& options);

    //! Takes these for the links, and all that they do not join for apart.
    void keep_only(const forest& present);
};

//! The settings without what the user knows of edges, which says nothing of clocks.
settings for_survey(const settings& options);

} // namespace gr::chowliu

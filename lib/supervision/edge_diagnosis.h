// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "inference/ranking.h"
#include "supervision/workspace.h"

namespace gr::chowliu {

//! What the first segments show of how well a linked pair is aligned.
struct edge_diagnosis {
    node_pair pair;
    track offset; //!< the whole lag and the carrier offset that are left
    //! It may be the remnant, or the alias, of a link that lies further off.
    bool is_suspect = false;
    //! Shares of its rate that are lost to that offset, and to segments that are too
    //! short.
    double offset_loss = 0;
    double length_loss = 0;
    double rate_error = 0; //!< as a share too
};

edge_diagnosis diagnose_edge(const ranking& pairs,
                             const segment_spectra& window,
                             const settings& options,
                             int a,
                             int b);

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/settings.h>

#include "latent/pair_cache.h"

#include <vector>

namespace gr::chowliu {

struct common_sources {
    int count = 0;           //!< 0 if sources that reach all inputs do not explain them
    std::vector<band> bands; //!< where one of them is alone, in cycles a sample
    //! Empty if the count has been tested. Else it holds only if a star with a hidden
    //! centre fits the bins that are 1 here.
    Eigen::ArrayXf untested_bins;
};

//! Counts the unrecorded sources that \p inputs hear together. Give it a few inputs: the
//! cost grows with the cube of their number. \p one_per_bin says that a star fits them.
common_sources
find_common_sources(pair_cache& pairs, const std::vector<int>& inputs, bool one_per_bin);

} // namespace gr::chowliu

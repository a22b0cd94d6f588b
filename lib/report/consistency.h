// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/topology.h>

namespace gr::chowliu {

//! Makes sure that a result from outside can be indexed as the estimator's can.
//! \throws std::invalid_argument naming the first field that disagrees with the rest
void check_consistency(const topology& result);

} // namespace gr::chowliu

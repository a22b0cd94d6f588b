// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simulation/network_model.h"
#include "spectra/frequency_grid.h"

namespace gr::chowliu {

//! The samples after which the quartets of the first \p channels nodes show every edge
//! at the other nodes, but for a chance of \p delta.
//! \throws std::invalid_argument if no number of samples would show them
double samples_for_hidden_nodes(const network_model& model,
                                int channels,
                                const frequency_grid& grid,
                                double delta);

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/topology.h>

#include "spectra/coherency.h"

#include <Eigen/Core>

namespace gr::chowliu {

/*!
 * \brief Looks for hidden nodes or common sources in the trees that hold \p suspects.
 *
 * Reads the edges and the sample rate of \p result. Fills in latent,
 * latent_confidence, source_bands and the flags hidden_nodes and common_sources, where
 * they apply. \p mi holds the rates of all pairs.
 */
void explain_misfit(const coherency_matrix& coherency,
                    const Eigen::ArrayXXd& mi,
                    const std::vector<int>& suspects,
                    topology& result);

} // namespace gr::chowliu

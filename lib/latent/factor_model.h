// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

namespace gr::chowliu {

//! How well a few sources, plus noise of its own at each input, explain one bin.
struct factor_fit {
    double divergence = 0;  //!< what is left unexplained, in nats
    double information = 0; //!< what there was to explain
};

//! Maximum likelihood, over the loadings and over each noise in turn.
factor_fit fit_factors(const Eigen::MatrixXcd& coherency, int sources);

} // namespace gr::chowliu

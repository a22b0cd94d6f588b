// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/settings.h>

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

//! The max-weight forest of the pairs whose mean -ln(1 - g) over \p bins bins, given
//! above the diagonal of \p information, is well past chance.
std::vector<node_pair>
significant_forest(const Eigen::ArrayXXd& information, double bins, double segments);

//! The likeliest forest behind the cross-spectra, one matrix a bin, of inputs that were
//! referenced to their average.
std::vector<node_pair>
find_referenced_forest(const std::vector<Eigen::MatrixXcd>& spectra, double segments);

} // namespace gr::chowliu

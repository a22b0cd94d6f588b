// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/coherency.h"

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

//! 1 in the bins where relations among three or more of \p inputs can be tested, else 0.
Eigen::ArrayXf usable_bins(const coherency_matrix& coherency,
                           const std::vector<int>& inputs);

} // namespace gr::chowliu

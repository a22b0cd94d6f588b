// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/coherency.h"

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

//! The coherencies among \p inputs in one bin.
inline Eigen::MatrixXcd
bin_matrix(const coherency_matrix& coherency, const std::vector<int>& inputs, int bin)
{
    const auto count = static_cast<Eigen::Index>(inputs.size());
    Eigen::MatrixXcd matrix = Eigen::MatrixXcd::Identity(count, count);
    for (Eigen::Index i = 0; i < count; ++i) {
        for (Eigen::Index j = i + 1; j < count; ++j) {
            matrix(i, j) = coherency.pair(inputs[i], inputs[j])[bin];
            matrix(j, i) = std::conj(matrix(i, j));
        }
    }
    return matrix;
}

} // namespace gr::chowliu

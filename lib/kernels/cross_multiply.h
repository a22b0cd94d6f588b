// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/frequency_grid.h"

#include <cstddef>

namespace gr::chowliu::kernels {

//! One segment's group of bins: the real parts, then the imaginary parts.
constexpr std::ptrdiff_t cell_floats = std::ptrdiff_t{ 2 } * group_bins;

//! One group of bins of every channel and pair. Strides count floats.
struct cross_multiply_job {
    int channels = 0;
    int segments = 0;
    const float* cells = nullptr; //!< each channel's segments are consecutive cells
    std::ptrdiff_t channel_stride = 0;

    float* sums = nullptr; //!< pairs a <= b, in the order of pair_table
    std::ptrdiff_t pair_stride = 0;
    std::ptrdiff_t imag_offset = 0;
    bool overwrite = false;

    //! Optional: each pair's sum over bins of |S_ab|^2 v_a v_b, for these segments alone.
    float* tally = nullptr;
    const float* tally_weights = nullptr; //!< v
    std::ptrdiff_t weight_stride = 0;
};

//! Step 2, the hot loop: S_ab += sum over segments of conj(X_a) X_b.
void cross_multiply(const cross_multiply_job& job);

} // namespace gr::chowliu::kernels

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "kernels/cross_multiply.h"

#include <cstddef>
#include <limits>

// The fused passes between samples and cross_multiply(), for which VOLK would need
// several trips through memory. Counts are of floats.
namespace gr::chowliu::kernels {

//! Sums are scaled by this, so that they overflow for no finite input.
constexpr float summary_scale = 1.0F / 4096;

struct chunk_summary {
    float even_sum = 0;
    float odd_sum = 0;
    float peak = 0; //!< the largest magnitude
};

chunk_summary summarize(const float* values, int count);

//! The lower median. For the few dozen values of a block, counting beats the branches of
//! sorting.
float median_of_few(const float* values, int count);

//! out = clamp(values * scale - offset, +-limit), with offsets that alternate.
struct affine_map {
    float scale = 1;
    float even_offset = 0;
    float odd_offset = 0;
    float limit = std::numeric_limits<float>::max();
};
void map_values(const float* values, int count, const affine_map& map, float* out);

//! Maps the values, and multiplies them by the window.
void apply_window(const float* values,
                  const affine_map& map,
                  const float* window,
                  int count,
                  float* out);
//! Makes one complex segment of two real ones, so that one FFT serves both.
void apply_window_to_two(const float* first,
                         const float* second,
                         const affine_map& map,
                         const float* window,
                         int count,
                         float* out);

//! One channel's spectra: for each group of bins, a cell for each segment.
template <class Float>
struct cell_block {
    Float* cells = nullptr;
    std::ptrdiff_t group_stride = 0;
    int groups = 0;
    int segments = 0;
};

//! Lays an interleaved spectrum, padded to whole groups, into the block's first segment.
void store_spectrum(const float* spectrum, const cell_block<float>& block);
//! Parts the spectra of two real segments. \p spectrum must repeat its bin 0 as bin
//! \p length, and have a group of readable bins on either side.
void store_two_spectra(const float* spectrum, int length, const cell_block<float>& block);

//! energy[l] = sum over k of weights[k] |X[l, k]|^2
void weighted_energy(const cell_block<const float>& block,
                     const float* weights,
                     float* energy);

//! Four rows of padded bins, summed over segments: Re S_ab, Im S_ab, S_aa and S_bb.
void pair_sums(const cell_block<const float>& a, const float* b_cells, float* rows);

//! X[l, k] *= start[k] step[k]^l; both are interleaved and padded.
void turn(const cell_block<float>& block, const float* start, const float* step);

} // namespace gr::chowliu::kernels

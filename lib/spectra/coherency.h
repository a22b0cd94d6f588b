// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/frequency_grid.h"
#include "spectra/pair_table.h"

#include <Eigen/Core>

#include <complex>
#include <vector>

namespace gr::chowliu {

//! One pair's coherency over the bins, without a copy.
struct coherency_view {
    const float* real = nullptr;
    const float* imag = nullptr;
    float imag_sign = 1; //!< -1 for a pair read from b to a

    std::complex<float> operator[](int bin) const
    {
        return { real[bin], imag_sign * imag[bin] };
    }
    float coherence(int bin) const
    {
        return real[bin] * real[bin] + imag[bin] * imag[bin];
    }
};

/*!
 * Step 3 for all pairs: R_ab[k] = S_ab[k] / sqrt(S_aa[k] S_bb[k]), whose squared
 * magnitude is the coherence g. Everything that is inferred is inferred from this.
 */
struct coherency_matrix {
    int channels = 0;
    frequency_grid grid;
    bool windowed = false;    //!< Hann segments that overlap by half
    pair_table<float> values; //!< 0 in the padding, and where an input has no power

    //! S_aa[k] of each input (a column each), in the input's own gain, per unit
    //! frequency.
    Eigen::ArrayXXd power;
    //! L_eff of each pair: the independent segments that its average is worth.
    Eigen::ArrayXXd segments;
    //! Each padded bin's share of an MI rate, h * multiplicity / M; 0 outside the bands.
    aligned_buffer<float> bin_weight;
    //! Bins in which some pair shares a tone. Relations among three or more inputs do not
    //! hold there.
    std::vector<bool> line_bins;
    std::vector<bool> live; //!< the inputs that are not constant

    coherency_view pair(int a, int b) const
    {
        const float* row = a <= b ? values.row(a, b) : values.row(b, a);
        return { row, row + grid.padded_bins(), a <= b ? 1.0F : -1.0F };
    }

    //! The bin weights, with 0 where there is a shared tone.
    aligned_buffer<float> weights_between_lines() const
    {
        aligned_buffer<float> weights = bin_weight;
        for (int bin = 0; bin < grid.bins(); ++bin) {
            weights[bin] = line_bins[bin] ? 0 : weights[bin];
        }
        return weights;
    }

    //! M_eff / M: neighbouring bins of a windowed spectrum are not independent.
    double independent_share() const { return windowed ? 0.70 : 1.0; }
};

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/frequency_grid.h"
#include "support/fft.h"

#include <complex>

namespace gr::chowliu {

//! The largest value of a correlation, between samples if need be.
struct correlation_peak {
    double delay = 0;
    std::complex<double> value;
};

//! Takes a pair's spectrum to the correlation c[tau] = mean over k of R[k] exp(j 2 pi k
//! tau / M), whose peak is at the lag by which b trails a. Not for sharing by threads.
class lag_domain
{
public:
    explicit lag_domain(const frequency_grid& grid);

    //! \p row is padded real parts and then imaginary parts. Bins whose \p weights are 0
    //! are left out. Lags come in DFT order, and stay valid until the next call.
    const complex_buffer& correlate(const float* row, const float* weights);

    //! The spectrum of the last correlation with only the lags within \p reach of \p lag.
    const complex_buffer& smoothed(int lag, int reach);

    //! The lag at which the last correlation is largest.
    int peak_lag() const;
    correlation_peak peak() const;

    int wrap(int lag) const
    {
        return (lag % d_grid.length + d_grid.length) % d_grid.length;
    }

private:
    frequency_grid d_grid;
    fft d_fft;
    complex_buffer d_spectrum;
    complex_buffer d_lags;
    complex_buffer d_kept;
    complex_buffer d_smoothed;
};

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>

#include <complex>
#include <memory>
#include <vector>

namespace gr::chowliu {

//! Taps of a link; the first is \c first_lag samples after the input.
struct impulse_response {
    long first_lag = 0;
    std::vector<std::complex<double>> taps;
};

/*!
 * \brief The spectra of two inputs, a and b, in their own gains.
 *
 * Every vector runs over frequencies(): ascending, from 0 for real inputs and from minus
 * half the sample rate for complex ones. Densities are scaled as scipy.signal.csd does.
 */
struct CHOWLIU_API pair_spectra {
    int segment_length = 0;
    bool is_complex = true;
    double sample_rate = 0;      //!< 0 when unknown
    double segments = 0;         //!< independent segments that the averages are worth
    double removed_delay = 0;    //!< samples by which b was advanced to meet a
    std::vector<double> power_a; //!< spectral density
    std::vector<double> power_b;
    std::vector<std::complex<float>> coherency; //!< of the aligned inputs

    std::vector<double> frequencies() const;
    std::vector<double> coherence() const;
    //! The mean of conj(A) B, delay included.
    std::vector<std::complex<double>> cross_spectrum() const;
    //! The filter that best predicts b from a, delay included.
    std::vector<std::complex<double>> frequency_response() const;
    //! The radius around frequency_response() that holds the truth with this probability.
    std::vector<double> response_error(double probability = 0.95) const;
    chowliu::impulse_response impulse_response() const;
    //! The same pair seen from b.
    pair_spectra reversed() const;
};

//! The spectra of every pair of inputs at one moment. Copies share their data.
class CHOWLIU_API spectra
{
public:
    struct data;
    explicit spectra(std::shared_ptr<const data> contents);

    int channels() const;
    std::vector<double> frequencies() const;

    //! \throws std::invalid_argument for an input that does not exist
    pair_spectra pair(int a, int b) const;

    //! The coherence of a and b once what the inputs \p given explain is taken out.
    std::vector<double>
    partial_coherence(int a, int b, const std::vector<int>& given) const;

private:
    std::shared_ptr<const data> d_data;
};

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "support/aligned_buffer.h"

#include <complex>
#include <memory>

namespace gr::chowliu {

using cfloat = std::complex<float>;
using complex_buffer = aligned_buffer<cfloat>;

constexpr double two_pi = 6.283185307179586;

inline float* as_floats(cfloat* values) { return reinterpret_cast<float*>(values); }
inline const float* as_floats(const cfloat* values)
{
    return reinterpret_cast<const float*>(values);
}

//! An unnormalised DFT between two aligned buffers. Threads may share one.
class fft
{
public:
    explicit fft(int length);

    void forward(const cfloat* in, cfloat* out) const;
    void inverse(const cfloat* in, cfloat* out) const;

    //! The shortest length from \p least that transforms quickly.
    static int quick_length(int least);

private:
    struct plans;
    std::shared_ptr<const plans> d_plans;
};

//! out[n] = in[n] exp(j 2 pi (phase + frequency n)), both in cycles. Works in place.
void rotate(const cfloat* in, int count, double phase, double frequency, cfloat* out);

} // namespace gr::chowliu

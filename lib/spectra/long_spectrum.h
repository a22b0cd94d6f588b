// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/conditioner.h"
#include "support/fft.h"

#include <Eigen/Core>

namespace gr::chowliu {

//! One input's conditioned samples as complex values, padded with zeros to \p length.
//! The \p taper samples at each end fade as a raised cosine.
complex_buffer read_tapered(const history& samples,
                            int channel,
                            const track& clock,
                            const interval& span,
                            int taper,
                            int length);

inline auto as_array(complex_buffer& values)
{
    return Eigen::ArrayXcf::Map(values.data(), static_cast<index_t>(values.size()));
}
inline auto as_array(const complex_buffer& values)
{
    return Eigen::ArrayXcf::Map(values.data(), static_cast<index_t>(values.size()));
}

//! For each run of \p width values, a mean that a few large ones do not move.
Eigen::ArrayXf local_floor(const Eigen::ArrayXf& power, int width);

} // namespace gr::chowliu

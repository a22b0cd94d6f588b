// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/alignment.h"
#include "conditioning/history.h"
#include "kernels/segment_kernels.h"

#include <optional>
#include <vector>

namespace gr::chowliu {

//! What conditioning saw in a stretch of one input.
struct input_report {
    bool constant = false;
    bool clipped = false;                   //!< it reaches the same peak all along
    double gain = 0;                        //!< the one applied
    double peak = 0;                        //!< after the gain
    std::optional<index_t> last_non_finite; //!< its index in the history
    std::vector<interval> missing; //!< long runs without a finite value, from the start
};

struct conditioning {
    track clock;
    double gain = 0;    //!< 0 chooses a power of two that brings the input near 1
    bool robust = true; //!< takes out the mean, and lets no outlier set the gain
};

//! Samples, and the map that is left to apply in the reader's own pass over them.
struct conditioned {
    const float* values = nullptr;
    kernels::affine_map map;
    input_report report;
};

//! The time up to which every input has samples, for a read that starts at \p first.
index_t end_time(const history& samples, const alignment& tracks, index_t first);

/*!
 * The input's samples for the times \p span, in place or in \p spare: finite, scaled into
 * the range where float32 products are safe, and with the carrier offset taken out. The
 * delay is removed to the nearest sample at span.first.
 */
conditioned condition(const history& samples,
                      int channel,
                      const interval& span,
                      const conditioning& how,
                      float* spare);

} // namespace gr::chowliu

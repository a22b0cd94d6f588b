// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/alignment.h"
#include "conditioning/history.h"
#include "conditioning/loudness.h"
#include "spectra/segment_spectra.h"
#include "support/fft.h"

#include <vector>

namespace gr::chowliu {

//! Everything that is learnt about the inputs one by one.
struct front_end {
    segmentation cut;
    alignment tracks;
    std::vector<double> gains; //!< 0 until an input has been heard
    std::vector<char> clipped; //!< whether an input ever was
    //! Whether all inputs are left out for as long as one that has been heard is missing.
    bool waits_out_outages = false;
    chowliu::loudness loudness;

    front_end() = default;
    front_end(const segmentation& how, const alignment& clocks)
        : cut(how),
          tracks(clocks),
          gains(clocks.size()),
          clipped(clocks.size()),
          loudness(static_cast<int>(clocks.size()))
    {
    }

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(cut, tracks, gains, clipped, waits_out_outages, loudness);
    }
};

//! Step 1: conditions the history's samples, cuts them into segments and transforms each.
class segmenter
{
public:
    explicit segmenter(const segmentation& cut);

    //! Fills \p block with the segments that fit the times \p span, not yet weighed.
    void transform(const history& samples,
                   front_end& inputs,
                   const interval& span,
                   segment_spectra& block,
                   thread_pool& pool);

private:
    struct scratch {
        aligned_buffer<float> samples;
        complex_buffer segment;
        complex_buffer spectrum;
    };

    void transform_segments(const conditioned& input,
                            const float* next_input,
                            scratch& memory,
                            int channel,
                            segment_spectra& block) const;

    fft d_fft;
    aligned_buffer<float> d_window; //!< a value for each float of a segment
    std::vector<scratch> d_scratch;
};

} // namespace gr::chowliu

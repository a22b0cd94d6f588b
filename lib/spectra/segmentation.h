// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/frequency_grid.h"
#include "support/aligned_buffer.h"
#include "support/interval.h"

#include <gnuradio/chowliu/settings.h>

#include <vector>

namespace gr::chowliu {

//! Step 1: how a stream is cut into segments, and segments into blocks.
struct segmentation {
    frequency_grid grid;
    bool windowed = false; //!< Hann and half overlap, rather than plain cuts
    int block_segments = 0;

    segmentation() = default;
    segmentation(int channels, const frequency_grid& bins, method how);

    int hop() const { return windowed ? grid.length / 2 : grid.length; }
    index_t block() const { return index_t{ block_segments } * hop(); }
    //! The segments from which everything is first learnt.
    int warm_up_segments() const
    {
        return windowed ? 2 * block_segments : block_segments;
    }
    index_t warm_up() const { return span(warm_up_segments()); }

    index_t span(index_t segments) const { return (segments - 1) * hop() + grid.length; }
    index_t segments_in(index_t samples) const
    {
        return samples < grid.length ? 0 : (samples - grid.length) / hop() + 1;
    }

    aligned_buffer<float> window() const;
    //! L_eff: what this many segments are worth, given that they overlap.
    double independent_segments(double segments) const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(grid, windowed, block_segments);
    }
};

//! Each padded bin's share of an MI rate; 0 outside the bands. A band narrower than a bin
//! takes the nearest.
aligned_buffer<float> bin_weights(const frequency_grid& grid, const settings& options);

//! The settings' bands in cycles a sample.
std::vector<band> normalised_bands(const settings& options);

} // namespace gr::chowliu

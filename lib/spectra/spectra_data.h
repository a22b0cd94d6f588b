// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/alignment.h"
#include "spectra/coherency.h"
#include "spectra/segment_spectra.h"

#include <gnuradio/chowliu/spectra.h>

namespace gr::chowliu {

//! How the spectra that were summed stand to the user's inputs.
struct input_frame {
    double sample_rate = 0;
    std::vector<double> gains;
    alignment tracks;
    index_t time = 0; //!< now, for the tracks

    double delay(int a, int b) const
    {
        return tracks[b].delay_at(time) - tracks[a].delay_at(time);
    }
    //! A frequency in the user's units.
    double in_units(double cycles_a_sample) const
    {
        return cycles_a_sample * (sample_rate > 0 ? sample_rate : 1);
    }
};

struct spectra::data {
    coherency_matrix coherency;
    input_frame frame;
};

//! The public form of one pair, with \p values as its coherency.
pair_spectra describe_pair(const coherency_matrix& coherency,
                           const input_frame& frame,
                           int a,
                           int b,
                           const coherency_view& values);

} // namespace gr::chowliu

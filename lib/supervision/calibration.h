// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/segmenter.h"
#include "supervision/edge_diagnosis.h"
#include "supervision/pair_offsets.h"
#include "supervision/survey.h"

namespace gr::chowliu {

struct calibration_request {
    std::vector<index_t> floors; //!< each input's first index that may be used
    alignment tracks;            //!< to start from
    int segment_length = 0;      //!< 0 chooses
    //! Also takes out the small lags of pairs that are linked as they are.
    bool refines = true;
    bool delays_are_known = false;
};

//! All that is learnt from the first segments of a stream, or of a changed network.
struct calibration {
    front_end inputs;
    line_map lines;
    segment_spectra window;
    chowliu::survey survey;
    std::vector<edge_diagnosis> edges;
    bool is_average_referenced = false;
    double spanning_score = 0;

    evidence seen() const { return { nullptr, &window, inputs.cut }; }
};

//! The times for which every input has a sample from its floor on.
interval common_span(const history& samples,
                     const alignment& tracks,
                     const std::vector<index_t>& floors);

//! Chooses the alignment and the segment length; nothing if not one segment can be had.
std::optional<calibration> calibrate(const workspace& work,
                                     const calibration_request& request);

//! The changes that link more inputs, from a search of the times \p span; empty if none.
alignment search_between_parts(const workspace& work,
                               const alignment& tracks,
                               const interval& span,
                               int segment_length,
                               bool is_thorough,
                               const survey& known);

} // namespace gr::chowliu

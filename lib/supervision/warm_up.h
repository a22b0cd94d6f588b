// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "supervision/calibration.h"

namespace gr::chowliu {

//! The first samples after a start, which are gathered until there are enough to
//! calibrate on. A horizon that is no longer than that never leaves it.
struct warm_up {
    std::vector<index_t> floors; //!< each input's first index since the start
    alignment tracks;            //!< what is known or hinted
    int segment_length = 0;      //!< 0 chooses

    //! The floors once the digital silence that inputs may start with is skipped.
    calibration_request request(const workspace& work) const;
    //! Samples to gather before anything more need be done; 0 when it is complete.
    index_t missing(const workspace& work) const;
    index_t oldest_needed(const workspace& work) const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(floors, tracks, segment_length);
    }

private:
    index_t length(const workspace& work) const;
    bool slides(const workspace& work) const;
    std::vector<index_t> first_indices(const workspace& work,
                                       bool skips_all_silence) const;
};

} // namespace gr::chowliu

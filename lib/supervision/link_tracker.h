// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "supervision/link_match.h"

namespace gr::chowliu {

//! What one block says of how a link's clocks have moved.
struct link_motion {
    std::array<track, phase_runs> runs; //!< to take out of the block itself
    track onward;        //!< to add to the alignment, at the block's middle
    bool jumped = false; //!< by a sample or more
};

/*!
 * Follows the phase and delay of one link. Only errors that stand clear of the noise are
 * corrected, so inputs that share a clock are left untouched.
 */
class link_tracker
{
public:
    link_motion follow(const link_reference& past,
                       const link_reading& now,
                       const segment_spectra& block);

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_phase, d_delay);
    }

private:
    //! Tells a steady rate from a step: a step is corrected once, and a rate again.
    struct rate_finder {
        index_t last_time = -1;
        double last_rate = 0;

        double after(double correction, index_t time, index_t block);

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(last_time, last_rate);
        }
    };

    void follow_phase(const link_reading& now,
                      const segment_spectra& block,
                      link_motion& motion);

    rate_finder d_phase;
    rate_finder d_delay;
};

} // namespace gr::chowliu

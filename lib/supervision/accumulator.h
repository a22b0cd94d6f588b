// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "supervision/calibration.h"
#include "supervision/link_monitor.h"
#include "supervision/rival_watch.h"

#include <gnuradio/chowliu/flags.h>

namespace gr::chowliu {

//! The steady state: takes block after block into the sums, or holds it out if in doubt.
class accumulator
{
public:
    accumulator() = default;
    accumulator(calibration start, const workspace& work);

    //! Samples that the history lacks for the next block.
    index_t missing(const history& samples) const;
    void take_block(const workspace& work, flag_map& events);

    //! The segments that fit since the last block, if they may be counted; \p learnt is a
    //! copy of the inputs, and learns from them.
    bool read_tail(const workspace& work, front_end& learnt, segment_spectra& tail) const;

    //! Takes blocks again from \p time, and holds out none before \p trusted_until.
    void resume(index_t time, index_t trusted_until);
    //! Watches these links from now on. They were \p seen under these \p gains.
    void watch(const evidence& seen,
               const survey& known,
               const settings& options,
               const std::vector<double>& gains);

    index_t cursor() const { return d_cursor; }
    //! The start of the blocks that are being held out, or else the cursor.
    index_t held_from() const { return d_held_from.value_or(d_cursor); }
    //! Inputs on links that have been quiet for too long to be between packets.
    std::vector<int> silent_inputs() const;

    front_end inputs;
    line_map lines;
    cross_spectra sums;
    link_monitor monitor;
    rival_watch rivals;
    std::vector<int> constant_blocks; //!< for how many each input has not moved

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(inputs,
                lines,
                sums,
                monitor,
                rivals,
                constant_blocks,
                d_cursor,
                d_held_from,
                d_trusted_until,
                d_line_check,
                d_line_interval,
                d_line_checks);
    }

private:
    void take_plain_block(const workspace& work);
    void take_robust_block(const workspace& work, flag_map& events);
    bool undo_gain_steps(const std::vector<double>& steps);
    void check_lines(const workspace& work);

    index_t d_cursor = 0;
    std::optional<index_t> d_held_from;
    index_t d_trusted_until = std::numeric_limits<index_t>::min();
    index_t d_line_check = 0;
    index_t d_line_interval = 0;
    index_t d_line_checks = 0;

    std::optional<segmenter> d_segmenter;
    segment_spectra d_block;
    pair_table<float> d_discarded;
};

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "supervision/accumulator.h"
#include "supervision/reading.h"
#include "supervision/warm_up.h"

namespace gr::chowliu {

/*!
 * Decides what is summed: it ends the warm-up, searches again while inputs stay unlinked,
 * and tells a slip from a change. It acts only at sample positions that the data fixes,
 * so chunking and reading change nothing.
 */
class supervisor
{
public:
    supervisor() = default;
    //! Starts at the history's end.
    supervisor(const history& samples, alignment tracks, int segment_length);

    //! Does all that the history allows, and says how many samples it can take next.
    index_t advance(const workspace& work);
    //! The stream has ended: does what would have waited for more samples.
    void finish(const workspace& work);
    index_t oldest_needed(const workspace& work) const;

    //! \p segment_length binds a warm-up that has not chosen one; 0 lets it choose.
    reading read(const workspace& work, int segment_length = 0) const;

    //! Drops the past, and starts again \p after this many samples.
    void start_afresh(const history& samples, index_t after, alignment tracks);
    //! Ends the warm-up now, if there is a segment to end it with.
    accumulator* commit(const workspace& work, int segment_length);

    const alignment& tracks() const
    {
        return d_steady ? d_steady->inputs.tracks : d_warm_up.tracks;
    }
    //! 0 while it is still open.
    int segment_length() const
    {
        return d_steady ? d_steady->inputs.cut.grid.length : d_warm_up.segment_length;
    }

    flag_map events;
    index_t merged_samples = 0;        //!< of other stretches that are in the sums
    std::optional<double> merged_time; //!< of the newest of those samples

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(events,
                merged_samples,
                merged_time,
                d_warm_up,
                d_steady,
                d_first_sample,
                d_is_unlinked,
                d_last_search,
                d_next_review,
                d_break,
                d_mute,
                d_revival);
    }

private:
    void adopt(calibration start, const workspace& work);
    void take_block(const workspace& work);
    void explain_alarm(const workspace& work);
    void carry_on_mixed(const workspace& work, const calibration& fresh);
    void admit_revived(const workspace& work);
    bool holds_whole_past(const workspace& work) const;
    std::vector<index_t> indices_at(index_t time) const;

    void schedule_review(const workspace& work);
    void review(const workspace& work);
    void review_at_end(const workspace& work);
    const std::vector<index_t>& review_floors() const
    {
        return d_break.empty() ? d_warm_up.floors : d_break;
    }
    index_t review_age(const workspace& work) const;
    void rejoin(const calibration& fresh,
                const evidence& past,
                const forest& past_links,
                const workspace& work);
    index_t oldest_for_review(const workspace& work) const;

    void read_steady(const workspace& work, reading& now) const;

    warm_up d_warm_up;
    std::optional<accumulator> d_steady;
    index_t d_first_sample = 0;

    bool d_is_unlinked = false;
    //! Each input's index where links last broke, if the sums were kept. Reviews count
    //! from there, or else from the start.
    std::vector<index_t> d_break;
    index_t d_last_search = 0;
    index_t d_next_review = 0;
    index_t d_mute = 0; //!< how long alarms went unheard after the last one
    //! When an input that was dead from the start came to life.
    std::optional<index_t> d_revival;
};

} // namespace gr::chowliu

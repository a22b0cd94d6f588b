// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "support/interval.h"

#include <gnuradio/chowliu/estimator.h>

#include <optional>
#include <vector>

namespace gr::chowliu {

//! What the tags at one stream position amount to.
struct radio_news {
    std::vector<int> retuned;    //!< inputs whose frequency or rate changed
    std::vector<index_t> lost;   //!< by each input; empty if none lost any
    std::vector<index_t> delays; //!< how late each input is by its first time; or empty
};

//! Keeps what each radio has said, and tells news from repetition.
class radio_clock
{
public:
    radio_clock() = default;
    explicit radio_clock(int channels) : d_inputs(channels) {}

    void note(const stream_event& event);
    bool has_news() const { return d_has_news; }
    //! Applies what was noted since the last call, all of it at \p position. A stated
    //! rate goes before a tagged one, which resamplers pass on unchanged.
    radio_news take_news(index_t position, double stated_rate);

    //! The stated rate, or else the tagged one, or else 0.
    double sample_rate(double stated_rate) const;
    std::optional<double> center_frequency() const;
    std::optional<double> time_at(index_t position, double stated_rate) const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_inputs, d_has_news);
    }

private:
    struct input {
        stream_event known;
        stream_event noted;
        index_t time_position = 0; //!< the sample that known.time belongs to

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(known, noted, time_position);
        }
    };

    std::vector<index_t> start_delays(double rate) const;

    std::vector<input> d_inputs;
    bool d_has_news = false;
};

} // namespace gr::chowliu

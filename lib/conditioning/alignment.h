// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "support/interval.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace gr::chowliu {

/*!
 * How one input's clock and carrier stand to common time t. Its sample for time t has the
 * index t + delay_at(t), and the sample with index n is turned by phase + frequency n.
 */
struct track {
    double delay = 0; //!< samples, at t = 0
    double drift = 0;
    double phase = 0;     //!< cycles, at n = 0
    double frequency = 0; //!< cycles a sample

    double delay_at(index_t time) const
    {
        return delay + drift * static_cast<double>(time);
    }
    index_t offset_at(index_t time) const { return std::llround(delay_at(time)); }

    //! Adds \p change, whose delay and phase are those at \p time.
    void adjust(const track& change, index_t time)
    {
        phase +=
            change.phase - change.frequency * static_cast<double>(time + offset_at(time));
        phase -= std::round(phase);
        frequency += change.frequency;
        delay += change.delay - change.drift * static_cast<double>(time);
        drift += change.drift;
    }

    bool is_zero() const
    {
        return delay == 0 && drift == 0 && phase == 0 && frequency == 0;
    }

    track operator+(const track& other) const
    {
        return { delay + other.delay,
                 drift + other.drift,
                 phase + other.phase,
                 frequency + other.frequency };
    }
    track operator-() const { return { -delay, -drift, -phase, -frequency }; }

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(delay, drift, phase, frequency);
    }
};

using alignment = std::vector<track>;

inline alignment delayed_by(const std::vector<index_t>& delays, int channels)
{
    alignment tracks(channels);
    for (std::size_t channel = 0; channel < delays.size(); ++channel) {
        tracks[channel].delay = static_cast<double>(delays[channel]);
    }
    return tracks;
}

//! The least and the greatest read offset at \p time, as first and end.
inline interval offset_range(const alignment& tracks, index_t time)
{
    interval range{ tracks[0].offset_at(time), tracks[0].offset_at(time) };
    for (const track& input : tracks) {
        const index_t offset = input.offset_at(time);
        range = { std::min(range.first, offset), std::max(range.end, offset) };
    }
    return range;
}

inline void adjust(alignment& tracks, const alignment& changes, index_t time)
{
    for (std::size_t channel = 0; channel < tracks.size(); ++channel) {
        tracks[channel].adjust(changes[channel], time);
    }
}

//! The changes of delay and frequency that lead from one alignment to another.
inline alignment difference(const alignment& after, const alignment& before, index_t time)
{
    alignment changes(after.size());
    for (std::size_t channel = 0; channel < after.size(); ++channel) {
        changes[channel].delay =
            after[channel].delay_at(time) - before[channel].delay_at(time);
        changes[channel].frequency = after[channel].frequency - before[channel].frequency;
    }
    return changes;
}

//! The whole delays at \p time, for a new start at which carriers may have moved.
inline alignment delays_only(const alignment& tracks, index_t time)
{
    alignment delays;
    for (const track& input : tracks) {
        delays.push_back({ static_cast<double>(input.offset_at(time)) });
    }
    return delays;
}

inline bool is_zero(const alignment& tracks)
{
    return std::all_of(
        tracks.begin(), tracks.end(), [](const track& input) { return input.is_zero(); });
}

} // namespace gr::chowliu

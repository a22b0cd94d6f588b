// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace gr::chowliu {

/*!
 * \brief Tells a source that runs in real time from a recording played at full speed.
 *
 * Both can fill the queue, but only the first needs it deep, or is harmed when it is
 * full. Until then a live source delivers at its sample rate.
 */
class source_pace
{
public:
    using clock = std::chrono::steady_clock;

    explicit source_pace(int channels) : d_assumed_rate(fastest_unstated_total / channels)
    {
    }

    //! Counts \p samples that came at \p now. A \p sample_rate of 0 is unknown.
    void add(std::int64_t samples, double sample_rate, clock::time_point now)
    {
        if (sample_rate != d_sample_rate) {
            d_sample_rate = sample_rate;
            d_start = now;
            d_samples = 0;
            d_judged = d_real_time = false;
        } else {
            d_samples += samples;
        }
        d_latest = now;
    }

    //! The source tags its samples with the time, as radios do.
    void note_time_tag() { d_has_time_tags = true; }

    //! No live source could have delivered this much before then, so holding the source
    //! back until then harms none.
    clock::time_point early_until() const
    {
        constexpr double longest_seconds = 1e9; // fits the clock's type
        const double rate = d_sample_rate > 0 ? d_sample_rate : d_assumed_rate;
        const std::chrono::duration<double> due(std::min(
            static_cast<double>(d_samples) / (admitted_pace * rate), longest_seconds));
        return d_start + std::chrono::duration_cast<clock::duration>(due);
    }

    //! To be asked whenever the queue is full. The first verdict stands.
    bool is_real_time()
    {
        if (!d_judged && d_samples > 0) {
            d_judged = true;
            const double due =
                std::chrono::duration<double>(d_latest - d_start).count() * d_sample_rate;
            const auto delivered = static_cast<double>(d_samples);
            d_real_time = delivered < max_pace * due &&
                          (delivered > min_pace * due || d_has_time_tags);
        }
        return d_real_time;
    }

private:
    // A driver's backlog makes a radio look a little fast at first.
    static constexpr double max_pace = 1.25;
    // A busy machine makes a throttle late. A radio can fall further, by overflowing.
    static constexpr double min_pace = 0.5;
    // Clear of max_pace, so that a recording that is held to it does not pass for live.
    static constexpr double admitted_pace = 1.5;
    // Samples a second over all channels. Faster radios tag their rate.
    static constexpr double fastest_unstated_total = 80e6;

    double d_assumed_rate;
    double d_sample_rate =
        -1; //!< matches none, so that the first samples start the clock
    clock::time_point d_start;
    clock::time_point d_latest;
    std::int64_t d_samples = 0;
    bool d_has_time_tags = false;
    bool d_judged = false;
    bool d_real_time = false;
};

} // namespace gr::chowliu

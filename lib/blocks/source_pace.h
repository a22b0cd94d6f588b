// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace gr::chowliu {

/*!
 * \brief Tells a source that runs in real time from a recording played at full speed.
 *
 * Both can fill the queue, but only the first is harmed by that. Until the queue first
 * holds a source back, it delivers at its own pace: its sample rate, if it is live.
 */
class source_pace
{
public:
    using clock = std::chrono::steady_clock;

    //! Counts \p samples that came at \p now. A \p sample_rate of 0 is unknown.
    void add(std::int64_t samples, double sample_rate, clock::time_point now)
    {
        if (sample_rate != d_sample_rate) {
            d_sample_rate = sample_rate;
            d_start = now;
            d_samples = 0;
            d_real_time.reset();
        } else {
            d_samples += samples;
        }
        d_latest = now;
    }

    //! The source tags its samples with the time, as radios do.
    void note_time_tag() { d_has_time_tags = true; }

    //! To be asked whenever the queue is full. The first verdict stands.
    bool is_real_time()
    {
        if (!d_real_time && d_samples > 0) {
            const double due =
                std::chrono::duration<double>(d_latest - d_start).count() * d_sample_rate;
            const auto delivered = static_cast<double>(d_samples);
            d_real_time = delivered < max_pace * due &&
                          (delivered > min_pace * due || d_has_time_tags);
        }
        return d_real_time.value_or(false);
    }

private:
    // A driver's backlog makes a radio look a little fast at first.
    static constexpr double max_pace = 1.25;
    // A busy machine makes a throttle late. A radio can fall further, by overflowing.
    static constexpr double min_pace = 0.5;

    double d_sample_rate = 0;
    clock::time_point d_start;
    clock::time_point d_latest;
    std::int64_t d_samples = 0;
    bool d_has_time_tags = false;
    std::optional<bool> d_real_time;
};

} // namespace gr::chowliu

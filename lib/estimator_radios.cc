// SPDX-License-Identifier: GPL-3.0-or-later

// What the estimator does about the radios' tags.
#include "estimator_state.h"

#include "resources.h"
#include "support/raise_flag.h"

namespace gr::chowliu {
namespace {

// A retune's tag can come before the tuner has moved.
constexpr double settling_seconds = 0.01;
constexpr index_t least_settling = 8192;

} // namespace

void estimator::impl::hear_radios()
{
    const index_t position = samples.position();
    const radio_news news = radios.take_news(position, options.sample_rate);
    const index_t limit = reach(samples.channels(), kind());
    const auto too_far = [&](index_t apart) {
        return flag{ {},
                     position,
                     { static_cast<double>(apart), static_cast<double>(limit) } };
    };
    if (!news.delays.empty() && options.delays.empty()) {
        const alignment hint = delayed_by(news.delays, samples.channels());
        if (const index_t apart = offset_range(hint, 0).size(); apart > limit) {
            raise(supervisor.events, flag_code::out_of_reach, too_far(apart));
        } else {
            supervisor.start_afresh(samples, 0, hint);
        }
    }
    if (!news.lost.empty()) {
        flag event{ {},
                    position,
                    { static_cast<double>(
                        *std::max_element(news.lost.begin(), news.lost.end())) } };
        interval ends{ history::never, 0 };
        for (int channel = 0; channel < samples.channels(); ++channel) {
            const index_t end = samples.end(channel) + news.lost[channel];
            ends = { std::min(ends.first, end), std::max(ends.end, end) };
            if (news.lost[channel] > 0) {
                event.channels.push_back(channel);
            }
        }
        raise(supervisor.events, flag_code::overflow, event);
        if (ends.size() > limit) {
            start_afresh(flag_code::out_of_reach, too_far(ends.size()));
        } else {
            samples.add_gap(news.lost);
        }
    }
    if (!news.retuned.empty()) {
        const double settling =
            std::min(settling_seconds * radios.sample_rate(options.sample_rate),
                     static_cast<double>(max_delay));
        supervisor.start_afresh(samples,
                                std::max(least_settling, static_cast<index_t>(settling)),
                                delays_only(supervisor.tracks(), samples.end()));
        raise(supervisor.events, flag_code::retuned, { news.retuned, position, {} });
    }
}

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#include "conditioning/radio_clock.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace gr::chowliu {
namespace {

double seconds_between(const timestamp& from, const timestamp& to)
{
    return static_cast<double>(to.seconds) - static_cast<double>(from.seconds) +
           (to.fraction - from.fraction);
}

index_t whole_samples(double samples)
{
    constexpr double beyond_any_stream = 1e17;
    return std::llround(std::clamp(samples, -beyond_any_stream, beyond_any_stream));
}

//! Takes the noted value, and says whether it replaced a different one.
bool update(std::optional<double>& known, const std::optional<double>& noted)
{
    // Drivers recompute a frequency on each tag, and its last digits may differ.
    constexpr double same = 1e-12;
    const bool changed =
        known && noted && std::abs(*noted - *known) > same * std::abs(*known);
    known = noted ? noted : known;
    return changed;
}

} // namespace

void radio_clock::note(const stream_event& event)
{
    const int channels = static_cast<int>(d_inputs.size());
    if (event.channel && (*event.channel < 0 || *event.channel >= channels)) {
        throw std::invalid_argument("channel is " + std::to_string(*event.channel) +
                                    ", but inputs run from 0 to " +
                                    std::to_string(channels - 1));
    }
    const double rate = event.sample_rate.value_or(1);
    if (!(rate > 0) || !std::isfinite(rate + event.center_frequency.value_or(0) +
                                      event.time.value_or(timestamp{}).fraction)) {
        throw std::invalid_argument(
            "an event's time and frequency must be finite, and its sample_rate above 0");
    }
    for (int channel = event.channel.value_or(0);
         channel <= event.channel.value_or(channels - 1);
         ++channel) {
        stream_event& noted = d_inputs[channel].noted;
        noted.time = event.time ? event.time : noted.time;
        update(noted.sample_rate, event.sample_rate);
        update(noted.center_frequency, event.center_frequency);
    }
    d_has_news = true;
}

radio_news radio_clock::take_news(index_t position, double stated_rate)
{
    radio_news news;
    bool first_time = false;
    const double rate = sample_rate(stated_rate);
    for (int channel = 0; channel < static_cast<int>(d_inputs.size()); ++channel) {
        input& radio = d_inputs[channel];
        const stream_event noted = std::exchange(radio.noted, {});
        if (noted.time && radio.known.time && rate > 0) {
            // A clock that is set back has lost nothing.
            const index_t lost =
                whole_samples(seconds_between(*radio.known.time, *noted.time) * rate) -
                (position - radio.time_position);
            if (lost > 0) {
                news.lost.resize(d_inputs.size());
                news.lost[channel] = lost;
            }
        }
        if (noted.time) {
            first_time = first_time || !radio.known.time;
            radio.known.time = noted.time;
            radio.time_position = position;
        }
        const bool new_rate = update(radio.known.sample_rate, noted.sample_rate);
        if (update(radio.known.center_frequency, noted.center_frequency) || new_rate) {
            news.retuned.push_back(channel);
        }
        if (new_rate && !noted.time) {
            radio.known.time.reset();
        }
    }
    if (first_time && position == 0) {
        news.delays = start_delays(sample_rate(stated_rate));
    }
    d_has_news = false;
    return news;
}

std::vector<index_t> radio_clock::start_delays(double rate) const
{
    std::optional<timestamp> reference;
    std::vector<index_t> delays;
    for (const input& radio : d_inputs) {
        reference = reference ? reference : radio.known.time;
        // A radio that started earlier holds a given moment later in its stream.
        delays.push_back(
            radio.known.time
                ? whole_samples(seconds_between(*radio.known.time, *reference) * rate)
                : 0);
    }
    return delays;
}

double radio_clock::sample_rate(double stated_rate) const
{
    for (const input& radio : d_inputs) {
        if (stated_rate == 0 && radio.known.sample_rate) {
            return *radio.known.sample_rate;
        }
    }
    return stated_rate;
}

std::optional<double> radio_clock::center_frequency() const
{
    for (const input& radio : d_inputs) {
        if (radio.known.center_frequency) {
            return radio.known.center_frequency;
        }
    }
    return std::nullopt;
}

std::optional<double> radio_clock::time_at(index_t position, double stated_rate) const
{
    const double rate = sample_rate(stated_rate);
    for (const input& radio : d_inputs) {
        if (radio.known.time && rate > 0) {
            return seconds_between({}, *radio.known.time) +
                   static_cast<double>(position - radio.time_position) / rate;
        }
    }
    return std::nullopt;
}

} // namespace gr::chowliu

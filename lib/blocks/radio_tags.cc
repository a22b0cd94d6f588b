// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/radio_tags.h"

#include <cmath>

namespace gr::chowliu {

namespace {

// Whole seconds up to here are exact in a double.
constexpr double max_seconds = 0x1p53;

std::optional<double> number(const pmt::pmt_t& value)
{
    if (pmt::is_uint64(value)) {
        return static_cast<double>(pmt::to_uint64(value));
    }
    if ((pmt::is_real(value) || pmt::is_integer(value)) &&
        std::isfinite(pmt::to_double(value))) {
        return pmt::to_double(value);
    }
    return std::nullopt;
}

std::optional<timestamp> time_of(const pmt::pmt_t& value)
{
    if (!pmt::is_tuple(value) || pmt::length(value) != 2) {
        return std::nullopt;
    }
    const auto seconds = number(pmt::tuple_ref(value, 0));
    const auto fraction = number(pmt::tuple_ref(value, 1));
    if (!seconds || !fraction || std::abs(*seconds) + std::abs(*fraction) > max_seconds) {
        return std::nullopt;
    }
    const double whole = std::floor(*seconds);
    return timestamp{ static_cast<std::int64_t>(whole), *seconds - whole + *fraction };
}

//! Whether \p tag had anything to put into \p event.
bool read_tag(const gr::tag_t& tag, stream_event& event)
{
    static const pmt::pmt_t rx_time = pmt::intern("rx_time");
    static const pmt::pmt_t rx_rate = pmt::intern("rx_rate");
    static const pmt::pmt_t rx_freq = pmt::intern("rx_freq");

    if (!tag.value) {
        return false;
    }
    if (const auto time = tag.key == rx_time ? time_of(tag.value) : std::nullopt) {
        event.time = time;
        return true;
    }
    const auto value = number(tag.value);
    if (tag.key == rx_rate && value > 0.0) {
        event.sample_rate = value;
        return true;
    }
    if (tag.key == rx_freq && value) {
        event.center_frequency = value;
        return true;
    }
    return false;
}

} // namespace

void read_radio_tags(const std::vector<gr::tag_t>& tags,
                     std::optional<int> channel,
                     std::uint64_t first_item,
                     int vlen,
                     std::vector<placed_event>& events)
{
    for (auto tag = tags.begin(); tag != tags.end();) {
        const std::uint64_t item = tag->offset;
        stream_event event;
        event.channel = channel;
        bool found = false;
        for (; tag != tags.end() && tag->offset == item; ++tag) {
            found = read_tag(*tag, event) || found;
        }
        if (found) {
            events.push_back(
                { static_cast<std::int64_t>(item - first_item) * vlen, event });
        }
    }
}

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/estimator.h>
#include <gnuradio/tags.h>

#include <cstdint>
#include <vector>

namespace gr::chowliu {

//! An event, and the sample from which it applies.
struct placed_event {
    std::int64_t sample = 0;
    stream_event event;
};

/*!
 * \brief Appends what one port's rx_time, rx_rate and rx_freq tags say to \p events.
 *
 * Tags on one item make one event. Other tags, and malformed ones, are passed over.
 * \param tags       in the order of their offsets
 * \param channel    the one that the port carries; empty if it carries all
 * \param first_item the offset of the item that starts with sample 0
 */
void read_radio_tags(const std::vector<gr::tag_t>& tags,
                     std::optional<int> channel,
                     std::uint64_t first_item,
                     int vlen,
                     std::vector<placed_event>& events);

} // namespace gr::chowliu

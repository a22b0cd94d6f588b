// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/flags.h>

#include <algorithm>
#include <set>

namespace gr::chowliu {

//! Raises a flag, or raises it again for more inputs and a later sample.
inline void raise(flag_map& flags, flag_code code, const flag& event)
{
    flag& raised = flags[code];
    std::set<int> channels(raised.channels.begin(), raised.channels.end());
    channels.insert(event.channels.begin(), event.channels.end());
    raised = { { channels.begin(), channels.end() },
               std::max(raised.sample, event.sample),
               event.values };
}

} // namespace gr::chowliu

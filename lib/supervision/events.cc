// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/events.h"

#include "support/order_statistics.h"

namespace gr::chowliu {

void raise_non_finite(flag_map& flags,
                      const history& samples,
                      const segment_spectra& block)
{
    for (int channel = 0; channel < block.channels(); ++channel) {
        const std::optional<index_t>& index = block.inputs[channel].last_non_finite;
        const auto holds_it = [&](const interval& gap) {
            return gap.overlaps({ *index, *index + 1 });
        };
        if (index &&
            std::none_of(samples.gaps().begin(), samples.gaps().end(), holds_it)) {
            raise(flags,
                  flag_code::non_finite,
                  { { channel }, samples.to_position(*index), {} });
        }
    }
}

void raise_realigned(flag_map& flags, const alignment& changes, index_t position)
{
    std::vector<double> delays;
    for (const track& change : changes) {
        delays.push_back(-change.delay);
    }
    // Of two inputs, the one that lost samples is the one that is now read earlier.
    const double usual = delays.empty() ? 0 : median(delays);
    flag event{ {}, position, {} };
    for (int channel = 0; channel < static_cast<int>(delays.size()); ++channel) {
        if (std::abs(delays[channel] - usual) > 0.5) {
            event.channels.push_back(channel);
        }
    }
    if (!event.channels.empty()) {
        raise(flags, flag_code::realigned, event);
    }
}

} // namespace gr::chowliu

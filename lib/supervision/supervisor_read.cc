// SPDX-License-Identifier: GPL-3.0-or-later

// How the supervisor tells what it has seen, without changing it.
#include "supervision/supervisor.h"

#include "supervision/events.h"

namespace gr::chowliu {

reading supervisor::read(const workspace& work, int segment_length) const
{
    reading now;
    now.flags = events;
    now.first_sample = std::min(d_first_sample, work.samples.position());
    if (d_steady) {
        read_steady(work, now);
    } else {
        calibration_request request = d_warm_up.request(work);
        request.segment_length =
            segment_length > 0 ? segment_length : request.segment_length;
        if (std::optional<calibration> start = calibrate(work, request)) {
            now.time = start->window.first_time();
            now.first_sample = work.samples.to_position(
                now.time + offset_range(start->inputs.tracks, now.time).first);
            now.inputs = std::move(start->inputs);
            now.lines = std::move(start->lines);
            now.loose = std::move(start->window);
        }
    }
    if (now.loose) {
        raise_non_finite(now.flags, work.samples, *now.loose);
    }
    return now;
}

void supervisor::read_steady(const workspace& work, reading& now) const
{
    const accumulator& steady = *d_steady;
    const history& samples = work.samples;
    now.inputs = steady.inputs;
    now.lines = steady.lines;
    now.sums = &steady.sums;
    now.time = steady.cursor();
    if (!steady.read_tail(work, now.inputs, now.loose.emplace())) {
        now.loose.reset();
    }
    const index_t lead = offset_range(tracks(), now.time).first;
    if (const std::optional<index_t> forgotten = steady.sums.forgotten_before()) {
        now.first_sample =
            std::max(now.first_sample, samples.to_position(*forgotten + lead));
    }
    // A change is news only while the result still reaches back before it.
    const auto mixed = now.flags.find(flag_code::mixed);
    if (mixed != now.flags.end() &&
        *mixed->second.sample + steady.inputs.cut.block() <= now.first_sample) {
        now.flags.erase(mixed);
    }

    const std::vector<int> silent = steady.silent_inputs();
    // Under a finite horizon nothing rests on older samples.
    if (const std::optional<index_t> since = steady.monitor.missing_since();
        since && work.options.horizon <= 0) {
        const index_t heard =
            samples.to_position(*since + offset_range(tracks(), now.time).end);
        now.evidence_age = samples.position() - heard;
        if (!silent.empty()) {
            now.flags[flag_code::silent] = { silent, heard, {} };
        }
    }
    const std::vector<int> quiet = steady.monitor.quiet_inputs(1);
    for (int channel = 0; channel < work.channels(); ++channel) {
        const index_t blocks = steady.constant_blocks[channel];
        if (blocks >= link_monitor::strikes_allowed &&
            !std::binary_search(quiet.begin(), quiet.end(), channel)) {
            const bool lived = samples.onset(channel) != history::never;
            raise(now.flags,
                  flag_code::dead_channel,
                  { { channel },
                    lived ? std::optional(samples.to_position(
                                now.time + lead - blocks * steady.inputs.cut.block()))
                          : std::nullopt,
                    {} });
        }
    }
}

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/accumulator.h"

#include "supervision/events.h"

namespace gr::chowliu {
namespace {

// Longer than the gap between packets that each block should see.
constexpr int silent_blocks = 4;
constexpr int most_held_blocks = 2 * link_monitor::strikes_allowed;
// Bartlett's sums are brought back to range once an input has grown by this much.
constexpr double most_growth = 1024;
// Spectra are looked over for new tones ever more seldom, down to this.
constexpr index_t longest_line_interval = 1 << 19;

} // namespace

accumulator::accumulator(calibration start, const workspace& work)
    : inputs(start.inputs),
      lines(start.lines),
      sums(work.channels(), inputs.cut, work.options.horizon),
      d_cursor(start.window.first_time() +
               index_t{ start.window.size() } * inputs.cut.hop()),
      d_line_check(d_cursor + inputs.cut.block()),
      d_line_interval(inputs.cut.block())
{
    inputs.waits_out_outages = work.options.horizon == horizon_everything;
    sums.add(start.window, cross_spectra::most_batches, work.pool);
    if (work.is_robust()) {
        watch(start.seen(), start.survey, work.options, inputs.gains);
    }
    for (const input_report& input : start.window.inputs) {
        constant_blocks.push_back(input.constant ? link_monitor::strikes_allowed : 0);
    }
    d_block = std::move(start.window);
}

void accumulator::watch(const evidence& seen,
                        const survey& known,
                        const settings& options,
                        const std::vector<double>& gains)
{
    monitor = { seen, lines, options, known.links, d_cursor };
    for (std::size_t channel = 0; channel < gains.size(); ++channel) {
        if (gains[channel] > 0 && inputs.gains[channel] > 0) {
            monitor.rescale(static_cast<int>(channel),
                            inputs.gains[channel] / gains[channel]);
        }
    }
    rivals = rival_watch(known.coherence);
}

void accumulator::resume(index_t time, index_t trusted_until)
{
    d_cursor = time;
    d_trusted_until = trusted_until;
    d_held_from.reset();
    monitor.forgive();
}

index_t accumulator::missing(const history& samples) const
{
    return d_cursor + inputs.cut.span(inputs.cut.block_segments) -
           end_time(samples, inputs.tracks, d_cursor);
}

std::vector<int> accumulator::silent_inputs() const
{
    return monitor.quiet_inputs(silent_blocks);
}

void accumulator::take_block(const workspace& work, flag_map& events)
{
    const segmentation& cut = inputs.cut;
    if (!d_segmenter) {
        d_segmenter.emplace(cut);
    }
    d_segmenter->transform(work.samples,
                           inputs,
                           { d_cursor, d_cursor + cut.span(cut.block_segments) },
                           d_block,
                           work.pool);
    d_cursor += cut.block();
    raise_non_finite(events, work.samples, d_block);
    if (d_block.weights.sum() == 0) {
        d_held_from.reset();
        return;
    }
    for (int channel = 0; channel < work.channels(); ++channel) {
        constant_blocks[channel] =
            d_block.inputs[channel].constant ? constant_blocks[channel] + 1 : 0;
    }
    if (work.is_robust()) {
        take_robust_block(work, events);
    } else {
        take_plain_block(work);
    }
}

void accumulator::take_plain_block(const workspace& work)
{
    sums.add(d_block, 1, work.pool);
    for (int channel = 0; channel < work.channels(); ++channel) {
        if (const double peak = d_block.inputs[channel].peak; peak > most_growth) {
            const double factor = std::ldexp(1.0, -std::ilogb(peak));
            sums.rescale(channel, factor);
            inputs.gains[channel] *= factor;
        }
    }
}

void accumulator::take_robust_block(const workspace& work, flag_map& events)
{
    const std::vector<double> steps = inputs.loudness.gain_steps();
    inputs.loudness.weigh(d_block, steps);
    monitor.inspect(d_block, work.pool);

    const bool is_trusted = d_block.first_time() < d_trusted_until;
    if (is_trusted) {
        monitor.forgive();
    } else if (monitor.any_broken() &&
               d_cursor - held_from() <= most_held_blocks * inputs.cut.block()) {
        d_held_from = d_held_from.value_or(d_block.first_time());
        return;
    } else if (d_held_from) {
        // It passed, or the links take turns: the blocks held belong to this network.
        resume(*d_held_from, d_cursor);
        return;
    }

    const bool was_scaled = undo_gain_steps(steps);
    const alignment jumps = monitor.follow(d_block, inputs.tracks, was_scaled, work.pool);
    raise_realigned(events, jumps, work.samples.to_position(d_block.first_time()));

    // Silence would only dilute what is known.
    const bool watches_changes = work.options.horizon == horizon_since_change;
    const bool is_silent =
        work.options.horizon <= 0 &&
        (monitor.all_quiet() || (watches_changes && !silent_inputs().empty()));
    coherence_tally* tally =
        watches_changes ? &rivals.prepare(d_block, lines, work) : nullptr;
    if (!is_silent) {
        sums.add(d_block, 1, work.pool, tally);
        inputs.loudness.remember();
    } else if (watches_changes) {
        if (d_discarded.empty()) {
            d_discarded = { work.channels(), inputs.cut.grid };
        }
        d_block.cross_multiply(d_block.all(), d_discarded, true, work.pool, tally);
    }
    if (watches_changes) {
        rivals.inspect(d_block, monitor.links());
    }
    if (d_cursor >= d_line_check) {
        check_lines(work);
    }
}

bool accumulator::undo_gain_steps(const std::vector<double>& steps)
{
    for (int channel = 0; channel < static_cast<int>(steps.size()); ++channel) {
        // With no link at all, a rise may be the first long packet. With weak ones, a
        // fall may be silence, which must stay quiet.
        if (!monitor.links().neighbours[channel].empty() &&
            monitor.is_steady(channel).value_or(steps[channel] > 1)) {
            inputs.loudness.undo_step(channel, steps[channel], d_block);
            inputs.gains[channel] /= std::sqrt(steps[channel]);
        }
    }
    if (!steps.empty()) {
        inputs.loudness.weigh(d_block, {});
    }
    return !steps.empty();
}

void accumulator::check_lines(const workspace& work)
{
    const evidence seen(&sums, nullptr, inputs.cut);
    // A faint tone hardly moves a link, but in time it would join inputs that have none.
    const bool looks_closely =
        d_line_checks++ < tone_finder::averaged_surveys && !monitor.links().spans();
    work.pool.for_each(work.channels(), [&](int channel, int /*thread*/) {
        const track& clock = inputs.tracks[channel];
        const index_t oldest = work.samples.oldest() - clock.offset_at(d_cursor) + 2;
        if (looks_closely || lines.has_new_peak(channel,
                                                seen.sums(channel, channel).col(2),
                                                seen.segments(channel, channel))) {
            lines.survey(
                work.samples,
                channel,
                clock,
                { std::max(oldest, d_cursor - line_map::survey_samples(inputs.cut)),
                  d_cursor });
        }
    });
    d_line_interval = looks_closely
                          ? line_map::survey_samples(inputs.cut)
                          : std::min(2 * d_line_interval, longest_line_interval);
    d_line_check = d_cursor + d_line_interval;
}

bool accumulator::read_tail(const workspace& work,
                            front_end& learnt,
                            segment_spectra& tail) const
{
    const bool is_past_only = work.options.horizon == horizon_since_change;
    if (is_past_only &&
        (d_held_from || monitor.all_quiet() || !silent_inputs().empty())) {
        return false;
    }
    const interval span{ held_from(),
                         end_time(work.samples, inputs.tracks, held_from()) };
    if (inputs.cut.segments_in(span.size()) == 0) {
        return false;
    }
    segmenter(inputs.cut).transform(work.samples, learnt, span, tail, work.pool);
    if (work.is_robust()) {
        learnt.loudness.weigh(tail, {});
        // Only a whole block can tell a step of gain from a change in the links.
        return learnt.loudness.gain_steps().empty();
    }
    return true;
}

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/supervisor.h"

#include "supervision/events.h"

namespace gr::chowliu {
namespace {

// Signals that never hold still are checked no less often than this.
constexpr index_t longest_mute = index_t{ 1 } << 20;

} // namespace

supervisor::supervisor(const history& samples, alignment tracks, int segment_length)
{
    d_warm_up.segment_length = segment_length;
    start_afresh(samples, 0, std::move(tracks));
}

void supervisor::start_afresh(const history& samples, index_t after, alignment tracks)
{
    d_steady.reset();
    d_revival.reset();
    d_break.clear();
    merged_samples = 0;
    merged_time.reset();
    d_warm_up.tracks = std::move(tracks);
    d_warm_up.floors.clear();
    for (int channel = 0; channel < samples.channels(); ++channel) {
        d_warm_up.floors.push_back(samples.end(channel) + after);
    }
    d_first_sample = samples.position() + after;
    d_last_search = 0;
}

std::vector<index_t> supervisor::indices_at(index_t time) const
{
    std::vector<index_t> indices;
    for (const track& clock : tracks()) {
        indices.push_back(time + clock.offset_at(time));
    }
    return indices;
}

void supervisor::adopt(calibration start, const workspace& work)
{
    const index_t time = start.window.first_time();
    d_first_sample =
        work.samples.to_position(time + offset_range(start.inputs.tracks, time).first);
    raise_non_finite(events, work.samples, start.window);
    d_is_unlinked = work.is_robust() && !start.survey.links.spans();
    d_steady.reset(); // so that two sets of sums never exist at once
    d_steady.emplace(std::move(start), work);
    d_revival.reset();
    d_break.clear();
    merged_samples = d_mute = 0;
    schedule_review(work);
}

accumulator* supervisor::commit(const workspace& work, int segment_length)
{
    if (!d_steady) {
        calibration_request request = d_warm_up.request(work);
        request.segment_length = segment_length;
        if (std::optional<calibration> start = calibrate(work, request)) {
            adopt(std::move(*start), work);
        }
    }
    return d_steady ? &*d_steady : nullptr;
}

index_t supervisor::advance(const workspace& work)
{
    while (true) {
        if (!d_steady) {
            if (const index_t missing = d_warm_up.missing(work); missing > 0) {
                return missing;
            }
            if (commit(work, d_warm_up.segment_length) == nullptr) {
                start_afresh(work.samples, 0, d_warm_up.tracks); // all of it lay in a gap
            }
        } else if (d_steady->monitor.is_struck_out() ||
                   d_steady->rivals.strikes() >= link_monitor::strikes_allowed) {
            explain_alarm(work);
        } else if (d_steady->missing(work.samples) <= 0) {
            take_block(work);
        } else if (d_revival &&
                   d_steady->cursor() >= *d_revival + d_steady->inputs.cut.warm_up()) {
            admit_revived(work);
        } else if (d_is_unlinked && review_age(work) >= d_next_review) {
            review(work);
        } else {
            const index_t until_review = d_next_review - review_age(work);
            return std::min(d_steady->missing(work.samples),
                            d_is_unlinked ? until_review : history::never);
        }
    }
}

void supervisor::take_block(const workspace& work)
{
    accumulator& steady = *d_steady;
    const std::vector<int> constant_before = steady.constant_blocks;
    const std::vector<int> quiet = steady.monitor.quiet_inputs(1);
    const index_t time = steady.cursor();
    steady.take_block(work, events);
    for (int channel = 0; work.is_robust() && channel < work.channels(); ++channel) {
        const bool came_back =
            constant_before[channel] >= link_monitor::strikes_allowed &&
            steady.constant_blocks[channel] == 0;
        if (!came_back || std::binary_search(quiet.begin(), quiet.end(), channel)) {
            continue;
        }
        raise(events,
              flag_code::revived,
              { { channel }, work.samples.to_position(time), {} });
        if (work.options.horizon == horizon_since_change || holds_whole_past(work)) {
            const index_t onset = work.samples.onset(channel);
            const index_t offset = tracks()[channel].offset_at(time);
            d_revival = onset >= time + offset ? onset - offset : steady.cursor();
        }
    }
}

bool supervisor::holds_whole_past(const workspace& work) const
{
    return merged_samples == 0 &&
           work.samples.to_position(work.samples.oldest()) <= d_first_sample;
}

// Sums in which an input is mostly dead would rank its links too low for a long time.
void supervisor::admit_revived(const workspace& work)
{
    const index_t time = *d_revival;
    std::optional<calibration> fresh = calibrate(work,
                                                 { indices_at(time),
                                                   tracks(),
                                                   d_warm_up.segment_length,
                                                   true,
                                                   !work.options.delays.empty() });
    d_revival.reset();
    if (!fresh) {
        return;
    }
    const auto is_new = [&](const node_pair& link) {
        return !d_steady->monitor.links().connected(link.first, link.second);
    };
    const std::vector<node_pair>& links = fresh->survey.links.edges;
    // An input that is linked to nothing may only be late, which the reviews will find.
    if (std::none_of(links.begin(), links.end(), is_new)) {
        d_is_unlinked = true;
        return;
    }
    if (work.options.horizon == horizon_since_change && !holds_whole_past(work)) {
        raise(events, flag_code::changed, { {}, work.samples.to_position(time), {} });
    }
    adopt(std::move(*fresh), work);
}

void supervisor::explain_alarm(const workspace& work)
{
    accumulator& steady = *d_steady;
    const bool follows_changes = work.options.horizon == horizon_since_change;
    const bool is_broken = steady.monitor.is_struck_out();
    // The first alarmed block may straddle the event, so it is left out.
    const index_t time = steady.cursor() - 2 * steady.inputs.cut.block();
    const index_t position = work.samples.to_position(time - steady.inputs.cut.block());
    calibration_request request{
        indices_at(time), tracks(), segment_length(), false, false
    };
    std::optional<calibration> fresh = calibrate(work, request);
    if (!fresh) {
        steady.resume(steady.cursor(), steady.cursor());
        steady.rivals.forgive();
        return;
    }
    steady.lines.add(fresh->lines);

    if (!is_broken && fresh->survey.links.edges == steady.monitor.links().edges) {
        steady.rivals =
            rival_watch(fresh->survey.coherence); // a tone or a burst, but no link
        return;
    }
    if (const auto changes =
            is_broken ? steady.monitor.find_again(fresh->seen()) : std::nullopt) {
        alignment found = fresh->inputs.tracks;
        adjust(found, *changes, fresh->window.middle(fresh->window.all()));
        raise_realigned(events, difference(found, tracks(), time), position);
        steady.inputs.tracks = found;
        steady.resume(common_span(work.samples, found, request.floors).first,
                      steady.cursor());
        return;
    }
    if (!follows_changes) {
        raise(events, flag_code::mixed, { {}, position, {} });
        carry_on_mixed(work, *fresh);
        return;
    }

    request = {
        request.floors, fresh->inputs.tracks, d_warm_up.segment_length, true, false
    };
    fresh.reset();
    fresh = calibrate(work, request);
    raise(events, flag_code::changed, { {}, position, {} });
    d_warm_up.floors = request.floors;
    d_warm_up.tracks = request.tracks;
    d_last_search = 0;
    d_steady.reset();
    if (fresh) {
        adopt(std::move(*fresh), work);
    }
}

void supervisor::carry_on_mixed(const workspace& work, const calibration& fresh)
{
    accumulator& steady = *d_steady;
    const index_t cursor = steady.cursor();
    const bool moved = !is_zero(difference(fresh.inputs.tracks, tracks(), cursor));
    d_mute = std::min(2 * d_mute + steady.inputs.cut.block(),
                      work.options.horizon > 0 ? work.options.horizon / 2 : longest_mute);
    steady.inputs.tracks = fresh.inputs.tracks;
    steady.resume(moved ? fresh.window.first_time() : steady.held_from(),
                  cursor + d_mute);
    steady.watch(fresh.seen(), fresh.survey, work.options, fresh.inputs.gains);
    const bool was_broken = d_is_unlinked && !d_break.empty();
    d_is_unlinked = !fresh.survey.apart.empty();
    if (d_is_unlinked && !was_broken) {
        d_break = indices_at(fresh.window.first_time());
        d_last_search = 0;
        schedule_review(work);
    }
}

void supervisor::finish(const workspace& work)
{
    advance(work);
    if (d_steady && d_revival &&
        work.samples.end() - *d_revival >= d_steady->inputs.cut.warm_up() / 4) {
        admit_revived(work);
    }
    review_at_end(work);
}

index_t supervisor::oldest_needed(const workspace& work) const
{
    if (!d_steady) {
        return d_warm_up.oldest_needed(work);
    }
    const segmentation& cut = d_steady->inputs.cut;
    const index_t cursor = d_steady->cursor();
    const index_t time = std::min({ d_steady->held_from(),
                                    d_revival.value_or(cursor),
                                    cursor - (work.is_robust() ? cut.block() : 0) });
    // The margin is for the steps that drift and tracking take.
    const index_t oldest = time + offset_range(tracks(), time).first -
                           (work.is_robust() ? cut.grid.length : 0);
    return d_is_unlinked ? std::min(oldest, oldest_for_review(work)) : oldest;
}

} // namespace gr::chowliu

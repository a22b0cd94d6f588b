// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/supervisor.h"

#include "supervision/events.h"

namespace gr::chowliu {
namespace {

// Unlinked inputs are searched again at these counts of samples: soon, in case the
// warm-up fell between packets; then once 131,072 samples of skew leave an overlap; and
// from there ever more seldom.
constexpr index_t near_review = 49152;
constexpr index_t far_review = 163840;
constexpr index_t review_growth = 4;
constexpr index_t thorough_review = far_review * review_growth * review_growth;
constexpr index_t longest_review_interval = index_t{ 1 } << 25;
constexpr index_t near_span = 16384;
constexpr index_t far_span = 327680;
// A far search keeps its span of every input, and compares all pairs.
constexpr int most_far_channels = 32;
// Signals that never hold still are checked no less often than this.
constexpr index_t longest_mute = index_t{ 1 } << 20;

bool searches_far(const workspace& work) { return work.channels() <= most_far_channels; }

index_t least(const std::vector<index_t>& indices)
{
    return *std::min_element(indices.begin(), indices.end());
}

alignment difference(const alignment& after, const alignment& before, index_t time)
{
    alignment changes(after.size());
    for (std::size_t channel = 0; channel < after.size(); ++channel) {
        changes[channel].delay =
            after[channel].delay_at(time) - before[channel].delay_at(time);
        changes[channel].frequency = after[channel].frequency - before[channel].frequency;
    }
    return changes;
}

bool joins_parts(const forest& fresh, const std::vector<node_pair>& apart)
{
    return std::any_of(apart.begin(), apart.end(), [&](const node_pair& pair) {
        return fresh.connected(pair.first, pair.second);
    });
}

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
    merged_samples = d_mute = 0;
    d_last_search = std::max(d_last_search, near_span);
    schedule_review(work);
}

void supervisor::schedule_review(const workspace& work)
{
    const index_t since_start = work.samples.end() - least(d_warm_up.floors);
    d_next_review = since_start < near_review ? near_review
                    : since_start < far_review
                        ? far_review
                        : std::min(since_start * review_growth,
                                   since_start + longest_review_interval);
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
        } else if (d_is_unlinked &&
                   work.samples.end() - least(d_warm_up.floors) >= d_next_review) {
            review(work);
        } else {
            const index_t until_review =
                least(d_warm_up.floors) + d_next_review - work.samples.end();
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
    d_is_unlinked = !fresh.survey.apart.empty();
}

void supervisor::review(const workspace& work)
{
    accumulator& steady = *d_steady;
    const evidence seen(&steady.sums, nullptr, steady.inputs.cut);
    const survey known = [&] {
        ranking pairs(seen,
                      steady.inputs.gains,
                      &steady.lines,
                      for_survey(work.options),
                      work.pool);
        return survey(pairs, work.options);
    }();

    const index_t since_start = work.samples.end() - least(d_warm_up.floors);
    const bool is_far = searches_far(work) && since_start != near_review;
    // Steady inputs would only repeat what the warm-up's search saw.
    const bool is_thorough =
        since_start >= thorough_review || steady.inputs.loudness.has_heard_bursts();
    alignment changes;
    interval span = common_span(work.samples, tracks(), d_warm_up.floors);
    for (const index_t length : { far_span, near_span }) {
        // The drift of the tracks is known only near the present.
        span.first = std::max(span.first, span.end - length);
        span.end = std::min(span.end, end_time(work.samples, tracks(), span.first));
        const bool is_due = !known.apart.empty() && work.options.delays.empty() &&
                            (length == near_span ? since_start >= near_review : is_far);
        if (is_due && changes.empty() && span.size() >= near_span / 2) {
            changes = search_between_parts(
                work, tracks(), span, segment_length(), is_thorough, known);
        }
    }
    std::optional<calibration> fresh;
    alignment moved = tracks();
    if (!changes.empty()) {
        adjust(moved, changes, steady.cursor());
        calibration_request request = d_warm_up.request(work);
        request.tracks = moved;
        fresh = calibrate(work, request);
    }

    d_last_search = is_far ? since_start : d_last_search;
    schedule_review(work);
    d_is_unlinked = !known.links.spans();
    const bool joins = fresh && joins_parts(fresh->survey.links, known.apart);
    if (joins &&
        (holds_whole_past(work) || work.options.horizon == horizon_since_change)) {
        if (!holds_whole_past(work) && since_start > far_review) {
            raise(events,
                  flag_code::changed,
                  { {}, work.samples.to_position(work.samples.oldest()), {} });
        }
        adopt(std::move(*fresh), work);
    } else if (fresh) {
        // A link too weak to show in one warm-up will show in the sums from now on.
        raise_realigned(events, joins ? changes : alignment(), work.samples.position());
        steady.inputs.tracks = moved;
        steady.resume(std::max(steady.cursor(),
                               common_span(work.samples, moved, d_warm_up.floors).first),
                      steady.cursor());
    } else if (known.links.edges.size() > steady.monitor.links().edges.size()) {
        steady.watch(seen, known, work.options, steady.inputs.gains);
    }
}

void supervisor::finish(const workspace& work)
{
    advance(work);
    if (d_steady && d_revival &&
        work.samples.end() - *d_revival >= d_steady->inputs.cut.warm_up() / 4) {
        admit_revived(work);
    }
    // Only a search that sees much more than the last is worth its cost.
    const index_t since_start = work.samples.end() - least(d_warm_up.floors);
    if (d_steady && d_is_unlinked && searches_far(work) && d_last_search < far_review &&
        4 * since_start > 5 * d_last_search) {
        review(work);
        advance(work);
    }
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
    if (!d_is_unlinked) {
        return oldest;
    }
    const interval offsets = offset_range(tracks(), cursor);
    return std::min(oldest,
                    least(d_warm_up.floors) + d_next_review - offsets.size() -
                        (searches_far(work) ? far_span : near_review));
}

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

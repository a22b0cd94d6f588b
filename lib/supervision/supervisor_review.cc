// SPDX-License-Identifier: GPL-3.0-or-later

// How the supervisor searches again while inputs stay unlinked.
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
// The costlier searches are not repeated before these, so that a live queue can drain.
constexpr index_t second_far_review = 16 * far_review;
constexpr index_t thorough_review = 64 * far_review;
constexpr index_t longest_review_interval = index_t{ 1 } << 25;
constexpr index_t near_span = 16384;
constexpr index_t far_span = 327680;
// A far search keeps its span of every input, and compares all pairs.
constexpr int most_far_channels = 32;

bool searches_far(const workspace& work) { return work.channels() <= most_far_channels; }

bool joins_parts(const forest& fresh, const std::vector<node_pair>& apart)
{
    return std::any_of(apart.begin(), apart.end(), [&](const node_pair& pair) {
        return fresh.connected(pair.first, pair.second);
    });
}

} // namespace

index_t supervisor::review_age(const workspace& work) const
{
    return work.samples.end() -
           *std::min_element(review_floors().begin(), review_floors().end());
}

index_t supervisor::oldest_for_review(const workspace& work) const
{
    const index_t due = work.samples.end() + d_next_review - review_age(work);
    return due - offset_range(tracks(), d_steady->cursor()).size() -
           (searches_far(work) ? far_span : near_review);
}

void supervisor::schedule_review(const workspace& work)
{
    const index_t age = review_age(work);
    d_next_review = age < near_review ? near_review
                    : age < far_review
                        ? far_review
                        : std::min(age * review_growth, age + longest_review_interval);
}

void supervisor::review(const workspace& work)
{
    accumulator& steady = *d_steady;
    const evidence seen(&steady.sums, nullptr, steady.inputs.cut);
    survey known = [&] {
        ranking pairs(seen,
                      steady.inputs.gains,
                      &steady.lines,
                      for_survey(work.options),
                      work.pool);
        return survey(pairs, work.options);
    }();

    const forest summed = known.links;
    if (!d_break.empty()) {
        known.keep_only(
            steady.monitor.links()); // the sums still show the links that broke
    }

    const index_t age = review_age(work);
    const bool is_far = searches_far(work) && (age != near_review || !d_break.empty()) &&
                        (d_last_search < far_review || age >= second_far_review);
    // Steady inputs would only repeat what the warm-up's search saw.
    const bool is_thorough =
        age >= thorough_review || steady.inputs.loudness.has_heard_bursts();
    alignment changes;
    interval span = common_span(work.samples, tracks(), review_floors());
    for (const index_t length : { far_span, near_span }) {
        // The drift of the tracks is known only near the present.
        span.first = std::max(span.first, span.end - length);
        span.end = std::min(span.end, end_time(work.samples, tracks(), span.first));
        const bool is_due = !known.apart.empty() && work.options.delays.empty() &&
                            (length == near_span ? age >= near_review : is_far);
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
        if (!d_break.empty()) {
            request.floors = d_break;
            request.segment_length = segment_length();
        }
        fresh = calibrate(work, request);
    }

    d_last_search = is_far ? age : d_last_search;
    schedule_review(work);
    d_is_unlinked = !known.links.spans();
    const bool joins = fresh && joins_parts(fresh->survey.links, known.apart);
    if (joins && !d_break.empty()) {
        rejoin(*fresh, seen, summed, work);
    } else if (joins &&
               (holds_whole_past(work) || work.options.horizon == horizon_since_change)) {
        if (!holds_whole_past(work) && age > far_review) {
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
    } else if (d_break.empty() &&
               known.links.edges.size() > steady.monitor.links().edges.size()) {
        steady.watch(seen, known, work.options, steady.inputs.gains);
    }
}

void supervisor::rejoin(const calibration& fresh,
                        const evidence& past,
                        const forest& past_links,
                        const workspace& work)
{
    accumulator& steady = *d_steady;
    const index_t time = steady.cursor();
    const link_monitor before(past, steady.lines, work.options, past_links, time);
    alignment found = fresh.inputs.tracks;
    // Unless the links come to lie exactly where they were, the sums would blur them.
    const std::optional<alignment> rest = before.find_again(fresh.seen());
    if (rest && past_links.edges == fresh.survey.links.edges) {
        adjust(found, *rest, fresh.window.middle(fresh.window.all()));
        steady.monitor = before;
    } else {
        steady.watch(fresh.seen(), fresh.survey, work.options, fresh.inputs.gains);
    }
    raise_realigned(
        events, difference(found, tracks(), time), work.samples.to_position(d_break[0]));
    steady.inputs.tracks = found;
    steady.resume(std::max(time, common_span(work.samples, found, d_break).first), time);
    d_is_unlinked = !fresh.survey.apart.empty();
    if (!d_is_unlinked) {
        d_break.clear();
    }
}

void supervisor::review_at_end(const workspace& work)
{
    // Only a search that sees much more than the last is worth its cost.
    const index_t age = review_age(work);
    if (d_steady && d_is_unlinked && searches_far(work) && d_last_search < far_review &&
        4 * age > 5 * std::max(d_last_search, near_span)) {
        review(work);
        advance(work);
    }
}

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/calibration.h"

#include "supervision/offset_search.h"
#include "supervision/segment_length.h"

#include <utility>

namespace gr::chowliu {
namespace {

// Search, then lags, then carriers, then whatever those brought to light.
constexpr int most_rounds = 5;
// Shares of an edge's rate: a loss worth another pass, and one worth mending while at it.
constexpr double notable_loss = 0.01;
constexpr double mendable_loss = 0.002;
constexpr double notable_length_loss = 0.05;
// Longer segments slow everything, so they must add this much to the score.
constexpr double longer_must_gain = 1.03;
// Tones may spoil this share of the bins before longer segments are taken to part them.
constexpr double most_line_coverage = 0.2;
constexpr int fewest_longer_segments = 24;
// From here on the usual length loses nothing to a shorter one.
constexpr index_t short_record = 4096;
// Shorter segments leak a narrow signal into every bin, which only looks like a gain.
constexpr index_t most_samples_per_bin = 32;
constexpr index_t search_samples = 16384;

//! The longest lag that leaves enough of \p samples to work on.
index_t longest_lag(index_t samples)
{
    return std::max(samples / 4, samples - std::max<index_t>(samples / 8, 2048));
}

class calibrator
{
public:
    calibrator(const workspace& work, const calibration_request& request)
        : d_work(work), d_request(request), d_survey_options(for_survey(work.options))
    {
    }

    std::optional<calibration> run() const
    {
        std::optional<calibration> best = start_from(d_request.tracks);
        if (!d_work.is_robust()) {
            return best;
        }
        // The data can overrule a hint.
        if (!d_request.delays_are_known && !is_zero(d_request.tracks) &&
            (!best || !best->survey.apart.empty())) {
            std::optional<calibration> plain = start_from(alignment(d_work.channels()));
            if (plain && plain->survey.links.edges.size() >
                             (best ? best->survey.links.edges.size() : 0)) {
                best = std::move(plain);
            }
        }
        if (best) {
            // The costliest search is repeated only while it has new parts to try.
            std::size_t searched_links = d_work.channels();
            for (int round = 0; round < most_rounds; ++round) {
                const std::size_t links = best->survey.links.edges.size();
                if (!improve_alignment(*best,
                                       std::exchange(searched_links, links) != links)) {
                    break;
                }
            }
            if (d_request.segment_length == 0) {
                choose_length(*best);
            }
        }
        return best;
    }

private:
    interval span_of(const alignment& tracks) const
    {
        return common_span(d_work.samples, tracks, d_request.floors);
    }

    std::optional<calibration> start_from(const alignment& tracks) const
    {
        const int length =
            d_request.segment_length > 0
                ? d_request.segment_length
                : first_length(d_work.channels(), d_work.options, span_of(tracks).size());
        return attempt(tracks, length, nullptr);
    }

    std::optional<calibration>
    attempt(const alignment& tracks, int length, const line_map* known_lines) const
    {
        const segmentation cut(d_work.channels(),
                               { length, d_work.samples.is_complex() },
                               d_work.options.method);
        interval span = span_of(tracks);
        const bool is_short = span.size() < short_record;
        span.end = std::min(span.end, span.first + cut.warm_up());
        if (cut.segments_in(span.size()) == 0) {
            return std::nullopt;
        }
        calibration trial;
        trial.inputs = { cut, tracks };
        trial.lines = known_lines != nullptr ? known_lines->on(cut.grid)
                                             : line_map(d_work.channels(), cut.grid);
        segmenter(cut).transform(
            d_work.samples, trial.inputs, span, trial.window, d_work.pool);
        if (trial.window.weights.sum() == 0) {
            return std::nullopt;
        }
        if (!d_work.is_robust()) {
            return trial;
        }
        trial.inputs.loudness.weigh(trial.window, {});
        if (known_lines == nullptr) {
            d_work.pool.for_each(d_work.channels(), [&](int channel, int /*thread*/) {
                trial.lines.survey(
                    d_work.samples,
                    channel,
                    tracks[channel],
                    { span.first,
                      std::min(span.end, span.first + line_map::survey_samples(cut)) });
            });
        }

        const evidence seen = trial.seen();
        ranking pairs(
            seen, trial.inputs.gains, &trial.lines, d_survey_options, d_work.pool);
        trial.survey = { pairs, d_work.options };
        trial.is_average_referenced = pairs.average_referenced;
        const std::vector<node_pair>& links = trial.survey.links.edges;
        trial.edges.resize(links.size());
        d_work.pool.for_each(static_cast<int>(links.size()),
                             [&](int edge, int /*thread*/) {
                                 trial.edges[edge] = diagnose_edge(pairs,
                                                                   trial.window,
                                                                   d_survey_options,
                                                                   links[edge].first,
                                                                   links[edge].second);
                             });
        if (is_short && d_request.segment_length == 0) {
            for (const auto& [a, b] : pairs.best_forest(1).edges) {
                // By logarithms, so that no weak link is given up for the others.
                trial.spanning_score += std::log(std::max(
                    pairs.weights.weight(a, b), 1.0 / static_cast<double>(span.size())));
            }
        }
        return trial;
    }

    alignment propose_changes(const calibration& current, bool is_thorough) const
    {
        interval span = span_of(current.inputs.tracks);
        span.end = std::min(span.end, span.first + search_samples);
        std::optional<offset_search> search;
        const bool needs_search =
            !current.survey.apart.empty() ||
            std::any_of(current.edges.begin(),
                        current.edges.end(),
                        [](const edge_diagnosis& edge) { return edge.is_suspect; });
        if (needs_search && span.size() >= offset_search::fewest_samples) {
            search.emplace(d_work,
                           current.inputs.tracks,
                           span,
                           current.inputs.cut.grid.length,
                           d_request.delays_are_known ? current.inputs.cut.grid.length / 4
                                                      : longest_lag(span.size()));
        }

        // Moving some inputs of a short record costs samples, and may pull apart the
        // links
        // that have not shown yet.
        const bool is_short = span.size() < short_record && !current.survey.apart.empty();
        pair_offsets offsets;
        bool is_worthwhile = false;
        for (const edge_diagnosis& edge : current.edges) {
            track& offset = offsets[edge.pair];
            const auto found = edge.is_suspect && search
                                   ? search->check(edge.pair.first,
                                                   edge.pair.second,
                                                   std::llround(edge.offset.delay))
                                   : std::nullopt;
            if (found &&
                (found->frequency != 0 ||
                 std::abs(found->delay) > current.inputs.cut.grid.length / 6.0)) {
                offset = *found;
                is_worthwhile = true;
            } else if (d_request.refines &&
                       edge.offset_loss >
                           std::max(mendable_loss, is_short ? 2 * edge.rate_error : 0)) {
                offset = edge.offset;
                is_worthwhile = is_worthwhile || edge.offset_loss > notable_loss;
            }
        }
        if (search) {
            search->join_parts(current.survey.apart, is_thorough, offsets);
        }
        if (!is_worthwhile && offsets.size() == current.edges.size()) {
            return {};
        }
        alignment changes = spread(d_work.channels(), offsets);
        for (track& change : changes) {
            change.delay = d_request.delays_are_known ? 0 : change.delay;
        }
        return changes;
    }

    bool improve_alignment(calibration& best, bool is_thorough) const
    {
        // Inputs that sum to zero share a clock, and moving any would hide that they do.
        const alignment changes =
            best.is_average_referenced ? alignment() : propose_changes(best, is_thorough);
        if (is_zero(changes)) {
            return false;
        }
        alignment tracks = best.inputs.tracks;
        adjust(tracks, changes, best.window.first_time());
        const index_t before = span_of(best.inputs.tracks).size();
        if (span_of(tracks).size() < before - longest_lag(before)) {
            return false;
        }
        std::optional<calibration> trial =
            attempt(tracks, best.inputs.cut.grid.length, nullptr);
        if (!trial || trial->window.size() < 2 ||
            trial->survey.score < best.survey.score) {
            return false;
        }
        best = std::move(*trial);
        return true;
    }

    void choose_length(calibration& best) const
    {
        const alignment tracks = best.inputs.tracks;
        const line_map lines = best.lines;
        const index_t samples = span_of(tracks).size();
        const int first = best.inputs.cut.grid.length;
        if (samples < short_record) {
            const index_t least = d_work.options.bands.empty()
                                      ? std::max<index_t>(min_segment_length,
                                                          samples / most_samples_per_bin)
                                      : first;
            for (int length = first / 2; length >= least; length /= 2) {
                std::optional<calibration> trial = attempt(tracks, length, &lines);
                if (trial && trial->spanning_score > best.spanning_score) {
                    best = std::move(*trial);
                }
            }
            return;
        }

        int longer = longest_length(d_work.channels(), d_work.options);
        while (2 * samples / longer < fewest_longer_segments) {
            longer /= 2;
        }
        const bool is_crowded = lines.coverage() > most_line_coverage;
        const bool is_blurred = std::any_of(
            best.edges.begin(), best.edges.end(), [](const edge_diagnosis& edge) {
                return edge.length_loss > notable_length_loss;
            });
        if (longer > first && (is_crowded || is_blurred)) {
            std::optional<calibration> trial = attempt(tracks, longer, &lines);
            if (trial && (is_crowded ||
                          trial->survey.score > longer_must_gain * best.survey.score)) {
                best = std::move(*trial);
            }
        }
    }

    const workspace& d_work;
    const calibration_request& d_request;
    settings d_survey_options;
};

} // namespace

interval common_span(const history& samples,
                     const alignment& tracks,
                     const std::vector<index_t>& floors)
{
    interval span{ std::numeric_limits<index_t>::min(),
                   std::numeric_limits<index_t>::max() };
    for (int channel = 0; channel < samples.channels(); ++channel) {
        const track& clock = tracks[channel];
        const index_t floor = std::max(floors[channel], samples.oldest());
        // One more where the clock drifts, as its offset may round either way.
        const index_t time = floor - clock.offset_at(floor - clock.offset_at(floor)) +
                             static_cast<index_t>(clock.drift != 0);
        span.first = std::max(span.first, time);
    }
    span.end = end_time(samples, tracks, span.first);
    return span;
}

std::optional<calibration> calibrate(const workspace& work,
                                     const calibration_request& request)
{
    return calibrator(work, request).run();
}

alignment search_between_parts(const workspace& work,
                               const alignment& tracks,
                               const interval& span,
                               int segment_length,
                               bool is_thorough,
                               const survey& known)
{
    pair_offsets offsets;
    for (const node_pair& pair : known.links.edges) {
        offsets[pair] = {};
    }
    offset_search(work, tracks, span, segment_length, longest_lag(span.size()))
        .join_parts(known.apart, is_thorough, offsets);
    return offsets.size() > known.links.edges.size() ? spread(work.channels(), offsets)
                                                     : alignment();
}

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/planner.h>

#include "planning/error_model.h"
#include "planning/hidden_plan.h"
#include "planning/least_samples.h"
#include "supervision/offset_search.h"
#include "supervision/segment_length.h"
#include "support/refuse.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace gr::chowliu {
namespace {

//! The error model gives about the fewest samples that do; on some networks a third too
//! few.
constexpr double safety_factor = 1.55;
//! A segment this many times as long as a link loses little of it.
constexpr int segment_per_reach = 4;
constexpr int shortest_segment = 16;
//! However strong the links, their estimates settle only after this many samples, and
//! after this many times a link's reach.
constexpr double fewest_samples = 56;
constexpr double samples_per_reach = 4.5;
//! The estimator takes a segment length once the record is this many times that, and the
//! error model holds from one more.
constexpr std::int64_t fewest_lengths = 3;
constexpr int samples_per_segment_length = fewest_lengths + 1;
//! A longer delay is searched for. That takes a correlation peak this far above the
//! noise, within this many samples.
constexpr double longest_kept_delay = 4;
constexpr double peak_over_noise = 42;
constexpr double longest_search = 16384;
//! The estimator aligns inputs only if that costs at most a quarter of the record, or
//! leaves this many samples and an eighth of it.
constexpr double least_left = 2048;
//! It moves an input to its strongest echo, and not to the mean of them.
constexpr double spread_margin = 1.2;
//! A link this strong shows a short delay at once, and is moved by it.
constexpr double centred_coherence = 0.7;

void check_delta(double delta)
{
    if (!(delta > 0 && delta < 1)) {
        refuse("delta is {}; a probability of failure must be between 0 and 1", delta);
    }
}

//! The lags that a segment must span.
double reach_of(const std::vector<link_profile>& links)
{
    if (links.empty()) {
        refuse("there is no link to plan for; give the weakest link that should show");
    }
    double reach = 0;
    for (const link_profile& link : links) {
        reach = std::max(reach, link.span() + std::abs(link.lag));
    }
    return reach;
}

int ample_length(const std::vector<link_profile>& links)
{
    return 1 << static_cast<int>(std::ceil(std::log2(
               std::max(1.0 * shortest_segment, segment_per_reach * reach_of(links)))));
}

//! Measured, since no asymptotic law holds for a dozen segments. Strong links take
//! longer, as the blur of short segments then outweighs their noise.
double samples_to_settle(const std::vector<link_profile>& links, double delta)
{
    double least_noise = 1;
    for (const link_profile& link : links) {
        if (link.span() > 1) {
            least_noise = std::min(least_noise, 1 - link.coherence.mean());
        }
    }
    const double for_strength = std::clamp(0.7 - 0.25 * std::log(least_noise), 1.0, 2.2);
    const double for_delta = 1 + 0.15 * std::log(std::max(1.0, 0.1 / delta));
    return std::max(fewest_samples, samples_per_reach * reach_of(links)) * for_strength *
           for_delta;
}

//! A length that was found to work, raised to an ample one as far as the samples allow.
plan make_plan(double samples, int length, const std::vector<link_profile>& links)
{
    const std::int64_t planned = std::llround(safety_factor * samples);
    while (length < ample_length(links) && 2 * fewest_lengths * length <= planned) {
        length *= 2;
    }
    return { planned, length };
}

//! Short segments blur the links, and long ones need many samples: tries each length.
std::optional<plan> plan_lengths(const std::vector<link_profile>& links,
                                 const std::vector<measured_rival>& rivals,
                                 int channels,
                                 bool is_complex,
                                 double delta,
                                 double fewest)
{
    fewest = std::max(fewest, samples_to_settle(links, delta));
    std::optional<plan> found;
    double best = most_samples;
    for (int length = shortest_segment; length <= longest_length(channels, {}) &&
                                        best > samples_per_segment_length * length;
         length *= 2) {
        const error_model errors(links, rivals, channels, { length, is_complex });
        const auto is_enough = [&](double samples) {
            return errors.failure_chance(samples) <= delta;
        };
        if (is_enough(best)) {
            best = least_samples(
                std::max<double>(
                    fewest,
                    length > shortest_segment ? samples_per_segment_length * length : 0),
                is_enough);
            found = make_plan(best, length, links);
        }
    }
    return found;
}

//! Takes the long delays out of \p links. Returns the samples that finding them takes.
double align(std::vector<link_profile>& links)
{
    double samples = 0;
    for (link_profile& link : links) {
        const double for_peak =
            peak_over_noise * (1 - link.coherence.mean()) / link.energy_within.front();
        if (std::abs(link.lag) > longest_kept_delay && for_peak > 0 &&
            for_peak < longest_search) {
            samples = std::max(samples, for_peak + offset_search::fewest_samples);
            link.lag -= std::round(link.lag);
        }
    }
    return samples;
}

//! From the earliest input of a tree to its latest: the samples that alignment costs.
double delay_spread(const std::vector<link_profile>& links, int channels)
{
    std::map<int, std::vector<std::pair<int, double>>> steps;
    for (const link_profile& link : links) {
        steps[link.a].emplace_back(link.b, link.lag);
        steps[link.b].emplace_back(link.a, -link.lag);
    }
    double spread = 0;
    // Nodes leave `steps` as they are reached, and inputs come first in it.
    while (!steps.empty()) {
        double earliest = 0;
        double latest = 0;
        for (std::vector<std::pair<int, double>> open{ { steps.begin()->first, 0 } };
             !open.empty();) {
            const auto [node, time] = open.back();
            open.pop_back();
            if (const auto around = steps.extract(node)) {
                if (node < channels) {
                    earliest = std::min(earliest, time);
                    latest = std::max(latest, time);
                }
                for (const auto& [next, lag] : around.mapped()) {
                    open.emplace_back(next, time + lag);
                }
            }
        }
        spread = std::max(spread, latest - earliest);
    }
    return spread;
}

//! Lengthens a plan for aligned inputs to one for inputs that are \p spread apart.
plan with_spread(plan aligned, double spread)
{
    const double to_be_aligned =
        std::min(4 * spread, std::max(spread + least_left, spread * 8 / 7));
    aligned.samples = std::llround(std::max(static_cast<double>(aligned.samples) + spread,
                                            spread_margin * to_be_aligned));
    return aligned;
}

//! Delays are either found and removed, or spanned by long segments.
plan plan_links(std::vector<link_profile> links,
                const std::vector<measured_rival>& rivals,
                int channels,
                bool is_complex,
                double delta)
{
    for (link_profile& link : links) {
        if (std::abs(link.lag) <= longest_kept_delay &&
            link.coherence.mean() > centred_coherence) {
            link.lag -= std::round(link.lag);
        }
    }
    const auto spanned = plan_lengths(links, rivals, channels, is_complex, delta, 0);
    const double spread = delay_spread(links, channels);
    std::optional<plan> aligned;
    if (const double for_search = align(links); for_search > 0) {
        aligned = plan_lengths(links, rivals, channels, is_complex, delta, for_search);
    }
    if (aligned) {
        aligned = with_spread(*aligned, spread);
    }
    if (!spanned && !aligned) {
        refuse("no record would do: a link is under -50 dB, too weak for its delay, or "
               "so strong that "
               "its ends cannot be told apart");
    }
    return !aligned || (spanned && spanned->samples < aligned->samples) ? *spanned
                                                                        : *aligned;
}

} // namespace

plan samples_needed(const network& model, double delta)
{
    check_delta(delta);
    const int hidden = model.settings().hidden;
    const network_model truth(model.channels() + hidden, model.kind(), model.links());
    const bool is_complex = model.kind() == sample_kind::complex;
    std::vector<link_profile> links = profile_links(truth);
    const plan for_links = plan_links(links, {}, model.channels(), is_complex, delta);
    if (hidden == 0) {
        return for_links;
    }
    const double spread = delay_spread(links, model.channels());
    const bool is_aligned = align(links) > 0;
    const frequency_grid grid{ std::max(ample_length(links), for_links.segment_length),
                               is_complex };
    const plan for_hidden = with_spread(
        make_plan(samples_for_hidden_nodes(truth, model.channels(), grid, delta),
                  grid.length,
                  links),
        is_aligned ? spread : 0);
    return for_hidden.samples > for_links.samples ? for_hidden : for_links;
}

plan samples_needed(const network_outline& outline, double delta)
{
    check_delta(delta);
    if (outline.channels < 2 || outline.channels > max_channels) {
        refuse("channels is {}; it must be from 2 to {}", outline.channels, max_channels);
    }
    if (outline.taps < 1 || outline.taps > max_link_taps) {
        refuse("taps is {}; it must be from 1 to {}", outline.taps, max_link_taps);
    }
    const double strongest = outline.strongest_snr_db.value_or(outline.weakest_snr_db);
    if (!(-max_link_snr_db <= outline.weakest_snr_db &&
          outline.weakest_snr_db <= strongest && strongest <= max_link_snr_db)) {
        refuse("the weakest link is at {} dB and the strongest at {} dB; they must be in "
               "that order, and within {} dB of 0",
               outline.weakest_snr_db,
               strongest,
               max_link_snr_db);
    }
    const bool is_complex = outline.kind == sample_kind::complex;
    return plan_links(profile_links(outline), {}, outline.channels, is_complex, delta);
}

plan samples_needed(const topology& pilot, double delta)
{
    check_delta(delta);
    if (pilot.flags.count(flag_code::not_a_tree) != 0) {
        refuse("the pilot's inputs form no tree by themselves (not_a_tree), so no length "
               "gives one; for hidden nodes, plan with a network that has them");
    }
    std::vector<measured_rival> rivals;
    for (const edge& link : pilot.edges) {
        if (link.rival && link.rival->margin_error > 0) {
            // The spectra foretell a margin more closely than it is measured. The
            // measured one counts only where it is clearly worse, as for signals that are
            // not Gaussian.
            rivals.push_back(
                { std::max(link.rival->margin, 0.0) + link.rival->margin_error,
                  link.rival->margin_error,
                  static_cast<double>(pilot.samples) });
        }
    }
    return plan_links(
        profile_links(pilot), rivals, pilot.channels, pilot.is_complex, delta);
}

} // namespace gr::chowliu

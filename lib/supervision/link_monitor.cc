// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/link_monitor.h"

#include <set>

namespace gr::chowliu {
namespace {

// A link is lost below this share of its past coherency, if that is beyond the noise.
constexpr double lost_below = 0.5;
constexpr double clear_deviations = 6;
constexpr double steady_within = 0.15;
// When a source stops, each end loses at least the power that was coherent. A cut cable
// takes none from the near end. This share of that loss parts the two.
constexpr double quiet_loss = 0.4;
// A reference that kept learning would follow a slow change, and never notice it.
constexpr double learning_blocks = 32;
// Two unrelated filters of a few taps seldom come this close at their best delay.
constexpr double same_filter = 0.88;

} // namespace

link_monitor::link_monitor(const evidence& seen,
                           const line_map& lines,
                           const settings& options,
                           forest links,
                           index_t time)
    : d_tree(std::move(links))
{
    for (const auto& [a, b] : d_tree.edges) {
        link& added = d_links.emplace_back();
        added.past = { seen, lines, options, a, b };
        added.last_heard = time;
    }
}

void link_monitor::rescale(int channel, double factor)
{
    for (link& one : d_links) {
        one.past.rescale(channel, factor);
    }
}

//! Whether it has moved by a few samples, which costs a wide link only some agreement.
bool link_monitor::link::has_slipped() const
{
    const double margin = std::max(steady_within, clear_deviations * now.agreement_error);
    if (now.agreement > 1 - margin) {
        return false;
    }
    const link_fit best = past.fit(now.sums, now.segments);
    return std::abs(best.offset.delay) > lost_below &&
           best.agreement > now.agreement + margin / 2;
}

void link_monitor::link::judge(const segment_spectra& block)
{
    now = past.read(block);
    const bool lost = now.agreement < lost_below &&
                      1 - now.agreement > clear_deviations * now.agreement_error;
    if (!lost && !has_slipped()) {
        last = state::present;
        strikes = quiet_blocks = 0;
        last_heard = block.first_time() + block.cut().block();
        return;
    }
    // One block's power is too noisy to judge a weak link by.
    constexpr int averaged_blocks = 8;
    const double share = 1.0 / std::min(averaged_blocks, strikes + quiet_blocks + 1);
    bool quiet = lost && now.coherence_ratio < lost_below;
    for (int end = 0; end < 2; ++end) {
        power_since_lost[end] += share * (now.power_ratio[end] - power_since_lost[end]);
        quiet =
            quiet && power_since_lost[end] <
                         1 - quiet_loss * past.typical_coherence() * (1 - now.agreement);
    }
    last = quiet ? state::quiet : state::broken;
    (quiet ? quiet_blocks : strikes) += 1;
}

void link_monitor::inspect(const segment_spectra& block, thread_pool& pool)
{
    pool.for_each(static_cast<int>(d_links.size()),
                  [&](int index, int /*thread*/) { d_links[index].judge(block); });
}

bool link_monitor::any_broken() const
{
    return std::any_of(d_links.begin(), d_links.end(), [](const link& one) {
        return one.last == state::broken;
    });
}

bool link_monitor::is_struck_out() const
{
    return std::any_of(d_links.begin(), d_links.end(), [](const link& one) {
        return one.strikes >= strikes_allowed;
    });
}

void link_monitor::forgive()
{
    for (link& one : d_links) {
        one.strikes = 0;
    }
}

bool link_monitor::all_quiet() const
{
    return !d_links.empty() &&
           std::all_of(d_links.begin(), d_links.end(), [](const link& one) {
               return one.last == state::quiet;
           });
}

std::vector<int> link_monitor::quiet_inputs(int blocks) const
{
    std::set<int> inputs;
    for (const link& one : d_links) {
        if (one.quiet_blocks >= blocks) {
            inputs.insert({ one.past.pair().first, one.past.pair().second });
        }
    }
    return { inputs.begin(), inputs.end() };
}

std::optional<index_t> link_monitor::missing_since() const
{
    std::optional<index_t> since;
    for (const link& one : d_links) {
        if (one.last != state::present) {
            since = std::min(since.value_or(one.last_heard), one.last_heard);
        }
    }
    return since;
}

std::optional<bool> link_monitor::is_steady(int channel) const
{
    std::optional<bool> steady;
    for (const link& one : d_links) {
        const auto [a, b] = one.past.pair();
        const double noise = clear_deviations * one.now.agreement_error;
        if ((a == channel || b == channel) && noise < 1) {
            steady = steady.value_or(true) &&
                     std::abs(one.now.agreement - 1) < std::max(steady_within, noise / 2);
        }
    }
    return steady;
}

alignment link_monitor::follow(segment_spectra& block,
                               alignment& tracks,
                               bool block_was_scaled,
                               thread_pool& pool)
{
    std::array<pair_offsets, phase_runs> within;
    pair_offsets onward;
    pair_offsets jumps;
    for (link& one : d_links) {
        const link_motion motion = one.last == state::present
                                       ? one.tracker.follow(one.past, one.now, block)
                                       : link_motion();
        if (motion.onward.is_zero()) {
            continue;
        }
        onward[one.past.pair()] = motion.onward;
        for (int run = 0; run < phase_runs; ++run) {
            within[run][one.past.pair()] = motion.runs[run];
        }
        if (motion.jumped) {
            jumps[one.past.pair()] = motion.onward;
        }
    }
    for (int run = 0; run < phase_runs && !onward.empty(); ++run) {
        const alignment turns = spread(d_tree, within[run]);
        pool.for_each(block.channels(), [&](int channel, int /*thread*/) {
            if (!turns[channel].is_zero()) {
                block.turn(channel, block.part(run, phase_runs), turns[channel]);
            }
        });
    }
    if (!onward.empty()) {
        adjust(tracks, spread(d_tree, onward), block.middle(block.all()));
    }

    for (link& one : d_links) {
        if (one.last == state::present &&
            one.past.segments() < learning_blocks * block.size()) {
            const auto [a, b] = one.past.pair();
            const bool is_stale = block_was_scaled || !onward.empty();
            one.past.add(is_stale ? block.sums(a, b, block.all()) : one.now.sums,
                         one.now.segments,
                         one.now.weight);
        }
    }
    return jumps.empty() ? alignment() : spread(d_tree, jumps);
}

std::optional<alignment> link_monitor::find_again(const evidence& fresh) const
{
    pair_offsets offsets;
    for (const link& one : d_links) {
        const auto [a, b] = one.past.pair();
        const link_fit best = one.past.fit(fresh.sums(a, b), fresh.segments(a, b));
        const double noise = clear_deviations / 2 * one.now.agreement_error;
        if (best.agreement > lost_below && best.similarity > same_filter - noise) {
            offsets[{ a, b }] = best.offset;
        } else if (one.last == state::broken ||
                   (one.last == state::present && 1 - best.agreement > 2 * noise)) {
            return std::nullopt;
        }
    }
    return spread(d_tree, offsets);
}

} // namespace gr::chowliu

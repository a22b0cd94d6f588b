// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/infer.h"

#include "inference/confidence.h"
#include "inference/direction.h"
#include "inference/tree_test.h"
#include "latent/explanation.h"
#include "support/raise_flag.h"

namespace gr::chowliu {
namespace {

// Where the inputs form no tree, margins between pairs do not say which is a link.
constexpr double misfit_confidence = 0.1;
constexpr double misfit_edge_confidence = 0.5;

Eigen::ArrayXXd reported_rates(const ranking& pairs)
{
    if (!pairs.coherency.windowed) {
        return pairs.rates.raw();
    }
    // The diagonal is 0, and stays so.
    return (pairs.rates.raw() - pairs.rates.bandwidth() / (pairs.coherency.segments - 1))
        .max(0);
}

edge describe_edge(
    const ranking& pairs, const input_frame& frame, lag_domain& lags, int a, int b)
{
    const coherency_matrix& coherency = pairs.coherency;
    edge link;
    link.a = a;
    link.b = b;
    lags.correlate(coherency.values.row(a, b), coherency.bin_weight.data());
    link.delay = frame.delay(a, b) + lags.peak().delay;
    link.lag = std::llround(link.delay);
    link.frequency_offset =
        frame.in_units(frame.tracks[b].frequency - frame.tracks[a].frequency);
    link.drift_ppm = 1e6 * (frame.tracks[b].drift - frame.tracks[a].drift);
    // The spectra are as measured, tones included.
    const coherency_row row = normalise(pairs.seen.sums(a, b));
    link.spectra =
        describe_pair(coherency, frame, a, b, { row.col(0).data(), row.col(1).data() });
    return link;
}

void describe_rival(const ranking& pairs, const forest& tree, rival& other)
{
    const coherency_matrix& coherency = pairs.coherency;
    std::vector<float> partial(coherency.grid.padded_bins());
    other.given = tree.next_step(other.a, other.b);
    other.partial_mi = partial_rate(coherency,
                                    other.a,
                                    other.b,
                                    other.given,
                                    coherency.bin_weight.data(),
                                    partial.data());
    if (coherency.windowed) {
        other.partial_mi =
            std::max(0.0, other.partial_mi - pairs.rates.bias(other.a, other.b));
    }
    for (int rank = 0; rank < coherency.grid.bins(); ++rank) {
        other.partial_coherence.push_back(partial[coherency.grid.ascending(rank)]);
    }
}

void flag_inputs(const ranking& pairs,
                 const line_map& lines,
                 const input_frame& frame,
                 flag_map& flags)
{
    // Rounding keeps a copy's coherence within a few steps of its cap.
    const double copy_rate =
        -std::log(3 * (1 - static_cast<double>(max_coherence))) * pairs.rates.bandwidth();
    for (int channel = 0; channel < pairs.coherency.channels; ++channel) {
        if (!pairs.coherency.live[channel]) {
            raise(flags, flag_code::dead_channel, { { channel }, {}, {} });
        }
        if (pairs.rates.raw().col(channel).maxCoeff() > copy_rate) {
            flags[flag_code::duplicate].channels.push_back(channel);
        }
    }
    if (auto [frequencies, channels] = lines.shared(); !frequencies.empty()) {
        for (double& frequency : frequencies) {
            frequency = frame.in_units(frequency);
        }
        flags[flag_code::lines] = { channels, {}, frequencies };
    }
    if (pairs.average_referenced) {
        flags[flag_code::average_reference] = {};
    }
}

void lower_confidence(const std::vector<int>& inputs, topology& result)
{
    result.confidence = std::min(result.confidence, misfit_confidence);
    const auto misfits = [&](int channel) {
        return std::binary_search(inputs.begin(), inputs.end(), channel);
    };
    const bool has_sources =
        !result.latent.empty() || result.flags.count(flag_code::common_sources) > 0;
    for (edge& link : result.edges) {
        if (misfits(link.a) || misfits(link.b)) {
            // An edge may well be a link if it leads by far more than the tree leaves
            // unexplained.
            const double lead = link.rival && !has_sources ? link.rival->margin : 0;
            link.confidence *=
                std::max(misfit_edge_confidence,
                         lead > 0 ? lead / (lead + link.rival->partial_mi) : 0);
        }
    }
}

void find_sources(const ranking& pairs,
                  const forest& tree,
                  const input_frame& frame,
                  topology& result)
{
    const std::set<node_pair> latent(result.latent.begin(), result.latent.end());
    std::set<int> lone;
    for (edge& link : result.edges) {
        // Between two inputs that hang from a hidden node nothing flows.
        const bool is_link =
            latent.empty() ||
            latent.count({ link.a, link.b }) + latent.count({ link.b, link.a }) > 0;
        if (is_link && pairs.coherency.live[link.a] && pairs.coherency.live[link.b]) {
            link.source =
                find_source(pairs.coherency, link.a, link.b, frame.delay(link.a, link.b));
        }
        if (link.source &&
            tree.neighbours[link.a].size() + tree.neighbours[link.b].size() == 2) {
            lone.insert({ link.a, link.b });
        }
    }
    if (!lone.empty()) {
        result.flags[flag_code::two_inputs].channels.assign(lone.begin(), lone.end());
    }
}

} // namespace

void infer(const evidence& seen,
           const line_map& lines,
           const input_frame& frame,
           const settings& options,
           thread_pool& pool,
           topology& result)
{
    const bool robust = options.method == method::robust;
    ranking pairs(
        seen, frame.gains, options.keep_lines ? nullptr : &lines, options, pool);
    const forest tree =
        pairs.best_forest(robust && options.forest ? options.alpha : 1, options.require);
    const Eigen::ArrayXXd rates = reported_rates(pairs);
    result.mi.assign(rates.data(), rates.data() + rates.size());

    lag_domain lags(pairs.coherency.grid);
    for (const auto& [a, b] : tree.edges) {
        result.edges.emplace_back(describe_edge(pairs, frame, lags, a, b)).mi =
            rates(a, b);
    }
    result.confidence = assess_confidence(pairs, tree, options.require, result.edges);
    for (edge& link : result.edges) {
        if (link.rival) {
            link.rival->mi = rates(link.rival->a, link.rival->b);
            describe_rival(pairs, tree, *link.rival);
        }
    }

    flag_inputs(pairs, lines, frame, result.flags);
    const bool clocks_move =
        std::any_of(frame.tracks.begin(), frame.tracks.end(), [](const track& clock) {
            return clock.frequency != 0 || clock.drift != 0;
        });
    const misfit misfits = misfitting_inputs(
        pairs, tree, clocks_move || result.flags.count(flag_code::realigned) > 0, pool);
    std::set<int> outside(misfits.clear.begin(), misfits.clear.end());
    if (robust && !misfits.suspected.empty()) {
        // The search for hidden nodes allows for the blur, so what it finds is no false
        // alarm.
        explain_misfit(pairs.coherency, rates, misfits.suspected, result);
        for (const flag_code code :
             { flag_code::hidden_nodes, flag_code::common_sources }) {
            if (const auto found = result.flags.find(code); found != result.flags.end()) {
                const std::vector<int>& explained = found->second.channels;
                std::set_intersection(explained.begin(),
                                      explained.end(),
                                      misfits.suspected.begin(),
                                      misfits.suspected.end(),
                                      std::inserter(outside, outside.end()));
            }
        }
    }
    if (!outside.empty()) {
        const std::vector<int> inputs(outside.begin(), outside.end());
        result.flags[flag_code::not_a_tree].channels = inputs;
        lower_confidence(inputs, result);
    }
    if (options.directed) {
        find_sources(pairs, tree, frame, result);
    }
}

} // namespace gr::chowliu

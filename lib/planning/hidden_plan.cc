// SPDX-License-Identifier: GPL-3.0-or-later
#include "planning/hidden_plan.h"

#include "inference/spanning_forest.h"
#include "inference/thresholds.h"
#include "latent/tree_growth.h"
#include "planning/error_model.h"
#include "planning/least_samples.h"
#include "support/distributions.h"
#include "support/refuse.h"

#include <cmath>
#include <map>

namespace gr::chowliu {
namespace {

//! An edge counts once it is about this many standard errors long.
constexpr double typical_threshold = 4.2;
//! Only the samples matter, not how they are cut; a few bins sample the links well
//! enough.
constexpr int fewest_bins = 16;
constexpr int most_bins = 256;
constexpr double fewest_samples = 128;
//! Hidden nodes are sought only where the tree test finds a partial rate this many
//! standard errors above a share of the path's weaker leg.
constexpr double misfit_threshold = 3.5;
//! A record of fewer segment lengths than this is short, and must show more.
constexpr double short_record_lengths = 34;

//! What is left between two inputs, given the one that the inputs' own tree puts between.
struct misfit_rate {
    double partial = 0;
    double leg = 0;

    double tolerated(double share) const
    {
        return std::min(share * leg, thresholds::suspect_share);
    }
    bool operator<(const misfit_rate& other) const
    {
        return partial - tolerated(thresholds::clean_suspect_share) <
               other.partial - other.tolerated(thresholds::clean_suspect_share);
    }

    //! In standard errors, by how much it passes the tree test.
    double score(const frequency_grid& grid, double samples) const
    {
        const bool is_short = samples < short_record_lengths * grid.length;
        const double blur =
            is_short ? std::max(1.0, thresholds::sharp_length / grid.length) : 1;
        const double excess =
            partial - blur * tolerated(blur > 1 ? thresholds::suspect_share
                                                : thresholds::clean_suspect_share);
        const double null = rate_variance * grid.length / grid.information_scale();
        return (excess * samples - misfit_threshold * std::sqrt(null)) /
               std::sqrt(null + 2 * partial * samples / grid.information_scale());
    }
};

//! The method itself, run on coherences that are free of noise.
class exact_quartets
{
public:
    exact_quartets(const network_model& model, int channels, const frequency_grid& grid)
        : d_mi(Eigen::ArrayXXd::Zero(channels, channels))
    {
        d_coherency.channels = channels;
        d_coherency.grid = { std::clamp(grid.length / 4, fewest_bins, most_bins),
                             grid.is_complex };
        d_coherency.windowed = true;
        d_coherency.values = pair_table<float>(channels, d_coherency.grid);
        d_coherency.power.setOnes(d_coherency.grid.bins(), channels);
        model.for_each_pair(channels, [&](int a, int b, const Eigen::ArrayXd& coherence) {
            d_coherences[{ a, b }] =
                coherence(Eigen::seqN(0,
                                      d_coherency.grid.bins(),
                                      coherence.size() / d_coherency.grid.length))
                    .cast<float>();
            d_mi(a, b) = d_mi(b, a) = -(1 - coherence).log().mean();
        });

        node_sets joined(channels);
        for (const auto& [pair, coherence] : d_coherences) {
            joined.join(pair.first, pair.second);
        }
        for (int input = 0; input < channels; ++input) {
            const auto tree =
                std::find_if(d_trees.begin(), d_trees.end(), [&](const auto& inputs) {
                    return joined.together(inputs.front(), input);
                });
            (tree == d_trees.end() ? d_trees.emplace_back() : *tree).push_back(input);
        }
    }

    std::size_t hidden_nodes_shown(double samples)
    {
        const int bins = d_coherency.grid.bins();
        const double segments = 2 * samples / d_coherency.grid.length;
        d_coherency.segments.setConstant(d_mi.rows(), d_mi.cols(), segments);
        for (const auto& [pair, coherence] : d_coherences) {
            float* row = d_coherency.values.row(pair.first, pair.second);
            // With the bias of that many segments, which the method takes out again.
            Eigen::ArrayXf::Map(row, bins) =
                (coherence + (1 - coherence).square() / segments).sqrt();
            std::fill_n(row + d_coherency.grid.padded_bins(), bins, 0.0F);
        }
        pair_cache pairs(d_coherency, Eigen::ArrayXf::Ones(bins));
        std::size_t count = 0;
        for (const std::vector<int>& inputs : d_trees) {
            if (inputs.size() >= 3) {
                count += grow_latent_tree(pairs, d_mi, inputs).tree.hidden_nodes().size();
            }
        }
        return count;
    }

    //! The clearest misfit of each tree that holds one of \p behind_hidden.
    std::vector<misfit_rate> misfits(const std::vector<int>& behind_hidden) const
    {
        std::vector<weighted_pair> candidates;
        for (const auto& [pair, coherence] : d_coherences) {
            candidates.push_back(
                { d_mi(pair.first, pair.second), pair.first, pair.second });
        }
        const forest tree =
            max_weight_forest(d_coherency.channels, std::move(candidates));
        std::map<int, misfit_rate> clearest;
        for (const int input : behind_hidden) {
            clearest[tree.root[input]] = {};
        }
        for (int via = 0; via < tree.nodes(); ++via) {
            const auto best = clearest.find(tree.root[via]);
            for (const int a : tree.neighbours[via]) {
                for (const int b : tree.neighbours[via]) {
                    if (a < b && best != clearest.end()) {
                        best->second = std::max(best->second, misfit(a, via, b));
                    }
                }
            }
        }
        std::vector<misfit_rate> found;
        found.reserve(clearest.size());
        for (const auto& [root, rate] : clearest) {
            found.push_back(rate);
        }
        return found;
    }

private:
    // In a tree the phases agree, so the sizes of the coherencies are enough.
    misfit_rate misfit(int a, int via, int b) const
    {
        const auto between = [&](int one, int other) -> Eigen::ArrayXd {
            return d_coherences.at(std::minmax(one, other)).cast<double>();
        };
        const Eigen::ArrayXd first = between(a, via);
        const Eigen::ArrayXd second = between(via, b);
        const Eigen::ArrayXd partial =
            (between(a, b).sqrt() - (first * second).sqrt()).square() /
            ((1 - first) * (1 - second)).max(std::numeric_limits<float>::epsilon());
        return { -(1 - partial).log().mean(), std::min(d_mi(a, via), d_mi(via, b)) };
    }

    std::map<node_pair, Eigen::ArrayXf> d_coherences;
    Eigen::ArrayXXd d_mi;
    coherency_matrix d_coherency;
    std::vector<std::vector<int>> d_trees;
};

} // namespace

double samples_for_hidden_nodes(const network_model& model,
                                int channels,
                                const frequency_grid& grid,
                                double delta)
{
    exact_quartets quartets(model, channels, grid);
    const std::size_t hidden = model.nodes() - channels;
    if (const std::size_t shown = quartets.hidden_nodes_shown(most_samples);
        shown != hidden) {
        refuse("no record shows more than {} of the {} hidden nodes: each needs three "
               "branches that reach channels, over links that add noise",
               shown,
               hidden);
    }
    const double even_odds = least_samples(fewest_samples, [&](double samples) {
        return quartets.hidden_nodes_shown(samples) == hidden;
    });
    const double margin = std::sqrt(2 * std::log(static_cast<double>(hidden) / delta));
    const double samples = even_odds * std::pow(1 + margin / typical_threshold, 2);

    std::vector<int> behind_hidden;
    for (const network_link& link : model.links()) {
        if (const auto [low, high] = std::minmax(link.source, link.target);
            low < channels && high >= channels) {
            behind_hidden.push_back(low);
        }
    }
    const std::vector<misfit_rate> misfits = quartets.misfits(behind_hidden);
    const auto is_sought = [&](double count) {
        const frequency_grid automatic{ likely_length(channels, count), grid.is_complex };
        double chance = 0;
        for (const misfit_rate& rate : misfits) {
            chance += normal_cdf(
                -std::min(rate.score(grid, count), rate.score(automatic, count)));
        }
        return chance <= delta;
    };
    if (!is_sought(most_samples)) {
        refuse(
            "no record shows the hidden nodes: a channel hears one so much better than "
            "the others do that it passes for that node");
    }
    return std::max(samples, least_samples(fewest_samples, is_sought));
}

} // namespace gr::chowliu

// SPDX-License-Identifier: GPL-3.0-or-later
#include "planning/hidden_plan.h"

#include "inference/spanning_forest.h"
#include "latent/tree_growth.h"
#include "planning/least_samples.h"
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

private:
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
    return even_odds * std::pow(1 + margin / typical_threshold, 2);
}

} // namespace gr::chowliu

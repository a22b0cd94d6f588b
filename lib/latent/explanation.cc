// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/explanation.h"

#include "latent/common_sources.h"
#include "latent/misfit.h"
#include "latent/tree_growth.h"
#include "latent/usable_bins.h"

#include <algorithm>

namespace gr::chowliu {
namespace {

//! Sources are counted on this many inputs, which can tell up to five in one bin.
constexpr std::size_t max_probed_inputs = 16;
//! The share of a link's coherence up to which its leakage can be corrected.
constexpr float max_leakage = 0.2F;
//! Segments times bins. With fewer, leakage is too noisy to be told from a hidden node.
constexpr float fewest_cells = 300;

bool contains(const std::vector<int>& inputs, int input)
{
    return std::find(inputs.begin(), inputs.end(), input) != inputs.end();
}

//! The inputs of each tree that holds one of \p suspects and could hide a node.
std::vector<std::vector<int>> suspect_trees(const latent_tree& forest,
                                            const std::vector<int>& suspects)
{
    std::vector<std::vector<int>> trees;
    for (const int suspect : suspects) {
        if (std::none_of(trees.begin(), trees.end(), [&](const auto& inputs) {
                return contains(inputs, suspect);
            })) {
            trees.push_back(forest.inputs_behind(suspect, suspect));
        }
    }
    return trees;
}

//! Adds inputs from all over the tree to \p chosen, each with a neighbour: a link of
//! their own between two inputs is what common sources cannot mimic.
std::vector<int> probed_inputs(const latent_tree& forest,
                               const std::vector<int>& inputs,
                               std::vector<int> chosen)
{
    if (inputs.size() <= max_probed_inputs) {
        return inputs;
    }
    const auto add = [&](int input) {
        if (chosen.size() < max_probed_inputs && !contains(chosen, input)) {
            chosen.push_back(input);
        }
    };
    for (std::size_t i = 0; i < max_probed_inputs; ++i) {
        const int input = inputs[i * inputs.size() / max_probed_inputs];
        add(input);
        add(forest.neighbours(input).front());
    }
    return chosen;
}

//! Segments that are too short for a link hide how much they lose of it.
bool is_blurred(pair_cache& pairs,
                const latent_tree& forest,
                const std::vector<int>& inputs)
{
    return std::any_of(inputs.begin(), inputs.end(), [&](int input) {
        const pair_evidence& link = pairs(input, forest.neighbours(input).front());
        return (pairs.usable() * (link.leakage - max_leakage * link.coherence)).sum() >
               pairs.usable().sum() /
                   pairs.segments({ input, forest.neighbours(input).front() });
    });
}

struct tested_tree : grown_tree {
    std::vector<int> misfit;     //!< inputs that it does not fit
    bool is_hidden_star = false; //!< it fits, and all inputs hang off one hidden node
};

tested_tree
fit_tree(pair_cache& pairs, const Eigen::ArrayXXd& mi, const std::vector<int>& inputs)
{
    tested_tree found{ grow_latent_tree(pairs, mi, inputs), {} };
    found.misfit = find_misfit(pairs, mi, inputs, found.tree);
    const std::vector<int> hidden = found.tree.hidden_nodes();
    found.is_hidden_star = found.misfit.empty() && hidden.size() == 1 &&
                           found.tree.neighbours(hidden[0]).size() == inputs.size();
    return found;
}

common_sources count_sources(pair_cache& pairs,
                             const Eigen::ArrayXXd& mi,
                             const latent_tree& forest,
                             const std::vector<int>& inputs,
                             const tested_tree& found)
{
    // A star is still in question, since transmitters that share no bin fit one.
    if (found.misfit.empty() && !found.is_hidden_star) {
        return {};
    }
    const std::vector<int> probed = probed_inputs(forest, inputs, found.misfit);
    common_sources sources = find_common_sources(pairs, probed, found.is_hidden_star);
    if (sources.count > 1 && sources.untested_bins.size() > 0) {
        pair_cache alone(pairs.coherency(), sources.untested_bins);
        if (!fit_tree(alone, mi, probed).is_hidden_star) {
            return {};
        }
    }
    return sources;
}

void add_to_flag(flag& raised, const std::vector<int>& inputs, std::size_t count)
{
    raised.channels.insert(raised.channels.end(), inputs.begin(), inputs.end());
    std::sort(raised.channels.begin(), raised.channels.end());
    raised.values.resize(1);
    raised.values[0] += static_cast<double>(count);
}

void report_sources(const common_sources& sources,
                    const std::vector<int>& inputs,
                    topology& result)
{
    add_to_flag(result.flags[flag_code::common_sources], inputs, sources.count);
    const double rate = result.sample_rate > 0 ? result.sample_rate : 1;
    for (const auto& [low, high] : sources.bands) {
        result.source_bands.emplace_back(low * rate, high * rate);
    }
    std::sort(result.source_bands.begin(), result.source_bands.end());
}

//! Numbers the hidden nodes on from those of earlier trees.
void report_hidden(const latent_tree& tree,
                   const std::vector<int>& inputs,
                   int channels,
                   topology& result)
{
    flag& raised = result.flags[flag_code::hidden_nodes];
    const int first =
        channels + (raised.values.empty() ? 0 : static_cast<int>(raised.values[0]));
    const std::vector<int> hidden = tree.hidden_nodes();
    const auto number = [&](int node) {
        const auto place = std::lower_bound(hidden.begin(), hidden.end(), node);
        return tree.is_hidden(node) ? first + static_cast<int>(place - hidden.begin())
                                    : node;
    };
    for (const auto& [a, b] : tree.edges()) {
        result.latent.emplace_back(number(a), number(b));
    }
    add_to_flag(raised, inputs, hidden.size());
}

//! The trees that need no hidden node belong to the latent forest as they are.
void complete_forest(double doubt, topology& result)
{
    const std::vector<int>& explained = result.flags[flag_code::hidden_nodes].channels;
    for (const edge& link : result.edges) {
        if (!std::binary_search(explained.begin(), explained.end(), link.a)) {
            result.latent.emplace_back(link.a, link.b);
            doubt += 1 - link.confidence;
        }
    }
    std::sort(result.latent.begin(), result.latent.end());
    result.latent_confidence = std::max(0.0, 1 - doubt);
}

} // namespace

void explain_misfit(const coherency_matrix& coherency,
                    const Eigen::ArrayXXd& mi,
                    const std::vector<int>& suspects,
                    topology& result)
{
    latent_tree forest(coherency.channels);
    for (const edge& link : result.edges) {
        forest.connect(link.a, link.b);
    }
    double doubt = 0;
    for (const std::vector<int>& inputs : suspect_trees(forest, suspects)) {
        if (inputs.size() < 3) {
            continue;
        }
        pair_cache pairs(coherency, usable_bins(coherency, inputs));
        const float cells =
            pairs.usable().sum() * pairs.segments({ inputs[0], inputs[1] });
        if (cells < fewest_cells || is_blurred(pairs, forest, inputs)) {
            doubt += 1;
            continue;
        }
        const tested_tree found = fit_tree(pairs, mi, inputs);
        const common_sources sources = count_sources(pairs, mi, forest, inputs, found);

        if (sources.count > 1) {
            report_sources(sources, inputs, result);
            doubt += 1;
        } else if (!found.misfit.empty()) {
            doubt += 1;
        } else if (!found.tree.hidden_nodes().empty()) {
            report_hidden(found.tree, inputs, coherency.channels, result);
            doubt += found.doubt;
        }
    }
    if (!result.latent.empty()) {
        complete_forest(doubt, result);
    }
}

} // namespace gr::chowliu

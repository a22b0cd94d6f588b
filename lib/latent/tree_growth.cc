// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/tree_growth.h"

#include "latent/quartet.h"

#include <boost/math/constants/constants.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::chowliu {
namespace {

/*
 * The odds that an edge exists. Beforehand, one of \p candidates such edges is thought to
 * exist one time in five, with a loss anywhere up to that of the links around it.
 */
double edge_odds(const separation& evidence, std::size_t candidates)
{
    constexpr double prior_odds = 0.25;
    constexpr double decisive_score = 20; // keeps the exponential finite
    const double z = std::clamp(evidence.score, -decisive_score, decisive_score);
    const double width = evidence.resolution * boost::math::double_constants::root_two_pi;
    const double bayes_factor =
        width * std::exp(z * z / 2) * std::erfc(-z / std::sqrt(2.0)) / 2;
    return prior_odds / static_cast<double>(candidates) * bayes_factor /
           std::max(1.0, width / 2);
}

//! One side of a node, and the input that stands for it.
struct branch {
    int neighbour;
    int input;
};

/*
 * Every input starts as a leaf, and is inserted where quartets place it. Inputs that
 * others pass through end up at no distance from a hidden node, and then replace it.
 */
class tree_builder
{
public:
    tree_builder(pair_cache& pairs, const Eigen::ArrayXXd& mi, std::size_t inputs)
        : d_pairs(pairs),
          d_mi(mi),
          d_result{ latent_tree(pairs.coherency().channels) },
          // Chance passes this in none of the about inputs^2 tests, 999 times in 1000.
          d_threshold(
              std::sqrt(2 * std::log(100.0 * static_cast<double>(inputs * inputs))))
    {
    }

    grown_tree build(const std::vector<int>& inputs) &&
    {
        const std::vector<node_pair> order = nearest_first(inputs);
        const int centre = tree().add_hidden();
        for (std::size_t i = 0; i < order.size(); ++i) {
            const auto [input, nearest] = order[i];
            tree().connect(input, i < 3 ? centre : place_of(input, nearest));
            d_pairs.trim();
        }
        // All are judged before any is replaced, while every input is still a leaf.
        std::vector<node_pair> replaced;
        for (const int node : tree().hidden_nodes()) {
            if (const int input = input_at(node); input != none) {
                replaced.emplace_back(node, input);
            }
            d_pairs.trim();
        }
        for (const auto& [node, input] : replaced) {
            tree().contract(node, input);
        }
        return std::move(d_result);
    }

private:
    static constexpr int none = -1;

    latent_tree& tree() { return d_result.tree; }

    //! Prim's order, as (input, nearest earlier input). It keeps the quartets short.
    std::vector<node_pair> nearest_first(const std::vector<int>& inputs) const
    {
        std::vector<node_pair> order;
        const auto total_mi = [&](int input) { return d_mi.col(input).sum(); };
        const int hub =
            *std::max_element(inputs.begin(), inputs.end(), [&](int a, int b) {
                return total_mi(a) < total_mi(b);
            });
        order.emplace_back(hub, hub);
        for (const int input : inputs) {
            if (input != hub) {
                order.emplace_back(input, hub);
            }
        }
        for (auto next = order.begin() + 1; next != order.end(); ++next) {
            std::iter_swap(next, std::max_element(next, order.end(), [&](auto a, auto b) {
                               return d_mi(a.first, a.second) < d_mi(b.first, b.second);
                           }));
            for (auto later = next + 1; later != order.end(); ++later) {
                if (d_mi(later->first, next->first) > d_mi(later->first, later->second)) {
                    later->second = next->first;
                }
            }
        }
        return order;
    }

    //! The branches of \p node but for \p input itself, those nearest to it first.
    std::vector<branch> branches_near(int node, int input)
    {
        const auto nearer = [&](int a, int b) { return d_mi(a, input) > d_mi(b, input); };
        std::vector<branch> branches;
        for (const int neighbour : tree().neighbours(node)) {
            if (neighbour != input) {
                const std::vector<int> behind = tree().inputs_behind(node, neighbour);
                branches.push_back(
                    { neighbour,
                      *std::min_element(behind.begin(), behind.end(), nearer) });
            }
        }
        std::partial_sort(
            branches.begin(),
            branches.begin() + std::min<std::ptrdiff_t>(3, branches.size()),
            branches.end(),
            [&](const branch& a, const branch& b) { return nearer(a.input, b.input); });
        return branches;
    }

    //! Decides whether an edge exists, and notes the doubt that remains.
    bool accept(const separation& evidence, std::size_t candidates)
    {
        const bool exists = evidence.score > d_threshold;
        const double odds = edge_odds(evidence, candidates);
        d_result.doubt += (exists ? 1 : odds) / (1 + odds);
        return exists;
    }

    //! The neighbour of \p node in whose direction \p input lies, or none.
    int direction_of(int input, int node)
    {
        const std::vector<branch> branches = branches_near(node, input);
        std::vector<separation> evidence;
        for (std::size_t i = 0; i < branches.size(); ++i) {
            evidence.push_back(measure_separation(d_pairs,
                                                  input,
                                                  branches[i].input,
                                                  branches[i == 0 ? 1 : 0].input,
                                                  branches[i <= 1 ? 2 : 1].input));
        }
        const auto best =
            std::max_element(evidence.begin(), evidence.end(), [](auto a, auto b) {
                return a.score < b.score;
            });
        if (best->score > d_threshold) {
            accept(*best, branches.size());
            return branches[best - evidence.begin()].neighbour;
        }
        for (const separation& absent : evidence) {
            accept(absent, branches.size() * (branches.size() + 1) / 2);
        }
        return none;
    }

    //! The hidden node, old or new, at which \p input joins the tree.
    int place_of(int input, int nearest)
    {
        int previous = none;
        int node = tree().neighbours(nearest).front();
        while (true) {
            const int next = direction_of(input, node);
            if (next == none) {
                return node;
            }
            if (next == previous || !tree().is_hidden(next)) {
                return tree().split(node, next);
            }
            previous = std::exchange(node, next);
        }
    }

    //! The input that is at no distance from the hidden \p node, or none.
    int input_at(int node)
    {
        // Such an input is nearer to all the others than any other leaf of the node is.
        const std::vector<int>& around = tree().neighbours(node);
        int closest = none;
        separation least;
        for (const int leaf : around) {
            if (tree().is_hidden(leaf)) {
                continue;
            }
            const std::vector<branch> others = branches_near(node, leaf);
            const separation evidence =
                measure_separation(d_pairs, others[0].input, others[1].input, leaf, leaf);
            if (closest == none || evidence.score < least.score) {
                closest = leaf;
                least = evidence;
            }
        }
        return closest == none || accept(least, 1) ? none : closest;
    }

    pair_cache& d_pairs;
    const Eigen::ArrayXXd& d_mi;
    grown_tree d_result;
    double d_threshold;
};

} // namespace

grown_tree grow_latent_tree(pair_cache& pairs,
                            const Eigen::ArrayXXd& mi,
                            const std::vector<int>& inputs)
{
    return tree_builder(pairs, mi, inputs.size()).build(inputs);
}

} // namespace gr::chowliu

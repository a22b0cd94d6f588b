// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/settings.h>

#include <boost/pending/disjoint_sets.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace gr::chowliu {

//! Which nodes have been joined so far.
class node_sets
{
public:
    explicit node_sets(int nodes) : d_sets(nodes) {}

    bool together(int a, int b) { return d_sets.find_set(a) == d_sets.find_set(b); }
    //! Says whether they were apart.
    bool join(int a, int b)
    {
        const bool apart = !together(a, b);
        d_sets.union_set(a, b);
        return apart;
    }

private:
    boost::disjoint_sets_with_storage<> d_sets;
};

//! Trees over numbered nodes, each hung from its lowest node.
struct forest {
    std::vector<node_pair> edges; //!< a < b, in order
    std::vector<std::vector<int>> neighbours;
    std::vector<int> parent; //!< -1 for a root
    std::vector<int> root;
    std::vector<int> depth;
    std::vector<int> order; //!< parents before their children

    forest() = default;
    forest(int nodes, std::vector<node_pair> links);

    int nodes() const { return static_cast<int>(parent.size()); }
    bool spans() const { return edges.size() + 1 == parent.size(); }
    bool connected(int a, int b) const { return root[a] == root[b]; }
    bool adjacent(int a, int b) const { return parent[a] == b || parent[b] == a; }
    //! The node after \p from on the path to \p to, in the same tree.
    int next_step(int from, int to) const;

    //! Calls visit(node, the node before it) for the rest of the tree, outwards.
    template <class Visit>
    void walk_from(int start, Visit visit) const
    {
        std::vector<node_pair> pending{ { start, -1 } };
        while (!pending.empty()) {
            const auto [node, previous] = pending.back();
            pending.pop_back();
            for (const int next : neighbours[node]) {
                if (next != previous) {
                    visit(next, node);
                    pending.emplace_back(next, node);
                }
            }
        }
    }

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(edges, neighbours, parent, root, depth, order);
    }
};

struct weighted_pair {
    double weight = 0;
    int a = 0;
    int b = 0;

    //! Ties go to the lower pair.
    bool operator<(const weighted_pair& other) const
    {
        return std::tie(weight, other.a, other.b) < std::tie(other.weight, a, b);
    }
};

//! Gives a candidate's true weight, or nothing if it may not be an edge.
using weight_refiner = std::function<std::optional<double>(int a, int b)>;

/*!
 * Step 5: the max-weight spanning forest, by Kruskal's rule. With \p refine, the weights
 * given are only upper bounds, and a pair's costly true weight is asked for just when the
 * pair could be the next edge.
 */
forest max_weight_forest(int nodes,
                         std::vector<weighted_pair> candidates,
                         const weight_refiner& refine = {},
                         const std::vector<node_pair>& required = {});

} // namespace gr::chowliu

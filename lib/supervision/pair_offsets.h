// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/alignment.h"
#include "inference/spanning_forest.h"

#include <map>

namespace gr::chowliu {

//! How b stands to a, for some pairs (a, b) that close no loop.
using pair_offsets = std::map<node_pair, track>;

//! The change to each input that removes all the offsets. Each tree's root stays put.
inline alignment spread(const forest& tree, const pair_offsets& offsets)
{
    alignment changes(tree.nodes());
    for (const int node : tree.order) {
        const int parent = tree.parent[node];
        if (parent < 0) {
            continue;
        }
        changes[node] = changes[parent];
        if (const auto down = offsets.find({ parent, node }); down != offsets.end()) {
            changes[node] = changes[node] + down->second;
        } else if (const auto up = offsets.find({ node, parent }); up != offsets.end()) {
            changes[node] = changes[node] + -up->second;
        }
    }
    return changes;
}

inline alignment spread(int channels, const pair_offsets& offsets)
{
    std::vector<node_pair> edges;
    for (const auto& [pair, offset] : offsets) {
        edges.push_back(pair);
    }
    return spread(forest(channels, std::move(edges)), offsets);
}

} // namespace gr::chowliu

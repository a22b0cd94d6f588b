// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/spanning_forest.h"

#include <algorithm>
#include <queue>

namespace gr::chowliu {

forest::forest(int nodes, std::vector<node_pair> links)
    : edges(std::move(links)),
      neighbours(nodes),
      parent(nodes, -1),
      root(nodes, -1),
      depth(nodes)
{
    for (auto& [a, b] : edges) {
        if (a > b) {
            std::swap(a, b);
        }
    }
    std::sort(edges.begin(), edges.end());
    for (const auto& [a, b] : edges) {
        neighbours[a].push_back(b);
        neighbours[b].push_back(a);
    }
    for (int start = 0; start < nodes; ++start) {
        if (root[start] >= 0) {
            continue;
        }
        root[start] = start;
        order.push_back(start);
        walk_from(start, [&](int node, int previous) {
            parent[node] = previous;
            root[node] = start;
            depth[node] = depth[previous] + 1;
            order.push_back(node);
        });
    }
}

int forest::next_step(int from, int to) const
{
    while (depth[to] > depth[from] + 1) {
        to = parent[to];
    }
    return parent[to] == from ? to : parent[from];
}

forest max_weight_forest(int nodes,
                         std::vector<weighted_pair> candidates,
                         const weight_refiner& refine,
                         const std::vector<node_pair>& required)
{
    node_sets joined(nodes);
    std::vector<node_pair> edges;
    for (const auto& [a, b] : required) {
        if (joined.join(a, b)) {
            edges.emplace_back(a, b);
        }
    }
    std::priority_queue<weighted_pair> bounded({}, std::move(candidates));
    std::priority_queue<weighted_pair> exact;
    while (static_cast<int>(edges.size()) + 1 < nodes &&
           !(bounded.empty() && exact.empty())) {
        const bool is_exact =
            bounded.empty() || (!exact.empty() && bounded.top() < exact.top());
        auto& queue = is_exact ? exact : bounded;
        const weighted_pair best = queue.top();
        queue.pop();
        if (joined.together(best.a, best.b)) {
            continue;
        }
        if (is_exact || !refine) {
            joined.join(best.a, best.b);
            edges.emplace_back(best.a, best.b);
        } else if (const std::optional<double> weight = refine(best.a, best.b)) {
            exact.push({ *weight, best.a, best.b });
        }
    }
    return { nodes, std::move(edges) };
}

} // namespace gr::chowliu

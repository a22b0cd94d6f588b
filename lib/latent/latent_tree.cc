// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/latent_tree.h"

#include <algorithm>

namespace gr::chowliu {

std::vector<int> latent_tree::hidden_nodes() const
{
    std::vector<int> nodes;
    for (int node = d_channels; node < static_cast<int>(d_neighbours.size()); ++node) {
        if (!d_neighbours[node].empty()) {
            nodes.push_back(node);
        }
    }
    return nodes;
}

std::vector<node_pair> latent_tree::edges() const
{
    std::vector<node_pair> pairs;
    for (int node = 0; node < static_cast<int>(d_neighbours.size()); ++node) {
        for (const int neighbour : d_neighbours[node]) {
            if (node < neighbour) {
                pairs.emplace_back(node, neighbour);
            }
        }
    }
    return pairs;
}

std::vector<node_pair> latent_tree::walk(int start, int barred) const
{
    std::vector<node_pair> steps{ { start, barred } };
    for (std::size_t next = 0; next < steps.size(); ++next) {
        const auto [node, previous] = steps[next];
        for (const int neighbour : d_neighbours[node]) {
            if (neighbour != previous) {
                steps.emplace_back(neighbour, node);
            }
        }
    }
    return steps;
}

std::vector<int> latent_tree::hops_from(int start) const
{
    std::vector<int> hops(d_neighbours.size());
    for (const auto& [node, previous] : walk(start, start)) {
        hops[node] = node == start ? 0 : hops[previous] + 1;
    }
    return hops;
}

std::vector<int> latent_tree::inputs_behind(int node, int branch) const
{
    std::vector<int> inputs;
    for (const node_pair& step : walk(branch, node)) {
        if (!is_hidden(step.first)) {
            inputs.push_back(step.first);
        }
    }
    return inputs;
}

int latent_tree::add_hidden()
{
    d_neighbours.emplace_back();
    return static_cast<int>(d_neighbours.size()) - 1;
}

void latent_tree::connect(int a, int b)
{
    d_neighbours[a].push_back(b);
    d_neighbours[b].push_back(a);
}

void latent_tree::disconnect(int a, int b)
{
    d_neighbours[a].erase(std::find(d_neighbours[a].begin(), d_neighbours[a].end(), b));
    d_neighbours[b].erase(std::find(d_neighbours[b].begin(), d_neighbours[b].end(), a));
}

int latent_tree::split(int a, int b)
{
    const int middle = add_hidden();
    disconnect(a, b);
    connect(a, middle);
    connect(middle, b);
    return middle;
}

void latent_tree::contract(int hidden, int heir)
{
    disconnect(hidden, heir);
    while (!d_neighbours[hidden].empty()) {
        const int neighbour = d_neighbours[hidden].back();
        disconnect(hidden, neighbour);
        connect(heir, neighbour);
    }
}

} // namespace gr::chowliu

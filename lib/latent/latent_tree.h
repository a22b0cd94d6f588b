// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/settings.h>

#include <vector>

namespace gr::chowliu {

//! A tree over some of the inputs, and over hidden nodes numbered from channels.
class latent_tree
{
public:
    explicit latent_tree(int channels) : d_channels(channels), d_neighbours(channels) {}

    bool is_hidden(int node) const { return node >= d_channels; }
    const std::vector<int>& neighbours(int node) const { return d_neighbours[node]; }
    std::vector<int> hidden_nodes() const;
    //! As (a, b) with a < b.
    std::vector<node_pair> edges() const;

    //! The number of edges from \p start to every node.
    std::vector<int> hops_from(int start) const;
    //! The inputs that \p node reaches through its neighbour \p branch, nearest first.
    std::vector<int> inputs_behind(int node, int branch) const;

    int add_hidden();
    void connect(int a, int b);
    //! Puts a new hidden node on the edge between a and b.
    int split(int a, int b);
    //! Removes the node \p hidden, and gives its other edges to its neighbour \p heir.
    void contract(int hidden, int heir);

private:
    void disconnect(int a, int b);
    //! Breadth first from \p start and away from \p barred, as (node, previous node).
    std::vector<node_pair> walk(int start, int barred) const;

    int d_channels;
    std::vector<std::vector<int>> d_neighbours;
};

} // namespace gr::chowliu

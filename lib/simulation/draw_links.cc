// SPDX-License-Identifier: GPL-3.0-or-later
#include "simulation/draw_links.h"

#include "support/refuse.h"

// Boost's distributions, unlike the standard's, draw the same numbers on every platform.
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <boost/random/uniform_real_distribution.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::chowliu {
namespace {

using filter = std::vector<std::complex<double>>;

template <class T>
void require_range(const char* name, T value, T low, T high)
{
    if (!(value >= low && value <= high)) {
        refuse("{} is {}; it must be from {} to {}", name, value, low, high);
    }
}

template <class T>
T below(T limit, std::mt19937_64& engine)
{
    return boost::random::uniform_int_distribution<T>(0, limit - 1)(engine);
}

std::vector<int> shuffled_range(int count, std::mt19937_64& engine)
{
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (int i = 1; i < count; ++i) {
        std::swap(order[i], order[below(i + 1, engine)]);
    }
    return order;
}

//! Each channel hangs off an earlier one of its tree; the trees are equally large.
std::vector<node_pair> random_forest(int channels, int trees, std::mt19937_64& engine)
{
    const std::vector<int> name = shuffled_range(channels, engine);
    std::vector<node_pair> edges;
    for (int i = trees; i < channels; ++i) {
        edges.emplace_back(name[i % trees + trees * below(i / trees, engine)], name[i]);
    }
    return edges;
}

//! Hidden nodes form a binary tree whose leaves are the channels. Each gets at least
//! three neighbours, as one with fewer leaves no trace in the data.
std::vector<node_pair> random_splitters(int channels, int hidden, std::mt19937_64& engine)
{
    constexpr int min_neighbours = 3;
    std::vector<node_pair> edges;
    std::vector<int> neighbours(hidden);
    for (int i = 1; i < hidden; ++i) {
        edges.emplace_back(channels + (i - 1) / 2, channels + i);
        ++neighbours[(i - 1) / 2];
        ++neighbours[i];
    }
    for (const int channel : shuffled_range(channels, engine)) {
        const auto poorest = std::min_element(neighbours.begin(), neighbours.end());
        const int source = *poorest < min_neighbours
                               ? static_cast<int>(poorest - neighbours.begin())
                               : below(hidden, engine);
        edges.emplace_back(channels + source, channel);
        ++neighbours[source];
    }
    return edges;
}

std::vector<node_pair>
random_edges(int channels, const network_settings& settings, std::mt19937_64& engine)
{
    if (settings.hidden == 0) {
        return random_forest(channels, settings.trees, engine);
    }
    if (settings.trees != 1) {
        refuse("several trees with hidden nodes need given edges");
    }
    if (settings.hidden + 2 > channels) {
        refuse("hidden is {}; with random edges it can be at most channels - 2 = {}",
               settings.hidden,
               channels - 2);
    }
    return random_splitters(channels, settings.hidden, engine);
}

void check_edges(const std::vector<node_pair>& edges, int nodes)
{
    std::vector<bool> fed(nodes);
    for (const auto& [source, target] : edges) {
        require_range("an edge's source", source, 0, nodes - 1);
        require_range("an edge's target", target, 0, nodes - 1);
        if (source == target) {
            refuse("an edge joins node {} to itself", source);
        }
        if (fed[target]) {
            refuse("node {} has two sources; edges are (source, target) and must form a "
                   "forest",
                   target);
        }
        fed[target] = true;
    }
}

//! A multipath channel, whose echoes fade over its length.
filter random_filter(int length, sample_kind kind, std::mt19937_64& engine)
{
    boost::random::normal_distribution<double> normal;
    filter taps(length);
    for (int i = 0; i < length; ++i) {
        taps[i].real(normal(engine));
        taps[i].imag(kind == sample_kind::complex ? normal(engine) : 0);
        taps[i] *= std::exp(-2.0 * i / length);
    }
    return taps;
}

void check_filter(const filter& taps, sample_kind kind)
{
    require_range<std::size_t>("a filter's length", taps.size(), 1, max_link_taps);
    for (const std::complex<double> tap : taps) {
        if (!std::isfinite(std::abs(tap))) {
            refuse("a filter has a tap that is not finite");
        }
        if (kind == sample_kind::real && tap.imag() != 0) {
            refuse("a filter has a complex tap, but the network is real");
        }
    }
    if (taps == filter(taps.size())) {
        refuse("a filter's taps are all zero; leave its edge out instead");
    }
}

template <class T>
const T& for_link(const char* name,
                  const std::vector<T>& values,
                  std::size_t link,
                  std::size_t links)
{
    if (values.size() != 1 && values.size() != links) {
        refuse("{} has {} values; it needs one, or one for each of the {} edges",
               name,
               values.size(),
               links);
    }
    return values[values.size() == 1 ? 0 : link];
}

} // namespace

std::vector<network_link> draw_links(int channels,
                                     sample_kind kind,
                                     const network_settings& settings,
                                     std::mt19937_64& engine)
{
    require_range("channels", channels, 2, max_channels);
    require_range("hidden", settings.hidden, 0, max_channels);
    require_range("trees", settings.trees, 1, channels);
    require_range("taps", settings.taps, 1, max_link_taps);
    require_range("snr_spread_db", settings.snr_spread_db, 0.0, max_link_snr_db);
    require_range<std::int64_t>("delay_spread", settings.delay_spread, 0, max_delay);

    const std::vector<node_pair> edges =
        settings.edges ? *settings.edges : random_edges(channels, settings, engine);
    check_edges(edges, channels + settings.hidden);

    boost::random::uniform_real_distribution<double> either_way(-1, 1);
    std::vector<network_link> links(edges.size());
    for (std::size_t i = 0; i < links.size(); ++i) {
        network_link& link = links[i];
        std::tie(link.source, link.target) = edges[i];

        link.taps = settings.filters.empty()
                        ? random_filter(settings.taps, kind, engine)
                        : for_link("filters", settings.filters, i, links.size());
        check_filter(link.taps, kind);

        link.snr_db = for_link("snr_db", settings.snr_db, i, links.size());
        require_range("snr_db", link.snr_db, -max_link_snr_db, max_link_snr_db);
        link.snr_db += settings.snr_spread_db * either_way(engine);

        link.delay = for_link("delays", settings.delays, i, links.size());
        require_range<std::int64_t>("a delay", link.delay, 0, max_delay);
        link.delay += below(settings.delay_spread + 1, engine);
    }

    const std::int64_t total_delay = std::accumulate(
        links.begin(), links.end(), std::int64_t{}, [](auto sum, const auto& link) {
            return sum + link.delay;
        });
    require_range<std::int64_t>("the sum of all delays", total_delay, 0, max_total_delay);
    return links;
}

} // namespace gr::chowliu

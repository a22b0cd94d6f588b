// SPDX-License-Identifier: GPL-3.0-or-later
#include "report/consistency.h"

#include "inference/spanning_forest.h"
#include "spectra/frequency_grid.h"

#include <spdlog/fmt/fmt.h>

#include <stdexcept>

namespace gr::chowliu {

namespace {

void check_range(const char* what, int value, int lowest, int highest)
{
    if (value < lowest || value > highest) {
        throw std::invalid_argument(
            fmt::format("{} is {}; it must be {} to {}", what, value, lowest, highest));
    }
}

void check_size(const char* what, std::size_t size, std::size_t wanted)
{
    if (size != wanted) {
        throw std::invalid_argument(
            fmt::format("{} has {} values; it must have {}", what, size, wanted));
    }
}

void check_spectra(const pair_spectra& spectra)
{
    check_range(
        "segment_length", spectra.segment_length, min_segment_length, max_segment_length);
    const int bins = frequency_grid{ spectra.segment_length, spectra.is_complex }.bins();
    check_size("power_a", spectra.power_a.size(), bins);
    check_size("power_b", spectra.power_b.size(), bins);
    check_size("coherency", spectra.coherency.size(), bins);
}

void check_edge(const edge& link, int last)
{
    check_range("an edge's a", link.a, 0, last - 1);
    check_range("an edge's b", link.b, link.a + 1, last);
    if (link.source && *link.source != link.a && *link.source != link.b) {
        throw std::invalid_argument("an edge's source is neither of its ends");
    }
    if (link.rival) {
        for (const int input : { link.rival->a, link.rival->b, link.rival->given }) {
            check_range("a rival's input", input, 0, last);
        }
    }
    if (link.spectra) {
        check_spectra(*link.spectra);
    }
}

void check_forest(const char* what, const std::vector<node_pair>& links, int nodes)
{
    node_sets trees(nodes);
    for (const auto& [a, b] : links) {
        if (!trees.join(a, b)) {
            throw std::invalid_argument(fmt::format("{} holds a loop", what));
        }
    }
}

} // namespace

void check_consistency(const topology& result)
{
    check_range("channels", result.channels, 2, max_channels);
    const auto channels = static_cast<std::size_t>(result.channels);
    const int last = result.channels - 1;

    check_size("labels", result.labels.size(), channels);
    if (!result.mi.empty()) {
        check_size("mi", result.mi.size(), channels * channels);
    }
    std::vector<node_pair> links;
    for (const edge& link : result.edges) {
        check_edge(link, last);
        links.emplace_back(link.a, link.b);
    }
    check_forest("edges", links, result.channels);
    for (const auto& [a, b] : result.latent) {
        for (const int node : { a, b }) {
            // A forest never needs as many hidden nodes as it has inputs.
            check_range("a node of latent", node, 0, 2 * result.channels - 1);
        }
    }
    check_forest("latent", result.latent, 2 * result.channels);
    for (const auto& [code, raised] : result.flags) {
        for (const int input : raised.channels) {
            check_range("a flag's channel", input, 0, last);
        }
    }
}

} // namespace gr::chowliu

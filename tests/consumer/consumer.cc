// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/estimator.h>
#include <gnuradio/chowliu/network.h>
#include <gnuradio/chowliu/report.h>
#include <gnuradio/chowliu/topology_sink.h>
#include <gnuradio/chowliu/tree_source.h>
#include <gnuradio/top_block.h>

#include <iostream>

namespace chowliu = gr::chowliu;

// Prints the tree of one network twice: from the estimator, and from a flowgraph.
int main()
{
    constexpr int channels = 3;
    constexpr long samples = 8192;
    chowliu::network_settings model;
    model.edges = { { 2, 0 }, { 2, 1 } };

    std::vector<float> rows(channels * samples);
    const std::vector<float*> outputs{ &rows[0], &rows[samples], &rows[2 * samples] };
    chowliu::network(channels, chowliu::sample_kind::real, model)
        .generate(outputs.data(), samples);
    chowliu::estimator estimator(channels, chowliu::sample_kind::real);
    estimator.push(rows.data(), samples);
    std::cout << chowliu::to_json(estimator.result()) << '\n';

    const auto graph = gr::make_top_block("consumer");
    const auto sink = chowliu::topology_sink_c::make(channels, 1, true);
    graph->connect(
        chowliu::tree_source_c::make(channels, 1, true, samples, model), 0, sink, 0);
    graph->run();
    std::cout << chowliu::to_json(sink->result()) << '\n';
}

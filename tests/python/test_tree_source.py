# SPDX-License-Identifier: GPL-3.0-or-later
"""The source sends the simulator's samples, and can be rewired while it runs."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, chowliu, gr
from gnuradio.chowliu import demo

from flowgraphs import Inbox, pairs, post, true_pairs

CHAIN = [(0, 1), (1, 2), (2, 3)]
STAR = [(3, 0), (3, 1), (3, 2)]
REWIRE = pmt.intern("rewire")


def record(source, kind, ports, width):
    graph = gr.top_block()
    keepers = [getattr(blocks, f"vector_sink_{kind}")(width) for _ in range(ports)]
    for port, keeper in enumerate(keepers):
        graph.connect((source, port), keeper)
    graph.run()
    return keepers


@pytest.mark.parametrize("kind, dtype", [("c", "complex64"), ("f", "float32")])
@pytest.mark.parametrize("vlen, interleaved", [(1, False), (50, False), (1, True)])
def test_it_sends_what_the_network_generates(kind, dtype, vlen, interleaved):
    settings = dict(seed=5, hidden=1, delay_spread=30)
    network = chowliu.Network(3, dtype, **settings)
    source = getattr(chowliu, f"tree_source_{kind}")(3, vlen, interleaved, 20_050, **settings)
    keepers = record(source, kind, *((1, 3) if interleaved else (3, vlen)))
    x = np.array([keeper.data() for keeper in keepers], dtype)
    assert np.array_equal(x.reshape(-1, 3).T if interleaved else x, network.generate(20_050))
    assert source.edges() == network.edges and np.array_equal(source.mi(), network.mi)
    assert [link.mi for link in source.links()] == [link.mi for link in network.links]


def after(message):
    """The edges and tags of a chain that got a message."""
    source = chowliu.tree_source_c(4, interleaved=True, samples=100, edges=CHAIN)
    post(source, message)
    (keeper,) = record(source, "c", 1, 4)
    return source.edges(), keeper.tags()


@pytest.mark.parametrize(
    "message",
    [
        pmt.to_pmt({"rewire": STAR}),
        pmt.cons(REWIRE, pmt.to_pmt([list(edge) for edge in STAR])),
        pmt.cons(REWIRE, pmt.make_tuple(*(pmt.cons(*map(pmt.from_long, e)) for e in STAR))),
    ],
    ids=["dict", "lists", "pairs"],
)
def test_a_message_gives_new_edges_and_a_tag_marks_them(message):
    edges, (tag,) = after(message)
    assert sorted(edges) == STAR and str(tag.key) == "rewired"
    assert list(map(tuple, pmt.to_python(tag.value))) == edges


@pytest.mark.parametrize("message", [REWIRE, pmt.cons(REWIRE, pmt.from_long(1))], ids=str)
def test_a_bare_message_gives_other_edges(message):
    edges, _ = after(message)
    assert len(edges) == 3 and true_pairs(edges) != true_pairs(CHAIN)


@pytest.mark.parametrize("edges", [[(0, 1), (1, 0)], [(0, 9)], [(0, 1, 2)], [0, 1], [(0.5, 1)]])
def test_bad_edges_are_logged_and_ignored(edges, capfd):
    kept, tags = after(pmt.to_pmt({"rewire": edges}))
    assert kept == CHAIN and not tags
    assert "ignored a command" in "".join(capfd.readouterr())


def test_a_sink_follows_a_running_source():
    source = chowliu.tree_source_c(4, interleaved=True, edges=CHAIN)
    sink, inbox = chowliu.topology_sink_c(4, interleaved=True, report_every=16384), Inbox()
    graph = gr.top_block()
    graph.connect(source, blocks.throttle(4 * gr.sizeof_gr_complex, 1e6), sink)
    graph.msg_connect(sink, "topology", inbox, "in")
    graph.start()
    try:
        inbox.until(lambda report: report.samples > 100_000)
        assert pairs(sink.result()) == true_pairs(CHAIN)
        post(source, pmt.to_pmt({"rewire": STAR}))
        inbox.until(lambda report: "changed" in report.flags or report.samples > 10**7)
        assert pairs(inbox.next()) == true_pairs(STAR)
    finally:
        graph.stop()
        graph.wait()


def test_a_length_must_be_whole_items():
    with pytest.raises(ValueError, match="multiple of vlen"):
        chowliu.tree_source_f(3, vlen=7, samples=10)


def test_the_demo_tells_success_from_failure(capsys):
    assert demo.main([]) == 0
    assert "Found 7 of 7 true edges and 0 false" in capsys.readouterr().out
    assert demo.main(["--snr-db", "-60", "--samples", "2000"]) == 1
    assert "missed" in capsys.readouterr().out

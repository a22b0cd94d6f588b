# SPDX-License-Identifier: GPL-3.0-or-later
"""The sink gives the estimator's answers, at the right times, whatever the scheduler does."""

import threading

import numpy as np
import pmt
import pytest
from gnuradio import blocks, chowliu, gr

from flowgraphs import Inbox, Live, build, pairs, play, position, post, stored, true_pairs

STEP = 8192


@pytest.fixture
def network():
    return chowliu.Network(4, seed=1)


def rates(result):
    return [edge.mi for edge in result.edges]


@pytest.mark.parametrize("dtype", ["complex64", "float32"])
@pytest.mark.parametrize("shape", [{}, {"vlen": 1001}, {"interleaved": True}], ids=str)
@pytest.mark.parametrize("method", ["robust", "bartlett"])
def test_the_final_report_is_the_estimate(dtype, shape, method):
    network = chowliu.Network(5, dtype, seed=2)
    x = network.generate(31 * 1001)
    *early, last = play(x, method=method, detail="matrix", **shape)
    assert last.final and not any(report.final for report in early)
    assert pairs(last) == true_pairs(network.edges)
    wanted = chowliu.estimate(x, method=method, horizon=0)
    assert (last.first_sample, last.samples) == (wanted.first_sample, wanted.samples)
    np.testing.assert_allclose(last.mi, wanted.mi, rtol=1e-5)


def test_the_final_message_arrives_in_200_of_200_runs(network):
    x = network.generate(1200)[:2]
    for run in range(200):
        graph, sink, store = build(x[:, : 1000 + run], segment_length=16)
        graph.run()
        finals = [r for r in map(chowliu.decode, stored(store)) if r.final]
        assert len(finals) == 1, f"run {run}"
        assert rates(finals[0]) == rates(sink.result())


def test_the_shortest_input_ends_the_stream(network):
    x = network.generate(30_000)
    graph, sink = gr.top_block(), chowliu.topology_sink_c(3)
    graph.connect(blocks.vector_source_c(x[0].tolist(), True), (sink, 0))
    graph.connect(blocks.vector_source_c(x[1, :20_011].tolist()), (sink, 1))
    graph.connect(blocks.vector_source_c(x[2].tolist()), (sink, 2))
    graph.run()
    assert sink.result().final and position(sink.result()) == 20_011


@pytest.mark.parametrize("samples", [1, 2, 5])
def test_a_stream_too_short_for_a_tree_says_so(network, samples):
    (report,) = [r for r in play(network.generate(samples)) if r.final]
    assert "too_short" in report.flags and not report.edges


def test_an_empty_stream_ends(network):
    graph, sink, _ = build(network.generate(0))
    graph.run()
    assert "too_short" in sink.result().flags


@pytest.mark.parametrize("shape", [{}, {"vlen": 1000}, {"interleaved": True}], ids=str)
def test_report_every_reads_out_at_exact_positions(network, shape):
    x = network.generate(30_000)
    *reports, last = play(x, report_every=7001, **shape)
    assert [position(report) for report in reports] == [7001, 14002, 21003, 28004]
    assert last.final
    estimator = chowliu.Estimator(4, x.dtype, horizon=0)
    for i, report in enumerate(reports):
        estimator.push(x[:, 7001 * i:7001 * (i + 1)])
        assert rates(report) == pytest.approx(rates(estimator.result()), rel=1e-5)


def test_the_clock_reports_every_sample_of_a_stream_that_pauses(network):
    with Live(4) as live:
        report = live.feed(network.generate(5003))[-1]
        assert not report.final and pairs(report) == true_pairs(network.edges)
        assert rates(live.sink.result()) == rates(report)


def test_a_rewiring_is_followed_by_default_and_changes_only_is_quiet_between(network):
    before, x = true_pairs(network.edges), network.generate(12 * STEP)
    network.rewire()
    x = np.hstack([x, network.generate(16 * STEP)])
    every = play(x, report_every=STEP)
    assert pairs(every[0]) == before and pairs(every[-1]) == true_pairs(network.edges)
    assert "changed" in every[-1].flags and every[-1].first_sample >= 11 * STEP

    trees = [None] + [(pairs(report), report.latent) for report in every]
    wanted = [r for r, old, new in zip(every, trees, trees[1:]) if new != old or r.final]
    changes = play(x, report_every=STEP, changes_only=True)
    assert list(map(position, changes)) == list(map(position, wanted))
    assert 3 <= len(changes) < len(every) / 2


RESET, REPORT = pmt.intern("reset"), pmt.intern("report")
FORMS = {
    "symbol": lambda name: name,
    "button": lambda name: pmt.cons(name, pmt.from_long(1)),
    "pair": lambda name: pmt.cons(pmt.intern("command"), name),
    "dict": lambda name: pmt.dict_add(pmt.make_dict(), name, pmt.PMT_T),
    "dict value": lambda name: pmt.dict_add(pmt.make_dict(), pmt.intern("cmd"), name),
}


@pytest.mark.parametrize("form", FORMS)
def test_commands(network, form):
    with Live(4, report_every=STEP) as live:
        live.feed(network.generate(STEP))
        post(live.sink, FORMS[form](REPORT))
        assert live.inbox.next().samples == STEP
        post(live.sink, FORMS[form](RESET))
        post(live.sink, FORMS[form](REPORT))
        assert "too_short" in live.inbox.next().flags
        report = live.feed(network.generate(STEP))[-1]
        assert (report.first_sample, report.samples) == (STEP, STEP)


def test_malformed_commands_are_logged_and_ignored(network, capfd):
    malformed = [
        pmt.PMT_NIL,
        pmt.from_double(1.5),
        pmt.intern("{} reboot"),
        pmt.cons(pmt.from_long(1), pmt.from_long(2)),
        pmt.to_pmt({"colour": 3}),
        pmt.cons(pmt.make_dict(), pmt.make_u8vector(3, 0)),
    ]
    with Live(4, report_every=STEP) as live:
        live.feed(network.generate(STEP))
        for message in [*malformed, pmt.cons(RESET, pmt.PMT_F), REPORT]:
            post(live.sink, message)
        assert live.inbox.next().samples == STEP
    assert "".join(capfd.readouterr()).count("ignored a command") == len(malformed)


def test_methods_act_before_they_return(network):
    with Live(4, report_every=STEP) as live:
        live.feed(network.generate(STEP))
        assert rates(live.sink.report()) == rates(live.inbox.next())
        edge = min(true_pairs(network.edges))
        live.sink.configure(forbid=[edge], labels=list("abcd"), report_every=1e3)
        assert edge not in pairs(live.sink.result()) and live.sink.result().samples == STEP
        live.sink.reset()
        assert not live.sink.result().edges
        (report,) = live.feed(network.generate(9000 - STEP))
        assert report.labels == list("abcd")


def test_a_bad_setting_changes_nothing():
    sink = chowliu.topology_sink_f(3, alpha=0.05)
    before = sink.settings()
    with pytest.raises(ValueError, match="alpha"):
        sink.configure(report_every=10, alpha=2)
    assert sink.settings() == before and before["horizon"] == 0


def test_methods_may_be_called_from_several_threads_at_once():
    graph, source = gr.top_block(), chowliu.tree_source_c(3, interleaved=True)
    sink = chowliu.topology_sink_c(3, interleaved=True)
    graph.connect(source, blocks.throttle(3 * gr.sizeof_gr_complex, 1e6), sink)
    calls = [
        lambda i: sink.reset(),
        lambda i: sink.report(),
        lambda i: source.rewire(),
        lambda i: sink.configure(alpha=0.001 * (i + 1)),
        lambda i: sink.configure(sample_rate=i + 1),
    ]
    threads = [threading.Thread(target=lambda c=c: list(map(c, range(40)))) for c in calls]
    graph.start()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    graph.stop()
    graph.wait()
    assert (sink.settings()["alpha"], sink.settings()["sample_rate"]) == (0.04, 40)


def test_lock_and_unlock_lose_no_sample_and_no_report(network):
    x = network.generate(40 * 2500)
    with Live(4, report_every=2500) as live:
        for part in np.split(x, 4, axis=1)[:3]:
            live.deliver(part)
            live.graph.lock()
            live.graph.unlock()
        live.send(x[:, 75_000:])
        *reports, last = live.end()
    assert list(map(position, reports)) == list(range(2500, 100_001, 2500))
    assert rates(last) == pytest.approx(rates(chowliu.estimate(x, horizon=0)), rel=1e-5)


def test_a_subscriber_can_join_under_lock(network):
    with Live(4, report_every=STEP) as live:
        live.feed(network.generate(STEP))
        late = Inbox()
        live.graph.lock()
        live.graph.msg_connect(live.sink, "topology", late, "in")
        live.graph.unlock()
        live.send(network.generate(STEP))
        assert late.next().samples == 2 * STEP


def test_stop_keeps_the_samples_and_an_ended_stream_starts_afresh(network):
    live = Live(4, report_every=STEP)
    with live:
        live.feed(network.generate(STEP))
    assert not live.sink.result().final and live.sink.result().samples == STEP
    with live:
        assert live.feed(network.generate(STEP))[-1].samples == 2 * STEP
        assert live.end()[-1].samples == 2 * STEP
    live.sent = 0
    with live:
        (report,) = live.feed(network.generate(STEP))
        assert (report.first_sample, report.samples, report.final) == (0, STEP, False)


def test_stop_brings_the_result_up_to_date_and_publishes_nothing(network):
    live = Live(4, report_every=STEP)
    with live:
        live.deliver(network.generate(STEP + 100))
        live.inbox.next()
    assert live.sink.result().samples == STEP + 100 and live.inbox.messages.empty()


@pytest.mark.parametrize(
    "arguments, settings, error, words",
    [
        ((1,), {}, ValueError, "channels is 1"),
        ((4, 0), {}, ValueError, "vlen is 0"),
        ((4, 2, True), {}, ValueError, "interleaved"),
        ((4,), {"segment_length": 3}, ValueError, "segment_length"),
        ((4,), {"report_every": -1}, ValueError, "report_every is -1"),
        ((4,), {"report_every": 0.5}, ValueError, "report_every"),
        ((4,), {"detail": "all"}, ValueError, "detail"),
        ((4,), {"log_mode": "keep"}, ValueError, "log_mode"),
        ((4,), {"horizont": 1}, TypeError, "horizon"),
    ],
)
def test_bad_arguments_are_named(arguments, settings, error, words):
    with pytest.raises(error, match=words):
        chowliu.topology_sink_c(*arguments, **settings)


@pytest.mark.parametrize("real_time", [True, False], ids=["radio", "recording"])
def test_a_full_queue_loses_nothing_and_is_flagged_only_in_real_time(network, real_time):
    """Frequent reports fill the queue. No machine is as fast, or as slow, as these rates."""
    x = network.generate(12_000)
    time = pmt.make_tuple(pmt.from_uint64(0), pmt.from_double(0))
    tags = [gr.python_to_tag({"offset": 0, "key": pmt.intern("rx_time"), "value": time})]
    sink = chowliu.topology_sink_c(
        4, interleaved=True, method="bartlett", segment_length=8, report_every=2,
        changes_only=True, sample_rate=1e12 if real_time else 1,
    )
    # A vector source with tags sends everything at once; the copy hands it on in pieces.
    graph, source = gr.top_block(), blocks.vector_source_c(x.T.ravel().tolist(), False, 4, tags)
    graph.connect(source, blocks.copy(4 * gr.sizeof_gr_complex), sink)
    graph.run()
    assert sink.result().samples == 12_000
    assert ("overloaded" in sink.result().flags) == real_time
    sink.reset()
    assert "overloaded" not in sink.result().flags

# SPDX-License-Identifier: GPL-3.0-or-later
"""A report survives as a PDU and in the log, and stock blocks can handle it."""

import ctypes
import json

import numpy as np
import pmt
import pytest
from gnuradio import blocks, chowliu, pdu
from gnuradio.gr import types

from flowgraphs import Live, build, play, stored


@pytest.fixture(scope="module")
def x():
    signals = chowliu.Network(4, seed=4).generate(12_000)
    return np.vstack([signals, np.zeros_like(signals[0])])


@pytest.fixture(scope="module")
def result(x):
    estimator = chowliu.Estimator(5, x.dtype, labels=["α", "<b>", '"', "a b", "{}"], directed=True)
    estimator.note(time=(1_700_000_000, 0.123456), sample_rate=1e6, center_frequency=2_400_000_001)
    estimator.push(x)
    return estimator.result()


def test_a_message_holds_the_whole_result_even_when_serialised(result):
    message = pmt.deserialize_str(pmt.serialize_str(chowliu.encode(result)))
    assert chowliu.decode(message).to_json() == result.to_json()
    assert chowliu.decode(pmt.car(message)).to_json() == result.to_json()


def test_a_message_is_a_pdu_of_codes_and_numbers(result):
    message = chowliu.encode(result)
    metadata, payload = pmt.to_python(pmt.car(message)), pmt.to_python(pmt.cdr(message))
    assert list(metadata) == list(result.to_dict())
    assert [(e["a"], e["b"]) for e in metadata["edges"]] == [(e.a, e.b) for e in result.edges]
    assert list(metadata["flags"]["dead_channel"]["channels"]) == [4]
    assert "message" not in metadata["flags"]["dead_channel"]
    assert np.array_equal(payload, np.float32([edge.mi for edge in result.edges]))


@pytest.mark.parametrize("detail", ["edges", "spectra", "matrix"])
def test_detail_trims_the_message_but_not_the_result(x, detail):
    graph, sink, store = build(x, detail=detail)
    graph.run()
    report = chowliu.decode(stored(store)[-1])
    assert report.to_json() == sink.result().to_json(detail=detail)
    assert sink.result().mi.shape == (5, 5)
    if detail != "matrix":
        with pytest.raises(ValueError, match="detail"):
            report.mi


def test_stock_blocks_print_it_and_stream_its_payload(x, capfd):
    graph, sink, store = build(x, detail="edges", report_every=4000)
    printer, keeper = blocks.message_debug(), blocks.vector_sink_f()
    to_stream = pdu.pdu_to_tagged_stream(types.float_t)
    graph.msg_connect(sink, "topology", printer, "print")
    graph.msg_connect(sink, "topology", to_stream, "pdus")
    graph.connect(to_stream, keeper)
    graph.run()
    sent = [edge.mi for message in stored(store) for edge in chowliu.decode(message).edges]
    assert len(sent) == 4 * 3 and np.array_equal(keeper.data(), np.float32(sent))
    ctypes.CDLL(None).fflush(None)  # Message Debug leaves its text in the buffer
    assert capfd.readouterr().out.count("(schema . 1)") == 4


def nested(depth):
    value = pmt.PMT_T
    for _ in range(depth):
        value = pmt.make_vector(1, value)
    return value


@pytest.mark.parametrize(
    "message",
    [
        None,
        pmt.PMT_NIL,
        pmt.intern("tree"),
        pmt.cons(pmt.make_dict(), pmt.make_f32vector(2, 0)),
        pmt.to_pmt({"schema": 99}),
        pmt.to_pmt({"schema": 1, "channels": 2, "edges": [{"a": 0, "b": 7}]}),
        pmt.to_pmt({1: 2}),
        pmt.dict_add(pmt.make_dict(), pmt.intern("edges"), nested(100)),
    ],
    ids=lambda message: str(message)[:30],
)
def test_what_is_no_report_is_refused(message):
    with pytest.raises(ValueError):
        chowliu.decode(message)


def test_the_log_has_a_line_of_to_json_for_each_report(x, tmp_path):
    path = tmp_path / "léger.jsonl"
    reports = play(x, report_every=5000, log_file=path)
    lines = [report.to_json(detail="edges") for report in reports]
    assert len(lines) == 3 and path.read_text().splitlines() == lines
    assert [report.to_json() for report in chowliu.read_log(path)] == lines


def test_each_line_is_flushed_at_once(x, tmp_path):
    path = tmp_path / "log"
    with Live(5, report_every=12_000, log_file=path, log_detail="matrix") as live:
        live.feed(x)
        assert len(json.loads(path.read_text())["mi"]) == 25


def test_a_log_is_overwritten_only_when_asked_and_all_is_well(x, tmp_path):
    path = tmp_path / "log"
    path.write_text("precious")
    with pytest.raises(ValueError, match="exists"):
        chowliu.topology_sink_c(5, log_file=path)
    with pytest.raises(ValueError, match="alpha"):
        chowliu.topology_sink_c(5).configure(log_file=path, log_mode="overwrite", alpha=7)
    assert path.read_text() == "precious"
    play(x, log_file=path, log_mode="overwrite", report_every=10**6)
    assert len(list(chowliu.read_log(path))) == 1


def test_a_log_that_was_cut_short_can_be_continued(x, tmp_path):
    path = tmp_path / "log"
    play(x, log_file=path, report_every=5000)
    path.write_bytes(path.read_bytes()[:-40])
    play(x, log_file=path, report_every=5000, log_mode="append")
    with pytest.warns(UserWarning, match="line 3 is cut short"):
        assert len(list(chowliu.read_log(path))) == 5


def test_another_file_is_no_log(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("\na,b\n")
    with pytest.raises(ValueError, match="table.csv, line 2"):
        list(chowliu.read_log(path))


def test_a_log_that_cannot_be_opened_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        chowliu.topology_sink_c(2, log_file=tmp_path / "nowhere" / "log")


def test_a_full_disk_is_told_once_and_stops_nothing(x, capfd):
    assert len(play(x, report_every=5000, log_file="/dev/full")) == 3
    assert "".join(capfd.readouterr()).count("No space left") == 1


def test_a_report_without_edges_is_a_pdu_too(x):
    graph, sink, store = build(x[:, :2])
    to_stream, keeper = pdu.pdu_to_tagged_stream(types.float_t), blocks.vector_sink_f()
    graph.msg_connect(sink, "topology", to_stream, "pdus")
    graph.connect(to_stream, keeper)
    graph.run()
    message = pmt.deserialize_str(pmt.serialize_str(stored(store)[-1]))
    assert "too_short" in chowliu.decode(message).flags and not keeper.data()

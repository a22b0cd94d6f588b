# SPDX-License-Identifier: GPL-3.0-or-later
"""The display draws what a report says, and answers clicks."""

import json
import math
import os

import numpy as np
import pmt
import pytest
from gnuradio import chowliu, gr
from PyQt5 import QtCore, QtGui, QtTest, QtWidgets

from gnuradio.chowliu.widget import TopologyPanel, panel as panel_module, style, topology_display
from gnuradio.chowliu.widget.history import History

EDGES = [(0, 1), (1, 2), (1, 3), (3, 4)]
LABELS = ["<b>mast</b>", "a & b", "two\nlines", "x" * 500, "é"]


@pytest.fixture(scope="module", autouse=True)
def application():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return QtWidgets.QApplication.instance() or QtWidgets.QApplication([])


@pytest.fixture(scope="module")
def result():
    x = chowliu.Network(5, edges=EDGES, snr_db=[9, 0, 3, 3], seed=7).generate(20_000)
    return chowliu.estimate(x, labels=LABELS, sample_rate=1e3)


@pytest.fixture
def panel(result):
    panel = TopologyPanel()
    panel.show()
    panel.show_report(result)
    return panel


def altered(result, **fields):
    return chowliu.Topology.from_json(json.dumps(result.to_dict() | fields))


def midpoint(panel, a, b):
    points = panel.tree.node_positions()
    return ((points[a] + points[b]) / 2).toPoint()


def click(panel, a, b):
    QtTest.QTest.mouseClick(panel.tree, QtCore.Qt.LeftButton, pos=midpoint(panel, a, b))
    panel.grab()


def ink(panel, a, b, colour):
    """Pixels of about this colour around the middle of an edge."""
    area = QtCore.QRect(midpoint(panel, a, b) - QtCore.QPoint(15, 15), QtCore.QSize(30, 30))
    image = panel.tree.grab(area).toImage().convertToFormat(QtGui.QImage.Format_RGBA8888)
    pixels = np.frombuffer(image.bits().asstring(image.byteCount()), np.uint8).reshape(-1, 4)
    return np.sum(np.abs(pixels - np.array(colour.getRgb())).max(axis=1) < 70)


def test_width_shows_mi_and_colour_doubt_and_a_head_direction(panel, result):
    plain = ink(panel, 1, 2, style.SURE)
    assert ink(panel, 0, 1, style.SURE) > 2 * plain > 0
    assert ink(panel, 0, 1, style.DOUBTFUL) == 0
    edges = result.to_dict()["edges"]
    edges[0]["confidence"], edges[1]["source"] = 0.6, 1
    panel.show_report(altered(result, edges=edges))
    assert ink(panel, 0, 1, style.DOUBTFUL) > 0 == ink(panel, 0, 1, style.SURE)
    assert ink(panel, 1, 2, style.SURE) > plain + 30


def test_nodes_hold_still_between_reports(panel, result):
    before = panel.tree.node_positions()
    flags = {"changed": {"channels": [], "sample": 5, "values": []}}
    panel.show_report(altered(result, flags=flags, samples=10**12, more_samples=10**9))
    QtWidgets.QApplication.processEvents()
    assert panel.tree.node_positions() == before
    assert panel.report.flags["changed"].message in panel.flags.toPlainText()


def test_a_click_shows_the_coherence_and_the_mi_over_time(panel, result):
    panel.show_report(altered(result, samples=30_000, edges=[]))
    panel.show_report(altered(result, samples=40_000))
    click(panel, 0, 1)
    assert panel.details.coherence.points == list(zip(*result.coherence(0, 1)))
    mi = result.edges[0].mi
    np.testing.assert_equal(panel.details.rate.points, [(20, mi), (30, math.nan), (40, mi)])
    figures = panel.details.figures
    assert "<b>mast</b>" in figures.text() and figures.textFormat() == QtCore.Qt.PlainText

    panel.show_report(chowliu.Topology.from_json(result.to_json(detail="edges")))
    assert "detail" in panel.details.coherence.note and not panel.details.coherence.points


def test_hidden_nodes_lead(panel, result):
    panel.show_report(altered(result, latent=[[n, 5] for n in range(5)], latent_confidence=0.97))
    assert "1 hidden node, confidence 97%" in panel.summary.text()
    click(panel, 2, 5)
    assert "hidden 1 is not measured" in panel.details.figures.text()
    assert panel.details.coherence.points == list(zip(*result.coherence(1, 2)))


def test_an_old_report_says_so(panel, result, monkeypatch):
    panel.show_report(altered(result, final=False))
    assert "ago" not in panel.summary.text()
    later = panel_module.time.monotonic() + 600
    monkeypatch.setattr(panel_module.time, "monotonic", lambda: later)
    panel.show_age()
    assert panel.summary.text().startswith("As of 60")


def test_the_summary_tells_the_age_of_the_evidence_and_never_rounds_doubt_away(panel, result):
    flags = {"silent": {"channels": [0, 1], "sample": 8000}}
    panel.show_report(altered(result, flags=flags, evidence_age=12_000, confidence=0.946))
    assert "last heard 12 s ago" in panel.summary.text() and "94%" in panel.summary.text()


def test_the_history_spans_a_long_run_in_bounded_memory(result):
    history, short = History(), json.loads(result.to_json(detail="edges"))
    for samples in range(1, 3001):
        history.add(chowliu.Topology.from_json(json.dumps(short | {"samples": samples})))
    positions, _ = history.of((0, 1))
    assert 256 <= len(positions) <= 512 and (positions[0], positions[-1]) == (1, 3000)
    assert np.diff(positions).max() < 3000 / 128


def test_the_block_shows_only_the_latest_message_and_ignores_others(result):
    display, graph = topology_display(), gr.top_block()
    sink = chowliu.topology_sink_c(3, interleaved=True, report_every=1000)
    graph.connect(chowliu.tree_source_c(3, interleaved=True, samples=10_000), sink)
    graph.msg_connect(sink, "topology", display, "topology")
    graph.run()
    display.refresh()
    shown = display.qwidget().report
    assert shown.final

    display._keep(pmt.intern("nonsense"))
    display.refresh()
    assert display.qwidget().report is shown

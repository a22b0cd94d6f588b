# SPDX-License-Identifier: GPL-3.0-or-later
"""What is known of one edge: its figures, its coherence, and its MI rate over time."""

from __future__ import annotations

from PyQt5 import QtWidgets

from .._branches import Pair, ends, percent
from .._native import Edge, Topology, printable
from .curve_plot import CurvePlot
from .history import History
from .plain_label import PlainLabel


class EdgeDetails(QtWidgets.QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.figures = PlainLabel()
        self.coherence = CurvePlot("Coherence")
        self.rate = CurvePlot("MI rate, nats a sample")
        column = QtWidgets.QVBoxLayout(self)
        column.setContentsMargins(6, 0, 0, 0)
        column.addWidget(self.figures)
        column.addWidget(self.coherence, 1)
        column.addWidget(self.rate, 1)
        self._clear()

    def show_pair(self, report: Topology, pair: Pair | None, history: History) -> None:
        if pair is None:
            self._clear()
            return

        edge = next((edge for edge in report.edges if (edge.a, edge.b) == pair), None)
        if edge:
            self.figures.setText(_describe(report, edge))
        elif pair[1] < report.channels:
            self.figures.setText(f"{_name(report, pair)} is no measured edge now.")
        else:
            # Nothing is measured at a hidden node, so the input's own best edge stands in.
            touching = [edge for edge in report.edges if pair[0] in (edge.a, edge.b)]
            if touching:
                edge = max(touching, key=lambda candidate: candidate.mi)
            nearest = f"\nNearest: {_describe(report, edge)}" if edge else ""
            self.figures.setText(f"{_name(report, pair)} is not measured.{nearest}")

        rate = report.sample_rate
        if edge and edge.spectra:
            unit = "Hz" if rate else "cycles a sample"
            self.coherence.show_curve(*report.coherence(edge.a, edge.b), unit, top=1)
        else:
            self.coherence.show_note("Set the sink's detail to spectra." if edge else "")
        positions, rates = history.of((edge.a, edge.b) if edge else pair)
        times = [position / (rate or 1) for position in positions]
        self.rate.show_curve(times, rates, "seconds" if rate else "samples")

    def _clear(self) -> None:
        self.figures.setText(
            "Click an edge to see it here.\n"
            "Width is MI rate. A dashed edge is in doubt, and a dotted line is its rival. "
            "The wheel zooms."
        )
        self.coherence.show_note("")
        self.rate.show_note("")


def _name(report: Topology, pair: Pair, is_directed: bool = False) -> str:
    joint = " \N{RIGHTWARDS ARROW} " if is_directed else " \N{EM DASH} "
    return joint.join(printable(report.node_name(node)) for node in pair)


def _describe(report: Topology, edge: Edge) -> str:
    later = printable(report.node_name(edge.b if edge.delay >= 0 else edge.a))
    delay = round(abs(edge.delay), 1)
    lines = [
        _name(report, ends(edge), edge.source is not None),
        f"MI {edge.mi:.3g} \N{PLUS-MINUS SIGN} {edge.mi_error:.1g}"
        + ("" if report.latent else f", confidence {percent(edge.confidence)}"),
        f"{later} is {delay:,} samples later" if delay else "No delay",
    ]
    if edge.rival and not report.latent:
        rival = edge.rival
        lines.append(f"Rival: {_name(report, (rival.a, rival.b))}, MI {rival.mi:.3g}")
    return "\n".join(lines)

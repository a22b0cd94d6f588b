# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole display: a summary, the tree, one edge's details, and the flags in words."""

from __future__ import annotations

import time

from PyQt5 import QtWidgets

from .._branches import node_count, percent
from .._native import Topology
from .edge_details import EdgeDetails
from .history import History
from .plain_label import PlainLabel
from .tree_view import TreeView

# A sink reports several times a second, so a longer silence is worth a word.
_STALE_SECONDS = 3
_FLAG_LINES = 4


class TopologyPanel(QtWidgets.QWidget):
    """Shows one Topology after another, from any source."""

    def __init__(self, title: str = "", parent: QtWidgets.QWidget | None = None) -> None:
        super().__init__(parent)
        self.report: Topology | None = None
        self._received = 0.0
        self._history = History()

        heading = PlainLabel(title)
        heading.setStyleSheet("font-weight: bold")
        self.summary = PlainLabel("Waiting for the first report.")
        # The summary and the flags keep their height, so that the tree holds still.
        self.summary.setWordWrap(False)
        self.tree = TreeView()
        self.tree.selection_changed.connect(self._show_selection)
        self.details = EdgeDetails()
        self.flags = QtWidgets.QPlainTextEdit()
        self.flags.setReadOnly(True)
        self.flags.setPlaceholderText("No flags.")
        self.flags.setFixedHeight(_FLAG_LINES * self.fontMetrics().lineSpacing() + 12)

        splitter = QtWidgets.QSplitter()
        splitter.addWidget(self.tree)
        splitter.addWidget(self.details)
        splitter.setSizes([700, 300])
        splitter.setStretchFactor(0, 1)
        column = QtWidgets.QVBoxLayout(self)
        if title:
            column.addWidget(heading)
        column.addWidget(self.summary)
        column.addWidget(splitter, 1)
        column.addWidget(self.flags)

    def show_report(self, report: Topology) -> None:
        self.tree.show_report(report)
        self.report = report
        self._received = time.monotonic()
        self._history.add(report)
        self._show_selection()
        self.show_age()
        sentences = "\n".join(f"{code}: {flag.message}" for code, flag in report.flags.items())
        # Setting the same text would scroll it back to the top.
        if sentences != self.flags.toPlainText():
            self.flags.setPlainText(sentences)

    def show_age(self) -> None:
        """Keeps an old report from passing for the present."""
        if self.report is None:
            return
        age = time.monotonic() - self._received
        text = _summarise(self.report)
        if self.report.final:
            text += " The stream has ended."
        elif age >= _STALE_SECONDS:
            text = f"As of {age:.0f} s ago: {text}"
        self.summary.setText(text)

    def _show_selection(self) -> None:
        if self.report is not None:
            self.details.show_pair(self.report, self.tree.selected, self._history)


def _summarise(report: Topology) -> str:
    def length(samples: int) -> str:
        rate = report.sample_rate
        if not rate:
            return f"{samples:,} samples"
        return f"{samples / rate:.2g} s" if samples < 10 * rate else f"{samples / rate:,.0f} s"

    if report.latent:
        hidden = node_count(report) - report.channels
        found = f"{hidden} hidden node{'s' * (hidden != 1)}"
    else:
        found = f"{len(report.edges)} edge{'s' * (len(report.edges) != 1)}"
    confidence = report.latent_confidence if report.latent else report.confidence
    text = f"{report.channels} inputs and {found}, confidence {percent(confidence)}"
    text += f", from the last {length(report.samples)}"
    if report.center_frequency is not None:
        text += f" at {report.center_frequency / 1e6:.9g} MHz"
    if "silent" in report.flags:
        text += f"; all links last heard {length(report.evidence_age)} ago"
    if report.more_samples:
        text += f"; about {length(report.more_samples)} more would make it sure"
    return text + "."

# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws the forest, and tells which edge was clicked."""

from __future__ import annotations

import html
import math

import numpy as np
from PyQt5 import QtCore, QtGui, QtWidgets
from PyQt5.QtCore import QLineF, QPointF, QRectF, Qt

from .._branches import Branch, Pair, branches, node_count
from .._native import Topology, printable
from ..layout import Layout, arrange
from . import style

_CLICK_PIXELS = 10
# The picture may be stretched this much to fill the view.
_MAX_STRETCH = 1.8
_MAX_ZOOM = 16
_FONT_PIXELS = (9, 15)
# With less room, labels would hide the tree, so nodes are dots until the user zooms in.
_MIN_LABEL_ROOM = 48


class TreeView(QtWidgets.QWidget):
    """An edge's width is its MI rate; one in doubt is dashed, and its rival dotted."""

    selection_changed = QtCore.pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(480, 360)
        self.selected: Pair | None = None
        self._report: Topology | None = None
        self._layout: Layout | None = None
        self._names: list[str] = []
        self._branches: list[Branch] = []
        self._zoom = QtGui.QTransform()

    def sizeHint(self) -> QtCore.QSize:
        return QtCore.QSize(720, 520)

    def show_report(self, report: Topology) -> None:
        self._branches, nodes = branches(report), node_count(report)
        self._names = [printable(report.node_name(node)) for node in range(nodes)]
        self._layout = arrange(nodes, [branch.pair for branch in self._branches], self._layout)
        self._report = report
        self.update()

    def node_positions(self) -> list[QPointF]:
        """In the widget's pixels."""
        if self._layout is None:
            return []
        positions = self._layout.positions
        margins = np.array([min(self._widest_name(), 120) + 40, 50])
        fit = (np.array([self.width(), self.height()]) - margins) / np.maximum(
            np.ptp(positions, axis=0), 1
        )
        centred = positions - (positions.min(axis=0) + positions.max(axis=0)) / 2
        scaled = centred * np.minimum(fit, _MAX_STRETCH * fit.min())
        return [self._zoom.map(QPointF(x, y) + QRectF(self.rect()).center()) for x, y in scaled]

    def _widest_name(self) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, self._names))

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        painter = QtGui.QPainter(self)
        painter.setRenderHint(QtGui.QPainter.Antialiasing)
        painter.fillRect(self.rect(), self.palette().base())
        if self._report is None:
            return

        # The side of the square that each node would have if all shared the view equally.
        room = self._zoom.m11() * math.sqrt(self.width() * self.height() / len(self._names))
        font = painter.font()
        font.setPixelSize(int(np.clip(room / 7, *_FONT_PIXELS)))
        painter.setFont(font)
        metrics = painter.fontMetrics()
        width = int(np.clip(0.6 * room, 30, 140))
        texts = [metrics.elidedText(n, Qt.TextElideMode.ElideMiddle, width) for n in self._names]
        height, padding = 1.35 * metrics.height(), 10
        if room < _MIN_LABEL_ROOM:
            texts, height, padding = [""] * len(texts), 5, 0
        boxes = []
        for point, text in zip(self.node_positions(), texts):
            box = QRectF(0, 0, max(metrics.horizontalAdvance(text) + padding, height), height)
            box.moveCenter(point)
            boxes.append(box)

        self._paint_branches(painter, boxes, widest=float(np.clip(room / 20, 2, 8)))
        self._paint_nodes(painter, self._report, boxes, texts)

    def _paint_branches(self, painter: QtGui.QPainter, boxes: list[QRectF], widest: float) -> None:
        for branch in self._branches:
            line = QLineF(*(boxes[node].center() for node in branch.ends))
            width = 1 + (widest - 1) * branch.strength
            colour = style.SURE if branch.is_sure else style.DOUBTFUL
            if branch.pair == self.selected:
                painter.setPen(QtGui.QPen(style.SELECTED, width + 12, cap=Qt.PenCapStyle.RoundCap))
                painter.drawLine(line)
            if (rival := branch.rival) and not branch.is_sure:
                painter.setPen(QtGui.QPen(colour, 1.2, Qt.PenStyle.DotLine))
                painter.drawLine(QLineF(boxes[rival.a].center(), boxes[rival.b].center()))
            pen = QtGui.QPen(colour, width, cap=Qt.PenCapStyle.FlatCap)
            if not branch.is_sure:
                pen.setDashPattern([7 / width, 4 / width])
            painter.setPen(pen)
            painter.drawLine(line)
            if branch.is_directed:
                painter.fillPath(_arrowhead(line, 1 + widest + 0.6 * width), colour)

    def _paint_nodes(
        self, painter: QtGui.QPainter, report: Topology, boxes: list[QRectF], texts: list[str]
    ) -> None:
        flags = report.flags
        dead = set(flags["dead_channel"].channels) if "dead_channel" in flags else set()
        for node, (box, text) in enumerate(zip(boxes, texts)):
            hidden = node >= report.channels
            ink = style.MUTED if node in dead else self.palette().text().color()
            font = painter.font()
            font.setItalic(hidden)
            font.setStrikeOut(node in dead)
            painter.setFont(font)
            outline = Qt.PenStyle.DashLine if hidden else Qt.PenStyle.SolidLine
            painter.setPen(QtGui.QPen(ink, 1.2, outline))
            painter.setBrush(self.palette().base() if hidden else self.palette().window())
            radius = 2 if hidden else box.height() / 2
            painter.drawRoundedRect(box, radius, radius)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        points = self.node_positions()
        distances = {
            (a, b): _distance(event.localPos(), QLineF(points[a], points[b]))
            for (a, b), *_ in self._branches
        }
        near = [(away, pair) for pair, away in distances.items() if away <= _CLICK_PIXELS]
        self.selected = min(near)[1] if near else None
        self.selection_changed.emit()
        self.update()

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        """Zooms about the pointer."""
        factor = min(1.25 ** (event.angleDelta().y() / 120), _MAX_ZOOM / self._zoom.m11())
        shift = event.position() * (1 - factor)
        self._zoom *= QtGui.QTransform(factor, 0, 0, factor, shift.x(), shift.y())
        if self._zoom.m11() <= 1.001:
            self._zoom.reset()
        self.update()

    def event(self, event: QtCore.QEvent) -> bool:
        """A tool tip gives the whole of a label that had to be shortened."""
        if event.type() == QtCore.QEvent.Type.ToolTip and isinstance(event, QtGui.QHelpEvent):
            names = [
                name
                for name, point in zip(self._names, self.node_positions())
                if QLineF(point, QPointF(event.pos())).length() < 2 * _CLICK_PIXELS
            ]
            tip = f"<pre>{html.escape(names[0])}</pre>" if names else ""
            QtWidgets.QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().event(event)


def _arrowhead(line: QLineF, size: float) -> QtGui.QPainterPath:
    """A head at the middle of the line, where no label covers it."""
    turn = QtGui.QTransform().translate(line.center().x(), line.center().y()).rotate(-line.angle())
    corners = [QPointF(size, 0), QPointF(-size / 2, 0.7 * size), QPointF(-size / 2, -0.7 * size)]
    path = QtGui.QPainterPath()
    path.addPolygon(turn.map(QtGui.QPolygonF(corners)))
    return path


def _distance(point: QPointF, line: QLineF) -> float:
    along = QPointF.dotProduct(point - line.p1(), line.p2() - line.p1())
    nearest = line.pointAt(min(max(along / (line.length() ** 2 or 1), 0), 1))
    return QLineF(point, nearest).length()

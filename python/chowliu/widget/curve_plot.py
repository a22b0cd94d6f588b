# SPDX-License-Identifier: GPL-3.0-or-later
"""A small plot of one curve that is never negative."""

from __future__ import annotations

import math
from typing import Iterable

from PyQt5 import QtGui, QtWidgets
from PyQt5.QtCore import QLineF, QPointF, QRectF, Qt

from . import style


class CurvePlot(QtWidgets.QWidget):
    """NaN leaves a gap in the curve."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setMinimumSize(260, 130)
        self.title = title
        self.points: list[tuple[float, float]] = []
        self.note = ""
        self._unit = ""
        self._top = 1.0

    def show_curve(
        self, x: Iterable[float], y: Iterable[float], unit: str, top: float | None = None
    ) -> None:
        """Without ``top``, the curve sets the scale."""
        self.points = list(zip(x, y))
        highest = max((value for _, value in self.points if math.isfinite(value)), default=0)
        self._top = top or 1.15 * highest or 1
        self._unit = unit
        self.update()

    def show_note(self, note: str) -> None:
        """Says why there is no curve."""
        self.points, self.note = [], note
        self.update()

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        painter = QtGui.QPainter(self)
        painter.setRenderHint(QtGui.QPainter.Antialiasing)
        line = painter.fontMetrics().height()
        frame = QRectF(self.rect()).adjusted(3 * line, 1.6 * line, -line, -2.4 * line)
        painter.fillRect(frame, self.palette().base())
        painter.drawText(QPointF(frame.left(), line), self.title)
        if self.points:
            self._paint_curve(painter, frame, line)
        else:
            painter.setPen(style.MUTED)
            painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, self.note)

    def _paint_curve(self, painter: QtGui.QPainter, frame: QRectF, line: int) -> None:
        first, last = self.points[0][0], self.points[-1][0]
        span = last - first or 1

        def place(x: float, y: float) -> QPointF:
            return QPointF(
                frame.left() + (x - first) / span * frame.width(),
                frame.bottom() - y / self._top * frame.height(),
            )

        def write(centre: QPointF, text: str) -> None:
            box = QRectF(0, 0, frame.width(), line)
            box.moveCenter(centre)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

        scale, prefix = _si_prefix(max(abs(first), abs(last)))
        across = _ticks(first, first + span, frame.width() / (4 * line))
        up = _ticks(0, self._top, frame.height() / (2 * line))
        for x in across:
            write(place(x, 0) + QPointF(0, 0.7 * line), f"{x / scale:g}{prefix if x else ''}")
        for y in up:
            write(place(first, y) - QPointF(1.4 * line, 0), f"{y:g}")
        painter.setPen(style.MUTED)
        write(QPointF(frame.center().x(), frame.bottom() + 1.7 * line), self._unit)
        painter.setPen(style.GRID)
        for x in across:
            painter.drawLine(QLineF(place(x, 0), place(x, self._top)))
        for y in up:
            painter.drawLine(QLineF(place(first, y), place(first + span, y)))

        painter.setPen(QtGui.QPen(style.SURE, 1.6, cap=Qt.PenCapStyle.RoundCap))
        previous = None
        for x, y in self.points:
            point = place(x, y) if math.isfinite(y) else None
            if point is not None:
                painter.drawLine(QLineF(point if previous is None else previous, point))
            previous = point


def _ticks(low: float, high: float, count: float) -> list[float]:
    """About ``count`` round numbers between the two."""
    rough = (high - low) / max(count, 2)
    decade = 10.0 ** math.floor(math.log10(rough))
    step = min((decade * m for m in (1, 2, 5, 10)), key=lambda s: abs(math.log(s / rough)))
    return [step * i for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _si_prefix(size: float) -> tuple[float, str]:
    prefixes = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
    return next(((scale, prefix) for scale, prefix in prefixes if size >= scale), (1, ""))

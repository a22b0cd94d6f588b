# SPDX-License-Identifier: GPL-3.0-or-later
"""Each edge's MI rate over a whole run, in bounded memory."""

from __future__ import annotations

import math

from .._branches import Pair
from .._native import Topology

# About one for each pixel of the plot.
_MAX_POINTS = 512


class History:
    """When it is full, it keeps every other point, and takes new ones half as often."""

    def __init__(self) -> None:
        self._points: list[tuple[int, dict[Pair, float]]] = []
        self._stride = 1
        self._since_kept = 0

    def add(self, report: Topology) -> None:
        position = report.first_sample + report.samples
        if self._points and position < self._points[-1][0]:
            self._points, self._stride, self._since_kept = [], 1, 0  # a new run

        # The newest point is always shown, but only every stride-th one stays.
        if self._since_kept:
            self._points.pop()
        elif len(self._points) == _MAX_POINTS:
            self._points = self._points[::2]
            self._stride *= 2
        self._points.append((position, {(edge.a, edge.b): edge.mi for edge in report.edges}))
        self._since_kept = (self._since_kept + 1) % self._stride

    def of(self, pair: Pair) -> tuple[list[int], list[float]]:
        """Stream positions, and the pair's MI rate there: NaN where it was no edge."""
        return (
            [position for position, _ in self._points],
            [rates.get(pair, math.nan) for _, rates in self._points],
        )

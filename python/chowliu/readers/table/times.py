# SPDX-License-Identifier: GPL-3.0-or-later
"""Collects the time of each row, settles the order of day and month, and reports faults."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..source import RecordingError, warn
from .body import Chunk
from .grid import Grid, TimeFault, fit_grid
from .spool import Spool
from .stamps import DAY

_MOST_FOOTER_LINES = 20
_ADVICE = "mend it, or give --time-column none to take the rows as evenly spaced"


class RowTimes:
    def __init__(self, path: Path, formats: list[str]):
        self._path = path
        self._wraps = formats == [""]  # times of day, which start again at midnight
        self._last: float | None = None
        candidates = max(1, len(formats))
        self._spool = Spool(1 + candidates)  # the line, then the time in each format
        self._misfits: list[str | None] = [None] * candidates
        self._footer: list[tuple[int, object]] = []

    def add(self, chunk: Chunk) -> NDArray[np.bool_]:
        """Takes a chunk's times, and tells which of its rows have one."""
        fits = np.isfinite(chunk.times)
        timed: NDArray[np.bool_] = fits.any(axis=1)
        untimed = np.flatnonzero(~timed)[:_MOST_FOOTER_LINES + 1]
        self._footer += [(chunk.lines[row], chunk.time_cells.iloc[row]) for row in untimed]
        if self._footer and (len(self._footer) > _MOST_FOOTER_LINES
                             or (chunk.lines[timed] > self._footer[0][0]).any()):
            raise RecordingError(self._no_time(*self._footer[0]))
        for candidate, misfits in enumerate((timed[:, None] & ~fits).T):
            if misfits.any() and not self._misfits[candidate]:
                row = misfits.argmax()
                self._misfits[candidate] = self._no_time(chunk.lines[row],
                                                         chunk.time_cells.iloc[row])
        times = chunk.times[timed]
        if self._wraps and len(times):
            before = times[0, 0] if self._last is None else self._last
            times = np.unwrap(np.append(before, times), period=DAY)[1:, None]
            self._last = times[-1, 0]
        self._spool.append(np.column_stack([chunk.lines[timed], times]))
        return timed

    def _no_time(self, line: int, cell: object) -> str:
        what = f"{cell[:40]!r} is no time like the others" if isinstance(cell, str) and cell else (
            "the time is missing")
        return f"{self._path}: line {line}: {what}; {_ADVICE}"

    def _line(self, row: int) -> int:
        return int(self._spool.read(row, row + 1)[0, 0])

    def _fit(self, candidate: int) -> Grid:
        misfit = self._misfits[candidate]
        if misfit:
            raise RecordingError(misfit)
        try:
            return fit_grid(lambda start, stop: self._spool.read(start, stop)[:, 1 + candidate],
                            self._spool.rows)
        except TimeFault as fault:
            raise RecordingError(f"{self._path}: line {self._line(fault.row)}: {fault}; "
                                 f"{_ADVICE}") from None

    def grid(self) -> Grid | None:
        """None where there are too few rows to tell."""
        if self._footer:
            warn(self._path, f"the end, from line {self._footer[0][0]}, has no times and is "
                             "left out")
        if self._spool.rows < 2:
            return None
        grids, errors = [], []
        # A format that fits every cell has the more telling fault.
        for candidate in sorted(range(len(self._misfits)), key=lambda i: bool(self._misfits[i])):
            try:
                grids.append(self._fit(candidate))
            except RecordingError as error:
                errors.append(error)
        if not grids:
            raise errors[0]
        grid = self._settle(grids)
        if grid.caveat:
            warn(self._path, grid.caveat)
        if grid.samples > grid.rows:
            warn(self._path, f"its times show missing rows: {grid.samples - grid.rows:,} in all, "
                             f"the first before line {self._line(int(grid.gap_rows[0]))}")
        return grid

    def _settle(self, grids: list[Grid]) -> Grid:
        """Of day first and month first, the reading under which the rows are evenly spaced."""
        even = [grid for grid in grids if grid.samples == grid.rows and grid.uneven is None]
        first, last = (even or grids)[0], (even or grids)[-1]
        if (first.samples, first.step) != (last.samples, last.step):
            raise RecordingError(f"{self._path}: line {self._line(0)}: the dates fit with the day "
                                 "first and with the month first; give --day-first or "
                                 "--no-day-first")
        return first

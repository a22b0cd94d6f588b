# SPDX-License-Identifier: GPL-3.0-or-later
"""Puts rows on an even grid of time: the step, the gaps, and the direction."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.float64]

_CHUNK = 1 << 16
# More gaps than this among the steps are a habit, such as weekends, and no accident.
_MOST_GAPS = 0.05
# A gap this many times longer than the data is a wrong date or another session.
_MOST_MISSING = 10


class TimeFault(ValueError):
    def __init__(self, row: int, what: str):
        super().__init__(what)
        self.row = row


@dataclass(frozen=True)
class Grid:
    rows: int
    first: float  # the earliest time
    step: float
    backwards: bool = False  # the newest row comes first
    # In the file's order: the rows that follow a gap, and how many samples each gap lacks.
    gap_rows: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    gap_sizes: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    uneven: int | None = None  # a checksum of the times, where they lie on no grid
    coarse: bool = False  # several rows share each time

    @property
    def samples(self) -> int:
        return self.rows + int(self.gap_sizes.sum())

    @property
    def rate(self) -> float:
        """Steps in a unit of time; a round figure where the times cannot tell the difference."""
        def is_close(rate: float) -> bool:
            return abs(rate * self.step - 1) * self.samples < 0.01

        for digits in range(5):
            candidates = float(f"{1 / self.step:.{digits}e}"), 1 / float(f"{self.step:.{digits}e}")
            best = min(candidates, key=lambda rate: abs(rate * self.step - 1))
            if is_close(best) and math.isclose(best * self.step, 1, rel_tol=1e-6):
                return best
        return 1 / self.step

    @property
    def caveat(self) -> str | None:
        """What had to be assumed, in words."""
        if self.uneven is None and not self.coarse:
            return None
        what = "rows share their times" if self.uneven is None else "its times are uneven"
        return f"{what}; the rows are taken as evenly spaced"

    def place(self, read: Callable[[int, int], Times], start: int, stop: int) -> Times:
        """Samples from `start` to `stop`, given a reader of rows. Gaps hold NaN."""
        if self.backwards:
            start, stop = self.samples - stop, self.samples - start
        lacking = np.concatenate([[0], np.cumsum(self.gap_sizes)])
        run_starts = np.concatenate([[0], self.gap_rows]) + lacking
        run_ends = np.append(self.gap_rows, self.rows) + lacking
        none = read(0, 0)
        block = np.full((stop - start, none.shape[1]), np.nan, np.result_type(none, np.float32))
        for run in np.flatnonzero((run_ends > start) & (run_starts < stop)):
            low, high = max(start, run_starts[run]), min(stop, run_ends[run])
            block[low - start:high - start] = read(low - lacking[run], high - lacking[run])
        return block[::-1] if self.backwards else block


def _steps(read: Callable[[int, int], Times], rows: int) -> Iterator[tuple[int, Times]]:
    """Chunks of steps, each with the row that its first step leads to."""
    for start in range(0, rows - 1, _CHUNK):
        yield start + 1, np.diff(read(start, min(start + _CHUNK + 1, rows)))


def fit_grid(read: Callable[[int, int], Times], rows: int) -> Grid:
    """The grid of at least two rows, whose times `read(start, stop)` gives.

    Raises:
        TimeFault: at the first row whose time no grid explains.
    """
    head = np.diff(read(0, min(rows, _CHUNK)))
    if not head.any():
        raise TimeFault(1, "the time does not advance")
    usual = float(np.median(head[head != 0]))
    sign, usual = (1 if usual >= 0 else -1), abs(usual)
    coarse = np.mean(head == 0) > _MOST_GAPS  # several rows to a tick of the clock

    gap_rows, gap_spans, gaps = [], [], 0
    for row, steps in _steps(read, rows):
        steps = steps * sign
        faults = np.flatnonzero(steps < 0 if coarse else steps <= 0)
        if len(faults):
            raise TimeFault(row + int(faults[0]),
                            "the time repeats" if steps[faults[0]] == 0 else "the time turns back")
        # A late row is followed or preceded by a short step; a gap is not.
        beside = np.concatenate([[usual], steps, [usual]])
        shorter = np.where(coarse, usual, np.minimum(beside[:-2], beside[2:]))
        long = np.flatnonzero((steps > 1.5 * usual) & (steps + shorter > 2.5 * usual))
        gaps += len(long)
        if gaps <= max(2, _MOST_GAPS * rows):
            gap_rows.append(row + long)
            gap_spans.append(steps[long])

    ends = float(read(0, 1)[0]), float(read(rows - 1, rows)[0])
    span = abs(ends[1] - ends[0])
    if gaps > max(2, _MOST_GAPS * rows) or gaps == rows - 1:
        checksum = 0
        for _, steps in _steps(read, rows):
            checksum = zlib.crc32(steps.tobytes(), checksum)
        return Grid(rows, min(ends), span / (rows - 1), sign < 0, uneven=checksum)

    after, spans = np.concatenate(gap_rows), np.concatenate(gap_spans)
    tick = usual if coarse else 0  # of a gap's span, what the rows around it account for
    step = (span - spans.sum() + tick * gaps) / (rows - 1 - (0 if coarse else gaps))
    missing = (spans - tick) / step - (0 if coarse else 1)
    if missing.sum() > _MOST_MISSING * rows:
        raise TimeFault(int(after[spans.argmax()]), f"the time jumps by {missing.max():,.0f} steps")
    sizes = np.rint(missing).astype(np.int64)
    return Grid(rows, min(ends), step, sign < 0, after, sizes, coarse=bool(coarse))

# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps, of all that a file says about its captures, only what changes something."""

from __future__ import annotations

from pathlib import Path

from .source import Mark, Time, later, seconds_between, warn


class MarkList:
    """Marks of the start, of gaps and of retunes. Each holds all that is known there."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self._gaps: list[int] = []

    def expected_time(self, position: int) -> Time | None:
        return advance(self.marks[-1], position).time if self.marks else None

    def add(self, mark: Mark, resolution: float = 0) -> None:
        """`resolution` is that of the mark's time: a smaller jump is rounding, not a gap."""
        if self.marks and self.marks[-1].position == mark.position:
            self.marks.pop()
        if not self.marks:
            self.marks.append(mark)
            return
        known = advance(self.marks[-1], mark.position)
        time = known.time or mark.time
        if mark.time and known.time and known.sample_rate:
            jump = abs(seconds_between(known.time, mark.time))
            if jump > max(resolution, 0.5 / known.sample_rate):
                time = mark.time
        frequency = mark.center_frequency
        mark = Mark(mark.position, time, mark.sample_rate or known.sample_rate,
                    known.center_frequency if frequency is None else frequency)
        if mark != known:
            self.marks.append(mark)
            if known.time and time != known.time and not is_retune(known, mark):
                self.add_gap(mark.position)

    def add_gap(self, position: int) -> None:
        self._gaps.append(position)

    def tell_gaps(self, path: Path) -> None:
        if self._gaps:
            others = f" and at {len(self._gaps) - 1} later places" if self._gaps[1:] else ""
            warn(path, f"the recording has a gap before sample {self._gaps[0]:,}{others}")


def advance(mark: Mark, position: int) -> Mark:
    """What `mark` implies for a later sample."""
    if position == mark.position:
        return mark
    time = None
    if mark.time and mark.sample_rate:
        time = later(mark.time, (position - mark.position) / mark.sample_rate)
    return mark._replace(position=position, time=time)


def is_retune(before: Mark, after: Mark) -> bool:
    pairs = ((before.center_frequency, after.center_frequency),
             (before.sample_rate, after.sample_rate))
    return any(old is not None and old != new for old, new in pairs)

# SPDX-License-Identifier: GPL-3.0-or-later
"""Brings several files onto one scale of time."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .._native import MAX_DELAY
from .marks import advance
from .source import RecordingError, Source, seconds_between, warn

# How far two tables' rows may lie apart, in steps, and still count as simultaneous.
_ROW_TOLERANCE = 0.25
# Of the samples that recordings have in common, the share that they must keep uncut.
_LEAST_KEPT = 0.9


def common_rate(sources: Sequence[Source]) -> float | None:
    rated = [(source, source.sample_rate) for source in sources if source.sample_rate]
    if not rated:
        return None
    first, rate = rated[0]
    for other, other_rate in rated[1:]:
        tolerance = max(first.rate_tolerance, other.rate_tolerance)
        if not math.isclose(rate, other_rate, rel_tol=tolerance):
            raise RecordingError(f"unequal sample rates: {first.path} has {rate:.10g} Hz, "
                                 f"but {other.path} has {other_rate:.10g} Hz")
    return rate


def overlap(sources: Sequence[Source]) -> tuple[list[int], int]:
    """Where each file enters the stretch that all of them cover, and its length."""
    entries = _entries(sources)
    begin = max(entries)
    end = min(entry + source.storage.samples for entry, source in zip(entries, sources))
    if begin and end <= begin:
        late = sources[entries.index(begin)]
        early = next(s for e, s in zip(entries, sources) if e + s.storage.samples == end)
        raise RecordingError(f"no time in common: {early.path} ends before {late.path} starts")
    for entry, source in zip(entries, sources):
        before, after = begin - entry, entry + source.storage.samples - end
        if before or after:
            left = [f"{word} {n:,}" for word, n in (("first", before), ("last", after)) if n]
            warn(source.path, f"the files differ in {'start' if begin else 'length'}: the "
                              f"{' and the '.join(left)} of its {source.storage.samples:,} "
                              f"samples are left out, and {end - begin:,} are used")
    return [begin - entry for entry in entries], end - begin


def _entries(sources: Sequence[Source]) -> list[int]:
    """Each file's first sample on a common scale, which starts at 0."""
    for source in sources:
        if source.unread_time and len(sources) > 1:
            raise RecordingError(f"{source.path}: times such as {source.unread_time!r} cannot be "
                                 "read; give --time-column none if the files start together")
    times = [source.first_time for source in sources if source.first_time is not None]
    if len(times) < len(sources):
        if times:
            bare = next(source for source in sources if source.first_time is None)
            warn(bare.path, "has no time column, so all files are taken to start together")
        return _entries_by_start_time(sources) or [0] * len(sources)
    first = sources[0]
    for other in sources[1:]:
        if other.uneven_times != first.uneven_times:
            raise RecordingError(f"{first.path} and {other.path} have uneven times that differ, "
                                 "so their rows cannot be lined up; resample them to one grid")
        if (other.sample_rate is None) != (first.sample_rate is None) or not math.isclose(
                other.time_step, first.time_step, rel_tol=0.01):
            raise RecordingError(f"{first.path} and {other.path} count time in different ways; "
                                 "give --time-column none if they start together")
    steps = [(time - min(times)) / first.time_step for time in times]
    for source, step in zip(sources, steps):
        if abs(step - round(step)) > _ROW_TOLERANCE:
            warn(source.path, f"its rows lie {step - round(step):+.2f} of a step from the "
                              "others'; the nearest are taken as simultaneous")
    return [round(step) for step in steps]


def _entries_by_start_time(sources: Sequence[Source]) -> list[int] | None:
    """None where the estimator can take the start times as a hint, which the data may overrule.

    It cannot if they are too far apart, or if cutting all to one length loses what they share.
    """
    times = [advance(source.marks[0], 0).time if source.marks else None for source in sources]
    starts = [time for time in times if time is not None]
    rate = sources[0].sample_rate
    if len(starts) < len(sources) or not rate:
        return None
    entries = [round(seconds_between(min(starts), start) * rate) for start in starts]
    lengths = [source.storage.samples for source in sources]
    shared = min(entry + length for entry, length in zip(entries, lengths)) - max(entries)
    kept = max(0, min(lengths) - max(entries)) if max(entries) <= MAX_DELAY else 0
    return entries if kept < _LEAST_KEPT * shared else None

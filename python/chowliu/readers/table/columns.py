# SPDX-License-Identifier: GPL-3.0-or-later
"""Decides what each column of a table is for: a channel, the time, or neither."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..source import Options, RecordingError, find_name, listing, warn
from . import clock, stamps
from .cells import Kind, NumberStyle, number_style
from .head import Head


@dataclass(frozen=True)
class TimeColumns:
    columns: list[int]  # one; a date and a time of day; or year, month and so on
    formats: list[str]  # of dates; none where the column holds numbers
    scale: tuple[float, float] | None = (1.0, 0.0)  # to seconds; None for an index


@dataclass(frozen=True)
class Columns:
    names: list[str]  # of all columns
    style: NumberStyle
    channels: list[int]
    time: TimeColumns | None
    unread_time: str | None  # a cell of a column that is named as a clock, but is no such thing


def _style(path: Path, head: Head, options: Options) -> NumberStyle:
    if options.decimal:
        if options.decimal not in (".", ","):
            raise RecordingError(f"{path}: the decimal mark is '.' or ',', not {options.decimal!r}")
        return NumberStyle(options.decimal, True)
    numeric = [column for column, kind in enumerate(head.kinds) if kind == Kind.NUMBER]
    columns = [head.cells(column) for column in numeric]
    # An index or a count has no marks in either style, and so says nothing.
    marked = [cells for cells in columns if any("." in cell or "," in cell for cell in cells)]
    try:
        return number_style((cell for cells in marked for cell in cells), head.separator)
    except ValueError as error:
        raise RecordingError(f"{path}: {error}") from error


def _find(path: Path, wanted: str | int, names: list[str]) -> int:
    column = find_name(wanted, names)
    if column is None:
        raise RecordingError(f"{path}: no column {wanted!r} among {listing(names)}")
    return column


def _is_compact_date(head: Head, column: int, values: NDArray[np.float64]) -> bool:
    return clock.is_compact_date(head.names[column], head.cells(column), values)


def _time(head: Head, candidates: list[int], values: dict[int, NDArray[np.float64]],
          day_first: bool | None) -> TimeColumns | None:
    """The best clock that the candidate columns make."""
    texts = {column: list(map(stamps.spell_out, head.cells(column))) for column in candidates
             if column not in values or _is_compact_date(head, column, values[column])}
    varying = [column for column, cells in texts.items() if len(set(cells)) > 1]
    dates = [column for column, cells in texts.items() if stamps.has_date(cells[0])]
    clocks = [column for column in varying if column not in dates]
    if varying:
        date = sorted(dates, key=lambda column: column not in varying)[:1]
        timed = date and any(":" in cell for cell in texts[date[0]])
        columns = date + ([] if timed else clocks[:1])
        return TimeColumns(columns, stamps.date_formats(texts[columns[0]][0], day_first))
    scales = {column: clock.scale(f"{head.names[column]} {head.units[column]}", values[column])
              for column in candidates if column not in texts}
    column = min(scales, key=lambda column: scales[column] is None, default=None)
    return None if column is None else TimeColumns([column], [], scales[column])


def _refuse_long_form(path: Path, head: Head, time: TimeColumns) -> None:
    """With a row for each sensor and time, the sensors would be read as one, in turns."""
    times = [tuple(row[column] for column in time.columns) for row in head.rows]
    most_at_once = max(Counter(times).values())
    for column, kind in enumerate(head.kinds):
        keys = [row[column] for row in head.rows]
        if (kind == Kind.WORD and 1 < len(set(keys)) <= most_at_once < len(times)
                and len(set(zip(times, keys))) == len(times)):
            raise RecordingError(f"{path}: each time has a row for each of "
                                 f"{listing(sorted(set(keys)))}; give each a column or a file "
                                 "of its own")


def choose_columns(path: Path, head: Head, options: Options) -> Columns:
    style = _style(path, head, options)
    names = [name or str(column) for column, name in enumerate(head.names)]
    values = {}
    for column, kind in enumerate(head.kinds):
        if kind in (Kind.NUMBER, Kind.MISSING):
            numbers = np.array([style.parse(cell) for cell in head.cells(column)], float)
            values[column] = numbers[np.isfinite(numbers)]

    chosen = [_find(path, column, names) for column in options.columns]
    calendar = [column for column in clock.calendar_columns(head.names) if column in values]
    counters = [column for column, kind in enumerate(head.kinds)
                if kind == Kind.STAMP or column in calendar or (kind == Kind.NUMBER and (
                    clock.counts_rows(head.names[column], values[column])
                    or _is_compact_date(head, column, values[column])))]
    counters = [column for column in counters if column not in chosen]

    if str(options.time_column).lower() == "none" and options.time_column is not None:
        time = None
    elif options.time_column is not None:
        column = _find(path, options.time_column, names)
        usable = head.kinds[column] in (Kind.NUMBER, Kind.STAMP)
        time = _time(head, [column], values, options.day_first) if usable else None
        if time is None:
            raise RecordingError(f"{path}: column {names[column]!r} holds no times that advance")
        counters.append(column)
    elif len(calendar) >= 2 and Kind.STAMP not in head.kinds:
        time = TimeColumns(calendar, [])
    else:
        time = _time(head, counters, values, options.day_first)

    if time:
        _refuse_long_form(path, head, time)
    channels = chosen or [column for column in values if column not in counters]
    unused = [column for column in range(len(names))
              if column not in channels and not (time and column in time.columns)]
    if not channels:
        raise RecordingError(f"{path}: no column holds a signal: {listing(names)} are times, "
                             "counters or text. --columns takes a column all the same")
    if unused and not chosen:
        warn(path, "columns of text, times or counters are left out: "
                   + listing([names[column] for column in unused]))
    unread = [head.cells(column)[0] for column in unused if head.kinds[column] == Kind.WORD
              and clock.names_a_clock(names[column]) and not time and options.time_column is None]
    return Columns(names, style, channels, time, unread[0] if unread else None)

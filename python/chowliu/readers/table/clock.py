# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells the columns that count time or rows from those that hold signals."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .stamps import COMPACT, DAY

_TIME = {"time", "timestamp", "datetime", "zeit", "zeitstempel", "temps", "tiempo", "epoch",
         "unixtime", "elapsed", "utc"}
_DATE = {"date", "datum", "fecha", "mjd"}
_INDEX = {"index", "idx", "sample", "samples", "row", "id", "no", "nr", "n", "i", "k", "frame",
          "record", "count", "counter", "scan", "step", "seq", "unnamed", "year", "jahr"}
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "μs", "usec", "micros", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "minutes"), 60.0),
    **dict.fromkeys(("h", "hours"), 3600.0),
    **dict.fromkeys(("day", "days"), DAY),
}
CALENDAR = ("year", "month", "day", "hour", "minute", "second")

_LEAST_RAMP = 8  # rows; fewer may rise evenly by chance
_RAMP_JITTER = 0.02  # of a step: rounding, not the roughness of a signal
_SERIAL_DAYS = (1, 100_000)  # a spreadsheet's dates, 1900 to 2173
_SERIAL_DAY_OF_1970 = 25569


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).casefold())


def is_compact_date(name: str, cells: Sequence[str], values: NDArray[Any]) -> bool:
    """Whether numbers are dates such as 20240131 or 202401311200."""
    named = not name or bool({*_words(name)} & (_DATE | _TIME | {"day"}))
    return (len(values) > 1 and all(map(COMPACT.fullmatch, cells))
            and (named or _runs_one_way(values)))


def names_a_clock(name: str) -> bool:
    words = {*_words(name)}
    return bool(words & (_TIME | _DATE)) and words <= _TIME | _DATE | {*_UNITS}


def _runs_one_way(values: NDArray[Any]) -> bool:
    steps = np.diff(values)
    return bool(steps.any() and max((steps >= 0).mean(), (steps <= 0).mean()) >= 0.9)


def _suggests_time(name: str) -> bool:
    words = _words(name)
    return bool({*words} & (_TIME | _DATE)) or (bool(words) and words[0] in ("t", *_UNITS))


def counts_rows(name: str, values: NDArray[Any]) -> bool:
    """Whether a column of numbers is a time or an index, from its name and first values."""
    words = {*_words(name)}
    if names_a_clock(name):
        return True
    if len(values) < _LEAST_RAMP or not _runs_one_way(values):
        return False
    steps = np.diff(values)
    step = np.median(steps)
    even = step != 0 and np.mean(np.abs(steps - step) <= _RAMP_JITTER * abs(step)) >= 0.9
    if _suggests_time(name) or name == "#" or words & _INDEX:
        # A short name may as well be that of a signal, such as T, which merely rises here.
        return bool(even or words & (_TIME | _DATE) or _is_steady(steps))
    return bool(even and (steps != 0).all() or _is_steady(steps) and not name)


def _is_steady(steps: NDArray[Any]) -> bool:
    ratios = steps / steps.mean()
    return bool((ratios > 0).all() and np.mean((ratios > 0.5) & (ratios < 1.5)) >= 0.9)


def scale(name: str, values: NDArray[Any]) -> tuple[float, float] | None:
    """The factor and the offset that turn a column into seconds; None for an index."""
    words = _words(name)
    unit = next((_UNITS[word] for word in reversed(words) if word in _UNITS), None)
    typical = float(np.median(np.abs(values))) if len(values) else 0
    if unit is None and {*words} & _DATE and _SERIAL_DAYS[0] <= typical < _SERIAL_DAYS[1]:
        return DAY, -_SERIAL_DAY_OF_1970 * DAY
    if unit is None and (_suggests_time(name) or typical > 1e9):
        # Counts since 1970 show their unit by their size.
        unit = next((u for u in (1e-9, 1e-6, 1e-3) if 1e9 < typical * u < 1e10), 1.0)
    if unit is None and (values % 1 != 0).any() and not {*words} & _INDEX:
        unit = 1.0
    return None if unit is None else (unit, 0.0)


def calendar_columns(names: Sequence[str]) -> list[int]:
    """The columns year, month, day and so on, in that order, where a table has them."""
    folded = [name.casefold() for name in names]
    columns = []
    for part in CALENDAR:
        if part not in folded:
            break
        columns.append(folded.index(part))
    return columns if len(columns) >= 2 else []

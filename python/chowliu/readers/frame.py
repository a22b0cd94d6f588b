# SPDX-License-Identifier: GPL-3.0-or-later
"""A pandas DataFrame as samples: a column for each channel, by the rules for tables."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .source import Samples, listing, warn
from .table import clock, stamps
from .table.cells import Kind, kind_of
from .table.grid import Grid, TimeFault, fit_grid

_HEAD_ROWS = 400


def _seconds(name: str, column: Any) -> tuple[bool, NDArray[np.float64] | None]:
    """Whether a column counts time or rows, and its seconds if it has any."""
    if column.dtype.kind in "mM":
        return True, (column - column.iloc[0]).dt.total_seconds().to_numpy()
    head = column.iloc[:_HEAD_ROWS].dropna()
    if column.dtype.kind in "iuf":
        if not clock.counts_rows(name, head.to_numpy(float)):
            return False, None
        scale = clock.scale(name, head.to_numpy(float))
        return True, column.to_numpy(float, na_value=np.nan) * scale[0] if scale else None
    if len(head) and all(kind_of(str(cell)) == Kind.STAMP for cell in head):
        formats = stamps.date_formats(str(head.iloc[0]), None)
        readings = stamps.to_seconds(column.astype(str), formats).T
        readings = readings[np.isfinite(readings).all(axis=1)]
        return True, readings[0] if len(readings) == 1 else None
    return False, None


def _grid(frame: Any, clocks: list[NDArray[np.float64]]) -> Grid | None:
    """The grid of the first clock that has one; a date beside a time of day has none."""
    faults = []
    for seconds in clocks:
        try:
            if not np.isfinite(seconds).all():
                raise TimeFault(int(np.isfinite(seconds).argmin()), "the time is missing")
            return fit_grid(lambda start, stop: seconds[start:stop], len(frame))
        except TimeFault as fault:
            faults.append(fault)
    if faults:
        raise ValueError(f"DataFrame: row {faults[0].row}: {faults[0]}; sort the rows, or drop "
                         "the times to take the rows as evenly spaced")
    return None


def frame_samples(frame: Any, settings: dict[str, Any]) -> tuple[Samples, dict[str, Any]]:
    """A frame's signals, and `settings` with their labels and sample rate as defaults."""
    names = [str(name) for name in frame.columns]
    index = pd.Series(frame.index.get_level_values(0))
    clocks = []
    signals: list[int] = []
    texts: list[int] = []
    for position, name in enumerate([str(index.name or ""), *names], -1):
        column = index if position < 0 else frame.iloc[:, position].infer_objects()
        counts, seconds = _seconds(name, column) if len(frame) > 1 else (False, None)
        if seconds is not None:
            clocks.append(seconds)
        if position >= 0 and not counts:
            (signals if column.dtype.kind in "biufc" else texts).append(position)
    if texts:
        warn("DataFrame", f"columns of text are left out: {listing([names[i] for i in texts])}")

    chosen = frame if len(signals) == len(names) else frame.iloc[:, signals]
    rows = chosen.to_numpy()
    if rows.dtype == object:  # nullable or mixed types
        kinds = {dtype.kind for dtype in chosen.dtypes}
        rows = chosen.astype(complex if "c" in kinds else float).to_numpy()
    defaults: dict[str, Any] = {"labels": [names[i] for i in signals]}
    grid = _grid(frame, clocks)
    if grid:
        defaults["sample_rate"] = grid.rate
        if grid.caveat:
            warn("DataFrame", grid.caveat)
        if grid.backwards or grid.samples > grid.rows:
            given = rows
            rows = grid.place(lambda start, stop: given[start:stop], 0, grid.samples)
    return rows.T, {**defaults, **settings}

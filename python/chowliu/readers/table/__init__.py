# SPDX-License-Identifier: GPL-3.0-or-later
"""CSV and TSV files. A table is parsed once, into a temporary file of numbers."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..._samples import looks_transposed
from ..source import Options, RecordingError, Samples, Source, listing, warn
from .body import Body
from .columns import TimeColumns, choose_columns
from .grid import Grid
from .head import read_head
from .spool import Spool
from .times import RowTimes


class _Table:
    def __init__(self, values: Spool, kept: NDArray[np.intp], grid: Grid):
        self._values, self._kept, self._grid = values, kept, grid
        self.channels, self.samples = len(kept), grid.samples

    def read(self, start: int, stop: int) -> Samples:
        return self._grid.place(self._values.read, start, stop).T[self._kept]


def open_table(path: Path, options: Options) -> Source:
    head = read_head(path, options)
    columns = choose_columns(path, head, options)
    values = Spool(len(columns.channels))
    times = RowTimes(path, columns.time.formats) if columns.time else None
    present = np.zeros(values.width, np.int64)
    for chunk in Body(path, head, columns, options):
        rows = chunk.values[times.add(chunk)] if times else chunk.values
        values.append(rows)
        present += np.isfinite(rows).sum(axis=0)

    names = [columns.names[column] for column in columns.channels]
    kept = np.flatnonzero(present)
    if not len(kept):
        raise RecordingError(f"{path}: no values in {listing(names)}")
    if looks_transposed(len(kept), values.rows):
        raise RecordingError(f"{path}: too short, or transposed: it has {len(kept):,} columns of "
                             f"{values.rows:,} values, and needs a column for each channel")
    if len(kept) < len(names):
        warn(path, "empty columns are left out: "
                   + listing([names[i] for i in np.flatnonzero(present == 0)]))
    if present[kept].min() < values.rows:
        worst = kept[present[kept].argmin()]
        warn(path, f"missing or infinite values: {(values.rows - present[kept]).sum():,} in all, "
                   f"{values.rows - present[worst]:,} in {names[worst]!r}")
    names = [names[i] for i in kept]
    grid = times.grid() if times else None
    if grid is None or columns.time is None:
        return Source(path, _Table(values, kept, Grid(values.rows, 0, 1)), names=names,
                      unread_time=columns.unread_time, is_local=True)
    return _timed_source(path, _Table(values, kept, grid), names, grid, columns.time)


def _timed_source(path: Path, table: _Table, names: list[str], grid: Grid,
                  time: TimeColumns) -> Source:
    unit, offset = time.scale or (1, 0)
    return Source(path, table, grid.rate / unit if time.scale else None,
                  rate_tolerance=1 / grid.samples, names=names,
                  first_time=grid.first * unit + offset, time_step=unit / grid.rate,
                  uneven_times=grid.uneven, is_local=True)

# SPDX-License-Identifier: GPL-3.0-or-later
"""Parses a table's rows with pandas, a chunk at a time."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..source import Options, RecordingError
from . import stamps
from .cells import Kind, kind_of, tidy
from .clock import CALENDAR
from .columns import Columns, TimeColumns
from .head import Head

_CHUNK_CELLS = 1 << 18
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Chunk:
    lines: NDArray[np.int64]  # in the file, from 1
    values: NDArray[np.float64]  # a column for each channel
    times: NDArray[np.float64]  # a column for each date format; NaN where it does not fit
    time_cells: Any


class Body:
    def __init__(self, path: Path, head: Head, columns: Columns, options: Options):
        self._path, self._head, self._columns, self._options = path, head, columns, options
        self._missing = [columns.style.parse(text) for text in options.missing]
        self._next_line = head.skipped_lines + 1

    def __iter__(self) -> Iterator[Chunk]:
        head, size = self._head, self._path.stat().st_size
        with self._path.open("rb") as raw, io.TextIOWrapper(raw, head.encoding, "replace") as text:
            for _ in range(head.skipped_lines):
                text.readline()
            frames = self._frames(text)
            while (frame := self._next(frames)) is not None:
                yield self._chunk(frame)
                if self._options.progress:
                    self._options.progress(self._path, raw.tell(), size)

    def _frames(self, text: IO[str]) -> Iterator[Any]:
        head, time = self._head, self._columns.time
        width = len(head.names)
        texts = {column for column, kind in enumerate(head.kinds) if kind == Kind.WORD}
        texts |= {width, *(time.columns if time and time.formats else [])}
        # The column past the last shows rows that are too long, which pandas can cut without
        # a word. Only empty cells are NaN here: an empty row is skipped, a row of NaN is not.
        yield from pd.read_csv(
            text, sep=head.separator or r"\s+", decimal=self._columns.style.decimal, header=None,
            names=range(width + 1), index_col=False, skipinitialspace=True, skip_blank_lines=False,
            dtype=dict.fromkeys(texts, object), keep_default_na=False, na_values=[""],
            low_memory=False, chunksize=max(2, _CHUNK_CELLS // width))

    def _next(self, frames: Iterator[Any]) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.ParserWarning)
                return next(frames, None)
        except pd.errors.ParserError as error:
            if "Calling read" in str(error):  # what pandas makes of Ctrl-C
                raise KeyboardInterrupt from None
            found = re.search(r"(line|row) (\d+)", str(error))
            if not found:
                raise RecordingError(f"{self._path}: {error}") from error
            if found[1] == "line":
                raise self._too_long(int(found[2]) + self._head.skipped_lines) from error
            line = int(found[2]) + self._head.skipped_lines + 1
            raise RecordingError(f"{self._path}: line {line}: a quote is never closed") from error

    def _too_long(self, line: int) -> RecordingError:
        return RecordingError(f"{self._path}: line {line} has more cells than the table's "
                              f"{len(self._head.names)} columns")

    def _chunk(self, frame: Any) -> Chunk:
        frame.index += self._head.skipped_lines + 1
        remarks = []
        if frame[0].dtype == object:
            marked = frame[0].astype(str).str.contains(r"^(?:#|```|\x1a|\0)")
            remarks = [line for line, cell in frame[0][marked].items()
                       if kind_of(cell) != Kind.MISSING or cell == "#"]
            frame = frame.drop(remarks)
        filled = frame.notna().any(axis=1)
        if self._head.blank_is_missing and filled.any():
            # Empty lines count once a value follows them.
            lines = pd.RangeIndex(self._next_line, filled[filled].index[-1] + 1)
            frame, self._next_line = frame.reindex(lines.difference(remarks)), lines.stop
        else:
            frame = frame[filled]
        beyond = frame[frame.columns[-1]].dropna().astype(str).str.strip()
        if (beyond != "").any():
            raise self._too_long((beyond != "").idxmax())
        times, cells = self._times(frame, self._columns.time)
        timed = np.isfinite(times).any(axis=1) if self._columns.time else slice(None)
        values = np.full((len(frame), len(self._columns.channels)), np.nan)
        rows = frame[timed]
        for channel, column in enumerate(self._columns.channels):
            values[timed, channel] = self._numbers(rows[column], strict=True)
        values[np.isin(values, [value for value in self._missing if value is not None])] = np.nan
        return Chunk(frame.index.to_numpy(), values, times, cells)

    def _numbers(self, cells: Any, strict: bool) -> NDArray[np.float64]:
        if cells.dtype.kind in "iuf":
            numbers: NDArray[np.float64] = cells.to_numpy(float)
            return numbers
        # One NaN makes a whole chunk text, so pandas takes the plain numbers first.
        cells = cells.astype(str)
        pointed = cells if self._columns.style.decimal == "." else cells.str.translate(_SWAP_MARKS)
        numbers = np.array(pd.to_numeric(pointed, errors="coerce"), float)
        odd = np.isnan(numbers)
        cells = cells[odd]
        codes, texts = pd.factorize(cells)
        parsed = [np.nan if tidy(text) in self._options.missing else self._columns.style.parse(text)
                  for text in texts]
        if strict and None in parsed:
            code = parsed.index(None)
            raise self._no_number(cells.index[np.argmax(codes == code)], cells.name, texts[code])
        numbers[odd] = np.array([*parsed, np.nan], float)[codes]
        return numbers

    def _no_number(self, line: int, column: int, cell: str) -> RecordingError:
        advice = "--missing names what marks a missing value, and --columns what to read"
        if kind_of(cell) == Kind.NUMBER:
            advice = f"the decimal mark is taken to be {self._columns.style.decimal!r} (--decimal)"
        return RecordingError(f"{self._path}: line {line}, column {self._columns.names[column]!r}: "
                              f"{cell[:40]!r} is not a number; {advice}")

    def _times(self, frame: Any, time: TimeColumns | None) -> tuple[NDArray[np.float64], Any]:
        if time is None:
            return np.zeros((len(frame), 0)), None
        cells = frame[time.columns[0]]
        if time.formats:
            parts = [frame[column].fillna("").map(tidy).astype(object) for column in time.columns]
            cells = parts[0] + " " + parts[1] if parts[1:] else parts[0]
            return stamps.to_seconds(cells, time.formats), cells
        numbers = [self._numbers(frame[column], strict=False) for column in time.columns]
        if len(numbers) == 1:
            return numbers[0][:, None], cells
        calendar = pd.DataFrame(dict(zip(CALENDAR, numbers)))
        calendar["day"] = calendar.get("day", 1)
        elapsed = pd.to_datetime(calendar, errors="coerce") - pd.Timestamp(0)
        return elapsed.dt.total_seconds().to_numpy()[:, None], cells

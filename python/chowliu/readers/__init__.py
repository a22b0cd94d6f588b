# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads recordings in blocks: SigMF, WAV, FLAC, raw samples, File Meta, .npy and tables."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .formats import FORMATS, open_sources
from .recording import Recording
from .source import Options, RecordingError, RecordingWarning, Source, find_name, listing, warn

__all__ = ["FORMATS", "Recording", "RecordingError", "RecordingWarning", "open_recording"]

FileName = str | os.PathLike[str]


def open_recording(files: FileName | Iterable[FileName], *, iq: bool = False,
                   **options: Any) -> Recording:
    """Opens one file, or several whose channels were recorded together.

    Whatever is left out of a file, or missing from it, is told in a `RecordingWarning`.

    Args:
        iq: pair real channels as I and Q.
        format: one of `FORMATS`, for files whose name does not tell it.
        interleaved: the channels in each raw file.
        columns: the columns to take from each file, by name or by number from 0.
        time_column: a table's time column, or "none"; found by default.
        separator, decimal, day_first, encoding: how a table is written; found by default.
        missing: further spellings of a missing value, such as "-9999".
        progress: called with a path, bytes done and bytes in all while a table is parsed.

    Raises:
        RecordingError: naming the file and the cause.
    """
    known = Options(**options)
    paths = [files] if isinstance(files, (str, os.PathLike)) else list(files)
    if not paths:
        raise RecordingError("no file was given")
    sources = _open_once([Path(path) for path in paths], known)
    if len(sources) > 1 and all(source.holds_iq for source in sources):
        iq = True
    elif sources[0].holds_iq and not iq:
        warn(sources[0].path, "its two channels are I and Q of one receiver; --iq pairs them")
    return Recording(sources, [_rows(source, known) for source in sources], iq)


def _open_once(paths: list[Path], options: Options) -> list[Source]:
    """A pattern such as rx* names both files of a SigMF recording, which is still one."""
    named_by: dict[Path, Path] = {}
    return [source for path in paths for source in open_sources(path, options)
            if named_by.setdefault(source.path, path) == path]


def _rows(source: Source, options: Options) -> list[int]:
    names = [str(row) for row in range(source.storage.channels)]
    if source.names or not options.columns:  # a table has chosen its columns already
        return list(range(len(names)))
    rows = [find_name(column, names) for column in options.columns]
    if None in rows:
        raise RecordingError(f"{source.path}: no column {options.columns[rows.index(None)]!r} "
                             f"among {listing(names)}")
    return [row for row in rows if row is not None]

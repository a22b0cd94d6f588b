# SPDX-License-Identifier: GPL-3.0-or-later
"""Names the channels of one or more files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .source import Source


def file_labels(paths: Sequence[Path]) -> list[str]:
    """The shortest of the usual names that tells the files apart."""
    for names in ([path.stem for path in paths], [path.name for path in paths],
                  [f"{path.absolute().parent.name}/{path.stem}" for path in paths]):
        if len(set(names)) == len(set(paths)):
            break
    else:
        names = [str(path) for path in paths]
    return [os.fsencode(name).decode(errors="replace") for name in names]


def channel_labels(sources: Sequence[Source], rows: Sequence[Sequence[int]]) -> list[str]:
    """For these rows of each file: their own names if those tell them apart, else the files'."""
    names = [[source.names[row] if source.names else str(row) for row in own]
             for source, own in zip(sources, rows)]
    flat = [name for own in names for name in own]
    named = all(source.names for source in sources) and len(set(flat)) == len(flat)
    if len(sources) == 1 or named:
        return distinct(flat)
    files = file_labels([source.path for source in sources])
    return distinct([file if len(own) == 1 else f"{file}:{name}"
                     for file, own in zip(files, names) for name in own])


def distinct(labels: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    numbered = []
    for label in labels:
        seen[label] += 1
        numbered.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return numbered

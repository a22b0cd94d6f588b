# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a sink's log back."""

from __future__ import annotations

import json
import os
import warnings
from typing import Iterator

from ._native import Topology


def read_log(path: str | os.PathLike[str]) -> Iterator[Topology]:
    """Yields each report in a sink's JSON Lines log, one line in memory at a time.

    A line that a crash or a full disk cut short is left out, with a warning. Any other line that
    is no report raises ValueError.
    """
    with open(path, encoding="utf-8-sig", errors="replace") as log:
        for number, line in enumerate(log, 1):
            if line.isspace():
                continue
            try:
                report = Topology.from_json(line)
            except ValueError as error:
                if not _is_cut_short(line):
                    raise ValueError(f"{path}, line {number}: {error}") from None
                warnings.warn(f"{path}, line {number} is cut short, and left out", stacklevel=2)
            else:
                yield report


def _is_cut_short(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return line.startswith('{"')
    return False

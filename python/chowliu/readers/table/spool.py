# SPDX-License-Identifier: GPL-3.0-or-later
"""Rows of numbers in a temporary file, so that a table of any length takes no memory."""

from __future__ import annotations

import os
import tempfile
import weakref

import numpy as np
from numpy.typing import NDArray


class Spool:
    def __init__(self, width: int):
        self.width = width
        self.rows = 0
        self._file = tempfile.TemporaryFile()
        weakref.finalize(self, self._file.close)

    def append(self, rows: NDArray[np.float64]) -> None:
        self._file.write(rows.astype(np.float64, copy=False).tobytes())
        self._file.flush()
        self.rows += len(rows)

    def read(self, start: int, stop: int) -> NDArray[np.float64]:
        size = 8 * self.width
        data = os.pread(self._file.fileno(), (stop - start) * size, start * size)
        return np.frombuffer(data).reshape(-1, self.width)

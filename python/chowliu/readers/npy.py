# SPDX-License-Identifier: GPL-3.0-or-later
"""NumPy's .npy files. The longer axis is time."""

from __future__ import annotations

from pathlib import Path
from tokenize import TokenError

import numpy as np

from .source import RecordingError, Samples, Source

MAGIC = b"\x93NUMPY"


class _Array:
    def __init__(self, path: Path):
        self._path = path
        self._absolute_path = path.absolute()
        self.channels, self.samples = self._map().shape

    def _map(self) -> Samples:
        try:
            array = np.load(self._absolute_path, mmap_mode="r")
        except (ValueError, EOFError, TokenError) as error:
            cause = "cut short" if "file size" in str(error) else "no array of numbers"
            raise RecordingError(f"{self._path}: {cause} ({error})") from error
        if array.dtype.kind not in "biufc" or array.ndim not in (1, 2):
            raise RecordingError(f"{self._path}: holds {array.dtype} of shape {array.shape}; "
                                 "expected numbers along one or two axes")
        rows: Samples = np.atleast_2d(np.asarray(array))
        return rows.T if rows.shape[0] > rows.shape[1] > 0 else rows

    def read(self, start: int, stop: int) -> Samples:
        # Mapped anew for each block, so that pages already read do not stay resident.
        return self._map()[:, start:stop]


def open_npy(path: Path) -> Source:
    return Source(path, _Array(path))

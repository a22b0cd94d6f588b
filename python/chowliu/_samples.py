# SPDX-License-Identifier: GPL-3.0-or-later
"""Hands arrays of any kind to the estimator: in place, or else a slice at a time."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ._native import MAX_CHANNELS

# The dtypes that the estimator reads in place. Dtypes in the other byte order differ.
_READABLE = frozenset(np.dtype(code) for code in "bBhHiIlLqQfdFD")

# Values converted at a time: they stay in the cache, and hide the cost of a call.
_SLICE_VALUES = 1 << 18

# Past either bound, more channels than samples is far likelier a mistake than a design.
_FEW_SAMPLES = 128
_MOST_CHANNELS_PER_SAMPLE = 4


class _Rows:
    """A list with one array for each channel, stacked only a slice at a time."""

    def __init__(self, rows: Sequence[Any]) -> None:
        self._rows = [np.asanyarray(row) for row in rows]
        first = self._rows[0].shape
        for channel, row in enumerate(self._rows):
            if row.shape != first:
                raise ValueError(
                    f"channel {channel} has shape {row.shape} and channel 0 has {first}; "
                    "every channel needs the same number of samples"
                )
        self.shape = (len(rows), *first)
        self.dtype = np.result_type(*{row.dtype for row in self._rows})
        masked = any(np.ma.isMaskedArray(row) for row in self._rows)
        self._stack: Any = np.ma.stack if masked else np.stack

    def __getitem__(self, index: tuple[slice, slice]) -> Any:
        return self._stack([row[index[1]] for row in self._rows[index[0]]])


def is_frame(x: Any) -> bool:
    pandas = sys.modules.get("pandas")  # Nobody holds a DataFrame without it.
    return pandas is not None and isinstance(x, pandas.DataFrame)


def is_complex_dtype(dtype: np.dtype[Any]) -> bool:
    if dtype.kind not in "biufc":
        raise TypeError(f"samples must be numbers, but the dtype is {dtype}")
    return dtype.kind == "c"


def is_readable(x: Any) -> bool:
    """Whether the estimator can read x as it lies."""
    return (
        isinstance(x, np.ndarray)
        and x.dtype in _READABLE
        and (x.ndim == 2 or x.ndim == 3 and x.strides[2] == x.itemsize)
        and not isinstance(x, np.ma.MaskedArray)
    )


def looks_transposed(channels: int, samples: int) -> bool:
    return channels > samples > 0 and (
        samples < _FEW_SAMPLES or channels > min(_MOST_CHANNELS_PER_SAMPLE * samples, MAX_CHANNELS)
    )


class Samples:
    """A (channels, samples) array, or anything that can be sliced like one.

    Real numbers of shape (channels, samples, 2) are the I and Q of complex samples.
    """

    def __init__(self, x: Any) -> None:
        if isinstance(x, (list, tuple)) and x and np.ndim(x[0]) > 0:
            x = _Rows(x)
        elif not (hasattr(x, "shape") and isinstance(getattr(x, "dtype", None), np.dtype)):
            given, x = type(x).__name__, np.asarray(x)
            if x.ndim == 0:
                raise TypeError(f"samples must be an array of (channels, samples), not a {given}")
        self._array = x
        self.shape: tuple[int, ...] = tuple(x.shape)
        self.is_complex = is_complex_dtype(x.dtype)
        if not self.is_complex and self.shape[2:] == (2,):
            self.is_complex = True
        elif len(self.shape) != 2:
            raise ValueError(f"samples have shape {self.shape}; it must be (channels, samples)")
        self.channels, self.length = self.shape[:2]

    def refuse_if_transposed(self, layout: str = "it must be (channels, samples)") -> None:
        if looks_transposed(self.channels, self.length):
            raise ValueError(
                f"x has {self.channels} channels of {self.length} samples, which looks "
                f"transposed; {layout}, so pass x.T"
            )

    def require_channels(self, channels: int) -> None:
        if self.channels != channels:
            hint = ", so this looks transposed: pass x.T" if self.length == channels else ""
            raise ValueError(
                f"samples have shape {self.shape}; it must be ({channels}, samples){hint}"
            )

    def slices(self, start: int = 0, stop: int | None = None) -> Iterator[np.ndarray[Any, Any]]:
        """The samples from start to stop, as arrays that the estimator can read."""
        stop = self.length if stop is None else min(stop, self.length)
        if is_readable(self._array):
            yield self._array[:, start:stop]
            return
        step = max(_SLICE_VALUES // self.channels, self._chunk_length())
        for first in range(start, stop, step):
            yield _converted(self._array[:, first : min(first + step, stop)])

    def _chunk_length(self) -> int:
        """Dask, HDF5 and Zarr produce a whole chunk for any part of it."""
        chunks = getattr(self._array, "chunksize", None) or getattr(self._array, "chunks", None)
        return int(np.max(chunks[1])) if chunks else 1


def _converted(part: Any) -> np.ndarray[Any, Any]:
    if hasattr(part, "compute"):
        part = part.compute()  # NumPy's own conversion would drop a mask.
    part = np.asanyarray(part)
    if np.ma.isMaskedArray(part):
        part = part.astype(np.promote_types(part.dtype, np.float32)).filled(np.nan)
    dtype = part.dtype.newbyteorder("=")
    if dtype not in _READABLE:
        wide = np.complex128 if dtype.kind == "c" else np.float64
        dtype = np.dtype(np.float32 if dtype.itemsize < 4 else wide)
    return np.asarray(part, dtype, order="C" if part.ndim == 3 else "K")

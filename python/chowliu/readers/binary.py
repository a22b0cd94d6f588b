# SPDX-License-Identifier: GPL-3.0-or-later
"""Interleaved samples in stretches of a file: the storage of most formats."""

from __future__ import annotations

import mmap
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .source import RecordingError, Samples, warn

# Below this a copy is cheaper than a mapping.
_LEAST_MAPPED_BYTES = 1 << 18
# One call for all of a window's pages costs a fraction of faulting them in.
_MAP_FLAGS = mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)


def to_signed_native(scalars: Samples) -> Samples:
    """Unsigned samples are offset binary: zero lies in the middle of their range."""
    if not scalars.dtype.isnative:
        scalars = scalars.astype(scalars.dtype.newbyteorder("="))
    if scalars.dtype.kind == "u":
        middle = scalars.dtype.type(1 << (8 * scalars.itemsize - 1))
        return (scalars ^ middle).view(f"i{scalars.itemsize}")
    return scalars


@dataclass(frozen=True)
class Encoding:
    """How one sample of every channel, a frame, lies in a file."""

    scalar: str  # a NumPy type
    is_complex: bool
    channels: int
    convert: Callable[[Samples], Samples] = to_signed_native

    @property
    def frame_bytes(self) -> int:
        return np.dtype(self.scalar).itemsize * (1 + self.is_complex) * self.channels

    def decode(self, data: bytes | memoryview) -> Samples:
        scalars = self.convert(np.frombuffer(data, self.scalar))
        if self.is_complex and scalars.dtype.kind != "f":
            return scalars.reshape(-1, self.channels, 2).swapaxes(0, 1)
        if self.is_complex:
            scalars = scalars.view(f"c{2 * scalars.itemsize}")
        return scalars.reshape(-1, self.channels).T


class Interleaved:
    """The frames in `extents`, each a byte offset and a size, one after another."""

    def __init__(self, path: Path, encoding: Encoding, extents: Iterable[tuple[int, int]]):
        self.path = path
        self._absolute_path = path.absolute()
        self.encoding = encoding
        self.channels = encoding.channels
        self._offsets, sizes = np.array(list(extents), np.int64).reshape(-1, 2).T
        counts, spare = np.divmod(sizes, encoding.frame_bytes)
        self._starts = np.concatenate([[0], np.cumsum(counts)])
        self.samples = int(self._starts[-1])
        if spare.any():
            warn(path, f"cut short, or of another format: {spare.sum()} bytes are left over "
                       f"after {self.samples:,} frames of {encoding.frame_bytes} bytes")

    def read(self, start: int, stop: int) -> Samples:
        frame = self.encoding.frame_bytes
        pieces = []
        extent = int(np.searchsorted(self._starts, start, "right")) - 1
        with self._absolute_path.open("rb") as file:
            while start < stop:
                end = min(stop, int(self._starts[extent + 1]))
                offset = int(self._offsets[extent] + (start - self._starts[extent]) * frame)
                pieces.append(self._bytes(file.fileno(), offset, (end - start) * frame))
                start, extent = end, extent + 1
        return self.encoding.decode(pieces[0] if len(pieces) == 1 else b"".join(pieces))

    def _bytes(self, descriptor: int, offset: int, size: int) -> bytes | memoryview:
        if offset + size > os.fstat(descriptor).st_size:
            raise RecordingError(f"{self.path}: the file shrank while it was being read")
        if size < _LEAST_MAPPED_BYTES:
            return os.pread(descriptor, size, offset)
        # The window is unmapped with the last array that views it, which keeps memory flat.
        lead = offset % mmap.ALLOCATIONGRANULARITY
        window = mmap.mmap(descriptor, lead + size, _MAP_FLAGS, mmap.PROT_READ,
                           offset=offset - lead)
        return memoryview(window)[lead:]

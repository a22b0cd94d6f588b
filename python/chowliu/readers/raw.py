# SPDX-License-Identifier: GPL-3.0-or-later
"""Files of bare samples, as File Sink, rtl_sdr and hackrf_transfer write them."""

from __future__ import annotations

from pathlib import Path

from .binary import Encoding, Interleaved
from .source import RecordingError, Source

FORMATS = {
    "cf32": ("<f4", True),
    "cf64": ("<f8", True),
    "cs16": ("<i2", True),
    "cs8": ("i1", True),
    "cu8": ("u1", True),
    "f32": ("<f4", False),
    "f64": ("<f8", False),
    "s16": ("<i2", False),
}
ALIASES = {
    "cfile": "cf32", "fc32": "cf32", "complex": "cf32", "fc64": "cf64", "rf32": "f32",
    "sc16": "cs16", "ci16": "cs16", "sc8": "cs8", "ci8": "cs8", "i16": "s16",
}


def open_raw(path: Path, format: str, channels: int) -> Source:
    if channels < 1:
        raise RecordingError(f"{path}: cannot hold {channels} interleaved channels")
    encoding = Encoding(*FORMATS[format], channels)
    return Source(path, Interleaved(path, encoding, [(0, path.stat().st_size)]))

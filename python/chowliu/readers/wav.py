# SPDX-License-Identifier: GPL-3.0-or-later
"""WAV and RF64.

libsndfile is silent about files that are cut short, stops at the first data chunk, and
misreads 24 bits in 4 bytes. So the chunks are walked here, and plain samples are mapped as
they lie; libsndfile decodes what is compressed.
"""

from __future__ import annotations

import re
import struct
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from .binary import Encoding, Interleaved, to_signed_native
from .compressed import open_compressed
from .source import RecordingError, Samples, Source, warn

_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_UNKNOWN_SIZE = 0xFFFFFFFF
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_TRAILING_TAGS = (b"TAG", b"ID3", b"APETAGEX")
_PROBE_FRAMES = 1 << 14


def is_wav(head: bytes) -> bool:
    return head[:4] in (b"RIFF", b"RIFX", b"RF64", b"BW64") and head[8:12] == b"WAVE"


@dataclass
class _Chunks:
    order: str
    format: bytes = b""
    data: list[tuple[int, int]] = field(default_factory=list)
    is_kiwi: bool = False


def _walk(path: Path, file: IO[bytes], size: int) -> _Chunks:
    chunks = _Chunks(">" if file.read(4) == b"RIFX" else "<")
    long_size = None
    at = 12
    while at + 8 <= size:
        file.seek(at)
        head = file.read(8)
        name, length = struct.unpack(chunks.order + "4sI", head)
        fits = at + 8 + length <= size
        if chunks.data and head.startswith(_TRAILING_TAGS):
            break
        if name == b"RIFF":
            raise RecordingError(f"{path}: a second WAV file starts at byte {at:,}")
        if not _CHUNK_NAME.fullmatch(name) or not (fits or name in (b"data", b"kiwi", b"LIST")):
            if len(chunks.data) == 1 and size - at > 8:
                # Recorders that are killed, or that pass 4 GiB, leave a stale size.
                begin, declared = chunks.data[0]
                if at - begin - declared <= 1:
                    chunks.data[0] = (begin, size - begin)
                    warn(path, f"its header declares {declared:,} bytes of samples, but "
                               f"{size - begin:,} follow; all are read")
                    break
            if chunks.data:
                warn(path, f"damaged at byte {at:,}; the last {size - at:,} bytes are not read")
            break
        at += 8
        if name == b"fmt ":
            chunks.format = file.read(min(length, 40))
        elif name == b"ds64" and length >= 16:
            long_size = struct.unpack("<8xQ", file.read(16))[0]
        elif name == b"kiwi":
            chunks.is_kiwi = True
        elif name == b"data":
            if length == _UNKNOWN_SIZE:
                length = size - at if long_size is None else long_size
            if at + length > size:
                warn(path, f"cut short: {at + length - size:,} bytes of samples are missing")
            chunks.data.append((at, min(length, size - at)))
        at += length + length % 2
    return chunks


def _widen(order: str, triples: Samples) -> Samples:
    words = np.zeros((len(triples), 4), np.uint8)
    words[:, slice(1, 4) if order == "<" else slice(0, 3)] = triples.view(np.uint8).reshape(-1, 3)
    return to_signed_native(words.view(order + "i4").ravel())


def _raise_to_top(path: Path, words: Samples) -> Samples:
    words = to_signed_native(words)
    if not _top_is_padding(words):
        raise RecordingError(f"{path}: unsupported encoding: it declares 24 bits, but uses 32")
    return words << 8


def _top_is_padding(words: Samples) -> bool:
    return bool(np.all((words >> 24) + 1 >> 1 == 0))


def _is_low_justified(storage: Interleaved) -> bool:
    """The format puts 24 bits at the top of 4 bytes; ALSA and others put them at the bottom."""
    for start in range(0, storage.samples, _PROBE_FRAMES):
        words = storage.read(start, min(start + _PROBE_FRAMES, storage.samples))
        if not _top_is_padding(words):
            return False
        if np.any(words & 0xFF):
            return True
    return False


def open_wav(path: Path) -> Source:
    with path.open("rb") as file:
        chunks = _walk(path, file, path.stat().st_size)
    if len(chunks.format) < 16 or not chunks.data:
        missing = "data" if len(chunks.format) >= 16 else "format"
        raise RecordingError(f"{path}: cut short or damaged: it has no {missing} chunk")
    order = chunks.order
    code, channels, rate, _, frame, bits = struct.unpack_from(order + "HHIIHH", chunks.format)
    if code == _EXTENSIBLE and len(chunks.format) >= 28:
        valid_bits, code = struct.unpack_from(order + "H4xI", chunks.format, 18)
        bits = valid_bits or bits
    if code not in (_PCM, _FLOAT):
        if len(chunks.data) > 1:
            raise RecordingError(f"{path}: unsupported encoding: compressed samples in "
                                 f"{len(chunks.data)} data chunks")
        return open_compressed(path)

    if channels == 0 or frame % channels or not 0 < bits <= 8 * frame // channels:
        raise RecordingError(f"{path}: damaged header: {channels} channels of {bits} bits "
                             f"in frames of {frame} bytes")
    width = frame // channels
    if width not in ((4, 8) if code == _FLOAT else (1, 2, 3, 4, 8)):
        kind = "floating point" if code == _FLOAT else "PCM"
        raise RecordingError(f"{path}: unsupported encoding: {bits}-bit {kind} in {width} bytes")
    if width == 3:
        encoding = Encoding("V3", False, channels, partial(_widen, order))
    else:
        letter = "f" if code == _FLOAT else "u" if width == 1 else "i"
        encoding = Encoding(f"{order}{letter}{width}", False, channels)
    storage = Interleaved(path, encoding, chunks.data)
    if (code, width, bits) == (_PCM, 4, 24) and _is_low_justified(storage):
        storage.encoding = replace(encoding, convert=partial(_raise_to_top, path))
    return Source(path, storage, rate or None, holds_iq=chunks.is_kiwi and channels == 2)

# SPDX-License-Identifier: GPL-3.0-or-later
"""FLAC, and WAV in codecs such as mu-law, decoded by libsndfile."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .source import RecordingError, Samples, Source

FLAC_MAGIC = b"fLaC"
_UNKNOWN_LENGTH = 1 << 62  # libsndfile reports about 2**63 for a stream without one


class _Decoded:
    def __init__(self, path: Path):
        self._path = path
        self._absolute_path = path.absolute()
        with self._open("unsupported encoding, or damaged") as file:
            self.channels, self.samples, self.rate = file.channels, file.frames, file.samplerate
            self._dtype = "int32" if file.subtype in ("PCM_24", "PCM_32") else "int16"
            if not file.seekable():
                raise RecordingError(f"{path}: unsupported encoding: {file.subtype_info}")
        if self.samples >= _UNKNOWN_LENGTH:
            raise RecordingError(f"{path}: was not closed: its header gives no length")
        if self.samples:
            self.read(self.samples - 1, self.samples)

    @contextmanager
    def _open(self, cause: str) -> Iterator[Any]:
        import soundfile

        try:
            with soundfile.SoundFile(os.fsencode(self._absolute_path)) as file:
                yield file
        except RuntimeError as error:
            detail = getattr(error, "error_string", error)
            raise RecordingError(f"{self._path}: {cause} ({detail})") from error

    def read(self, start: int, stop: int) -> Samples:
        cause = f"cut short or damaged before sample {stop:,} of {self.samples:,}"
        with self._open(cause) as file:
            file.seek(start)
            frames: Samples = file.read(stop - start, self._dtype, always_2d=True)
        if len(frames) < stop - start:
            raise RecordingError(f"{self._path}: {cause}")
        return frames.T


def open_compressed(path: Path) -> Source:
    storage = _Decoded(path)
    return Source(path, storage, storage.rate)

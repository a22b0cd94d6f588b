# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells a file's format, and opens it with that format's reader."""

from __future__ import annotations

from pathlib import Path

from . import compressed, file_meta, npy, raw, sigmf, wav
from .source import Options, RecordingError, Source

FORMATS = (*raw.FORMATS, "csv")
"""What can be asked for. The other formats are known by their content or their suffix."""

_TABLE_SUFFIXES = ("csv", "tsv", "tab", "txt")
_SIGNED_SUFFIXES = {"wav": "WAV", "wave": "WAV", "rf64": "RF64", "npy": "NumPy"}
SUFFIXES = frozenset({*raw.FORMATS, *raw.ALIASES, *_TABLE_SUFFIXES, *_SIGNED_SUFFIXES, "flac",
                      "hdr", *(suffix[1:] for suffix in sigmf.SUFFIXES)})
"""Of files that hold recordings."""
_CONTAINERS = {
    b"PK\x03\x04": "a zip archive or a workbook; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0\xa1\xb1": "an Excel workbook; save it as CSV",
    b"\x1f\x8b\x08": "compressed with gzip; unpack it",
}


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(32)


def _locate(path: Path) -> Path:
    """The file itself, or the SigMF file of which `path` is the stem."""
    if path.is_file():
        return path
    for suffix in (sigmf.META, sigmf.COLLECTION, sigmf.ARCHIVE, sigmf.DATA):
        whole = Path(str(path).removesuffix(".sigmf-").removesuffix(".") + suffix)
        if whole.is_file():
            return whole
    if path.suffix == sigmf.DATA and path.with_suffix(sigmf.META).is_file():
        return path
    cause = "is a folder" if path.is_dir() else "is no regular file" if path.exists() else None
    raise RecordingError(f"{path}: {cause or 'no such file'}")


def open_sources(path: Path, options: Options) -> list[Source]:
    """One source for most files; several for a SigMF collection or archive."""
    path = _locate(path)
    suffix = path.suffix.lower()
    described = suffix != sigmf.DATA or path.with_suffix(sigmf.META).exists() or not options.format
    if suffix in sigmf.SUFFIXES and described:
        return sigmf.open_sigmf(path)
    return [_open_source(path, suffix[1:], options)]


def _open_source(path: Path, suffix: str, options: Options) -> Source:
    head = _head(path)
    if not head:
        raise RecordingError(f"{path}: the file is empty")
    # A signature outranks the suffix and the option: a header read as samples is never right.
    if wav.is_wav(head):
        return wav.open_wav(path)
    if head.startswith(npy.MAGIC):
        return npy.open_npy(path)
    if head.startswith(compressed.FLAC_MAGIC) or suffix == "flac":
        return compressed.open_compressed(path)
    if file_meta.is_header(head):
        data = _locate(path.with_suffix("")) if suffix == "hdr" else path
        return file_meta.open_file_meta(data, path)
    header = file_meta.detached_header(path)
    if header.is_file() and file_meta.is_header(_head(header)):
        return file_meta.open_file_meta(path, header)

    format = (options.format or suffix).lower()
    format = raw.ALIASES.get(format, format)
    if format in raw.FORMATS:
        return raw.open_raw(path, format, options.interleaved)
    for magic, what in _CONTAINERS.items():
        if head.startswith(magic):
            raise RecordingError(f"{path}: is {what}")
    if format in _TABLE_SUFFIXES:
        from .table import open_table  # pandas is slow to import

        return open_table(path, options)
    if format in _SIGNED_SUFFIXES:
        raise RecordingError(f"{path}: does not start as a {_SIGNED_SUFFIXES[format]} file does")
    cause = f"unknown format {format!r}" if options.format else "its name does not tell its format"
    raise RecordingError(f"{path}: {cause}; give --format as one of {', '.join(FORMATS)}")

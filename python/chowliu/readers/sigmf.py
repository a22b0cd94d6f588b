# SPDX-License-Identifier: GPL-3.0-or-later
"""SigMF recordings, archives and collections."""

from __future__ import annotations

import json
import math
import re
from datetime import datetime
from pathlib import Path
from typing import Any

from .binary import Encoding, Interleaved
from .marks import MarkList
from .source import Mark, RecordingError, Source, Time, later, warn

META, DATA, COLLECTION, ARCHIVE = ".sigmf-meta", ".sigmf-data", ".sigmf-collection", ".sigmf"
SUFFIXES = (META, DATA, COLLECTION, ARCHIVE)

_DATATYPE = re.compile(r"([rc])(?:(f32|f64|[iu]32|[iu]16)_([lb]e)|([iu]8)(?:_[lb]e)?)")
_DATETIME = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)?", re.I)


class _Fields:
    """A JSON object whose values are checked as they are asked for."""

    def __init__(self, path: Path, where: str, fields: Any):
        if not isinstance(fields, dict):
            raise RecordingError(f"{path}: {where} is missing, or is not a JSON object")
        self.path, self._fields = path, fields

    def get(self, key: str, kinds: tuple[type, ...], expected: str) -> Any:
        if key not in self._fields:
            # A misspelt core:num_channels would otherwise pass for one channel.
            for other in self._fields:
                if _letters(other) in (_letters(key), _letters(key.removeprefix("core:"))):
                    raise RecordingError(f"{self.path}: {other!r} must be spelt {key!r}")
            return None
        value = self._fields[key]
        if type(value) not in kinds or (isinstance(value, float) and not math.isfinite(value)):
            raise self.invalid(key, expected)
        return value

    def invalid(self, key: str, expected: str) -> RecordingError:
        found = json.dumps(self._fields[key])[:60] if key in self._fields else "missing"
        return RecordingError(f"{self.path}: {key} is {found}; expected {expected}")

    def text(self, key: str) -> str | None:
        value: str | None = self.get(key, (str, type(None)), "text")
        return value

    def number(self, key: str) -> float | None:
        value = self.get(key, (int, float, type(None)), "a number")
        return None if value is None else float(value)

    def count(self, key: str, least: int = 0) -> int | None:
        expected = f"a whole number from {least}"
        value = self.get(key, (int, float), expected)
        if value is not None and (value != int(value) or not least <= value < 2**63):
            raise self.invalid(key, expected)
        return None if value is None else int(value)

    def objects(self, key: str) -> list[_Fields]:
        items = self.get(key, (list, type(None)), "a list") or []
        return [_Fields(self.path, f"an item of {key}", item) for item in items]


def _letters(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())


def _parse(path: Path, text: bytes) -> _Fields:
    def without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = dict(pairs)
        for key, value in pairs:
            if fields[key] is not value and fields[key] != value:
                raise ValueError(f"{key!r} is given twice, with different values")
        return fields

    try:
        return _Fields(path, "the metadata", json.loads(text, object_pairs_hook=without_conflicts))
    except RecordingError:
        raise
    except UnicodeDecodeError as error:
        raise RecordingError(f"{path}: not UTF-8, as SigMF requires ({error})") from error
    except (ValueError, RecursionError) as error:
        raise RecordingError(f"{path}: not valid JSON ({error})") from error


def _encoding(settings: _Fields) -> Encoding:
    match = _DATATYPE.fullmatch((settings.text("core:datatype") or "").strip().lower())
    if not match:
        raise settings.invalid("core:datatype", "a SigMF type such as cf32_le, ri16_be or cu8")
    name = match[2] or match[4]
    scalar = f"{'>' if match[3] == 'be' else '<'}{name[0]}{int(name[1:]) // 8}"
    return Encoding(scalar, match[1] == "c", settings.count("core:num_channels", 1) or 1)


def _datetime(capture: _Fields) -> tuple[Time | None, float]:
    """A capture's time and the resolution to which it is written."""
    text = capture.text("core:datetime")
    if text is None:
        return None, 0
    try:
        match = _DATETIME.fullmatch(text.strip())
        if not match:
            raise ValueError(text)
        zone = (match[3] or "Z").upper().replace("Z", "+00:00")
        seconds = int(datetime.fromisoformat(match[1] + zone).timestamp())
    except ValueError:
        warn(capture.path, f"core:datetime {text!r} is not like 2024-01-31T12:00:00Z; ignored")
        return None, 0
    digits = match[2] or ""
    return (seconds, float(f"0.{digits}")), 10.0 ** -len(digits)


def _starts(captures: list[_Fields], offset: int) -> list[int]:
    starts = [capture.count("core:sample_start") for capture in captures]
    if None in starts[1:]:
        raise captures[starts.index(None, 1)].invalid("core:sample_start", "a whole number")
    return [(start or 0) - offset for start in starts]


def _extents(starts: list[int], headers: list[int], frame: int, begin: int, end: int
             ) -> list[tuple[int, int]]:
    """Where the samples lie between the captures' headers."""
    extents, position = [], 0
    for start, header in zip(starts, headers):
        if header:
            size = min((start - position) * frame, end - begin)
            extents.append((begin, size))
            begin, position = min(begin + size + header, end), start
    return extents + [(begin, end - begin)]


def _marks(captures: list[_Fields], starts: list[int], rate: float | None) -> MarkList:
    marks = MarkList()
    lost: int | None = None  # by core:global_index, up to the last capture
    for capture, start in zip(captures, starts):
        time, resolution = _datetime(capture)
        index = capture.count("core:global_index")
        lost_now = (lost or 0) if index is None else index - start
        newly_lost, lost = 0 if lost is None else lost_now - lost, lost_now
        expected = marks.expected_time(start)
        if newly_lost and rate and expected:
            time, resolution = later(expected, newly_lost / rate), 0
        elif newly_lost:
            marks.add_gap(start)
        elif time is None and rate and not marks.marks and _counts_samples(captures):
            time = later((0, 0), (index or start) / rate)
        marks.add(Mark(start, time, rate, capture.number("core:frequency")), resolution)
    return marks


def _counts_samples(captures: list[_Fields]) -> bool:
    """Whether core:global_index is the only clock."""
    return (any(capture.count("core:global_index") is not None for capture in captures)
            and all(capture.text("core:datetime") is None for capture in captures))


def _source(meta: _Fields, data: Path, begin: int, end: int) -> Source:
    settings = _global(meta)
    encoding = _encoding(settings)
    rate = settings.number("core:sample_rate")
    if rate is not None and rate <= 0:
        raise settings.invalid("core:sample_rate", "a positive number")
    captures = sorted(meta.objects("captures"), key=lambda c: c.count("core:sample_start") or 0)
    # Indices are absolute by the specification, but some writers count from the file's start.
    offset = settings.count("core:offset") or 0
    if captures and (captures[0].count("core:sample_start") or 0) < offset:
        offset = 0
    starts = _starts(captures, offset)
    headers = [capture.count("core:header_bytes") or 0 for capture in captures]
    end = max(begin, end - (settings.count("core:trailing_bytes") or 0))
    storage = Interleaved(data, encoding,
                          _extents(starts, headers, encoding.frame_bytes, begin, end))

    described = max([0, *starts, *(_annotation_end(a) - offset for a in _annotations(meta))])
    if described > storage.samples:
        warn(data, f"cut short: it holds {storage.samples:,} samples, but its metadata "
                   f"describes at least {described:,}")
    marks = _marks(captures, starts, rate)
    marks.tell_gaps(meta.path)
    return Source(meta.path, storage, rate, marks=marks.marks, companions=[data])


def _annotations(meta: _Fields) -> list[_Fields]:
    try:
        return meta.objects("annotations")
    except RecordingError:
        return []  # they only serve as a cross-check of the length


def _annotation_end(annotation: _Fields) -> int:
    try:
        return sum(annotation.count(f"core:sample_{part}") or 0 for part in ("start", "count"))
    except RecordingError:
        return 0


def _global(meta: _Fields) -> _Fields:
    return _Fields(meta.path, '"global"', meta.get("global", (dict,), "a JSON object"))


def _sibling(path: Path, suffix: str) -> Path:
    """The recording's other file, whose suffix may be in capitals."""
    capitals = path.with_suffix(suffix.upper())
    usual = path.with_suffix(suffix)
    return capitals if capitals.exists() and not usual.exists() else usual


def _open_recording(meta: _Fields) -> Source:
    settings = _global(meta)
    dataset = settings.text("core:dataset")
    data = meta.path.parent / dataset if dataset else _sibling(meta.path, DATA)
    if not data.is_file():
        raise RecordingError(f"{meta.path}: no data file: {data} does not exist")
    return _source(meta, data, 0, data.stat().st_size)


def _open_collection(path: Path, collection: _Fields) -> list[Source]:
    sources = []
    for stream in collection.get("core:streams", (list,), "a list") or []:
        fields = {"name": stream[0]} if isinstance(stream, list) and stream else stream
        name = _Fields(path, "an item of core:streams", fields).text("name") or ""
        member = path.parent / (name.removesuffix(DATA).removesuffix(META) + META)
        if not member.is_file():
            raise RecordingError(f"{path}: no data file: this collection names {name!r}, "
                                 f"but {member} does not exist")
        sources.append(_open_recording(_parse(member, member.read_bytes())))
    return sources


def _open_archive(path: Path) -> list[Source]:
    import tarfile

    sources = []
    try:
        with tarfile.open(path, "r:") as archive:
            members = {member.name: member for member in archive if member.isfile()}
            for name in sorted(name for name in members if name.endswith(META)):
                data = members.get(name.removesuffix(META) + DATA)
                text = archive.extractfile(members[name])
                if data is None or text is None or data.issparse():
                    raise RecordingError(f"{path}: no data file for {name} that can be read "
                                         "in place; unpack the archive")
                meta = _parse(path / name, text.read())
                sources.append(_source(meta, path, data.offset_data, data.offset_data + data.size))
    except tarfile.TarError as error:
        raise RecordingError(f"{path}: cut short, or no plain tar archive ({error})") from error
    return sources


def open_sigmf(path: Path) -> list[Source]:
    """The recordings that `path` stands for."""
    if path.suffix.lower() == DATA:
        data, path = path, _sibling(path, META)
        if not path.is_file():
            raise RecordingError(f"{data}: no metadata: {path} does not exist. "
                                 "Give --format to read the file as raw samples")
    if path.suffix.lower() == ARCHIVE:
        sources = _open_archive(path)
    else:
        meta = _parse(path, path.read_bytes())
        collection = meta.get("collection", (dict,), "a JSON object")
        if collection is None:
            return [_open_recording(meta)]
        sources = _open_collection(path, _Fields(path, '"collection"', collection))
    if not sources:
        raise RecordingError(f"{path}: holds no SigMF recording")
    return sources

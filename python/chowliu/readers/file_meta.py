# SPDX-License-Identifier: GPL-3.0-or-later
"""GNU Radio's File Meta Sink, with inline or detached headers."""

from __future__ import annotations

import re
from pathlib import Path
from typing import IO, Any

from .binary import Encoding, Interleaved
from .marks import MarkList
from .source import Mark, RecordingError, Source, warn

_HEADER_BYTES = 149  # METADATA_HEADER_SIZE
_SCALARS = ("i1", "i2", "i4", "i4", "i8", "f4", "f8")  # by gr_file_types
# A serialised PMT dictionary whose first key is one of the header's.
_MAGIC = re.compile(rb"[\x07\x09]\x07\x02\x00.(strt|bytes|cplx|type|size|rx_time|rx_rate|version)",
                    re.DOTALL)


def is_header(head: bytes) -> bool:
    return _MAGIC.match(head) is not None


def detached_header(path: Path) -> Path:
    return path.with_name(path.name + ".hdr")


def _read_header(file: IO[bytes]) -> dict[str, Any]:
    import pmt

    head = file.read(_HEADER_BYTES)
    if not is_header(head):
        raise ValueError("no header")
    header: dict[str, Any] = pmt.to_python(pmt.deserialize_str(head))
    if header["strt"] > _HEADER_BYTES:
        extras = pmt.deserialize_str(file.read(min(header["strt"] - _HEADER_BYTES, 1 << 24)))
        frequency = pmt.dict_ref(extras, pmt.intern("rx_freq"), pmt.PMT_NIL)
        if pmt.is_number(frequency):
            header["rx_freq"] = pmt.to_python(frequency)
    return header


def _encoding(header: dict[str, Any]) -> Encoding:
    scalar, is_complex = _SCALARS[header["type"]], bool(header["cplx"])
    channels, spare = divmod(header["size"], Encoding(scalar, is_complex, 1).frame_bytes)
    if spare or channels < 1:
        raise ValueError(f"items of {header['size']} bytes do not fit the data type")
    return Encoding(scalar, is_complex, channels)


def open_file_meta(path: Path, header_path: Path) -> Source:
    """`header_path` is `path` itself where the headers are inline."""
    inline = header_path == path
    size, header_size = path.stat().st_size, header_path.stat().st_size
    extents: list[tuple[int, int]] = []
    encodings, marks = set(), MarkList()
    offset = position = 0
    with header_path.open("rb") as file:
        while (at := file.tell()) < header_size:
            if extents and header_size - at < _HEADER_BYTES:
                warn(header_path, "cut short within its last header")
                break
            try:
                header = _read_header(file)
                encodings.add(_encoding(header))
                mark = Mark(position, header["rx_time"], header["rx_rate"], header.get("rx_freq"))
                length = header["bytes"]
            except (ValueError, LookupError, TypeError, RuntimeError) as error:
                raise RecordingError(f"{header_path}: damaged File Meta header at byte {at:,} "
                                     f"({error})") from error
            offset = file.tell() if inline else offset
            # The sink writes a segment's length when it closes the segment.
            is_last = not is_header(file.read(_HEADER_BYTES))
            if is_last and offset + length < size and (length == 0 or not inline):
                length = size - offset
                warn(path, f"was not closed; its last {length:,} bytes are read as samples")
            elif offset + length > size:
                warn(path, f"cut short: {offset + length - size:,} bytes or more are missing")
                extents.append((offset, size - offset))
                marks.add(mark)
                break
            extents.append((offset, length))
            if length:
                marks.add(mark)
            offset, position = offset + length, position + length // header["size"]
            file.seek(offset if inline else at + header["strt"])
    if len(encodings) > 1:
        raise RecordingError(f"{path}: the data type changes within the file")
    marks.tell_gaps(path)
    rate = marks.marks[0].sample_rate if marks.marks else None
    return Source(path, Interleaved(path, encodings.pop(), extents), rate or None,
                  marks=marks.marks, companions=[header_path])

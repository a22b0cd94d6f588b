# SPDX-License-Identifier: GPL-3.0-or-later
"""Joins opened files into one recording: channels side by side, samples in step."""

from __future__ import annotations

import bisect
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .labels import channel_labels, distinct, file_labels
from .lineup import common_rate, overlap
from .marks import advance, is_retune
from .source import Mark, RecordingError, Samples, Source, find_name, listing

# Large enough to hide the cost of a call, small enough to stay out of sight in memory.
BLOCK_BYTES = 1 << 23


@dataclass(frozen=True)
class _Part:
    """The channels that one file contributes."""

    source: Source
    rows: tuple[int, ...]
    first: int = 0  # the file's sample at the recording's sample 0

    def read(self, start: int, stop: int) -> Samples:
        block = self.source.storage.read(self.first + start, self.first + stop)
        return _take(block, self.rows)


def _take(block: Samples, rows: Sequence[int]) -> Samples:
    """Rows of a block, with no copy where they are evenly spaced."""
    step = rows[1] - rows[0] if len(rows) > 1 else 1
    if step > 0 and tuple(rows) == tuple(range(rows[0], rows[-1] + 1, step)):
        return block[rows[0]:rows[-1] + 1:step]
    return block[list(rows)]


def _is_complex(block: Samples) -> bool:
    return block.ndim == 3 or block.dtype.kind == "c"


def as_numbers(block: Samples) -> Samples:
    """A block with its complex integers turned into NumPy's complex numbers."""
    if block.ndim == 2:
        return block
    scalars = np.ascontiguousarray(block, np.result_type(block.dtype, np.float32))
    return scalars.view(f"c{2 * scalars.itemsize}")[..., 0]


def _to_full_scale(block: Samples) -> Samples:
    scale = 2.0 ** (1 - 8 * block.itemsize) if block.dtype.kind == "i" else 1
    return as_numbers(block) * scale


def _pair(block: Samples) -> Samples:
    """Channels 0 and 1, 2 and 3, and so on as I and Q; a view where the two are adjacent."""
    pairs = block.reshape(len(block) // 2, 2, block.shape[1]).swapaxes(1, 2)
    return pairs if pairs.strides[2] == pairs.itemsize else np.ascontiguousarray(pairs)


class Recording:
    """Channels from one or more files, read in blocks. Made by `open_recording`.

    Attributes:
        labels: a name for each channel.
        samples: of each channel.
        sample_rate: None where the files do not say.
        first_sample: where a selected range starts in the whole recording.
        paths: every file that is read.
        is_local: only this process can read it, as is the case for tables.
    """

    def __init__(self, sources: Sequence[Source], rows: Sequence[Sequence[int]], iq: bool):
        self.paths = [path for source in sources for path in (source.path, *source.companions)]
        self.name = ", ".join(str(source.path) for source in sources[:3])
        self.name += f" and {len(sources) - 3} more" if sources[3:] else ""
        self.sample_rate = common_rate(sources)
        firsts, self.samples = overlap(sources)
        self.first_sample = 0
        self.is_local = any(source.is_local for source in sources)
        self._parts = [_Part(s, tuple(r), f) for s, r, f in zip(sources, rows, firsts)]
        self.labels = channel_labels(sources, rows)
        self._iq = not self._holds_complex() and iq
        # For each channel, the part that holds it.
        self._owners = [i for i, part in enumerate(self._parts) for _ in part.rows]
        if self._iq:
            self._pair_channels()
        self._chosen = tuple(range(len(self.labels)))

    def _holds_complex(self) -> bool:
        """Whether the files are complex, which all or none must be."""
        kinds = {_is_complex(part.read(0, 0)): part.source.path for part in self._parts}
        if len(kinds) > 1:
            raise RecordingError(f"{kinds[True]} is complex, but {kinds[False]} is real")
        return True in kinds

    def _pair_channels(self) -> None:
        sizes = [len(part.rows) for part in self._parts]
        if sum(sizes) % 2 or (max(sizes) > 1 and any(size % 2 for size in sizes)):
            odd = next(part for part in self._parts if len(part.rows) % 2)
            raise RecordingError(f"{odd.source.path}: --iq needs channels in pairs, but one of "
                                 f"these {sum(sizes)} has no partner")
        self._owners = self._owners[::2]
        if len(self._parts) == 1 and not self._parts[0].source.names:
            self.labels = [str(i) for i in range(len(self._owners))]
        elif set(sizes) == {2} and len(sizes) > 1:
            self.labels = distinct(file_labels([part.source.path for part in self._parts]))
        else:
            self.labels = self.labels[::2]

    @property
    def channels(self) -> int:
        return len(self.labels)

    @property
    def is_complex(self) -> bool:
        return _is_complex(self._block(0, 0))

    def channel(self, name: str | int) -> int:
        """The number of a channel that is given by its label or its number."""
        index = find_name(name, self.labels)
        if index is None:
            raise RecordingError(f"{self.name}: no channel {name!r} among {listing(self.labels)}")
        return index

    def select(self, channels: Sequence[str | int] = (), start: int = 0,
               stop: int | None = None) -> Recording:
        """Some channels, by label or number, over the samples from `start` up to `stop`."""
        stop = self.samples if stop is None else min(stop, self.samples)
        if not 0 <= start <= stop or (start == stop and self.samples):
            raise RecordingError(f"{self.name}: no samples from {start:,} up to {stop:,}; "
                                 f"it has {self.samples:,}")
        chosen = [self.channel(name) for name in channels] or list(range(self.channels))
        if len(set(chosen)) < len(chosen):
            raise RecordingError(f"{self.name}: a channel is chosen twice")
        selected = copy.copy(self)
        selected.labels = [self.labels[i] for i in chosen]
        selected._chosen = tuple(self._chosen[i] for i in chosen)
        selected._parts = [replace(part, first=part.first + start) for part in self._parts]
        selected.samples, selected.first_sample = stop - start, self.first_sample + start
        return selected

    def _block(self, start: int, stop: int) -> Samples:
        blocks = [part.read(start, stop) for part in self._parts]
        if len({(block.dtype, block.ndim) for block in blocks}) > 1:
            blocks = [_to_full_scale(block) for block in blocks]
        block = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        return _take(_pair(block) if self._iq else block, self._chosen)

    @property
    def frame_bytes(self) -> int:
        """What one sample of every channel takes in the files."""
        empty = (part.source.storage.read(0, 0) for part in self._parts)
        return sum(len(block) * block.itemsize * (block.ndim - 1) for block in empty)

    def blocks(self, start: int = 0, stop: int | None = None) -> Iterator[Samples]:
        """The samples, a few megabytes at a time, as `Estimator.push` takes them.

        Blocks keep the file's own type and order, and may be read-only. They have the shape
        (channels, samples), or (channels, samples, 2) where I and Q are separate scalars.
        """
        stop = self.samples if stop is None else min(stop, self.samples)
        size = max(1, BLOCK_BYTES // self.frame_bytes)
        for at in range(start, stop, size):
            yield self._block(at, min(at + size, stop))

    def read(self) -> Samples:
        """All samples in memory, as a (channels, samples) array."""
        whole = np.empty((self.channels, self.samples), as_numbers(self._block(0, 0)).dtype)
        at = 0
        for block in self.blocks():
            whole[:, at:at + block.shape[1]] = as_numbers(block)
            at += block.shape[1]
        return whole

    def marks(self) -> list[tuple[int | None, Mark]]:
        """What the files say of time and tuning: at sample 0, and at each gap or retune.

        Each mark comes with its channel, or with None if it concerns all of them.
        """
        found: list[tuple[int | None, Mark]] = []
        for part, channels in self._channels_by_part():
            marks = [m._replace(position=m.position - part.first) for m in part.source.marks]
            ahead = bisect.bisect_right([mark.position for mark in marks], 0)
            marks = [advance(mark, 0) for mark in marks[:ahead][-1:]] + marks[ahead:]
            targets: list[int | None] = [None] if len(channels) == self.channels else [*channels]
            found += [(channel, mark) for mark in marks for channel in targets
                      if mark.position < self.samples]
        return sorted(found, key=lambda entry: entry[1].position)

    def stretches(self) -> list[tuple[int, int]]:
        """The (start, stop) ranges between retunes."""
        latest: dict[int | None, Mark] = {}
        cuts = {0, self.samples}
        for channel, mark in self.marks():
            if is_retune(latest.get(channel, mark), mark):
                cuts.add(mark.position)
            latest[channel] = mark
        ordered = sorted(cuts)
        return list(zip(ordered, ordered[1:]))

    def _channels_by_part(self) -> list[tuple[_Part, list[int]]]:
        channels: dict[int, list[int]] = {}
        for channel, row in enumerate(self._chosen):
            channels.setdefault(self._owners[row], []).append(channel)
        return [(self._parts[owner], held) for owner, held in channels.items()]

    def __repr__(self) -> str:
        rate = f" at {self.sample_rate:.10g} Hz" if self.sample_rate else ""
        kind = "complex" if self.is_complex else "real"
        return f"<Recording: {self.channels} {kind} channels of {self.samples:,} samples{rate}>"

# SPDX-License-Identifier: GPL-3.0-or-later
"""What every format's reader returns, and how it complains."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

Samples = NDArray[Any]
"""(channels, samples), or (channels, samples, 2) for complex integers, which NumPy lacks."""

Time = tuple[int, float]
"""Seconds and their fraction, as in an rx_time tag."""


class RecordingError(ValueError):
    """A file cannot be read as it stands. The message names the file and the cause."""


class RecordingWarning(UserWarning):
    """Part of a file was left out, or had to be interpreted."""


def warn(where: object, message: str) -> None:
    warnings.warn(f"{where}: {message}", RecordingWarning, stacklevel=2)


def later(time: Time, seconds: float) -> Time:
    whole, fraction = divmod(time[1] + seconds, 1)
    return time[0] + int(whole), fraction


def seconds_between(first: Time, second: Time) -> float:
    return (second[0] - first[0]) + (second[1] - first[1])


class Mark(NamedTuple):
    """What the radio said about the sample at `position`."""

    position: int
    time: Time | None = None
    sample_rate: float | None = None
    center_frequency: float | None = None


class Storage(Protocol):
    """Samples that can be read from anywhere."""

    @property
    def channels(self) -> int: ...

    @property
    def samples(self) -> int: ...

    def read(self, start: int, stop: int) -> Samples: ...


@dataclass(frozen=True)
class Source:
    """One opened file."""

    path: Path
    storage: Storage
    sample_rate: float | None = None
    rate_tolerance: float = 1e-9  # relative; wider where the rate was measured
    names: Sequence[str] = ()  # of the channels, where the file has them
    marks: Sequence[Mark] = ()
    first_time: float | None = None  # of a table, in the unit of time_step
    time_step: float = 1
    uneven_times: int | None = None  # a checksum of times that lie on no grid
    unread_time: str | None = None  # an example of a table's times, if they make no sense
    holds_iq: bool = False  # the format says that its two channels are I and Q
    is_local: bool = False  # its storage cannot be sent to another process
    companions: Sequence[Path] = ()  # other files that were read


@dataclass(frozen=True)
class Options:
    """What a file cannot always say about itself. See `open_recording`."""

    format: str | None = None
    interleaved: int = 1
    columns: Sequence[str | int] = ()
    time_column: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: Sequence[str] = ()
    encoding: str | None = None
    progress: Callable[[Path, int, int], None] | None = None


def find_name(wanted: str | int, names: Sequence[str]) -> int | None:
    """The index of a name; failing that, of the name in any case, or a number from 0."""
    if isinstance(wanted, str):
        if wanted in names:
            return names.index(wanted)
        alike = [i for i, name in enumerate(names) if name.casefold() == wanted.casefold()]
        if len(alike) == 1:
            return alike[0]
        if not wanted.isdecimal():
            return None
    return int(wanted) if 0 <= int(wanted) < len(names) else None


def listing(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(map(repr, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"

# SPDX-License-Identifier: GPL-3.0-or-later
"""The streaming estimator."""

import math
import operator
import os
import threading
from typing import TYPE_CHECKING, Any

import numpy as np

from ._atomic import replacing
from ._native import MAX_CHANNELS, EstimatorCore, Spectra, Topology
from ._samples import Samples, is_complex_dtype, is_frame, is_readable

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


class Estimator:
    """Finds how the inputs of a stream are connected.

    Results depend on the samples and notes alone: not on how they were cut into pushes,
    nor on when results were read. Threads may share an estimator; their calls take turns.

    Args:
        channels: the number of inputs, from 2.
        dtype: tells whether the inputs are real or complex. Any dtype of that kind may
            be pushed.
        settings: see `setting_fields()`.
    """

    def __init__(self, channels: int, dtype: "DTypeLike" = np.complex64, **settings: Any) -> None:
        if not 2 <= operator.index(channels) <= MAX_CHANNELS:
            raise ValueError(f"channels is {channels}; it must be 2 to {MAX_CHANNELS}")
        self._adopt(EstimatorCore(channels, is_complex_dtype(np.dtype(dtype)), settings))

    def _adopt(self, core: EstimatorCore) -> "Estimator":
        self._core = core
        self._channels = core.channels()
        # Reentrant, so that a signal handler gets an error from the core, not a deadlock.
        self._lock = threading.RLock()
        return self

    @property
    def channels(self) -> int:
        """The number of inputs."""
        return self._channels

    @property
    def is_complex(self) -> bool:
        """Whether the inputs are complex."""
        with self._lock:
            return self._core.is_complex()

    @property
    def position(self) -> int:
        """Samples of each input pushed since construction or `reset()`."""
        with self._lock:
            return self._core.position()

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the settings in force."""
        with self._lock:
            return self._core.settings()

    def push(self, x: Any) -> None:
        """Takes the next samples, of shape (channels, samples) and any numeric dtype.

        Real numbers of shape (channels, samples, 2) are I and Q. A DataFrame has one row
        for each sample. After Ctrl-C, `position` tells how many samples were taken.
        """
        if is_readable(x) and x.ndim == 2 and len(x) == self._channels:
            with self._lock:
                self._core.push(x)
            return
        if is_frame(x):
            from .readers.frame import frame_samples

            x, _ = frame_samples(x, {})
        samples = Samples(x)
        samples.require_channels(self._channels)
        with self._lock:
            for part in samples.slices():
                self._core.push(part)

    def note(
        self,
        *,
        channel: int | str | None = None,
        time: float | tuple[int, float] | None = None,
        sample_rate: float | None = None,
        center_frequency: float | None = None,
    ) -> None:
        """Takes what a radio says about the next sample of one input, or of all.

        `time` is in seconds, or (whole seconds, fraction) as in an rx_time tag; a single
        float cannot resolve samples at today's Unix time.
        """
        if time is not None and not isinstance(time, (tuple, list)):
            if not math.isfinite(time):
                raise ValueError(f"time is {time}; it must be finite")
            time = (math.floor(time), time % 1)
        with self._lock:
            self._core.note(channel, time, sample_rate, center_frequency)

    def finish(self) -> None:
        """Ends the stream: searches once more for unlinked inputs, and makes results final."""
        with self._lock:
            self._core.finish()

    def result(self) -> Topology:
        """The topology so far. Raises ValueError with fewer than two segments."""
        with self._lock:
            return self._core.result()

    def report(self) -> Topology:
        """As `result()`, but too few samples give no edges and the flag too_short."""
        with self._lock:
            return self._core.report()

    def spectra(self) -> Spectra:
        """The spectra of every pair so far."""
        with self._lock:
            return self._core.spectra()

    def reset(self) -> None:
        """Forgets everything, and counts samples from 0 again."""
        with self._lock:
            self._core.reset()

    def restart(self) -> None:
        """Forgets the samples and flags so far, but keeps the position and the notes."""
        with self._lock:
            self._core.restart()

    def configure(self, **settings: Any) -> None:
        """Changes the named settings, and keeps the rest.

        A new method, segment_length, bands, delays or horizon restarts.
        """
        with self._lock:
            self._core.configure(settings)

    def sibling(self) -> "Estimator":
        """An empty estimator for another stretch, with this segment length and alignment."""
        with self._lock:
            return object.__new__(type(self))._adopt(self._core.sibling())

    def merge(self, other: "Estimator") -> None:
        """Adds what `other` has seen of a disjoint stretch of the same inputs."""
        if not isinstance(other, Estimator):
            raise TypeError(f"can merge only an Estimator, not {type(other).__name__}")
        if other is self:
            raise ValueError("cannot merge an estimator with itself: that counts samples twice")
        # One order for all, or a.merge(b) beside b.merge(a) could deadlock.
        first, second = sorted((self._lock, other._lock), key=id)
        with first, second:
            self._core.merge(other._core)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the whole state. A file already at `path` stays intact until that is done."""
        with self._lock, replacing(path) as draft:
            self._core.save(os.fsencode(draft))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Estimator":
        """Reads what `save()` wrote. Raises ValueError if it is damaged or too new."""
        try:
            return object.__new__(cls)._adopt(EstimatorCore.load(os.fsencode(path)))
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from None

    def __getstate__(self) -> bytes:
        with self._lock:
            return self._core.dumps()

    def __setstate__(self, state: bytes) -> None:
        self._adopt(EstimatorCore.loads(state))

    def __repr__(self) -> str:
        kind = "complex" if self.is_complex else "real"
        return f"<Estimator of {self.channels} {kind} inputs at sample {self.position}>"

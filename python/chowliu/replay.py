# SPDX-License-Identifier: GPL-3.0-or-later
"""Plays a recording into an estimator, with what its files say of time and tuning."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from ._native import Topology
from .estimator import Estimator
from .readers import Recording, RecordingError
from .readers.marks import advance
from .readers.source import Mark, warn

Progress = Callable[[int], object]
"""Called with the samples of each channel that were taken since its last call."""


def estimator_for(recording: Recording, **settings: Any) -> Estimator:
    """An estimator with the recording's labels and sample rate, unless settings give them."""
    if recording.channels < 2:
        raise RecordingError(f"{recording.name}: only one channel, of {recording.samples:,} "
                             "samples; a tree needs at least 2")
    settings["labels"] = settings.get("labels") or recording.labels
    settings["sample_rate"] = settings.get("sample_rate") or recording.sample_rate or 0
    return Estimator(recording.channels, complex if recording.is_complex else float, **settings)


class Player:
    """Pushes a recording into an estimator, from its start."""

    def __init__(self, recording: Recording, estimator: Estimator,
                 progress: Progress | None = None, *, is_aligned: bool = False):
        self._recording, self._estimator, self._progress = recording, estimator, progress
        # Times at sample 0 would replace an alignment that the estimator has been given.
        first = int(is_aligned)
        self._marks = deque((channel, advance(mark, max(first, mark.position)))
                            for channel, mark in recording.marks())
        self._position = 0
        # Under a sample rate other than the file's, the file's times would look like gaps.
        self._keeps_time = estimator.settings["sample_rate"] == recording.sample_rate

    def play(self, stop: int) -> None:
        while self._position < stop:
            while self._marks and self._marks[0][1].position == self._position:
                self._note(*self._marks.popleft())
            end = min(stop, self._marks[0][1].position) if self._marks else stop
            for block in self._recording.blocks(self._position, end):
                self._estimator.push(block)
                if self._progress:
                    self._progress(block.shape[1])
            self._position = end

    def _note(self, channel: int | None, mark: Mark) -> None:
        self._estimator.note(channel=channel, center_frequency=mark.center_frequency)
        if self._keeps_time and mark.sample_rate:
            if mark.sample_rate != self._estimator.settings["sample_rate"]:
                self._estimator.configure(sample_rate=mark.sample_rate)
            self._estimator.note(channel=channel, time=mark.time, sample_rate=mark.sample_rate)
        elif self._recording.sample_rate is None:
            self._estimator.note(channel=channel, time=mark.time)


def play_whole(recording: Recording, **settings: Any) -> Estimator:
    """A finished estimator that covers all of a recording."""
    stretches = recording.stretches()
    if stretches[1:]:
        raise RecordingError(f"{recording.name}: no one tree holds across the retune at sample "
                             f"{stretches[1][0]:,}; select one of its stretches(), or use timeline")
    estimator = estimator_for(recording, **settings)
    Player(recording, estimator).play(recording.samples)
    estimator.finish()
    return estimator


def placed(result: Topology, first_sample: int) -> Topology:
    """The result of a stream that began at `first_sample` of a longer one."""
    if not first_sample:
        return result
    fields = json.loads(result.to_json())
    fields["first_sample"] += first_sample
    for flag in fields["flags"].values():
        if flag.get("sample") is not None:
            flag["sample"] += first_sample
    return Topology.from_json(json.dumps(fields))


def stretches_of(recording: Recording) -> list[tuple[int, int]]:
    """The recording's stretches; the user is told if there are several."""
    stretches = recording.stretches() or [(0, 0)]
    if stretches[1:]:
        warn(recording.name, f"retuned at sample {recording.first_sample + stretches[1][0]:,}; "
                             f"each of the {len(stretches)} stretches between retunes gets its "
                             "own result")
    return stretches


def conclude(recording: Recording, estimator: Estimator, alone: bool) -> Topology:
    """The final result. Too few samples are an error if there are no other results."""
    estimator.finish()
    try:
        return estimator.result() if alone else estimator.report()
    except ValueError as error:
        raise RecordingError(f"{recording.name}: too short: {error}") from error


def replay(recording: Recording, every: int | None = None, progress: Progress | None = None,
           **settings: Any) -> Iterator[Topology]:
    """Yields a recording's topology at its end, before each retune, and each `every` samples.

    Positions in the results count from the start of the whole recording, also in a selection.
    Settings are as for `estimate`; labels and sample rate default to the recording's.
    """
    if every is not None and every < 1:
        raise ValueError(f"every is {every}; it must be a number of samples, from 1")
    estimator = estimator_for(recording, **settings)
    player = Player(recording, estimator, progress)
    stretches = stretches_of(recording)
    for start, stop in stretches:
        for position in range(start + every, stop, every) if every else ():
            player.play(position)
            yield placed(estimator.report(), recording.first_sample)
        player.play(stop)
        result = conclude(recording, estimator, len(stretches) == 1)
        if start and not every and 2 * result.samples < stop - start:
            # The wait for a tuner to settle must not swallow a brief capture.
            stretch = recording.select(start=start, stop=stop)
            yield placed(play_whole(stretch, **settings).report(), stretch.first_sample)
        else:
            yield placed(result, recording.first_sample)

# SPDX-License-Identifier: GPL-3.0-or-later
"""Reduces a long record across Dask's workers.

A pilot on the record's start settles the segment length and the alignment. Each part then
goes into a sibling of the pilot, and the siblings are merged in a tree. Tasks pass pickled
estimators: bytes cannot be changed by a task that runs twice, and Dask knows their size.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dask

from ._native import Topology
from ._samples import Samples
from .estimator import Estimator
from .readers import Recording
from .readers.source import warn
from .replay import Player, Progress, conclude, estimator_for, placed, replay, stretches_of

# Samples after which the segment length has settled, and the near search for delays.
_PILOT_SAMPLES = 1 << 16
# The same for the far search, which inputs that are still unlinked need.
_LONG_PILOT_SAMPLES = 1 << 19
# A part loses up to a segment and the longest delay at its ends. Its length is this many times
# their sum, at least.
_PART_PER_LOSS = 32
# Of files, a worker reads this much in one task: seconds of work, which hide the merging.
_PART_BYTES = 1 << 30
# Parts for each worker thread, at least, so that all finish at about the same time.
_PARTS_PER_THREAD = 2
# States that one task adds, one after another.
_FAN_IN = 4


def _take_array(seed: bytes, part: Any) -> bytes:
    estimator = pickle.loads(seed)
    estimator.push(part)
    return pickle.dumps(estimator)


def _take_recording(seed: bytes, recording: Recording, start: int, stop: int) -> bytes:
    estimator = pickle.loads(seed)
    # Once one input has had a gap, the files' times know the alignment better than the pilot.
    slipped = any(channel is not None and 0 < mark.position <= start
                  for channel, mark in recording.marks())
    part = recording.select(start=start, stop=stop)
    Player(part, estimator, is_aligned=not slipped).play(part.samples)
    return pickle.dumps(estimator)


def _add(*states: bytes) -> bytes:
    total = pickle.loads(states[0])
    for state in states[1:]:
        total.merge(pickle.loads(state))
    return pickle.dumps(total)


def _reduction(states: Sequence[Any]) -> Any:
    while len(states) > 1:
        states = [dask.delayed(_add)(*states[i:i + _FAN_IN])
                  for i in range(0, len(states), _FAN_IN)]
    return states[0]


def _has_settled(report: Topology, position: int) -> bool:
    if "too_short" in report.flags:  # so far, all was missing
        return False
    return len(report.edges) + 1 == report.channels or position >= _LONG_PILOT_SAMPLES


class _Pilot:
    """Runs an estimator over a record's start, and tells how to cut the whole."""

    def __init__(self, estimator: Estimator, samples: int, play: Callable[[int], None]):
        settings = estimator.settings
        if settings["horizon"] != -1:
            raise ValueError(f"horizon is {settings['horizon']}; a record that is split among "
                             "workers is covered whole, so it must be -1")
        self._estimator = estimator
        delays = settings["delays"] or [0]
        least = 2 * settings["segment_length"] + max(delays) - min(delays)
        play(min(samples, least + _PILOT_SAMPLES))
        report = estimator.report()
        while estimator.position < samples and not _has_settled(report, estimator.position):
            play(min(samples, 2 * estimator.position))
            report = estimator.report()
        self._segment_length = report.segment_length
        self._longest_lag = max((abs(edge.lag) for edge in report.edges), default=0)
        self.saw_all = estimator.position == samples

    def seed(self) -> Any:
        sibling = self._estimator.sibling()
        # Dask fills the cores with tasks.
        sibling.configure(threads=sibling.settings["threads"] or 1)
        return dask.delayed(pickle.dumps(sibling))

    def part_length(self, wanted: int) -> int:
        """A whole number of segments, so that Bartlett's are those of one machine."""
        length = max(wanted, _PART_PER_LOSS * (self._segment_length + self._longest_lag))
        return int(length + -length % self._segment_length)


def estimate_dask(x: Any, **settings: Any) -> Topology:
    """`estimate` for a Dask array, on Dask's current scheduler. Parts follow its chunks."""
    if any(length != length for length in x.shape):
        raise ValueError("the array's length is unknown; call x.compute_chunk_sizes() first")
    samples = Samples(x)
    estimator = Estimator(samples.channels, complex if samples.is_complex else float, **settings)
    pilot = _Pilot(estimator, samples.length,
                   lambda stop: estimator.push(x[:, estimator.position:stop]))
    if not pilot.saw_all:
        parts = x.rechunk((-1, pilot.part_length(x.chunksize[1]), -1)[:x.ndim]).to_delayed()
        seed = pilot.seed()
        states = [dask.delayed(_take_array)(seed, part) for part in parts.ravel()]
        estimator = pickle.loads(_reduction(states).compute())
    estimator.finish()
    return estimator.result()


def _reduce_recording(recording: Recording, client: Any, progress: Progress,
                      settings: dict[str, Any]) -> Estimator:
    from distributed import as_completed

    estimator = estimator_for(recording, **settings)
    pilot = _Pilot(estimator, recording.samples, Player(recording, estimator).play)
    if pilot.saw_all:
        progress(recording.samples)
        return estimator
    least_parts = _PARTS_PER_THREAD * max(1, sum(client.nthreads().values()))
    length = pilot.part_length(min(_PART_BYTES // recording.frame_bytes,
                                   -(-recording.samples // least_parts)))
    ranges = [(at, min(at + length, recording.samples))
              for at in range(0, recording.samples, length)]
    seed, shared = pilot.seed(), dask.delayed(recording, traverse=False)
    states = [dask.delayed(_take_recording)(seed, shared, *part) for part in ranges]
    # Waiting on the states themselves would keep them all in memory.
    total, *receipts = client.compute([_reduction(states), *map(dask.delayed(len), states)])
    lengths = {receipt.key: stop - start for receipt, (start, stop) in zip(receipts, ranges)}
    for receipt in as_completed(receipts, loop=client.loop):
        receipt.result()
        progress(lengths[receipt.key])
    merged: Estimator = pickle.loads(total.result())
    return merged


def replay_on(client: Any, recording: Recording, progress: Progress | None = None,
              **settings: Any) -> Iterator[Topology]:
    """As `replay`, on the workers of a `distributed.Client`, which read the files themselves."""
    if recording.is_local:
        warn(recording.name, "a table is parsed on this machine, so it is estimated here too")
        yield from replay(recording, progress=progress, **settings)
        return
    stretches = stretches_of(recording)
    for start, stop in stretches:
        stretch = recording.select(start=start, stop=stop)
        estimator = _reduce_recording(stretch, client, progress or (lambda samples: None), settings)
        yield placed(conclude(stretch, estimator, len(stretches) == 1), stretch.first_sample)

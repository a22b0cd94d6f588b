# SPDX-License-Identifier: GPL-3.0-or-later
"""One call for a whole record."""

from collections.abc import Iterator
from typing import Any

from ._native import Spectra, Topology
from ._samples import Samples, is_frame
from .estimator import Estimator
from .readers import Recording
from .replay import placed, play_whole, replay

# Enough reports to see when a network changed, and few enough to read.
_TIMELINE_REPORTS = 20


def _prepare(x: Any, settings: dict[str, Any]) -> tuple[Estimator, Samples]:
    if is_frame(x):
        from .readers.frame import frame_samples

        x, settings = frame_samples(x, settings)
        samples = Samples(x)
        samples.refuse_if_transposed("a DataFrame needs a column for each channel")
    else:
        samples = Samples(x)
        samples.refuse_if_transposed()
    dtype = complex if samples.is_complex else float
    return Estimator(samples.channels, dtype, **settings), samples


def _finished(x: Any, settings: dict[str, Any]) -> Estimator:
    if isinstance(x, Recording):
        return play_whole(x, **settings)
    estimator, samples = _prepare(x, settings)
    for part in samples.slices():
        estimator.push(part)
    estimator.finish()
    return estimator


def estimate(x: Any, **settings: Any) -> Topology:
    """How the signals in x are connected.

    Args:
        x: shape (channels, samples), of any numeric dtype and layout; it is never copied
            whole. Also a list of channels, a masked array, an HDF5 dataset, real numbers
            of shape (channels, samples, 2) as I and Q, a pandas DataFrame with one column
            for each channel, a `Recording`, or a Dask array, which is reduced across its
            workers.
        settings: see `setting_fields()`.

    Raises:
        ValueError: for a wrong shape, an invalid setting or fewer than two segments.
    """
    if hasattr(x, "__dask_graph__") and hasattr(x, "chunksize"):
        from .distributed import estimate_dask

        Samples(x).refuse_if_transposed()
        return estimate_dask(x, **settings)
    result = _finished(x, settings).result()
    return placed(result, x.first_sample) if isinstance(x, Recording) else result


def spectra(x: Any, **settings: Any) -> Spectra:
    """The spectra of every pair of signals in x, which is as for `estimate`."""
    return _finished(x, settings).spectra()


def timeline(x: Any, every: int | None = None, **settings: Any) -> Iterator[Topology]:
    """Yields the topology after each `every` samples of x, and at its end.

    Each covers what came since the network last changed, unless `horizon` says otherwise.
    By default `every` is a positive `horizon`, or else a twentieth of the record.
    """
    if settings.get("horizon") is None:
        settings["horizon"] = 0
    if isinstance(x, Recording):
        interval = report_interval(settings["horizon"], x.samples) if every is None else every
        return replay(x, _whole_interval(interval), **settings)
    estimator, samples = _prepare(x, settings)
    if every is None:
        every = report_interval(estimator.settings["horizon"], samples.length)
    return _reports(estimator, samples, _whole_interval(every))


def _whole_interval(every: float) -> int:
    if not (every >= 1 and float(every).is_integer()):
        raise ValueError(f"every is {every}; it must be a whole number of samples, from 1")
    return int(every)


def report_interval(horizon: int, samples: int) -> int:
    """The samples between a timeline's reports, where the user does not say."""
    return horizon if horizon > 0 else max(1, -(-samples // _TIMELINE_REPORTS))


def _reports(estimator: Estimator, samples: Samples, every: int) -> Iterator[Topology]:
    for start in range(0, samples.length, every):
        if start > 0:
            yield estimator.report()
        for part in samples.slices(start, start + every):
            estimator.push(part)
    estimator.finish()
    yield estimator.report()

# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes a recording of a simulated network, and its true tree."""

from __future__ import annotations

import argparse
import json
import math
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._atomic import replacing
from .._native import Network, __version__
from ..readers import sigmf
from ..readers.formats import SUFFIXES
from ..readers.recording import BLOCK_BYTES
from ..readers.source import Samples
from . import values
from .network import add_network, channels, make_network
from .terminal import Bar, safe

_SAMPLES = 100_000
_WAV_RATE = 48_000  # the format cannot do without one
_WAV_LIMIT = (1 << 32) - (1 << 16)  # bytes of samples, with room for the header
_WAV_CHANNELS = 1024  # the limit of libsndfile
_TRUTH_SCHEMA = 1
_SUFFIXES = (".npy", ".wav", ".csv", ".cf32", ".f32")


class _Job(NamedTuple):
    channels: int
    samples: int
    is_real: bool
    sample_rate: float | None

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.float32 if self.is_real else np.complex64)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path,
                        help=f"SigMF, unless it ends in {', '.join(_SUFFIXES)}; "
                             "the truth goes beside it, as .truth.json")
    parser.add_argument("--samples", type=values.span, default=values.Span(_SAMPLES), metavar="N",
                        help=f"of each channel, or a time such as 2s (default: {_SAMPLES})")
    parser.add_argument("--sample-rate", type=values.positive, metavar="HZ")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    add_network(parser)


def _frames(network: Network, job: _Job, bar: Bar) -> Iterator[Samples]:
    """Blocks with a row for each sample, as files hold them."""
    size = max(1, BLOCK_BYTES // (job.channels * job.dtype.itemsize))
    for start in range(0, job.samples, size):
        block = network.generate(min(size, job.samples - start))
        yield np.ascontiguousarray(block.T)
        bar.advance(block.shape[1])


def _write_samples(path: Path, suffix: str, job: _Job, frames: Iterator[Samples]) -> None:
    if suffix == ".wav":
        import soundfile

        format = "RF64" if job.samples * job.channels * job.dtype.itemsize > _WAV_LIMIT else "WAV"
        with soundfile.SoundFile(bytes(path), "w", round(job.sample_rate or _WAV_RATE),
                                 job.channels, "FLOAT", format=format) as sound:
            for block in frames:
                sound.write(block)
        return
    with path.open("wb") as file:
        if suffix == ".npy":
            np.lib.format.write_array_header_1_0(file, {
                "descr": job.dtype.str, "fortran_order": True,
                "shape": (job.channels, job.samples)})
        if suffix == ".csv":
            names = [f"ch{channel}" for channel in range(job.channels)]
            file.write(",".join(["time" if job.sample_rate else "index", *names]).encode() + b"\n")
        at = 0
        for block in frames:
            if suffix == ".csv":
                times = np.arange(at, at + len(block)) / (job.sample_rate or 1)
                np.savetxt(file, np.column_stack([times, block]),
                           ["%.15g"] + ["%.9g"] * job.channels, ",")
            else:
                file.write(block.data)
            at += len(block)


def _metadata(job: _Job) -> dict[str, Any]:
    fields = {"core:version": "1.0.0", "core:datatype": "rf32_le" if job.is_real else "cf32_le",
              "core:num_channels": job.channels, "core:recorder": f"gr_chowliu {__version__}",
              "core:description": "A simulated network"}
    if job.sample_rate:
        fields["core:sample_rate"] = job.sample_rate
    return {"global": fields, "captures": [{"core:sample_start": 0}], "annotations": []}


def _truth(network: Network, job: _Job) -> dict[str, Any]:
    links = [{"source": link.source, "target": link.target, "mi": link.mi, "delay": link.delay,
              "snr_db": link.snr_db} for link in network.links]
    return {"schema": _TRUTH_SCHEMA, "channels": job.channels, "samples": job.samples,
            "edges": network.edges, "links": links, "mi": network.mi.tolist()}


def _check_fits_wav(path: Path, job: _Job) -> None:
    if job.channels > _WAV_CHANNELS:
        raise ValueError(f"{path}: --channels is {job.channels}; WAV takes {_WAV_CHANNELS} at most")
    if job.sample_rate and (job.sample_rate >= 2**31
                            or not math.isclose(job.sample_rate, round(job.sample_rate))):
        raise ValueError(f"{path}: --sample-rate is {job.sample_rate:g}; WAV takes whole numbers "
                         "under 2**31")


def run(options: argparse.Namespace) -> None:
    suffix = options.file.suffix.lower()
    if suffix not in (*_SUFFIXES, sigmf.META, sigmf.DATA) and suffix[1:] in SUFFIXES:
        raise ValueError(f"{options.file}: cannot write {suffix}; end the name in {sigmf.META} "
                         f"or {', '.join(_SUFFIXES)}")
    if options.real and suffix == ".cf32":
        raise ValueError(f"{options.file}: .cf32 holds complex samples; use .f32 with --real")
    job = _Job(channels(options), options.samples.samples(options.sample_rate),
               options.real or suffix in (".wav", ".csv", ".f32"), options.sample_rate)
    if job.samples < 1:
        raise ValueError(f"--samples is {job.samples}; it must be at least 1")
    if suffix == ".wav":
        _check_fits_wav(options.file, job)
    network = make_network(options, job.is_real)

    stem = options.file.with_suffix("") if suffix[1:] in SUFFIXES else options.file
    data = options.file if suffix in _SUFFIXES else Path(f"{stem}{sigmf.DATA}")
    documents = {Path(f"{stem}.truth.json"): _truth(network, job)}
    if suffix not in _SUFFIXES:
        documents[Path(f"{stem}{sigmf.META}")] = _metadata(job)
    for path in (data, *documents):
        if path.exists() and not options.overwrite:
            raise ValueError(f"{path} exists; --overwrite replaces it")
    with ExitStack() as drafts, Bar(" samples", job.samples) as bar:
        for path, document in documents.items():
            drafts.enter_context(replacing(path)).write_text(json.dumps(document, indent=1) + "\n")
        _write_samples(drafts.enter_context(replacing(data)), suffix, job,
                       _frames(network, job, bar))

    print(f"{job.channels} {'real' if job.is_real else 'complex'} channels of {job.samples:,} "
          f"samples: {safe(', '.join(map(str, (data, *documents))))}")
    print("True edges:", ", ".join(f"{a} -> {b}" for a, b in network.edges) or "none")

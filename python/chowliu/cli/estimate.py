# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the tree in a recording."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import Any

from .._native import Topology
from ..readers import FORMATS, Recording, RecordingError, open_recording
from ..records import report_interval
from ..replay import Progress, replay
from . import values
from .outputs import Outputs, add_outputs, requested
from .settings import add_settings, given_settings
from .signals import in_background
from .terminal import Bar, tell

_CONNECT_SECONDS = 10
_READER_OPTIONS = ("format", "interleaved", "iq", "columns", "time_column", "separator", "decimal",
                   "day_first", "missing", "encoding")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    texts: dict[str, Any] = {"type": values.list_of(str), "action": "extend", "default": []}
    parser.usage = "%(prog)s FILE... [options]"
    parser.add_argument("files", nargs="+", metavar="FILE",
                        help="SigMF, WAV, RF64, FLAC, raw samples, File Meta, .npy, CSV or TSV; "
                             "the channels of several files are put side by side")
    add_outputs(parser)

    group = parser.add_argument_group("selection", "N is samples, or a time such as 1.5s or 2h.")
    group.add_argument("--channels", metavar="A,...", **texts,
                       help="the channels to use: labels, numbers from 0, or ranges such as 4-7")
    group.add_argument("--start", type=values.span, default=values.Span(0), metavar="N")
    group.add_argument("--stop", type=values.span, metavar="N")
    group.add_argument("--every", type=values.span, metavar="N",
                       help="give the tree over time, at this interval; --horizon implies it")
    add_settings(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS",
                        help="share the work among the workers of this Dask scheduler")

    group = parser.add_argument_group("what a file may not tell")
    group.add_argument("--format", metavar="FORMAT", help=", ".join(FORMATS))
    group.add_argument("--interleaved", type=values.whole, default=1, metavar="N",
                       help="channels in each raw file (default: 1)")
    group.add_argument("--iq", action="store_true", help="pair real channels as I and Q")
    group.add_argument("--columns", metavar="NAME,...", **texts,
                       help="the columns to take from each file: names, or numbers from 0")
    group.add_argument("--time-column", metavar="NAME", help="a table's time column, or none")
    group.add_argument("--separator", metavar="CHAR", type=lambda text: text.replace(r"\t", "\t"),
                       help=r"between a table's cells; \t is a tab")
    group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="'.' or ','")
    group.add_argument("--day-first", action=argparse.BooleanOptionalAction,
                       help="whether 01/02/2024 is in February")
    group.add_argument("--missing", metavar="TEXT,...", **texts,
                       help="what else marks a missing value, such as -9999")
    group.add_argument("--encoding", help="of a table, if not UTF-8, UTF-16 or Windows-1252")


def _open(options: argparse.Namespace) -> Recording:
    given = {name: getattr(options, name) for name in _READER_OPTIONS}
    with Bar("B") as bar:
        recording = open_recording(options.files, **given,
                                   progress=lambda path, done, size: bar.show(done, size))
    if recording.channels == 1:
        raise RecordingError(
            f"{recording.name}: only one channel, of {recording.samples:,} samples; a tree needs "
            "at least 2. Give the other channels' files too, or --interleaved N for a raw file")
    rate = options.sample_rate or recording.sample_rate
    channels = [channel for text in options.channels
                for channel in values.channel_range(text, recording.labels)]
    stop = options.stop.samples(rate) if options.stop else None
    if stop is not None and stop > recording.samples:
        tell("note", f"{recording.name}: ends at sample {recording.samples:,}, before --stop")
    return recording.select(channels, options.start.samples(rate), stop)


def _results(options: argparse.Namespace, recording: Recording, progress: Progress
             ) -> Iterator[Topology]:
    rate = options.sample_rate or recording.sample_rate
    settings = given_settings(options, recording.labels, rate)
    every = options.every.samples(rate) if options.every else None
    if every is not None:
        settings.setdefault("horizon", 0)
    elif settings.get("horizon", -1) >= 0:
        every = report_interval(settings["horizon"], recording.samples)
    if options.scheduler is None:
        yield from in_background(replay(recording, every, progress, **settings))
        return
    if every is not None:
        raise ValueError("--scheduler covers a recording whole; it goes with neither --horizon "
                         "nor --every")
    from distributed import Client

    from ..distributed import replay_on

    with Client(options.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        if not client.nthreads():
            tell("note", f"{options.scheduler} has no workers yet; the work waits for one")
        yield from replay_on(client, recording, progress, **settings)


def run(options: argparse.Namespace) -> None:
    paths = requested(options)
    recording = _open(options)
    with Outputs(paths, recording.paths, options.detail) as outputs:
        outputs.open()
        with Bar(" samples", recording.samples) as bar:
            for result in _results(options, recording, bar.advance):
                outputs.add(result)
        outputs.draw()

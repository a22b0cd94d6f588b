# SPDX-License-Identifier: GPL-3.0-or-later
"""Says how long to record."""

from __future__ import annotations

import argparse
import json
from collections import deque

from .._log import read_log
from .._native import Topology
from ..planner import Plan, samples_needed
from . import values
from .network import add_network, channels, make_network, network_settings

_DELTA = 0.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Give a pilot, or the weakest link, or else the network as for simulate."
    parser.add_argument("--delta", type=values.number, default=_DELTA, metavar="P",
                        help=f"the chance of a wrong tree to accept (default: {_DELTA})")
    parser.add_argument("--sample-rate", type=values.positive, metavar="HZ",
                        help="give the length in seconds too")
    parser.add_argument("--json", action="store_true", help="print the plan as JSON")
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--pilot", metavar="PATH",
                       help="the result of a short recording, from estimate --json or a sink's log")
    model.add_argument("--weakest-snr-db", type=values.number, metavar="DB",
                       help="of the links of an unknown tree; goes with --channels, --real, --taps")
    parser.add_argument("--strongest-snr-db", type=values.number, metavar="DB",
                        help="of the same links, if they are not alike")
    add_network(parser)


def _pilot(path: str) -> Topology:
    last = deque(read_log(path), maxlen=1)
    if not last:
        raise ValueError(f"{path}: holds no result")
    return last[0]


def _refuse(names: list[str], reason: str) -> None:
    if names:
        raise ValueError(f"--{names[0].replace('_', '-')} {reason}")


def _plan(options: argparse.Namespace) -> tuple[Plan, float | None]:
    """The plan, and the sample rate if the model has one."""
    given = network_settings(options)
    if options.weakest_snr_db is not None:
        _refuse([name for name in given if name != "taps"], "does not go with --weakest-snr-db")
        return samples_needed(channels(options), options.delta,
                              weakest_snr_db=options.weakest_snr_db,
                              strongest_snr_db=options.strongest_snr_db,
                              dtype="float32" if options.real else "complex64", **given), None
    if options.strongest_snr_db is not None:
        raise ValueError("--strongest-snr-db needs --weakest-snr-db")
    if options.pilot is None:
        return samples_needed(make_network(options, options.real), options.delta), None
    _refuse([*given, *(name for name in ("channels", "real") if getattr(options, name))],
            "does not go with --pilot, which has a network of its own")
    pilot = _pilot(options.pilot)
    return samples_needed(pilot, options.delta), pilot.sample_rate


def run(options: argparse.Namespace) -> None:
    plan, known_rate = _plan(options)
    rate = options.sample_rate or known_rate
    seconds = plan.samples / rate if rate else None
    if options.json:
        print(json.dumps({**plan._asdict(), "seconds": seconds, "delta": options.delta}))
        return
    duration = f" ({values.duration(seconds)})" if seconds else ""
    print(f"Record {plan.samples:,} samples of each channel{duration}, with segments of "
          f"{plan.segment_length}.\nThe tree is then wrong with a probability of at most "
          f"{options.delta:g}.")

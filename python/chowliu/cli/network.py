# SPDX-License-Identifier: GPL-3.0-or-later
"""Options that describe a simulated network."""

from __future__ import annotations

import argparse
from typing import Any

from .._native import MAX_CHANNELS, Network
from . import values

_CHANNELS = 8
_WHOLE: dict[str, Any] = {"type": values.whole, "metavar": "N"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "edges": {"type": values.list_of(str), "metavar": "FROM:TO,...", "help": "random by default"},
    "trees": {**_WHOLE, "help": "separate trees among random edges"},
    "hidden": {**_WHOLE, "help": "nodes that are not recorded, numbered after the channels"},
    "taps": {**_WHOLE, "help": "length of each link's random filter; 1 is a pure gain"},
    "snr_db": {"type": values.list_of(values.number), "metavar": "DB,...",
               "help": "of all links, or of each"},
    "snr_spread_db": {"type": values.number, "metavar": "DB",
                      "help": "each link is up to this much above or below"},
    "delays": {"type": values.list_of(values.whole), "metavar": "N,...",
               "help": "samples of delay on all links, or on each"},
    "delay_spread": {**_WHOLE, "help": "each link is up to this much later"},
    "seed": {**_WHOLE, "help": "of all that is random"},
}


def add_network(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("network")
    group.add_argument("--channels", help=f"(default: {_CHANNELS})", **_WHOLE)
    group.add_argument("--real", action="store_true", help="real samples, not complex ones")
    for name, form in _OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", **form)


def network_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Those that were given."""
    given = {name: getattr(options, name) for name in _OPTIONS}
    return {name: value for name, value in given.items() if value is not None}


def channels(options: argparse.Namespace) -> int:
    count: int = _CHANNELS if options.channels is None else options.channels
    if not 2 <= count <= MAX_CHANNELS:
        raise ValueError(f"--channels is {count}; it must be 2 to {MAX_CHANNELS}")
    return count


def make_network(options: argparse.Namespace, is_real: bool) -> Network:
    settings = network_settings(options)
    if "edges" in settings:
        hidden = min(options.hidden or 0, MAX_CHANNELS)
        nodes = [str(node) for node in range(channels(options) + hidden)]
        settings["edges"] = [values.pair(text, nodes) for text in settings["edges"]]
    return Network(channels(options), "float32" if is_real else "complex64", **settings)

#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints the table of docs/planning.md: the planner's N against the fewest samples that do."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

from gnuradio import chowliu

from trials import failure_rate

STEP = 1.15
FEWEST = 32
Planner = Callable[[chowliu.Network, float], chowliu.Plan]


def from_pilot(samples: int) -> Planner:
    return lambda network, delta: chowliu.samples_needed(
        chowliu.estimate(network.generate(samples)), delta
    )


def from_outline(network: chowliu.Network, delta: float) -> chowliu.Plan:
    snr_db = [link.snr_db for link in network.links]
    return chowliu.samples_needed(
        network.channels,
        delta,
        weakest_snr_db=min(snr_db),
        strongest_snr_db=max(snr_db),
        taps=len(network.links[0].taps),
        dtype=network.dtype,
    )


NETWORKS: dict[str, dict[str, Any]] = {
    "5 inputs, -14 dB": {"channels": 5, "snr_db": -14},
    "16 inputs, -6 ± 4 dB": {"channels": 16, "snr_db": -6, "snr_spread_db": 4},
    "48 inputs, -9 dB, 2 taps": {"channels": 48, "snr_db": -9, "taps": 2},
    "7 inputs, -7 dB, 24 taps": {"channels": 7, "snr_db": -7, "taps": 24},
    "10 real inputs, -3 ± 3 dB": {"channels": 10, "snr_db": -3, "snr_spread_db": 3, "dtype": "f"},
    "9 inputs, 12 dB, 10 taps": {"channels": 9, "snr_db": 12, "taps": 10},
    "6 inputs, 2 ± 14 dB": {"channels": 6, "snr_db": 2, "snr_spread_db": 14},
    "6 inputs, -8 dB, delays to 20": {"channels": 6, "snr_db": -8, "delay_spread": 20},
    "4 inputs, -4 dB, delays to 300": {"channels": 4, "snr_db": -4, "delay_spread": 300},
    "7 inputs, 2 hidden nodes, -2 dB": {"channels": 7, "snr_db": -2, "hidden": 2},
}
NAMES = list(NETWORKS)
ROWS: list[tuple[str, Planner, list[str]]] = [
    ("network", chowliu.samples_needed, NAMES),
    ("outline", from_outline, NAMES[:6]),
    ("pilot of 4096", from_pilot(4096), NAMES[:-1]),
]


def fewest_samples(network: chowliu.Network, delta: float, trials: int) -> int:
    """The last length, going down in steps from a safe one, that fails at most `delta`."""
    samples = 2.0 * chowliu.samples_needed(network, delta).samples
    while samples > FEWEST and failure_rate(network, int(samples / STEP), trials, delta) <= delta:
        samples /= STEP
    return int(samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--failures", type=int, default=5, help="trials are this many over delta")
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()

    print("| Network | From | δ | N | M | Failed | Failed with M | Fewest | N / fewest |")
    print("|---|---|---|---|---|---|---|---|---|")
    for place, (name, settings) in enumerate(NETWORKS.items()):
        network = chowliu.Network(seed=options.seed + place, **settings)
        for delta in (0.1, 0.01):
            trials = round(options.failures / delta)
            fewest = fewest_samples(network, delta, trials)
            for source, planner, names in ROWS:
                if name in names:
                    samples, length = planner(network, delta)
                    automatic = failure_rate(network, samples, trials)
                    given = failure_rate(network, samples, trials, segment_length=length)
                    print(
                        f"| {name} | {source} | {delta} | {samples} | {length} | {automatic:.1%} "
                        f"| {given:.1%} | {fewest} | {samples / fewest:.1f} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()

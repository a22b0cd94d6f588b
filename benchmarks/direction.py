#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints the tables of docs/direction.md: how many links get the right arrow."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from gnuradio import chowliu
from numpy.typing import NDArray
from scipy import signal

from trials import Pairs

CHANNELS = 8
VERDICTS = ("Right", "Undirected", "Reversed", "Not found")
Sensors = Callable[[NDArray[Any], np.random.Generator], NDArray[Any]]


def ideal(x: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    return x


def coloured(x: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    return np.array([signal.lfilter([1], [1, rng.uniform(-0.9, 0.9)], row) for row in x])


def skewed(x: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    return np.array([np.roll(row, rng.integers(3)) for row in x])


def noisy(x: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    return x + 0.1 * (rng.standard_normal((*x.shape, 2)) @ [1, 1j]) / np.sqrt(2)


def narrow(x: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    return noisy(signal.sosfilt(signal.butter(8, 0.08, output="sos"), x), rng)


CASES: dict[str, tuple[dict[str, Any], Sensors]] = {
    "6 taps": ({}, ideal),
    "6 taps, real samples": ({"dtype": np.float32}, ideal),
    "6 taps, -15 dB": ({"snr_db": -15}, ideal),
    "2 taps": ({"taps": 2}, ideal),
    "32 taps": ({"taps": 32}, ideal),
    "pure gains": ({"taps": 1}, ideal),
    "pure gains, delays of 1 to 500": ({"taps": 1, "delays": 1, "delay_spread": 499}, ideal),
    "6 taps, sensors with unequal minimum-phase filters": ({}, coloured),
    "6 taps, 8% of the band above the sensors' noise": ({}, narrow),
    "pure gains, 8% of the band above the sensors' noise": ({"taps": 1}, narrow),
    "6 taps, inputs skewed by up to 2 samples": ({}, skewed),
    "pure gains, inputs skewed by up to 2 samples": ({"taps": 1}, skewed),
}


def verdicts(result: chowliu.Topology, truth: Pairs) -> dict[tuple[int, int], str]:
    """What became of each true (source, target) link."""
    sources = {frozenset((edge.a, edge.b)): edge.source for edge in result.edges}
    return {
        (a, b): dict(zip((a, None, b, -1), VERDICTS))[sources.get(frozenset((a, b)), -1)]
        for a, b in truth
    }


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_simulated(options: argparse.Namespace) -> None:
    for name, (settings, sensors) in CASES.items():
        counts: Counter[str] = Counter()
        for seed in range(options.seed, options.seed + options.trials):
            network = chowliu.Network(CHANNELS, seed=seed, **settings)
            x = sensors(network.generate(options.samples), np.random.default_rng(seed))
            result = chowliu.estimate(x, directed=True, threads=1)
            counts.update(verdicts(result, network.edges).values())
        print_row(name, *(counts[verdict] for verdict in VERDICTS))


def print_recorded(table: Path, links: Path) -> None:
    frame = pd.read_csv(table)
    truth = [(a, b) for a, b in json.loads(links.read_text())["edges"]]
    half = len(frame) // 2
    parts = {
        "first half": frame[:half],
        "second half": frame[half:],
        "logarithms": np.log(frame),
        "whole record": frame,
    }
    for name, part in parts.items():
        result = chowliu.estimate(part, directed=True)
        found = verdicts(result, truth)
        print_row(name, *(list(found.values()).count(verdict) for verdict in VERDICTS))
    print(f"\nWhole record: confidence {result.confidence:.2f}, flags {list(result.flags)}")
    names = result.labels
    for (a, b), verdict in found.items():
        if verdict == VERDICTS[-1]:
            print(f"{verdict}: {names[a]} to {names[b]}")
    for edge in result.edges:
        verdict = found.get((edge.a, edge.b)) or found.get((edge.b, edge.a)) or "False link"
        source = "none" if edge.source is None else names[edge.source]
        print(
            f"{verdict}: {names[edge.a]}, {names[edge.b]}; source {source}, delay {edge.delay:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--samples", type=int, default=32768)
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument(
        "--recording", type=Path, nargs=2, metavar=("CSV", "JSON"),
        help='judge a table of positive values, by {"edges": [[source, target], ...]} of columns',
    )
    options = parser.parse_args()
    print_row("Links", *VERDICTS)
    print("|---" * (1 + len(VERDICTS)) + "|")
    if options.recording:
        print_recorded(*options.recording)
    else:
        print_simulated(options)


if __name__ == "__main__":
    main()

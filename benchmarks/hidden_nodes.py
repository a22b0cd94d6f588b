#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints the table of docs/hidden-nodes.md: how often a misfit is explained rightly."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gnuradio import chowliu
from numpy.typing import NDArray
from scipy import fft, signal

from trials import is_exact

WHOLE_BAND = (-0.5, 0.5)
LINKS: dict[str, Any] = {"snr_db": 7, "snr_spread_db": 5}


@dataclass
class Record:
    """Samples, and either their forest with hidden nodes or the sources to be reported."""

    x: NDArray[Any]
    latent: Sequence[tuple[int, int]] = ()
    sources: int = 0

    def is_explained_by(self, result: chowliu.Topology) -> bool:
        if self.latent:
            return is_exact(result, self.latent)
        flag = result.flags.get("common_sources")
        return not result.latent and (flag.values[0] if flag else 0) == self.sources


Case = Callable[[int, int], Record]  # of a seed and a number of samples


def white(channels: int, samples: int, seed: int) -> NDArray[Any]:
    return chowliu.Network(channels, edges=[], seed=seed).generate(samples)


def simulated(channels: int, **settings: Any) -> Case:
    def make(seed: int, samples: int) -> Record:
        network = chowliu.Network(channels, seed=seed, **{**LINKS, **settings})
        return Record(network.generate(samples), network.edges if "hidden" in settings else ())

    return make


def noisy_sensors(channels: int) -> Case:
    """A tree of which every node is recorded at an SNR of its own, from 0 to 12 dB."""

    def make(seed: int, samples: int) -> Record:
        network = chowliu.Network(channels, seed=seed, **LINKS)
        gains = 10 ** np.random.default_rng(seed).uniform(-0.6, 0, (channels, 1))
        x = network.generate(samples) + gains * white(channels, samples, seed + 1)
        inner = np.flatnonzero(np.bincount(np.ravel(network.edges)) > 1).tolist()
        name = [node + channels * (node in inner) for node in range(channels)]
        edges = [(name[a], name[b]) for a, b in network.edges]
        return Record(x, edges + [(name[node], node) for node in inner])

    return make


def transmitters(channels: int, *bands: tuple[float, float]) -> Case:
    """Every receiver hears each transmitter, at 3 to 12 dB within its band."""

    def make(seed: int, samples: int) -> Record:
        rng = np.random.default_rng(seed)
        x = white(channels, samples, seed)
        frequency = fft.fftfreq(samples)
        for low, high in bands:
            star = chowliu.Network(channels, hidden=1, snr_db=100, seed=int(rng.integers(1 << 60)))
            heard = fft.fft(star.generate(samples)) * ((low <= frequency) & (frequency <= high))
            x += fft.ifft(heard) * 10 ** rng.uniform(0.15, 0.6, (channels, 1))
        if len(bands) == 1:
            return Record(x, [(channels, receiver) for receiver in range(channels)])
        return Record(x, sources=len(bands))

    return make


def not_a_forest(edges: Sequence[tuple[int, int]], snr_db: float = 3, taps: int = 6) -> Case:
    """Links in flow order, of which some end at the same node. Nothing is hidden."""

    def make(seed: int, samples: int) -> Record:
        rng = np.random.default_rng(seed)
        x = white(1 + int(np.max(edges)), samples, seed)
        for source, target in edges:
            arriving = signal.lfilter(rng.standard_normal((taps, 2)) @ [1, 1j], 1, x[source])
            x[target] += arriving / arriving.std() * 10 ** (snr_db / 20)
        return Record(x)

    return make


RING = [(0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 5), (5, 6), (1, 7)]
TRIANGLE = [(0, 1), (0, 2), (1, 2), (0, 3), (1, 4), (2, 5)]
TWO_STARS = [(9, 0), (9, 1), (9, 2), (10, 3), (10, 4), (10, 5), (10, 6), (7, 8)]

CASES = {
    "one transmitter, 8 receivers": simulated(8, hidden=1),
    "one transmitter, 3 receivers": simulated(3, hidden=1),
    "one transmitter, -8 dB": simulated(8, hidden=1, snr_db=-8, snr_spread_db=2),
    "one transmitter, 30 dB, delays to 12": simulated(8, hidden=1, snr_db=30, delay_spread=12),
    "one transmitter, 32 taps": simulated(8, hidden=1, taps=32),
    "one transmitter in 2% of the band": transmitters(6, (0.1, 0.12)),
    "one transmitter, -15 dB": simulated(8, hidden=1, snr_db=-15, snr_spread_db=2),
    "one transmitter, one receiver 12 dB ahead": simulated(
        6, hidden=1, edges=[(6, n) for n in range(6)], snr_db=[15] + 5 * [3], snr_spread_db=0
    ),
    "4 splitters, 12 receivers": simulated(12, hidden=4),
    "4 splitters, real samples": simulated(12, hidden=4, dtype=np.float32),
    "2 transmitters with their own receivers": simulated(9, hidden=2, edges=TWO_STARS),
    "8 sensors with unequal noise": noisy_sensors(8),
    "2 transmitters in one band, 5 receivers": transmitters(5, WHOLE_BAND, WHOLE_BAND),
    "3 transmitters in one band, 8 receivers": transmitters(8, *3 * [WHOLE_BAND]),
    "2 transmitters in separate bands": transmitters(5, (-0.35, -0.15), (0.05, 0.2)),
    "2 transmitters in adjacent bands": transmitters(5, (-0.2, 0.05), (0.05, 0.3)),
    "2 transmitters that partly overlap": transmitters(6, (-0.4, 0.1), (-0.1, 0.4)),
    "a plain tree": simulated(8),
    "a loop of 6": not_a_forest(RING),
    "a loop of 6, 20 dB": not_a_forest(RING, snr_db=20),
    "a loop of 3": not_a_forest(TRIANGLE),
    "a loop of 3 pure gains": not_a_forest(TRIANGLE, taps=1),
    "two streams that merge": not_a_forest([(0, 2), (1, 2), (2, 3), (3, 4)]),
}
LARGE_CASES = {
    "one transmitter, 256 receivers": simulated(256, hidden=1),
    "32 splitters, 256 receivers": simulated(256, hidden=32),
    "2 transmitters in one band, 256 receivers": transmitters(256, WHOLE_BAND, WHOLE_BAND),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=40, help="a tenth of them at 256 inputs")
    parser.add_argument("--samples", type=int, default=65536)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()

    print("| Network | Right | Wrong but sure | Median `latent_confidence` |\n|---|---|---|---|")
    for cases, trials in (CASES, options.trials), (LARGE_CASES, options.trials // 10):
        for name, make in cases.items():
            right, sure_but_wrong, confidences = 0, 0, []
            for trial in range(trials):
                record = make(options.seed + 2 * trial, options.samples)
                result = chowliu.estimate(record.x, threads=1)
                is_right = record.is_explained_by(result)
                right += is_right
                confidence = result.latent_confidence if result.latent else result.confidence
                sure_but_wrong += not is_right and confidence >= 0.95
                confidences += [result.latent_confidence] if record.latent else []
            median = f"{np.median(confidences):.2f}" if confidences else ""
            print(f"| {name} | {right} of {trials} | {sure_but_wrong} | {median} |", flush=True)


if __name__ == "__main__":
    main()

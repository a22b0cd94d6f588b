#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints the tables of docs/planning.md: the planner's N against the fewest samples that do."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gnuradio import chowliu

from trials import failure_rate, is_exact

DELTAS = (0.1, 0.01)
MODELS = ("network", "outline", "pilot")
STEP = 1.15
FEWEST = 32

# Each setting is drawn from its range, for each network.
USUAL: dict[str, Any] = {"channels": (4, 12), "taps": (1, 12), "snr_spread_db": (0, 3)}
FAMILIES: dict[str, dict[str, Any]] = {
    "weak links": {"snr_db": (-20, -10)},
    "strong links": {"snr_db": (3, 20)},
    "unequal links": {"snr_db": (-4, 4), "snr_spread_db": (6, 12)},
    "long echoes": {"snr_db": (-10, 0), "taps": (16, 48)},
    "real samples": {"snr_db": (-10, 3), "dtype": np.float32},
    "many inputs": {"snr_db": (-8, 0), "channels": (20, 32)},
    "short delays": {"snr_db": (-10, 0), "delay_spread": (5, 40)},
    "long delays": {"snr_db": (-8, 3), "delay_spread": (100, 600), "channels": (3, 6)},
    "hidden nodes": {"snr_db": (-3, 6), "hidden": (1, 2), "channels": (5, 7)},
}


@dataclass
class Outcome:
    """A plan, tried: the worse failure rate with its segment length and without."""

    family: str
    model: str
    delta: float
    failed: float
    ratio: float


def draw(family: str, rng: np.random.Generator) -> dict[str, Any]:
    return {
        name: int(rng.integers(*value, endpoint=True)) if isinstance(value, tuple) else value
        for name, value in {**USUAL, **FAMILIES[family], "seed": (0, 1 << 30)}.items()
    }


def plans(network: chowliu.Network, delta: float) -> Iterator[tuple[str, chowliu.Plan]]:
    """From each model that can describe the network."""
    yield "network", chowliu.samples_needed(network, delta)
    if len(network.edges) >= network.channels:  # hidden nodes
        return
    if not any(link.delay for link in network.links):
        snr_db = [link.snr_db for link in network.links]
        yield "outline", chowliu.samples_needed(
            network.channels,
            delta,
            weakest_snr_db=min(snr_db),
            strongest_snr_db=max(snr_db),
            taps=len(network.links[0].taps),
            dtype=network.dtype,
        )
    # As a user would: double the pilot until it links every input.
    samples = 1024
    while len((pilot := chowliu.estimate(network.generate(samples))).edges) < len(network.edges):
        samples *= 2
    try:
        yield "pilot", chowliu.samples_needed(pilot, delta)
    except ValueError as error:
        print(f"Refused: {error}", file=sys.stderr)


def fewest_samples(network: chowliu.Network, delta: float, trials: int, start: float) -> float:
    """The last length, going down in steps from one that does, that fails at most `delta`."""
    samples = start
    while samples > FEWEST and failure_rate(network, int(samples / STEP), trials, delta) <= delta:
        samples /= STEP
    return samples


def try_plans(
    family: str, settings: dict[str, Any], delta: float, trials: int
) -> Iterator[Outcome]:
    network = chowliu.Network(**settings)
    tried = [
        (model, plan, failure_rate(network, plan.samples, trials))
        for model, plan in plans(network, delta)
    ]
    start = min((plan.samples for _, plan, failed in tried if failed <= delta), default=0)
    if start == 0:
        start = 2 * max(plan.samples for _, plan, _ in tried)
        while failure_rate(network, start, trials, delta) > delta:
            start *= 2
    fewest = fewest_samples(network, delta, trials, start)
    for model, (samples, length), automatic in tried:
        given = failure_rate(network, samples, trials, segment_length=length)
        if max(automatic, given) > delta or samples > 3 * fewest:
            print(
                f"Miss: {settings}, {model}, delta {delta}: N {samples}, fewest {fewest:.0f}; "
                f"{automatic:.1%} failed, {given:.1%} with M = {length}",
                file=sys.stderr,
            )
        yield Outcome(family, model, delta, max(automatic, given), samples / fewest)


def cell(outcomes: list[Outcome]) -> str:
    if not outcomes:
        return ""
    ratios = [outcome.ratio for outcome in outcomes]
    worst = max(outcome.failed for outcome in outcomes)
    return f"{worst:.1%}; {min(ratios):.1f}–{max(ratios):.1f}"


def print_plans(options: argparse.Namespace) -> None:
    outcomes: list[Outcome] = []
    for place, family in enumerate(FAMILIES):
        for number in range(options.networks if family in options.only else 0):
            settings = draw(family, np.random.default_rng([options.seed, place, number]))
            for delta in options.delta:
                outcomes += try_plans(family, settings, delta, round(options.failures / delta))

    columns = {
        f"{model}, δ = {delta}": [o for o in outcomes if (o.model, o.delta) == (model, delta)]
        for delta in options.delta
        for model in MODELS
    }
    print("| Model | Plans | Failed at most δ | Within 3× | Median N / fewest |")
    print("|---" * 5 + "|")
    for name, column in columns.items():
        if column:
            print(
                f"| {name} | {len(column)} | {sum(o.failed <= o.delta for o in column)} "
                f"| {sum(o.ratio <= 3 for o in column)} "
                f"| {np.median([o.ratio for o in column]):.1f} |"
            )
    print(f"\n| Family | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for family in options.only:
        cells = (cell([o for o in column if o.family == family]) for column in columns.values())
        print(f"| {family} | {' | '.join(cells)} |")


def print_more_samples(options: argparse.Namespace) -> None:
    """Stops at a third of the plan, and then records what each unsure result asks for."""
    rng = np.random.default_rng(options.seed)
    rounds, ratios, right, silent = [], [], 0, 0
    for family in 50 * list(FAMILIES)[:5]:
        network = chowliu.Network(**draw(family, rng))
        estimator = chowliu.Estimator(network.channels, network.dtype, threads=1)
        planned = chowliu.samples_needed(network).samples
        more, count = planned // 3, -1
        while more and estimator.position + more < 1 << 20:
            estimator.push(network.generate(more))
            result = estimator.result()
            more, count = result.more_samples or 0, count + 1
        if result.confidence < 0.95:
            silent += 1
        elif count > 0:
            rounds.append(count)
            ratios.append(estimator.position / planned)
            right += is_exact(result, network.edges)
    print(
        f"\nmore_samples: {len(rounds)} unsure results became sure, {rounds.count(1)} after one "
        f"request and {sum(n <= 3 for n in rounds)} within three; {right} of them were right. "
        f"The median record was then {np.median(ratios):.1f} times the plan. "
        f"{silent} stayed unsure."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", type=int, default=3, help="of each family")
    parser.add_argument("--failures", type=int, default=5, help="trials are this many over delta")
    parser.add_argument("--delta", type=float, nargs="+", default=DELTAS)
    parser.add_argument("--only", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--seed", type=int, default=400)
    options = parser.parse_args()
    print_plans(options)
    print_more_samples(options)


if __name__ == "__main__":
    main()

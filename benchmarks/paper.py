#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reproduces the results of Tan and Willsky: the figures and numbers of docs/paper.md."""

from __future__ import annotations

import argparse
import itertools
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from gnuradio import chowliu
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from trials import has_edges, records

Estimate = Callable[[NDArray[Any]], chowliu.Topology]


def bartlett(segment_length: int) -> Estimate:
    return lambda x: chowliu.estimate(
        x, method="bartlett", segment_length=segment_length, threads=1
    )


def growing(x: NDArray[Any]) -> chowliu.Topology:
    """Bartlett with M = ceil(L^(1/2)), so that M is the cube root of N = L M."""
    return bartlett(max(4, math.ceil(x.shape[1] ** (1 / 3))))(x)


def default(x: NDArray[Any]) -> chowliu.Topology:
    """Told, as Bartlett's procedure is, that the inputs form one tree."""
    return chowliu.estimate(x, forest=False, threads=1)


GROWING = r"Bartlett, $M = \lceil L^{1/2} \rceil$"


def error_rates(
    networks: Sequence[chowliu.Network], lengths: Sequence[int], estimate: Estimate
) -> NDArray[np.float64]:
    """At each length, the share of `networks` whose next record gives a wrong tree."""
    wrong = np.zeros(len(lengths))
    for network in networks:
        x = network.generate(max(lengths))
        wrong += [not has_edges(estimate(x[:, :n]), network.edges) for n in lengths]
    return wrong / len(networks)


def single_axes(figure: Figure) -> Axes:
    axes = figure.add_subplot()
    axes.grid(alpha=0.3)
    return axes


def concentration(figure: Figure, trials: int) -> None:
    network = chowliu.Network(2, snr_db=3, seed=1)
    truth = network.mi[0, 1]
    counts = [2**power for power in range(2, 12)]
    figure.set_size_inches(9, 3.6)
    spread, error = figure.subplots(1, 2)
    for epsilon in (0, 0.25, 0.5, 0.75):
        rates = []
        for count in counts:
            length = max(4, math.ceil(count**epsilon))
            fresh = records(network, count * length, trials)
            rates.append([bartlett(length)(x).edges[0].mi for x in fresh])
        label = rf"$M = \lceil L^{{{epsilon}}} \rceil$" if epsilon else "$M = 4$"
        low, middle, high = np.quantile(rates, [0.05, 0.5, 0.95], axis=1)
        spread.semilogx(counts, middle, label=label)
        spread.fill_between(counts, low, high, alpha=0.15)
        rms = np.sqrt(np.mean(np.square(np.array(rates) - truth), axis=1))
        error.loglog(counts, rms, "o-", markersize=3, label=label)
        print(f"  epsilon {epsilon}: RMS error {rms[-1]:.4f} at L = {counts[-1]}")
    print(f"  true rate {truth:.4f}")
    line = spread.axhline(truth, color="black", linestyle="--", linewidth=1)
    spread.legend([line], ["true rate"], loc="upper right", frameon=False)
    spread.set(xlabel="segments $L$", ylabel="MI rate: median, 5% to 95%")
    error.set(xlabel="segments $L$", ylabel="RMS error, nats a sample")
    error.set_yticks([0.03, 0.1, 0.3, 1], ["0.03", "0.1", "0.3", "1"])
    error.legend()


def exponent(figure: Figure, trials: int) -> None:
    network = chowliu.Network(8, snr_db=-8, taps=3, seed=2)
    lengths = list(range(64, 289, 16))
    axes = single_axes(figure)
    for label, estimate in {GROWING: growing, "default": default}.items():
        rates = error_rates([network] * 20 * trials, lengths, estimate)
        seen = rates > 0
        (points,) = axes.semilogy(np.array(lengths)[seen], rates[seen], "o", label=label)
        tail, tail_rates = np.array([lengths, rates])[:, seen & (rates < 0.5)]
        # The variance of a count's logarithm is one over the count.
        slope, offset = np.polyfit(tail, np.log(tail_rates), 1, w=np.sqrt(tail_rates))
        axes.semilogy(tail, np.exp(offset + slope * tail), color=points.get_color())
        print(f"  {label}: ten times fewer errors every {-math.log(10) / slope:.0f} samples")
    axes.set(xlabel="samples $N$", ylabel="probability of a wrong tree")
    axes.legend()


def any_tree(channels: int, seed: int) -> chowliu.Network:
    """One of the p^(p-2) trees, all equally likely, with pure gains at -8 dB."""
    code = np.random.default_rng(seed).integers(channels, size=channels - 2)
    edges = nx.bfs_edges(nx.from_prufer_sequence(code.tolist()), 0)
    return chowliu.Network(channels, edges=list(edges), taps=1, snr_db=-8, seed=seed)


def samples_for(
    delta: float, networks: Sequence[chowliu.Network], estimate: Estimate, start: float
) -> float:
    """Where the error rate falls through `delta`, going up or down in steps from `start`."""
    samples = start
    before = error_rates(networks, [round(samples)], estimate)[0]
    step = 1.12 if before > delta else 1 / 1.12
    while True:
        rate = error_rates(networks, [round(samples * step)], estimate)[0]
        if (rate > delta) != (before > delta):
            return float(samples * step ** ((before - delta) / (before - rate)))
        samples, before = samples * step, rate


def scaling(figure: Figure, trials: int) -> None:
    delta = 0.1
    sizes = 2 ** np.arange(2, 10)
    axes = single_axes(figure)
    needed = {GROWING: [60.0], "default": [60.0]}
    for size in sizes.tolist():
        count = 2 * trials if size < 128 else trials // 2
        networks = [any_tree(size, seed) for seed in range(count)]
        for found, estimate in zip(needed.values(), (growing, default)):
            found.append(samples_for(delta, networks, estimate, 1.1 * found[-1]))
    for label, found in needed.items():
        slope, offset = np.polyfit(np.log(sizes), found[1:], 1)
        (points,) = axes.semilogx(sizes, found[1:], "o", label=label)
        axes.semilogx(sizes, offset + slope * np.log(sizes), color=points.get_color())
        print(f"  {label}: {slope:.0f} ln p {offset:+.0f}; {np.round(found[1:])}")
    rate = any_tree(2, 0).links[0].mi
    fano = ((1 - delta) * (sizes - 2) * np.log(sizes) - math.log(2)) / ((sizes - 1) * rate)
    print(f"  Fano's bound: {np.round(fano)}")
    axes.semilogx(sizes, fano, "k--", label="Fano's lower bound")
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    axes.set(xlabel="inputs $p$", ylabel="samples for 90% exact trees", ylim=0)
    axes.legend()


def plane(figure: Figure, trials: int) -> None:
    networks = [chowliu.Network(8, snr_db=-9, taps=16, seed=seed) for seed in range(trials)]
    counts, lengths = 2 ** np.arange(1, 10), 2 ** np.arange(2, 10)
    longest = 1 << 15
    rates = np.zeros((len(lengths), len(counts)))
    for row, length in zip(rates, lengths.tolist()):
        samples = [n for n in (counts * length).tolist() if n <= longest]
        row[:] = np.nan
        row[: len(samples)] = error_rates(networks, samples, bartlett(length))
    axes = figure.add_subplot()
    cells = axes.pcolormesh(
        np.log2(counts), np.log2(lengths), np.maximum(rates, 1 / trials), cmap="viridis_r",
        norm=LogNorm(1 / trials, 1),
    )
    figure.colorbar(cells, label="probability of a wrong tree", extend="min")
    totals = 2 ** np.arange(7, 16)
    chosen = np.array([bartlett(0)(networks[0].generate(n)).segment_length for n in totals])
    axes.plot(np.log2(totals / chosen), np.log2(chosen), "ro-", label="automatic choice")
    print(f"  N {totals}: automatic M {chosen}")
    axes.set_xticks(np.log2(counts), map(str, counts))
    axes.set_yticks(np.log2(lengths), map(str, lengths))
    axes.set(xlabel="segments $L$", ylabel="segment length $M$")
    axes.legend(loc="upper right")


FAMILIES: dict[str, dict[str, Any]] = {
    "3 taps": {"taps": 3},
    "32 taps": {"taps": 32},
    "3 taps, delays to 30": {"taps": 3, "delay_spread": 30},
}


def comparison(figure: Figure, trials: int) -> None:
    lengths = np.round(2 ** np.arange(7, 12.6, 0.5)).astype(int).tolist()
    methods = {GROWING: growing, "default": default, "Bartlett, automatic $M$": bartlett(0)}
    figure.set_size_inches(9, 3.6)
    panels = figure.subplots(1, len(FAMILIES), sharey=True)
    for axes, (name, family) in zip(panels, FAMILIES.items()):
        networks = [
            chowliu.Network(12, snr_db=-10, snr_spread_db=3, seed=seed, **family)
            for seed in range(trials)
        ]
        for label, estimate in methods.items():
            exact = 1 - error_rates(networks, lengths, estimate)
            axes.semilogx(lengths, exact, "o-", markersize=3, label=label)
            enough = [n for n, share in zip(lengths, exact) if share >= 0.9]
            print(f"  {name}, {label}: 90% exact from {enough[:1]} samples")
        axes.set(title=name, xlabel="samples $N$")
        axes.set_xticks(lengths[::4], map(str, lengths[::4]))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="share of exact trees")
    panels[0].legend(fontsize="small", loc="lower right")


def has_crossover(mi: NDArray[np.float64], edges: Sequence[tuple[int, int]]) -> bool:
    """Is some non-edge estimated at or above an edge on its path in the true tree?"""
    paths = dict(nx.all_pairs_shortest_path(nx.Graph(edges)))
    return any(
        len(path := paths[a][b]) > 2 and mi[a, b] >= mi[path[:-1], path[1:]].min()
        for a, b in itertools.combinations(paths, 2)
    )


def lemma(trials: int) -> NDArray[np.int64]:
    """Trials by whether the tree is wrong (rows) and whether there is a crossover."""
    table = np.zeros((2, 2), np.int64)
    for seed in range(trials):
        network = chowliu.Network(8, snr_db=-8, snr_spread_db=3, seed=seed)
        result = bartlett(16)(network.generate(256))
        wrong = not has_edges(result, network.edges)
        table[int(wrong), int(has_crossover(result.mi, network.edges))] += 1
    return table


FIGURES = {draw.__name__: draw for draw in (concentration, exponent, scaling, plane, comparison)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*FIGURES, "lemma"])
    parser.add_argument("--trials", type=int, default=100, help="some figures take a multiple")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs/images")
    options = parser.parse_args()

    options.output.mkdir(parents=True, exist_ok=True)
    for name in options.only or [*FIGURES, "lemma"]:
        print(name, flush=True)
        if name == "lemma":
            for tree, row in zip(("right", "wrong"), lemma(20 * options.trials)):
                print(f"  {tree} tree: {row[0]} without a crossover, {row[1]} with one")
        else:
            figure = Figure(figsize=(6, 3.8), layout="constrained")
            FIGURES[name](figure, options.trials)
            figure.savefig(options.output / f"paper-{name}.png", dpi=100)


if __name__ == "__main__":
    main()

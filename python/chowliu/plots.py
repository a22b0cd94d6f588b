# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws results with Matplotlib. Nothing here needs a display.

`tree`, `mi_matrix`, `coherence` and `response` draw into an Axes, or into a figure of their
own. `overview`, `responses` and `timeline` make whole figures. Each returns its Figure.
"""

from __future__ import annotations

import math
import os
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray

from ._atomic import replacing
from ._branches import Branch, branches, ends, node_count, percent
from ._native import SURE_CONFIDENCE, Edge, Topology, printable
from .layout import arrange

__all__ = ["coherence", "mi_matrix", "overview", "response", "responses", "save", "timeline",
           "tree"]

_SURE, _DOUBT, _NODE, _HIDDEN = "#1f5a96", "#d9730d", "#e3edf7", "#6b6b6b"
_PLAIN_TEXT = {"parse_math": False, "usetex": False}  # a label's $ and \ are no markup
_LONGEST_LABEL = 22
_MOST_NAMED = 64  # rows of a matrix that can each carry a label
_MOST_LABELLED_NODES = 300
_MOST_FIGURES = 16  # nodes among which edges have room for their confidence
_LARGEST_FONT = 11
_MOST_CURVES = 8  # more coherence spectra than this are drawn as an image
_MOST_RESPONSES = 48
_OVERVIEW_RESPONSES = 4
_MOST_TIMELINE_ROWS = 80
_LEAST_UNWOUND_DELAY = 4  # samples; the phase of a shorter one is easy to read as it is
_SECONDS_IN = {"days": 86400, "hours": 3600, "s": 1, "ms": 1e-3}


def _plain(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in printable(text))


def _name(result: Topology, node: int) -> str:
    name = _plain(result.node_name(node))
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half - 1]}…{name[-half:]}"


def _edge_name(result: Topology, edge: Edge) -> str:
    link = " – " if edge.source is None else " → "
    return link.join(_name(result, node) for node in ends(edge))


def _strongest(result: Topology, most: int) -> list[Edge]:
    """Up to `most` edges, in the result's order."""
    edges = sorted(result.edges, key=lambda edge: -edge.mi)[:most]
    return sorted(edges, key=lambda edge: (edge.a, edge.b))


def _axes(ax: Axes | None, size: tuple[float, float]) -> Any:
    return ax or Figure(size, layout="constrained").subplots()


def _say(ax: Any, text: str) -> None:
    ax.text(0.5, 0.5, text, ha="center", va="center", transform=ax.transAxes, color=_HIDDEN)
    ax.set_axis_off()


def _frequency_axis(ax: Any, result: Topology) -> None:
    if result.sample_rate >= 1:
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    ax.set_xlabel("Hz" if result.sample_rate else "cycles a sample")


def _name_ticks(axis: Any, names: Sequence[str], **style: Any) -> None:
    step = math.ceil(len(names) / _MOST_NAMED)
    size = 9 if len(names) <= 16 else 7 if len(names) <= 36 else 5
    axis.set_ticks(range(0, len(names), step), names[::step], fontsize=size, **_PLAIN_TEXT, **style)


def _draw_branches(axes: Any, points: NDArray[np.float64], lines: Sequence[Branch], size: float,
                   with_figures: bool) -> None:
    segments = [points[list(line.ends)] for line in lines]
    colours = [_SURE if line.is_sure else _DOUBT for line in lines]
    axes.add_collection(LineCollection(
        segments, colors=colours, zorder=1,
        linewidths=[(1 + 3.5 * line.strength) * size / _LARGEST_FONT for line in lines],
        linestyles=["-" if line.is_sure else (0, (2.5, 1.2)) for line in lines] or "-"))
    for line, (tail, head), colour in zip(lines, segments, colours):
        along = head - tail
        if line.is_directed:
            axes.annotate("", tail + 0.62 * along, tail + 0.6 * along, zorder=5, arrowprops={
                "arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0,
                "mutation_scale": 2.4 * size})
        if with_figures and not line.is_sure:
            axes.text(*tail + (0.33 if line.is_directed else 0.5) * along, percent(line.confidence),
                      color=colour, size=0.8 * size, ha="center", va="center", zorder=2,
                      bbox={"color": "white", "pad": 0.5})


def _draw_nodes(axes: Any, points: NDArray[np.float64], names: Sequence[str], channels: int,
                size: float) -> None:
    axes.scatter(*points.T, s=size, zorder=3,
                 c=[_SURE if node < channels else _HIDDEN for node in range(len(points))])
    for node, name in enumerate(names if len(names) <= _MOST_LABELLED_NODES else ()):
        recorded = node < channels
        box = {"boxstyle": "round,pad=0.3", "fc": _NODE if recorded else "white", "lw": 0.8,
               "ec": _SURE if recorded else _HIDDEN, "ls": "-" if recorded else "--"}
        axes.text(*points[node], name, ha="center", va="center", size=size, bbox=box, zorder=4,
                  style="normal" if recorded else "italic", **_PLAIN_TEXT)


def tree(result: Topology, ax: Axes | None = None, *, latent: bool = True) -> Figure:
    """The forest: with its hidden nodes if it has any, unless `latent` is false.

    Width shows an edge's MI rate, dashes that it is in doubt, and an arrow its direction.
    """
    hidden = latent and bool(result.latent)
    lines, nodes = branches(result, latent), node_count(result, latent)
    points = arrange(nodes, [line.pair for line in lines]).positions
    confidence = result.latent_confidence if hidden else result.confidence

    width = _tree_width(nodes)
    axes = _axes(ax, (width, 0.7 * width))
    names = [_name(result, node) for node in range(nodes)]
    # In points: a label takes 0.6 of an edge, and a letter is 0.6 of its size wide.
    edge_length = 72 * width / (np.ptp(points[:, 0]) + 1)
    letters = np.median([len(name) for name in names]) + 1
    size = float(np.clip(edge_length / letters, 6, _LARGEST_FONT))
    _draw_branches(axes, points, lines, size, with_figures=not hidden and nodes <= _MOST_FIGURES)
    _draw_nodes(axes, points, names, result.channels, size)

    what = "Tree with hidden nodes" if hidden else "Tree" if len(lines) == nodes - 1 else "Forest"
    axes.set_title(f"{what}: {percent(confidence)} sure of the whole")
    key = [Line2D([], [], color=_SURE, lw=2.5, label="sure" + "; width shows MI" * (not hidden)),
           Line2D([], [], color=_DOUBT, lw=2, ls="--", label="in doubt")]
    axes.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False,
                fontsize=8)
    axes.margins(0.06)
    axes.set_axis_off()
    figure: Figure = axes.figure
    return figure


def _tree_width(nodes: int) -> float:
    """In inches: room for a label at each node."""
    return float(np.clip(1.7 * math.sqrt(nodes), 7, 20))


def mi_matrix(result: Topology, ax: Axes | None = None) -> Figure:
    """The MI rate of every pair, with a dot on each edge."""
    axes = _axes(ax, (7, 6))
    rates = np.where(np.eye(result.channels), np.nan, np.maximum(result.mi, 0))
    # The square root keeps weak links in sight beside strong ones.
    image = axes.imshow(rates, norm=PowerNorm(0.5, 0, np.nanmax(rates) or 1),
                        interpolation="nearest")
    pairs = np.array([(edge.a, edge.b) for edge in result.edges]).reshape(-1, 2)
    axes.scatter(pairs.ravel(), pairs[:, ::-1].ravel(), s=min(30, 300 / result.channels),
                 c="white", edgecolors="black", linewidths=min(0.5, 16 / result.channels))
    names = [_name(result, node) for node in range(result.channels)]
    crowded = max(map(len, names)) * len(names) > 40
    _name_ticks(axes.xaxis, names, rotation=90 if crowded else 0)
    _name_ticks(axes.yaxis, names)
    axes.set_title("MI rates; dots mark edges")
    figure: Figure = axes.figure
    figure.colorbar(image, ax=axes, shrink=0.7, label="nats a sample")
    return figure


def coherence(result: Topology, ax: Axes | None = None) -> Figure:
    """Each edge's coherence spectrum: curves for a few edges, rows of an image for many."""
    axes = _axes(ax, (10, 5))
    figure: Figure = axes.figure
    edges = result.edges
    axes.set_title("Coherence of each edge")
    if not edges:
        _say(axes, "no edges")
        return figure
    frequencies = result.coherence(edges[0].a, edges[0].b)[0]
    spectra = np.array([result.coherence(edge.a, edge.b)[1] for edge in edges])
    names = [_edge_name(result, edge) for edge in edges]
    if len(edges) <= _MOST_CURVES:
        lines = axes.plot(frequencies, spectra.T, lw=1.2)
        # Named afterwards, since Matplotlib hides a label that starts with an underscore.
        legend = axes.legend(lines, ["-"] * len(names), loc="upper left", bbox_to_anchor=(1, 1),
                             frameon=False, fontsize=9)
        for text, name in zip(legend.get_texts(), names):
            text.set(text=name, **_PLAIN_TEXT)
        axes.set(ylim=(0, 1.02), xlim=frequencies[[0, -1]], ylabel="coherence")
        axes.grid(alpha=0.3)
    else:
        half = (frequencies[1] - frequencies[0]) / 2
        extent = (frequencies[0] - half, frequencies[-1] + half, len(edges) - 0.5, -0.5)
        image = axes.imshow(spectra, vmin=0, vmax=1, aspect="auto", extent=extent, cmap="magma",
                            interpolation="nearest")
        _name_ticks(axes.yaxis, names)
        figure.colorbar(image, ax=axes, pad=0.01, aspect=30, label="coherence")
    _frequency_axis(axes, result)
    return figure


def response(result: Topology, a: int | str, b: int | str, ax: Axes | None = None,
             phase_ax: Axes | None = None) -> Figure:
    """The gain from a to b with its 95% band; and its phase, given `phase_ax` or no `ax`."""
    gain_axes: Any = ax
    phase_axes: Any = phase_ax
    if ax is None:
        gain_axes, phase_axes = Figure((7, 5), layout="constrained").subplots(2, sharex=True)
    frequencies, values = result.frequency_response(a, b)
    radius = result.response_error(a, b)[1]
    nodes = [result.labels.index(node) if isinstance(node, str) else node for node in (a, b)]
    gain = np.where(np.abs(values) > 0, np.abs(values), np.nan)
    gain_axes.set_title(" to ".join(_name(result, node) for node in nodes), size=9, **_PLAIN_TEXT)

    decibels = 20 * np.log10(gain)
    upper = 20 * np.log10(gain + radius)
    if np.isfinite(decibels).any():
        # Where the band reaches zero gain, it runs off the bottom.
        floor = max(np.nanmin(decibels) - 3, np.nanmax(decibels) - 50)
        lower = 20 * np.log10(np.maximum(gain - radius, 10 ** (floor / 20)))
        gain_axes.fill_between(frequencies, lower, upper, color=_SURE, alpha=0.25, lw=0)
        gain_axes.set_ylim(floor, np.nanmax(decibels) + 4)
    gain_axes.plot(frequencies, decibels, color=_SURE, lw=1)
    gain_axes.set(ylabel="gain, dB", xlim=frequencies[[0, -1]])
    gain_axes.grid(alpha=0.3)

    if phase_axes is not None:
        # A long delay would wind the phase many times between two frequencies.
        delay = round(result.pair(a, b).removed_delay)
        if abs(delay) < _LEAST_UNWOUND_DELAY:
            delay = 0
        else:
            phase_axes.set_title(f"without the delay of {delay:,} samples", size=8)
        turns = frequencies / (result.sample_rate or 1) * delay
        phase = np.angle(values * np.exp(2j * np.pi * turns), deg=True)
        spread = np.where(radius < gain, np.degrees(np.arcsin(np.fmin(radius / gain, 1))), 180)
        phase_axes.vlines(frequencies, phase - spread, phase + spread, color=_SURE, alpha=0.2)
        phase_axes.plot(frequencies, phase, ".", color=_SURE, ms=2)
        phase_axes.set(ylim=(-180, 180), yticks=[-180, 0, 180], xlim=frequencies[[0, -1]],
                       ylabel="phase, °")
        phase_axes.grid(alpha=0.3)
    _frequency_axis(gain_axes if phase_axes is None else phase_axes, result)
    figure: Figure = gain_axes.figure
    return figure


def responses(result: Topology) -> Figure:
    """Gain and phase of each edge, or of the strongest where there are very many."""
    edges = _strongest(result, _MOST_RESPONSES)
    columns = max(1, min(len(edges), 3 if len(edges) <= 9 else 6))
    rows = max(1, math.ceil(len(edges) / columns))
    figure = Figure((max(3.6 * columns, 6), 3.2 * rows + 0.4), layout="constrained")
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[3, 2] * rows)
    for i, edge in enumerate(edges):
        row, column = divmod(i, columns)
        gain_axes = figure.add_subplot(grid[2 * row, column])
        gain_axes.tick_params(labelbottom=False)
        response(result, *ends(edge), gain_axes, figure.add_subplot(grid[2 * row + 1, column]))
    shown = f"the {len(edges)} strongest edges" if len(edges) < len(result.edges) else "the edges"
    figure.suptitle(f"Responses of {shown}, with 95% bands" if edges else "No edges")
    return figure


def overview(result: Topology) -> Figure:
    """One page: the tree, the MI matrix, the coherence spectra, some responses and the flags."""
    edges = _strongest(result, _OVERVIEW_RESPONSES)
    remarks = [line for flag in result.flags.values()
               for line in textwrap.wrap(_plain(flag.message), 170, max_lines=3)]
    tree_width = _tree_width(result.channels)
    heights = [0.7 * tree_width, float(np.clip(0.13 * len(result.edges) + 1, 3, 7)),
               2.3 if edges else 0.01, 0.19 * len(remarks) + 0.01]
    figure = Figure((1.75 * tree_width, sum(heights)), layout="constrained")
    top, middle, bottom, foot = figure.subfigures(4, height_ratios=heights)
    left, right = top.subfigures(1, 2, width_ratios=[1, 0.75])
    tree(result, left.subplots())
    mi_matrix(result, right.subplots())
    coherence(result, middle.subplots())
    if edges:
        for edge, axes in zip(edges, bottom.subplots(1, len(edges), squeeze=False)[0]):
            response(result, *ends(edge), axes)
        bottom.suptitle("Responses of the strongest edges, with 95% bands")
    foot.text(0.01, 1, "\n".join(remarks), va="top", size=9, **_PLAIN_TEXT)
    return figure


def timeline(results: Iterable[Topology]) -> Figure:
    """The tree over time: a row for each pair that was ever an edge, coloured by its MI rate.

    Each result is drawn from the end of the one before it to its own end.
    """
    spans: dict[tuple[int, int], list[tuple[int, int, float, bool]]] = {}
    events: dict[int, str] = {}
    origin, begin, last = 0, None, None
    for last in results:
        if begin is None:
            origin = begin = last.first_sample
        end = max(begin, last.first_sample + last.samples)
        for edge in last.edges:
            spans.setdefault((edge.a, edge.b), []).append(
                (begin, end, edge.mi, edge.confidence < SURE_CONFIDENCE))
        events.update((flag.sample, code) for code, flag in last.flags.items()
                      if code in ("changed", "retuned") and flag.sample is not None)
        begin = end
    pairs = sorted(spans, key=lambda pair: -sum(b - a for a, b, _, _ in spans[pair]))
    pairs = sorted(pairs[:_MOST_TIMELINE_ROWS], key=lambda pair: (spans[pair][0][0], pair))
    axes = _axes(None, (11, float(np.clip(0.22 * len(pairs) + 1.5, 3, 12))))
    figure: Figure = axes.figure
    if last is None or begin is None or not pairs:
        _say(axes, "no edges")
        return figure

    unit, per_sample = "samples", 1.0
    if last.sample_rate:
        seconds = begin / last.sample_rate
        unit = next((name for name, size in _SECONDS_IN.items() if seconds >= 3 * size), "ms")
        per_sample = 1 / last.sample_rate / _SECONDS_IN[unit]
    cells = [(row, *span) for row, pair in enumerate(pairs) for span in spans[pair]]
    boxes = [Rectangle((a * per_sample, row - 0.4), (b - a) * per_sample, 0.8)
             for row, a, b, _, _ in cells]
    rates = [cell[3] for cell in cells]
    bars = PatchCollection(boxes, array=rates, norm=Normalize(0, max(rates) or 1), lw=0,
                           antialiased=False)
    axes.add_collection(bars)
    axes.add_collection(PatchCollection([box for box, cell in zip(boxes, cells) if cell[4]],
                                        facecolor="none", edgecolor="white", hatch="////", lw=0))
    for sample in events:
        axes.axvline(sample * per_sample, color=_DOUBT, lw=1.5)
    _name_ticks(axes.yaxis, [f"{_name(last, a)} – {_name(last, b)}" for a, b in pairs])
    shown = f" (the {len(pairs)} longest-lived)" if len(pairs) < len(spans) else ""
    marked = f"; lines: {', '.join(sorted({*events.values()}))}" if events else ""
    axes.set(xlim=(origin * per_sample, begin * per_sample), ylim=(len(pairs) - 0.5, -0.5),
             xlabel=unit, title=f"Edges over time{shown}: hatched while in doubt{marked}")
    figure.colorbar(bars, label="nats a sample", pad=0.01, aspect=30)
    return figure


def save(figure: Figure, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Writes a figure whole or not at all, with its labels as text that can be searched."""
    text_as_text = {"svg.fonttype": "none", "pdf.fonttype": 42}
    with replacing(path) as draft, matplotlib.rc_context(text_as_text), warnings.catch_warnings():
        # The font's box for a missing glyph is plain to see, and SVG keeps the character.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(draft, format=format or Path(path).suffix[1:].lower() or "png", dpi=120)

# SPDX-License-Identifier: GPL-3.0-or-later
"""What the accuracy experiments share: judging a result, and repeating a trial."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import networkx as nx
from gnuradio import chowliu
from numpy.typing import NDArray

Pairs = Iterable[tuple[int, int]]


def cuts(edges: Pairs, channels: int) -> set[frozenset[frozenset[int]]]:
    """How each edge divides the channels: a forest, whatever its hidden nodes are called."""
    graph = nx.Graph(list(edges))
    found = set()
    for edge in list(graph.edges):
        graph.remove_edge(*edge)
        sides = (nx.node_connected_component(graph, end) for end in edge)
        found.add(frozenset(frozenset(n for n in side if n < channels) for side in sides))
        graph.add_edge(*edge)
    return found


def is_exact(result: chowliu.Topology, truth: Pairs) -> bool:
    """Is the forest that the result leads with the true one?"""
    if result.latent:
        return cuts(result.latent, result.channels) == cuts(truth, result.channels)
    return has_edges(result, truth)


def has_edges(result: chowliu.Topology, truth: Pairs) -> bool:
    return {(edge.a, edge.b) for edge in result.edges} == {(min(e), max(e)) for e in truth}


def records(network: chowliu.Network, samples: int, trials: int) -> Iterator[NDArray[Any]]:
    return (network.generate(samples) for _ in range(trials))


def failure_rate(
    network: chowliu.Network, samples: int, trials: int, give_up: float = 1, **settings: Any
) -> float:
    """The share of fresh records with a wrong forest, or 1 once it must exceed `give_up`."""
    failures = 0
    for x in records(network, samples, trials):
        failures += not is_exact(chowliu.estimate(x, threads=1, **settings), network.edges)
        if failures > give_up * trials:
            return 1
    return failures / trials

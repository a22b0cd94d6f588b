# SPDX-License-Identifier: GPL-3.0-or-later
"""Places the nodes of a forest in the plane, so that it reads well and holds still.

A radial drawing, which has no crossings, is relaxed by stress majorisation until distances on
the page follow distances along the tree. Points are complex numbers here.
"""

from __future__ import annotations

from typing import Iterable, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._branches import Pair

Points = NDArray[np.complex128]
Ends = NDArray[np.intp]  # a row of first nodes above a row of second nodes

# Pairs updated over all rounds of one relaxation: about a tenth of a second.
_WORK_LIMIT = 4_000_000
# Trees of 64 nodes stop moving visibly by then.
_MAX_ROUNDS = 150
# The pull towards a node's old place, where 1 is the pull of an edge. It pins what a change
# does not concern, and lets a subtree that has a new parent follow it.
_ANCHOR = 0.02
# Distances saturate at this multiple of the side of a square that holds all nodes, so that a
# long chain curls up instead of shrinking to a line.
_REACH = 1.3
# Added to the count of nodes there: small trees fit without curling.
_SMALL = 16
# The room that a node keeps around itself, in edges. Edges that pass by keep half of it.
_GAP = 1.4


class Layout(NamedTuple):
    """A forest, and an (x, y) row for each node in units of about one edge."""

    edges: frozenset[Pair]
    positions: NDArray[np.float64]


def arrange(nodes: int, edges: Iterable[Pair], previous: Layout | None = None) -> Layout:
    """Lays out the forest over nodes 0 to ``nodes - 1``, wider than tall.

    Given the ``previous`` layout, the same forest does not move at all, and a different one
    moves as little as it can without new crossings.
    """
    links = frozenset((min(a, b), max(a, b)) for a, b in edges)
    if previous is not None and previous.edges == links and len(previous.positions) == nodes:
        return previous

    tree = _RootedForest(nodes, links)
    ends = np.array(sorted(links), np.intp).reshape(-1, 2).T
    reach = _REACH * np.sqrt(nodes + _SMALL)
    distances = reach * np.tanh(tree.distances() / reach)
    if previous is None:
        points = _lay_flat(_relax(tree.radial(), ends, distances))
    else:
        old = previous.positions[:nodes] @ np.array([1, 1j])
        afresh = _match(_relax(tree.radial(), ends, distances), old)
        moved = _relax(np.concatenate([old, afresh[len(old):]]), ends, distances, _ANCHOR)
        points = min(moved, afresh, key=lambda candidate: _crossings(candidate, ends))
    return Layout(links, np.column_stack([points.real, points.imag]))


class _RootedForest:
    """The forest's trees, each hung by its centre from one extra node, which comes last."""

    def __init__(self, nodes: int, edges: frozenset[Pair]) -> None:
        neighbours: list[set[int]] = [set() for _ in range(nodes)]
        for a, b in edges:
            neighbours[a].add(b)
            neighbours[b].add(a)
        degree = np.array([len(others) for others in neighbours] + [1])

        # Peeling leaves off, round by round, ends at each tree's centre.
        self.parent = np.full(nodes + 1, nodes)
        peeled = [node for node in range(nodes) if degree[node] <= 1]
        for node in peeled:
            for other in neighbours[node]:
                self.parent[node] = other
                neighbours[other].remove(node)
                if len(neighbours[other]) == 1:
                    peeled.append(other)
        if len(peeled) < nodes:
            raise ValueError("the edges hold a loop, so they are no forest")
        self.downwards = peeled[::-1]

        # Longer edges give a hub's neighbours room.
        self.length = np.sqrt(np.maximum((degree + degree[self.parent]) / 4, 1))
        self.size = np.ones(nodes + 1)
        for node in peeled:
            self.size[self.parent[node]] += self.size[node]
        roots = self.parent == nodes
        self.length[roots] = 0.3 * (np.sqrt(self.size[roots]) + np.sqrt(nodes))

    def distances(self) -> NDArray[np.float64]:
        """Between all nodes, along the edges."""
        result = np.zeros((len(self.parent),) * 2)
        for node in self.downwards:
            result[node] = result[:, node] = result[self.parent[node]] + self.length[node]
            result[node, node] = 0
        return result[:-1, :-1]

    def radial(self) -> Points:
        """Each subtree has a wedge of directions to itself, so no edges cross."""
        points = np.zeros(len(self.parent), complex)
        wedge = 2 * np.pi * self.size / (self.size[-1] - 1)
        free_from = np.zeros(len(self.parent))
        for node in self.downwards:
            parent = self.parent[node]
            start = free_from[parent]
            free_from[parent] += wedge[node]
            free_from[node] = start + wedge[node] / self.size[node] / 2
            direction = np.exp(1j * (start + wedge[node] / 2))
            points[node] = points[parent] + self.length[node] * direction
        return points[:-1]


def _relax(
    start: Points, ends: Ends, distances: NDArray[np.float64], anchor: float = 1e-6
) -> Points:
    """Stress majorisation, with each node tied to its start by a spring of strength ``anchor``."""
    count = len(start)
    inverse = 1 / (distances + np.diag(np.full(count, np.inf)))
    weights = inverse**2
    solve = np.linalg.inv(np.diag(weights.sum(axis=1) + anchor) - weights)
    points = start
    for _ in range(min(_MAX_ROUNDS, _WORK_LIMIT // count**2)):
        apart = np.maximum(np.abs(points[:, None] - points), 1e-9)
        push = (inverse + np.maximum(_GAP - apart, 0) * (inverse > 0)) / apart
        force = push.sum(axis=1) * points - push @ points + _off_edges(points, ends)
        points = solve @ (force + anchor * start)
    return points


def _off_edges(points: Points, ends: Ends) -> Points:
    """Forces that part nodes from the edges of other nodes."""
    start, end = points[ends]
    along = end - start
    relative = (points[:, None] - start) / along
    beside = (relative.real > 0.01) & (relative.real < 0.99)
    overlap = np.maximum(_GAP / 2 / np.abs(along) - np.abs(relative.imag), 0) * beside
    push = 1j * along * np.sign(relative.imag) * overlap / np.maximum(np.abs(along), 1) ** 2
    force: Points = push.sum(axis=1)
    for nodes in ends:
        np.subtract.at(force, nodes, push.sum(axis=0) / 2)
    return force


def _lay_flat(points: Points) -> Points:
    """Turns the long axis horizontal, with node 0 on the left."""
    centred = points - points.mean()
    turned: Points = centred * np.exp(-0.5j * np.angle(np.sum(centred**2)))
    return -turned if turned[0].real > 0 else turned


def _match(points: Points, old: Points) -> Points:
    """Shifts, turns and mirrors ``points`` so that the first ones come closest to ``old``."""
    centred = points - points[: len(old)].mean()

    def overlap(candidate: Points) -> complex:
        return complex(np.vdot(candidate[: len(old)], old - old.mean()))

    best = max(centred, centred.conj(), key=lambda candidate: abs(overlap(candidate)))
    matched: Points = best * np.exp(1j * np.angle(overlap(best))) + old.mean()
    return matched


def _crossings(points: Points, ends: Ends) -> int:
    """How many pairs of edges cross."""
    start, end = points[ends]
    along = (end - start).conj()[:, None]
    sides = (along * (start - start[:, None])).imag * (along * (end - start[:, None])).imag
    straddles = sides < -1e-12
    return int(np.sum(straddles & straddles.T)) // 2

# SPDX-License-Identifier: GPL-3.0-or-later
"""What a picture of a result shows, whether Matplotlib or Qt draws it."""

from __future__ import annotations

import math
from typing import NamedTuple

from ._native import SURE_CONFIDENCE, Edge, Rival, Topology

Pair = tuple[int, int]

# A line to a hidden node has no MI rate, and must pass for neither weak nor strong.
_UNMEASURED_STRENGTH = 0.35


class Branch(NamedTuple):
    """A line of the picture."""

    pair: Pair  # the lower node first
    ends: Pair  # the source first, where one is known
    is_directed: bool
    strength: float  # its MI rate over the strongest one's
    confidence: float
    rival: Rival | None

    @property
    def is_sure(self) -> bool:
        return self.confidence >= SURE_CONFIDENCE


def ends(edge: Edge) -> Pair:
    """From the source, where one is known."""
    return (edge.b, edge.a) if edge.source == edge.b else (edge.a, edge.b)


def branches(result: Topology, latent: bool = True) -> list[Branch]:
    """Of the forest with hidden nodes if there is one and `latent` is true, else of the edges."""
    measured = {(edge.a, edge.b): edge for edge in result.edges}
    hidden = [(min(pair), max(pair)) for pair in result.latent if latent]
    pairs = hidden or list(measured)
    strongest = max((measured[pair].mi for pair in pairs if pair in measured), default=0)
    found = []
    for pair in pairs:
        branch = Branch(pair, pair, False, _UNMEASURED_STRENGTH, result.latent_confidence, None)
        edge = measured.get(pair)
        if edge:
            branch = branch._replace(ends=ends(edge), is_directed=edge.source is not None,
                                     strength=edge.mi / strongest if edge.mi > 0 else 0)
        # An edge's own confidence and rival speak of the tree without hidden nodes.
        if edge and not hidden:
            branch = branch._replace(confidence=edge.confidence, rival=edge.rival)
        found.append(branch)
    return found


def node_count(result: Topology, latent: bool = True) -> int:
    """The inputs, and with `latent` the hidden nodes."""
    return max([result.channels, *(max(pair) + 1 for pair in result.latent if latent)])


def percent(probability: float) -> str:
    """Rounded down, so that 94.6% does not pass for sure, nor 99.6% for certain."""
    whole = math.floor(100 * probability + 1e-9)  # 0.95 is stored as a little less
    return ">99%" if whole >= 99 else f"{whole}%"

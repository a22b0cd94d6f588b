# SPDX-License-Identifier: GPL-3.0-or-later
"""A topology as a networkx graph. Topology.to_networkx() imports this on first use."""

import networkx

from ._native import Topology


def to_networkx(result: Topology, latent: bool) -> networkx.Graph:
    fields = result.to_dict(detail="edges")
    edges = {(edge.pop("a"), edge.pop("b")): edge for edge in fields.pop("edges")}
    links = result.latent if latent and result.latent else list(edges)

    graph = networkx.Graph()
    graph.graph.update((name, value) for name, value in fields.items() if name != "mi")
    for node in sorted({*range(result.channels), *(node for link in links for node in link)}):
        graph.add_node(node, label=result.node_name(node), hidden=node >= result.channels)
    for a, b in links:
        measured = edges.get((min(a, b), max(a, b)), {})
        graph.add_edge(a, b, **{name: measured[name] for name in measured if name != "spectra"})
    return graph

# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a flowgraph on a simulated network, and prints the true tree beside the estimate."""

from __future__ import annotations

import argparse
import signal
import sys
from typing import Sequence

from gnuradio import gr

from ._branches import ends, percent
from ._native import Link, Topology, topology_sink_c, tree_source_c


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 if the estimate has exactly the true edges, and 1 if not."""
    parser = argparse.ArgumentParser(prog="gr_chowliu demo", description=__doc__)
    parser.add_argument("--channels", type=int, default=8, help="nodes (%(default)s)")
    parser.add_argument("--samples", type=int, default=200_000, help="of each (%(default)s)")
    parser.add_argument("--snr-db", type=float, default=3, help="of each link (%(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="draws the network (%(default)s)")
    args = parser.parse_args(argv)
    if args.samples < 1:
        parser.error(f"samples is {args.samples}, but must be at least 1")

    try:
        source = tree_source_c(
            args.channels, interleaved=True, samples=args.samples, snr_db=args.snr_db,
            snr_spread_db=3, delay_spread=200, seed=args.seed,
        )
        sink = topology_sink_c(args.channels, interleaved=True, directed=True)
    except (TypeError, ValueError) as error:
        parser.error(str(error))
    flowgraph = gr.top_block()
    flowgraph.connect(source, sink)
    flowgraph.run()
    links, result = source.links(), sink.result()
    if not result.final:  # run() takes Ctrl-C for a request to stop
        return 128 + signal.SIGINT

    print(f"tree_source_c -> topology_sink_c: {args.channels} signals, {args.samples:,} samples")
    print("Each link is a random filter with a delay of its own, plus noise.\n")
    print(_side_by_side(links, result))

    true = {_pair(link) for link in links}
    found = {(edge.a, edge.b) for edge in result.edges}
    print(
        f"\nFound {len(true & found)} of {len(true)} true edges and {len(found - true)} false "
        f"ones, with confidence {percent(result.confidence)}. MI rates are in nats a sample."
    )
    for flag in result.flags.values():
        print(flag.message)
    return int(true != found)


def _pair(link: Link) -> tuple[int, int]:
    return min(link.source, link.target), max(link.source, link.target)


def _side_by_side(links: Sequence[Link], result: Topology) -> str:
    """A row for each edge of either tree, from the sources down."""
    true = {_pair(link): _cell(link.source, "->", link.target, link.mi) for link in links}
    found = {}
    for edge in result.edges:
        start, end = ends(edge)
        cell = _cell(start, "--" if edge.source is None else "->", end, edge.mi)
        found[edge.a, edge.b] = f"{cell} +- {edge.mi_error:.3f}   {percent(edge.confidence):>6}"

    rows = [("   true tree     MI", "   estimate      MI          confidence")]
    rows += [(true.get(pair, "   none"), found.get(pair, "   missed")) for pair in true | found]
    return "\n".join(f"{left:26}{right}" for left, right in rows)


def _cell(start: int, arrow: str, end: int, mi: float) -> str:
    return f"{start:4} {arrow} {end:<4} {mi:6.3f}"


if __name__ == "__main__":
    sys.exit(main())

# SPDX-License-Identifier: GPL-3.0-or-later
"""Streams a simulated network through the sink, and watches memory and MI rates.

It fails if the tree is ever wrong, if a flag is raised, or if memory or the MI rates
drift after the first report.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from typing import Any

import pmt
from gnuradio import chowliu, gr

REPORTS = 20

# The allocator keeps a little more as it sees more sizes; a leak would far exceed this.
MEMORY_GROWTH_MIB = 16

# In standard errors of the first report, whose own error is all that should separate them.
MI_DRIFT = 5


def resident_mib() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


class Watcher(gr.basic_block):
    """Prints a table row for each report, and collects what is amiss."""

    def __init__(self, truth: Any) -> None:
        super().__init__("watcher", None, None)
        self.faults: set[str] = set()
        self.ended = False
        self._edges = {(min(edge), max(edge)) for edge in truth.edges()}
        self._mi = truth.mi()
        self._first: tuple[chowliu.Topology, float] | None = None
        self._start = time.monotonic()
        self.message_port_register_in(pmt.intern("in"))
        self.set_msg_handler(pmt.intern("in"), self._take)

    def _take(self, message: Any) -> None:
        result, memory = chowliu.decode(message), resident_mib()
        self._first = self._first or (result, memory)
        first, first_memory = self._first
        self.ended = result.final

        pairs = zip(result.edges, first.edges)
        drift = max((abs(now.mi - then.mi) / then.mi_error for now, then in pairs), default=0)
        error = max((abs(e.mi / self._mi[e.a, e.b] - 1) for e in result.edges), default=0)
        checks = {
            "a wrong tree": {(edge.a, edge.b) for edge in result.edges} != self._edges,
            "growing memory": memory > first_memory + MEMORY_GROWTH_MIB,
            "drifting MI rates": drift > MI_DRIFT,
        }
        self.faults.update(result.flags, (fault for fault, seen in checks.items() if seen))
        print(
            f"| {(result.first_sample + result.samples) * result.channels:.3g} "
            f"| {time.monotonic() - self._start:.0f} | {memory:.0f} "
            f"| {sum(edge.mi for edge in result.edges):.6f} | {error:.3%} | {drift:.1f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser("./run soak", description=__doc__)
    parser.add_argument("--samples", type=float, default=1e10, help="summed over the channels")
    parser.add_argument("--channels", type=int, default=4)
    args = parser.parse_args()

    every = int(args.samples / args.channels / REPORTS)
    source = chowliu.tree_source_c(args.channels, samples=every * REPORTS)
    sink = chowliu.topology_sink_c(args.channels, report_every=every)
    watcher = Watcher(source)
    graph = gr.top_block()
    for port in range(args.channels):
        graph.connect((source, port), (sink, port))
    graph.msg_connect(sink, "topology", watcher, "in")

    print("| Samples | Seconds | MiB | Sum of MI rates | Worst error | Drift (standard errors) |")
    print("|--:|--:|--:|--:|--:|--:|")
    graph.run()
    if not watcher.ended:
        watcher.faults.add("no final report")
    if watcher.faults:
        sys.exit("The soak saw " + ", ".join(sorted(watcher.faults)))


if __name__ == "__main__":
    main()

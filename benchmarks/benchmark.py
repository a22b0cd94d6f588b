# SPDX-License-Identifier: GPL-3.0-or-later
"""Times every feature through every interface, and prints a Markdown table.

Rates are million samples a second, summed over the channels, from samples to tree, on one
thread unless the row says otherwise. Each time is the best of a few runs. A ratio in
brackets is how many times faster this module is than what stands beside it.
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

# BLAS reads these as it loads; the peer gets one thread, as the estimator does.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from gnuradio import chowliu, gr  # noqa: E402

from bench import Bench, Outcome, machine  # noqa: E402
from rows import all_rows  # noqa: E402


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table_row(name: str, outcome: Outcome) -> str:
    def ratio(other: float) -> float:
        return outcome.value / other if outcome.unit == "MS/s" else other / outcome.value

    cells = [
        name,
        f"{figure(outcome.value)} {outcome.unit}",
        "; ".join(f"{who} {figure(v)} ({ratio(v):.2f}x)" for who, v in outcome.beside.items()),
        f"{figure(outcome.limit)} ({outcome.value / outcome.limit:.0%})" if outcome.limit else "",
        {True: "right", False: "WRONG", None: ""}[outcome.right],
    ]
    return "| " + " | ".join(cells) + " |"


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    blas = re.search(r"lib\w*openblas[^/\s]*", Path("/proc/self/maps").read_text())
    peak = machine("best", 1024)
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{peak['target']}. One core: {peak['flops'] / 1e9:.0f} GFLOP/s, 1024-point FFTs at "
        f"{peak['fft_rate'] / 1e6:.0f} MS/s. gr-chowliu {chowliu.__version__}, GNU Radio "
        f"{gr.version()}, NumPy {np.__version__} on {blas[0] if blas else 'another BLAS'}."
    )


def selects(pattern: str, name: str) -> bool:
    return set(pattern.split()) <= set(name.split())


def main() -> None:
    parser = argparse.ArgumentParser("./run benchmark", description=__doc__)
    parser.add_argument(
        "patterns",
        nargs="*",
        metavar="WORDS",
        help="run the rows whose name has all these words, as in 'estimate default' p=16",
    )
    parser.add_argument("--list", action="store_true", help="print the names of the rows")
    parser.add_argument("--scale", type=float, default=1, help="of the records' lengths")
    args = parser.parse_args()

    rows = [row for row in all_rows() if any(selects(p, row[0]) for p in args.patterns or [""])]
    if not rows:
        parser.error("no row has those words; see --list")
    if args.list:
        print("\n".join(name for name, _ in rows))
        return

    lines: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.scale, Path(folder))
        for name, measure in rows:
            line = table_row(name, measure(bench))
            print(line, file=sys.stderr, flush=True)
            lines.setdefault(name.split(" p=")[0], []).append(line)

    print(f"\n{hardware()}\n\n| Row | Result | Beside it | Limit | Tree |\n|---|--:|---|--:|---|")
    for kind in sorted(lines):
        print("\n".join(lines[kind]))


if __name__ == "__main__":
    main()

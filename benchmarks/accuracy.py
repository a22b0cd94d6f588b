# SPDX-License-Identifier: GPL-3.0-or-later
"""Counts how often each method finds exactly the true forest, under each condition."""

import argparse

import numpy as np
from gnuradio import chowliu

from conditions import CONDITIONS, Condition
from trials import has_edges

SURE = 0.95


def outcomes(condition: Condition, *seed: int) -> list[bool]:
    x, truth = condition.draw(*seed)
    result = chowliu.estimate(x, threads=1)
    right = has_edges(result, truth)
    return [
        has_edges(chowliu.estimate(x, method="bartlett", threads=1), truth),
        right,
        result.confidence >= SURE,
        result.confidence >= SURE and not right,
        "not_a_tree" in result.flags,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the conditions that hold any of these")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    print("| Condition | Bartlett right | Default right | Sure | Sure but wrong | `not_a_tree` |")
    print("|---|--:|--:|--:|--:|--:|")
    for number, (name, condition) in enumerate(CONDITIONS.items()):
        if not args.words or any(word in name for word in args.words):
            runs = [outcomes(condition, args.seed, number, n) for n in range(args.trials)]
            shares = " | ".join(f"{share:.0%}" for share in np.mean(runs, axis=0))
            print(f"| {name} | {shares} |", flush=True)


if __name__ == "__main__":
    main()

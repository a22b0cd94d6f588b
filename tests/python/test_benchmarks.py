# SPDX-License-Identifier: GPL-3.0-or-later
"""The benchmark and the soak still run, and their peers compute the right thing."""

import os
import subprocess
import sys

import pytest
from gnuradio import blocks, chowliu

EDGES = {(0, 1), (1, 2), (1, 3), (3, 4)}


@pytest.fixture
def peers(source_dir, monkeypatch):
    monkeypatch.syspath_prepend(source_dir / "benchmarks")
    return __import__("peers")


@pytest.mark.parametrize("dtype", ["complex64", "float32"])
@pytest.mark.parametrize("welch", [False, True])
def test_numpy_finds_the_tree(peers, dtype, welch):
    x = chowliu.Network(5, dtype, edges=sorted(EDGES)).generate(8192)
    assert peers.numpy_tree(x, 64, welch, batch=50) == EDGES


def test_stock_blocks_find_the_tree(peers):
    x = chowliu.Network(5, edges=sorted(EDGES)).generate(8192)
    sources = [blocks.vector_source_c(row.tolist()) for row in x]
    assert peers.stock_tree(sources, 8192, 64) == EDGES


def test_the_benchmark_prints_the_rows_asked_for(source_dir, build_dir):
    rows = ["avx2 default p=4", "command sigmf-data p=8", "sink ports bartlett p=4"]
    script = source_dir / "benchmarks/benchmark.py"
    table = subprocess.check_output([sys.executable, script, "--scale=0.01", *rows], text=True)
    cells = [line.split(" | ") for line in table.splitlines()[-len(rows) :]]
    assert [(row[0], row[-1]) for row in cells] == [(f"| {name}", "right |") for name in rows]


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="AddressSanitizer keeps freed memory")
def test_a_short_soak_passes(source_dir):
    script = source_dir / "benchmarks/soak.py"
    table = subprocess.check_output([sys.executable, script, "--samples=1e7"], text=True)
    assert table.splitlines()[-1].startswith("| 1e+07 |")

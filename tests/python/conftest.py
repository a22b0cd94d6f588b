# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes sure that the tests run against the build they were started for."""

import importlib
import os
from pathlib import Path

import pytest
from gnuradio import chowliu

PACKAGE = Path(chowliu.__file__).parent


def pytest_sessionstart():
    # A copy installed in GNU Radio's own folder wins over PYTHONPATH, without a word.
    for entry in filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        wanted = Path(entry, "gnuradio", "chowliu")
        if wanted.is_dir():
            assert wanted.samefile(PACKAGE), f"{PACKAGE} hides {wanted}: uninstall it"
            return


@pytest.fixture(scope="session")
def source_dir():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build_dir():
    """The build tree that holds the package under test."""
    build = PACKAGE.parents[2]
    if not (build / "CMakeCache.txt").exists():
        pytest.skip("the package under test is installed, not in a build tree")
    return build


@pytest.fixture
def benchmark_module(source_dir, monkeypatch):
    """Imports a module of benchmarks/ by its name."""
    monkeypatch.syspath_prepend(source_dir / "benchmarks")
    return importlib.import_module

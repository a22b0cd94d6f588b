# SPDX-License-Identifier: GPL-3.0-or-later
"""Programs outside the checkout, in Python and C++, against the installed module."""

import json
import os
import shutil
import subprocess
import sys

import pytest

TRUE_EDGES = [[0, 2], [1, 2]]

SCRIPT = """
from gnuradio import chowliu
print(chowliu.estimate(chowliu.Network(3, edges=[(2, 0), (2, 1)]).generate(8192)).to_json())
print(open("/proc/self/maps").read())
"""


def edges_in(line):
    return [[edge["a"], edge["b"]] for edge in json.loads(line)["edges"]]


def output_of(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=cwd, env=environment | variables, text=True)


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    # The manifest is how a real install from this build is undone, so it must survive.
    manifest = build_dir / "install_manifest.txt"
    real_install = manifest.read_bytes() if manifest.exists() else None
    output_of("cmake", "--install", build_dir, "--prefix", prefix, cwd=prefix)
    manifest.write_bytes(real_install) if real_install else manifest.unlink()
    return prefix


@pytest.fixture(scope="module")
def python_path(prefix):
    return str(next(prefix.rglob("gnuradio/chowliu/__init__.py")).parents[2])


def test_python_uses_the_prefix_alone(prefix, python_path, tmp_path):
    text = output_of(sys.executable, "-c", SCRIPT, cwd=tmp_path, PYTHONPATH=python_path)
    report, *mapped = text.splitlines()
    assert edges_in(report) == TRUE_EDGES
    libraries = {line.split(maxsplit=5)[-1] for line in mapped if "libgnuradio-chowliu" in line}
    assert libraries and all(path.startswith(str(prefix)) for path in libraries)
    assert list(prefix.rglob("chowliu/__pycache__/estimator.*.pyc"))
    assert all(path.resolve().is_relative_to(prefix) for path in prefix.rglob("*"))


def test_the_command_and_the_blocks_are_installed(prefix, python_path, source_dir, tmp_path):
    usage = output_of(prefix / "bin/gr_chowliu", "--help", cwd=tmp_path, PYTHONPATH=python_path)
    assert "estimate" in usage
    installed = {path.name for path in prefix.glob("share/gnuradio/grc/blocks/*.yml")}
    assert installed and installed == {path.name for path in source_dir.glob("grc/*.yml")}


def test_a_cmake_project_finds_the_package(prefix, source_dir, tmp_path):
    shutil.copytree(source_dir / "tests/consumer", tmp_path, dirs_exist_ok=True)
    output_of("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    output_of("cmake", "--build", "build", cwd=tmp_path)
    reports = output_of(tmp_path / "build/consumer", cwd=tmp_path).splitlines()
    assert [edges_in(report) for report in reports] == [TRUE_EDGES] * 2

# SPDX-License-Identifier: GPL-3.0-or-later
"""A real cluster of processes on loopback gives what one machine gives."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from gnuradio import chowliu

from flowgraphs import pairs

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")

SAMPLES = 1_200_007
BARTLETT = {"method": "bartlett", "segment_length": 250}


@pytest.fixture(scope="module")
def client():
    with distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0", silence_logs=50) as cluster:
        with distributed.Client(cluster) as client:
            yield client


@pytest.fixture(scope="module")
def network():
    return chowliu.Network(4, seed=5)


@pytest.fixture(scope="module")
def x(network):
    return network.generate(SAMPLES)


def assert_same(got, want, tolerance):
    assert (pairs(got), got.first_sample, got.final) == (pairs(want), want.first_sample, True)
    assert got.samples == pytest.approx(want.samples, rel=tolerance)
    np.testing.assert_allclose([e.mi for e in got.edges], [e.mi for e in want.edges], tolerance)


@pytest.mark.parametrize("settings", [BARTLETT, {"method": "bartlett"}])
def test_bartlett_is_exact_whatever_the_chunks(client, x, settings):
    got = chowliu.estimate(da.from_array(x, (3, 100_003)), **settings)
    assert_same(got, chowliu.estimate(x, **settings), 1e-6)


def test_default_aligns_once_and_matches_phases(client, x):
    late = np.roll(x[2], 900) * np.exp(2j * np.pi * 1.2345e-3 * np.arange(SAMPLES))
    impaired = np.vstack([x[:2], late, x[3]]).astype(np.complex64)
    got, want = chowliu.estimate(da.from_array(impaired, (4, 150_000))), chowliu.estimate(impaired)
    assert_same(got, want, 0.02)
    assert [edge.lag for edge in got.edges] == [edge.lag for edge in want.edges]


@pytest.mark.parametrize("settings, tolerance", [(BARTLETT, 1e-6), ({}, 0.02)])
def test_a_worker_is_killed_mid_run(client, x, tmp_path, settings, tolerance):
    marker, parent = tmp_path / "killed", os.getpid()

    def kill_once(block, block_id=None):
        if block_id[1] == 9 and os.getpid() != parent and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    array = da.from_array(x, (4, 100_000))
    got = chowliu.estimate(array.map_blocks(kill_once, meta=x[:0, :0]), **settings)
    assert marker.exists()
    assert_same(got, chowliu.estimate(x, **settings), tolerance)


def test_without_a_cluster(x):
    import dask

    with dask.config.set(scheduler="threads"):
        got = chowliu.estimate(da.from_array(x.real, (4, 300_000)), **BARTLETT)
        with pytest.raises(ValueError, match="horizon"):
            chowliu.estimate(da.from_array(x), horizon=1000)
    assert_same(got, chowliu.estimate(x.real, **BARTLETT), 1e-6)


@pytest.mark.parametrize("options, tolerance", [
    (["--method", "bartlett", "--segment-length", "250"], 1e-6), ([], 0.02)])
def test_the_command_with_a_scheduler(client, x, tmp_path, monkeypatch, source_dir, options,
                                      tolerance):
    monkeypatch.chdir(tmp_path)
    x.T.tofile("a.sigmf-data")
    (tmp_path / "a.sigmf-meta").write_text(json.dumps({
        "global": {"core:datatype": "cf32_le", "core:num_channels": 4, "core:sample_rate": 1e6},
        "captures": [{"core:sample_start": 0, "core:datetime": "2024-01-01T00:00:00Z"}]}))
    results = []
    with distributed.get_task_stream(client) as tasks:
        for where in ([], ["--scheduler", client.scheduler.address]):
            # In a process of its own, where this test's client is not the default.
            results.append(chowliu.Topology.from_json(subprocess.check_output([
                sys.executable, source_dir / "apps" / "gr_chowliu", "estimate", "a", "--start",
                "1234", "--json", "-", *options, *where])))
    assert sum("take_recording" in str(task["key"]) for task in tasks.data) > 1
    assert_same(results[1], results[0], tolerance)

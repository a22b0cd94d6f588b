# SPDX-License-Identifier: GPL-3.0-or-later
"""gr_chowliu, from files that are made here to what it prints and writes."""

import fcntl
import json
import os
import signal
import struct
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gnuradio import chowliu
from gnuradio.chowliu.cli import main
from gnuradio.chowliu.readers import open_recording

from flowgraphs import pairs, true_pairs

RATE = 1000


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capfd):
    """Runs the command in this process; gives its output, or its error if it must fail."""
    def run(line, fails=False):
        status = main(line.split() if isinstance(line, str) else line)
        out, run.notes = capfd.readouterr()
        assert bool(status) == fails, run.notes
        return run.notes if fails else out
    return run


@pytest.fixture
def command(source_dir):
    return [sys.executable, str(source_dir / "apps" / "gr_chowliu")]


def reports(text):
    return [chowliu.Topology.from_json(line) for line in text.splitlines()]


def write_sigmf(x, captures=({"core:sample_start": 0},), stem="a"):
    x.T.astype(np.complex64).tofile(f"{stem}.sigmf-data")
    Path(f"{stem}.sigmf-meta").write_text(json.dumps({"captures": captures, "global": {
        "core:datatype": "cf32_le", "core:num_channels": len(x), "core:sample_rate": RATE}}))


@pytest.fixture
def x():
    samples = chowliu.Network(5, seed=3).generate(20_000)
    write_sigmf(samples)
    return samples


@pytest.mark.parametrize("name", "b b.sigmf-meta b.npy b.wav b.csv b.cf32 b.f32".split())
def test_finds_the_tree_that_it_simulated(run, name):
    run(f"simulate {name} --channels 6 --samples 10s --sample-rate 2k --seed 4")
    truth = json.loads(Path("b.truth.json").read_text())
    result, = reports(run(f"estimate {name} --interleaved 6 --json -"))
    assert (pairs(result), result.samples) == (true_pairs(truth["edges"]), 20_000)
    assert len(truth["edges"]) == 5 and not run.notes


def test_simulate_takes_edges_and_keeps_what_exists(run):
    assert "2 -> 0, 0 -> 1" in run("simulate b --channels 3 --edges 2:0,0:1 --samples 100")
    before = Path("b.sigmf-data").read_bytes()
    assert "--overwrite" in run("simulate b --samples 50", fails=True)
    assert Path("b.sigmf-data").read_bytes() == before
    run("simulate b --samples 50 --overwrite")
    assert open_recording("b").samples == 50


@pytest.mark.parametrize("option", ["--sample-rate 2.5", "--channels 1025"])
def test_simulate_refuses_what_wav_cannot_hold(run, option):
    assert option.replace(" ", " is ") in run(f"simulate b.wav {option}", fails=True)


def test_matches_estimate(run, x):
    want = chowliu.estimate(x, sample_rate=RATE)
    got = json.loads(run("estimate a --json -"))
    assert (got["labels"], got["samples"], got["flags"]) == (want.labels, 20_000, {})
    assert [(e["a"], e["b"]) for e in got["edges"]] == [(e.a, e.b) for e in want.edges]
    np.testing.assert_allclose([e["mi"] for e in got["edges"]], [e.mi for e in want.edges], 1e-6)
    assert run("estimate a").strip() == str(want).strip()
    np.testing.assert_array_equal(chowliu.estimate(open_recording("a")).mi, want.mi)


def test_selection_and_settings(run, x):
    got, = reports(run("estimate --channels 4,0-2 --start 2s --json - a --stop 15k "
                       "--method bartlett --segment-length 100 --bands -300:-100,0:0.2k "
                       "--labels p,q,r,s --require p:3 --forbid q-r"))
    want = chowliu.estimate(x[[4, 0, 1, 2], 2000:15000], method="bartlett", segment_length=100,
                            sample_rate=RATE, bands=[(-300, -100), (0, 200)], require=[(0, 3)],
                            forbid=[(1, 2)])
    assert (got.labels, got.first_sample, pairs(got)) == (list("pqrs"), 2000, pairs(want))
    np.testing.assert_allclose(got.mi, want.mi, 1e-6)


def test_every_setting_is_an_option(capsys):
    with pytest.raises(SystemExit):
        main(["estimate", "--help"])
    options = capsys.readouterr().out.replace(",", " ").split()
    for name, _, _ in chowliu.setting_fields():
        assert f"--{name.replace('_', '-')}" in options


def test_unsigned_samples_have_no_offset(run):
    x = (20 * chowliu.Network(3, seed=1).generate(8000)).round()
    for i, row in enumerate(x):
        (np.c_[row.real, row.imag] + 128).astype(np.uint8).tofile(f"rx{i}.cu8")
    got, = reports(run("estimate rx0.cu8 rx1.cu8 rx2.cu8 --method bartlett --json -"))
    assert got.labels == ["rx0", "rx1", "rx2"]
    np.testing.assert_allclose(got.mi, chowliu.estimate(x, method="bartlett").mi, 1e-5)


def test_a_table_and_its_data_frame_agree(run):
    x = chowliu.Network(3, np.float32, seed=1).generate(5000).astype(float)
    frame = pd.DataFrame(x.T, pd.date_range("2024", periods=5000, freq="100ms"), list("abc"))
    frame.iloc[2000, 1] = np.nan
    frame.to_csv("a.csv", sep=";", decimal=",")
    got, = reports(run("estimate a.csv --json -"))
    want = chowliu.estimate(frame)
    assert (got.labels, got.sample_rate, [*got.flags]) == (want.labels, 10, ["non_finite"])
    np.testing.assert_allclose(got.mi, want.mi, 1e-5)


@pytest.mark.parametrize("method", ["robust", "bartlett"])
def test_each_stretch_between_retunes_gets_a_result(run, method):
    networks = [chowliu.Network(5, seed=seed) for seed in (1, 2)]
    write_sigmf(np.hstack([network.generate(40_000) for network in networks]),
                [{"core:sample_start": 40_000 * i, "core:frequency": 1e8 + i} for i in range(2)])
    results = reports(run(f"estimate a --json - --method {method}"))
    assert [pairs(result) for result in results] == [true_pairs(n.edges) for n in networks]
    assert [result.center_frequency for result in results] == [1e8, 1e8 + 1]
    assert results[1].first_sample >= 40_000 and "retuned at sample 40,000" in run.notes
    with pytest.raises(ValueError, match="retune"):
        chowliu.estimate(open_recording("a"))


def test_a_marked_gap_in_one_file_is_bridged(run):
    network = chowliu.Network(3, seed=2)
    x = network.generate(60_000)
    start = {"core:sample_start": 0, "core:global_index": 0}
    write_sigmf(x[:1], [start], "rx0")
    write_sigmf(x[1:2], [start], "rx1")
    write_sigmf(np.delete(x[2:], slice(30_000, 30_700), 1),
                [start, {"core:sample_start": 30_000, "core:global_index": 30_700}], "rx2")
    result, = reports(run("estimate rx0 rx1 rx2 --json -"))
    assert "overflow" in result.flags and "gap before sample 30,000" in run.notes
    for edge in result.edges:
        assert edge.mi == pytest.approx(network.mi[edge.a, edge.b], rel=0.1)
    assert pairs(result) == true_pairs(network.edges)


def test_horizon_gives_the_tree_over_time(run):
    networks = [chowliu.Network(5, seed=seed) for seed in (1, 2)]
    write_sigmf(np.hstack([network.generate(60_000) for network in networks]))
    run("estimate a --horizon 20s --json out.json --plot out.svg")
    results = reports(Path("out.json").read_text())
    assert [result.final for result in results] == [False] * 5 + [True]
    assert [pairs(results[i]) for i in (2, 5)] == [true_pairs(n.edges) for n in networks]
    assert "Edges over time" in Path("out.svg").read_text()


def test_outputs(run, x):
    want = chowliu.estimate(x, sample_rate=RATE)
    for _ in range(2):  # its own outputs may be replaced
        run("estimate a --dot out.dot --responses out.csv")
    assert Path("out.dot").read_text() == want.to_dot()
    edge = want.edges[0]
    rows = pd.read_csv("out.csv").query(f"`from` == {edge.a} and to == {edge.b}")
    np.testing.assert_allclose(rows["real"] + 1j * rows["imag"],
                               want.frequency_response(edge.a, edge.b)[1], 1e-5)
    run("estimate a --plot out.PDF")
    assert Path("out.PDF").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("arguments, cause", [
    ("b.wav", "b.wav: no such file"),
    ("one.cf32", "one.cf32: only one channel, of 100 samples"),
    ("a --stop 3", "a.sigmf-meta: too short"),
    ("a --start 30k", "it has 20,000"),
    ("a --channels 0,9", "no channel '9'"),
    ("a --segment-length 2", "segment_length"),
    ("a --require 0:x", "'0:x' is not a pair"),
    ("one.cf32 one.cf32 --start 1s", "give --sample-rate"),
    ("a --plot out.gif", ".png, .svg, .pdf"),
    ("a --dot out.json", "both go to"),
    ("a --dot nowhere/out.dot", "nowhere/out.dot: No such file"),
    ("a --dot a.sigmf-data", "never overwrites an input"),
    ("a --dot link", "never overwrites an input"),
    ("a --dot one.cf32", "named like a recording"),
])
def test_errors_name_the_cause_and_change_nothing(run, x, arguments, cause):
    x[0, :100].tofile("one.cf32")
    os.symlink("a.sigmf-data", "link")
    Path("out.json").write_text("earlier")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in run(f"estimate {arguments} --json out.json", fails=True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_plan(run, x):
    run("estimate a --json pilot.json")
    pilot, = reports(Path("pilot.json").read_text())
    for options, want in (
        ("--channels 5 --snr-db -8 --seed 2 --delta 0.01",
         chowliu.samples_needed(chowliu.Network(5, snr_db=-8, seed=2), 0.01)),
        ("--channels 20 --real --weakest-snr-db -10 --taps 3",
         chowliu.samples_needed(20, weakest_snr_db=-10, taps=3, dtype=np.float32)),
        ("--pilot pilot.json", chowliu.samples_needed(pilot)),
    ):
        got = json.loads(run(f"plan {options} --json"))
        assert (got["samples"], got["segment_length"]) == want
        assert f"{want.samples:,} samples" in run(f"plan {options}")
    assert got["seconds"] == want.samples / RATE
    assert f"({want.samples} ms)" in run("plan --pilot pilot.json")
    assert "--channels does not go" in run("plan --pilot pilot.json --channels 4", fails=True)


def test_a_terminal_obeys_no_name(run, x):
    assert "\x1b" not in run(["estimate", "a", "--labels", "\x1b[2J,b,c,d,e"])
    assert "\x1b" not in run(["estimate", "\x1b[2J\udcff.wav"], fails=True)


def test_files_are_written_though_nobody_reads_the_table(command, x):
    nobody, pipe = os.pipe()
    os.close(nobody)
    subprocess.run([*command, "estimate", "a", "--json", "out.json"], stdout=pipe, check=True)
    os.close(pipe)
    assert reports(Path("out.json").read_text())[0].samples == 20_000


def endless_recording(gigabytes):
    with open("long.cf32", "wb") as file:
        file.truncate(int(gigabytes * 2**30))
    return ["estimate", "long.cf32", "--interleaved", "4", "--method", "bartlett"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_shows_progress_and_stops_without_a_trace(command, number):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with subprocess.Popen([*command, *endless_recording(256), "--json", "out.json"], stderr=theirs,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
        os.close(theirs)
        shown = b""
        while b"samples/s" not in shown:
            shown += os.read(ours, 1000)
        child.send_signal(number)
    os.close(ours)
    assert child.returncode == -number
    assert os.listdir() == ["long.cf32"]


def test_memory_is_flat_and_heavy_libraries_stay_out():
    script = ("import sys; from gnuradio.chowliu.cli import main; assert not main();"
              "assert not {'pandas', 'matplotlib', 'tqdm', 'dask', 'soundfile'} & {*sys.modules};"
              "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])")
    peaks = [int(subprocess.check_output([sys.executable, "-c", script, *endless_recording(size),
                                          "--json", "out.json"]).split()[-1])
             for size in (1 / 32, 1 / 2)]
    assert peaks[1] - peaks[0] < 20_000  # kB

# SPDX-License-Identifier: GPL-3.0-or-later
"""What Python adds to the estimator: arrays, keywords, threads, signals and files."""

import ast
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas
import pytest
from gnuradio import chowliu

PLAIN = {"method": "bartlett", "segment_length": 64}
LABELS = ["tx", "amp", "left", "right"]
EDGES = [(0, 1), (1, 2), (1, 3)]


def record(dtype=np.complex64, samples=8192, edges=EDGES):
    return chowliu.Network(4, dtype, edges=edges, seed=1).generate(samples)


def whole_numbers(dtype):
    """Samples that every numeric dtype holds exactly."""
    return np.clip(np.round(20 * record(dtype).view(np.float32)) + 60, 0, 127).view(dtype)


def edges_of(result):
    return [(edge.a, edge.b) for edge in result.edges]


def assert_same(x, reference):
    got, wanted = (chowliu.estimate(samples, **PLAIN) for samples in (x, reference))
    assert got.samples == wanted.samples and got.is_complex == wanted.is_complex
    np.testing.assert_allclose(got.mi, wanted.mi, rtol=1e-5)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", "bBhHiIlLqQefdgFDG")
def test_every_numeric_dtype(code, order):
    x = whole_numbers(np.complex64 if code in "FDG" else np.float32)
    assert_same(x.astype(np.dtype(code).newbyteorder(order)), x)


def test_booleans():
    x = record(np.float32) > 0
    assert_same(x, x.astype(np.float32))


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda x: np.repeat(x, 3, axis=1)[:, ::3],
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        unaligned,
        list,
        lambda x: x.tolist(),
        lambda x: np.stack([x.real, x.imag], axis=2).astype(np.int8),
        lambda x: np.stack([x.real, x.imag], axis=2).astype(">i2"),
        lambda x: np.moveaxis(np.array([x.real, x.imag]), 0, 2),
    ],
)
def test_every_layout(arrange):
    x = whole_numbers(np.complex64)
    assert_same(arrange(x), x)


def test_masked_cells_are_left_out():
    x = whole_numbers(np.float32)
    holed = x.copy()
    holed[2, 100] = np.nan
    masked = np.ma.masked_equal(np.nan_to_num(holed, nan=-9999).astype(np.int16), -9999)
    for form in (masked, list(masked)):
        assert_same(form, holed)
        assert chowliu.estimate(form).flags["non_finite"].channels == [2]


@pytest.mark.parametrize("arrange", [np.asarray, list, np.ma.array, lambda x: x.astype(">f4")])
def test_the_array_is_never_copied_whole(arrange):
    x = np.tile(record(np.float32), 256)
    arranged = arrange(x)
    tracemalloc.start()
    result = chowliu.estimate(arranged, **PLAIN)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.samples == x.shape[1] and peak < x.nbytes / 4


def test_a_data_frame_has_a_column_for_each_channel():
    x = record(np.float32)
    frame = pandas.DataFrame(x.T, columns=LABELS)
    assert_same(frame, x)
    assert chowliu.estimate(frame).labels == LABELS
    estimator = chowliu.Estimator(4, float)
    estimator.push(frame)
    assert edges_of(estimator.result()) == EDGES


@pytest.mark.parametrize(
    "shape, cause",
    [
        ((), r"\(channels, samples\)"),
        ((1000,), r"\(channels, samples\)"),
        ((2, 1000, 3), r"\(channels, samples\)"),
        ((1, 1000), "channels is 1"),
        ((4, 0), "samples"),
        ((100, 8), "transposed"),
        ((2000, 300), "transposed"),
        ((10**9, 10**8), "transposed"),
        ((10**8, 10**9), "channels is 100000000"),
    ],
)
def test_a_wrong_shape_is_refused(shape, cause):
    with pytest.raises(ValueError, match=cause):
        chowliu.estimate(np.broadcast_to(np.float32(0), shape))


def test_other_bad_samples_are_refused():
    with pytest.raises(ValueError, match="channel 1 has shape"):
        chowliu.estimate([np.zeros(1000), np.zeros(999)])
    with pytest.raises(TypeError, match="not a str"):
        chowliu.estimate("recording.wav")
    with pytest.raises(TypeError, match="dtype is <U"):
        chowliu.estimate(np.full((2, 1000), "1"))
    with pytest.raises(ValueError, match="a column for each channel"):
        chowliu.estimate(pandas.DataFrame(record(np.float32, 1000)))
    estimator = chowliu.Estimator(4)
    with pytest.raises(ValueError, match="transposed"):
        estimator.push(record().T)
    with pytest.raises(ValueError, match="complex"):
        estimator.push(record(np.float32))
    assert estimator.position == 0


def test_settings_default_to_their_fields():
    defaults = {name: default for name, default, _ in chowliu.setting_fields()}
    assert chowliu.Estimator(2).settings == defaults
    assert chowliu.Estimator(2, **defaults).settings == defaults
    assert chowliu.Estimator(2, **dict.fromkeys(defaults)).settings == defaults


def test_settings_take_numpy_values_and_labels():
    settings = chowliu.Estimator(
        4,
        horizon=1e6,
        segment_length=np.int16(32),
        forest=np.False_,
        labels=np.array(LABELS),
        bands=np.array([[0.1, 0.2]]),
        require=[("tx", 2)],
        forbid={("amp", "right")},
    ).settings
    assert (settings["horizon"], settings["segment_length"]) == (10**6, 32)
    assert settings["forest"] is False and settings["bands"] == [(0.1, 0.2)]
    assert (settings["require"], settings["forbid"]) == ([(0, 2)], [(1, 3)])


@pytest.mark.parametrize(
    "settings, error, cause",
    [
        ({"segment_lenght": 8}, TypeError, "did you mean 'segment_length'"),
        ({"window": "hann"}, TypeError, "the settings are method, "),
        ({"forest": "no"}, TypeError, "forest: got 'no'"),
        ({"alpha": "0.1"}, TypeError, "alpha"),
        ({"labels": "abcd"}, TypeError, "labels"),
        ({"labels": set(LABELS)}, TypeError, "labels"),
        ({"delays": {0: 5, 1: 0, 2: 0, 3: 0}}, TypeError, "delays"),
        ({"labels": [b"\xff", "b", "c", "d"]}, TypeError, "labels"),
        ({"bands": (0.1, 0.2)}, TypeError, r"\[\(low, high\)\]"),
        ({"segment_length": 64.5}, ValueError, "whole number"),
        ({"segment_length": 2**40}, ValueError, "segment_length"),
        ({"segment_length": 3}, ValueError, "segment_length"),
        ({"method": "welch"}, ValueError, "welch"),
        ({"require": [(0, 1, 2)]}, ValueError, "require"),
        ({"labels": LABELS, "forbid": [("tx", "rx")]}, ValueError, "labelled 'rx'"),
    ],
)
def test_a_bad_setting_is_named(settings, error, cause):
    with pytest.raises(error, match=cause):
        chowliu.Estimator(4, **settings)


def test_configure_changes_only_what_it_names():
    estimator = chowliu.Estimator(4, labels=LABELS, alpha=0.001)
    estimator.push(record())
    estimator.configure(forbid=[("tx", "amp")])
    assert estimator.settings["alpha"] == 0.001
    assert (0, 1) not in edges_of(estimator.result())


def test_inputs_are_named_by_number_or_label():
    x = record()
    result, spectra = (job(x, labels=LABELS) for job in (chowliu.estimate, chowliu.spectra))
    for name in ("coherence", "cross_spectrum", "frequency_response", "response_error",
                 "impulse_response"):
        np.testing.assert_allclose(
            getattr(result, name)("left", "amp"), getattr(spectra, name)(2, 1), atol=1e-6
        )
    _, partial = spectra.partial_coherence("left", "right", "amp")
    assert partial.mean() < spectra.coherence("left", "right")[1].mean() / 4
    with pytest.raises(ValueError, match="edge"):
        result.coherence("left", "right")


@pytest.mark.parametrize("time", [100.25, (100, 0.25)])
def test_notes_reach_the_result(time):
    estimator = chowliu.Estimator(4)
    estimator.note(time=time, sample_rate=8192, center_frequency=1e8)
    estimator.push(record())
    result = estimator.result()
    assert result.time == pytest.approx(101.25, abs=2 / 8192)
    assert (result.sample_rate, result.center_frequency) == (8192, 1e8)


def test_timeline_follows_a_change():
    rewired = [(0, 2), (0, 3), (1, 3)]
    after = record(samples=140000, edges=[(0, 2), (0, 3), (3, 1)])
    x = np.hstack([record(samples=131072), after])
    results = list(chowliu.timeline(x, every=65536))
    assert [result.final for result in results] == [False] * 4 + [True]
    assert edges_of(results[1]) == EDGES and edges_of(results[-1]) == rewired
    assert results[-1].first_sample >= 131072
    with pytest.raises(ValueError, match="every is 0"):
        chowliu.timeline(x, every=0)


def test_threads_take_turns():
    x = record()
    shared = chowliu.Estimator(4, **PLAIN)

    def work(_):
        shared.push(x)
        return shared.result().samples

    with ThreadPoolExecutor(4) as pool:
        assert all(samples % x.shape[1] == 0 for samples in pool.map(work, range(200)))
    assert shared.position == 200 * x.shape[1]
    np.testing.assert_allclose(shared.result().mi, chowliu.estimate(x, **PLAIN).mi, rtol=1e-4)


def test_ctrl_c_from_another_thread_ends_a_push():
    """The other thread can send the signal only if the push has released the GIL."""
    endless = np.broadcast_to(record()[:, :1], (4, 10**15))
    estimator = chowliu.Estimator(4, **PLAIN)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        estimator.push(endless)
    signal.signal(signal.SIGINT, previous)
    taken = estimator.position
    estimator.push(record())
    assert 0 < taken == estimator.position - 8192


def test_saved_and_pickled_estimators_carry_on(tmp_path):
    x = record(samples=40000)
    estimator = chowliu.Estimator(4, labels=LABELS)
    estimator.push(x[:, :25000])
    estimator.save(tmp_path / "state")
    copies = [chowliu.Estimator.load(tmp_path / "state"), pickle.loads(pickle.dumps(estimator))]
    for each in (estimator, *copies):
        each.push(x[:, 25000:])
    assert [copy.result().to_dict() for copy in copies] == [estimator.result().to_dict()] * 2


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "state"
    path.write_bytes(b"old")
    estimator = chowliu.Estimator(4)
    estimator.push(record())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError) as failure:
            estimator.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failure.value.filename == str(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


def test_load_names_the_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        chowliu.Estimator.load(tmp_path / "absent")
    with pytest.raises(IsADirectoryError):
        chowliu.Estimator.load(tmp_path)
    (tmp_path / "notes.txt").write_text("not a state")
    with pytest.raises(ValueError, match="notes.txt"):
        chowliu.Estimator.load(tmp_path / "notes.txt")


def test_merge_adds_a_sibling():
    x = record()
    first = chowliu.Estimator(4, **PLAIN)
    first.push(x[:, :4096])
    second = first.sibling()
    second.push(x[:, 4096:])
    first.merge(second)
    np.testing.assert_allclose(first.result().mi, chowliu.estimate(x, **PLAIN).mi, rtol=1e-5)
    with pytest.raises(ValueError, match="itself"):
        first.merge(first)


def test_import_loads_no_heavy_library():
    script = "import sys; from gnuradio import chowliu; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "gnuradio.chowliu" in loaded
    assert not {"pandas", "matplotlib", "PyQt5", "dask", "networkx", "scipy"} & set(loaded)


def test_the_stub_matches_the_native_module():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def declared(body):
        named = (ast.ClassDef, ast.FunctionDef)
        return {node.name: node for node in body if isinstance(node, named)} | {
            node.target.id: node for node in body if isinstance(node, ast.AnnAssign)
        }

    native = chowliu._native
    stub = declared(ast.parse(Path(native.__file__).with_name("_native.pyi").read_text()).body)
    assert public(stub) == public(dir(native))
    for name in public(stub):
        if isinstance(stub[name], ast.ClassDef):
            own = public(vars(getattr(native, name)))
            bases = [stub[base.id] for base in stub[name].bases if getattr(base, "id", 0) in stub]
            assert own == public(declared(sum((c.body for c in bases), stub[name].body))), name

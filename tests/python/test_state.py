# SPDX-License-Identifier: GPL-3.0-or-later
"""Saved and merged estimators."""

import json
import lzma
import pickle

import numpy as np
import pytest
from gnuradio import chowliu

PART = 32768


@pytest.fixture
def x():
    return chowliu.Network(4, seed=8, delay_spread=400).generate(3 * PART)


def fed(x, **settings):
    estimator = chowliu.Estimator(len(x), x.dtype, **settings)
    estimator.push(x)
    return estimator


def test_bartlett_parts_add_exactly(x):
    settings = {"method": "bartlett", "segment_length": 128}
    x[1, PART:] *= 1e3
    total, *others = (fed(part, **settings) for part in np.split(x, [1024, PART], axis=1))
    for other in others:
        total.merge(other)
    assert total.result().samples == x.shape[1]
    np.testing.assert_allclose(total.result().mi, chowliu.estimate(x, **settings).mi, rtol=1e-5)


def test_default_parts_are_matched_in_phase_and_gain(x):
    total = fed(x[:, :PART])
    other = total.sibling()
    other.push(x[:, PART:] * np.c_[[1, -1, 10j, 1j]])
    total.merge(other)
    np.testing.assert_allclose(total.result().mi, chowliu.estimate(x).mi, atol=0.02)


@pytest.mark.parametrize("value", [0, np.nan])
@pytest.mark.parametrize("comes_first", [True, False])
def test_a_blank_part_adds_only_its_length(x, value, comes_first):
    parts = [fed(x), fed(np.full_like(x[:, :PART], value))]
    wanted = parts[0].result()
    total, other = reversed(parts) if comes_first else parts
    total.merge(other)
    assert total.result().samples == wanted.samples + PART
    assert "dead_channel" not in total.result().flags
    np.testing.assert_array_equal(total.result().mi, wanted.mi)


def test_the_later_part_brings_its_time_and_events(x):
    x[1, PART + 5] = np.nan
    total, other = (chowliu.Estimator(4, sample_rate=1e3) for _ in range(2))
    for estimator, first in (total, 0), (other, PART):
        estimator.note(time=first / 1e3)
        estimator.push(x[:, first : first + PART])
    total.merge(other)
    assert total.result().time == pytest.approx(2 * PART / 1e3, abs=0.01)
    assert total.result().flags["non_finite"].sample == PART + 5


@pytest.mark.parametrize("settings, cause", [
    ({"method": "bartlett"}, "method"),
    ({"bands": [(0, 0.1)]}, "bands"),
    ({"segment_length": 64}, "segment_length"),
])
def test_a_mismatch_is_refused_and_changes_nothing(x, settings, cause):
    total = fed(x)
    before = total.result().to_dict()
    with pytest.raises(ValueError, match=cause):
        total.merge(fed(x, **settings))
    assert total.result().to_dict() == before


@pytest.mark.parametrize("horizon", [-1, 0, 20000])
@pytest.mark.parametrize("position", [0, 5000, 41000])
def test_a_pickled_estimator_carries_on_exactly(x, horizon, position):
    x *= np.exp(2j * np.pi * np.outer([0, 1e-3, 0, -2e-3], np.arange(x.shape[1])))
    copy = pickle.loads(pickle.dumps(fed(x[:, :position], horizon=horizon)))
    copy.push(x[:, position:])
    assert copy.result().to_dict() == fed(x, horizon=horizon).result().to_dict()


@pytest.mark.parametrize("damage, cause", [
    (lambda data: data[: len(data) // 2], "cut short"),
    (lambda data: data[:20], "cut short"),
    (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "checksum"),
    (lambda data: data[:18] + b"\x63" + data[19:], "format version 99"),
    (lambda data: b"", "not a saved"),
])
def test_a_damaged_file_is_refused(x, tmp_path, damage, cause):
    path = tmp_path / "state"
    fed(x).save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=cause):
        chowliu.Estimator.load(path)


def stored_signal():
    """What the files in tests/data saw, and what follows. No library can change it."""
    steps = np.arange(3 * 40000, dtype=np.uint64).reshape(3, -1)
    for _ in range(2):
        steps = (steps ^ steps >> np.uint64(15)) * np.uint64(0x2545F4914F6CDD1D)
    return np.cumsum((steps >> np.uint64(61)).astype(np.int16), axis=0, dtype=np.int16)


def test_a_state_of_format_1_carries_on(source_dir, tmp_path):
    stored = (source_dir / "tests" / "data" / "state-1.xz").read_bytes()
    (tmp_path / "state").write_bytes(lzma.decompress(stored))
    estimator = chowliu.Estimator.load(tmp_path / "state")
    x = stored_signal()
    estimator.push(x[:, estimator.position :])
    result = estimator.result()
    assert (result.labels, result.samples) == (["a", "b", "c"], x.shape[1])
    # Input n is the sum of n + 1 equal noises, so the coherences are 1/2 and 2/3.
    assert [edge.mi for edge in result.edges] == pytest.approx(np.log([2, 3]) / 2, rel=0.05)


def test_a_log_of_schema_1_opens_whole(source_dir):
    path = source_dir / "tests" / "data" / "log-1.jsonl"
    (report,) = chowliu.read_log(path)
    stored, read = json.loads(path.read_text()), json.loads(report.to_json())
    assert {name: read[name] for name in stored} == stored

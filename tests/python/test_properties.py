# SPDX-License-Identifier: GPL-3.0-or-later
"""What must change nothing, and what bad input does."""

import numpy as np
import pytest
from gnuradio import chowliu

pytestmark = pytest.mark.parametrize("method", ["robust", "bartlett"])


def pairs(result):
    return {(edge.a, edge.b) for edge in result.edges}


@pytest.fixture
def x():
    return chowliu.Network(5, edges=[(0, 1), (1, 2), (1, 3), (0, 4)], seed=4).generate(40000)


TRUTH = {(0, 1), (1, 2), (1, 3), (0, 4)}


@pytest.mark.parametrize("horizon", [-1, 0, 30000])
@pytest.mark.parametrize("dtype", [np.complex64, np.float32])
def test_chunking_and_reading_change_nothing(method, horizon, dtype):
    rng = np.random.default_rng(horizon + 1)
    network = chowliu.Network(5, dtype, delay_spread=900, trees=2, seed=horizon + 1)
    before = network.generate(60000)
    network.rewire()
    x = np.hstack([before, network.generate(50000)])
    x[2, 30000:30100] = np.nan
    estimator = chowliu.Estimator(5, dtype, method=method, horizon=horizon)
    cuts = np.sort([1, 2, 2, *rng.integers(x.shape[1], size=40)])
    for number, part in enumerate(np.split(x, cuts, axis=1)):
        estimator.push(part)
        if number % 8 == 0:
            estimator.report()
    estimator.finish()
    whole = chowliu.estimate(x, method=method, horizon=horizon)
    assert estimator.result().to_dict() == whole.to_dict()


@pytest.mark.parametrize("seed", range(3))
def test_channel_order_changes_nothing(method, x, seed):
    order = np.random.default_rng(seed).permutation(len(x))
    wanted = chowliu.estimate(x, method=method).mi[np.ix_(order, order)]
    np.testing.assert_allclose(chowliu.estimate(x[order], method=method).mi, wanted, atol=1e-4)


@pytest.mark.parametrize("gains", [
    [1e-37, 1, 1e37, -3, 1j],
    [5e37] * 5,
    [1e-40] * 5,
    [2e-13, 7e10, 1e-19, 1e19, 1e-30j],
])
def test_gains_change_nothing(method, x, gains):
    scaled = (x * np.c_[gains]).astype(np.complex64)
    result = chowliu.estimate(scaled, method=method)
    assert not result.flags
    np.testing.assert_allclose(result.mi, chowliu.estimate(x, method=method).mi, atol=1e-4)


@pytest.mark.parametrize("value", [0, 3 - 1j, np.nan])
def test_a_dead_input_is_flagged_and_left_out(method, x, value):
    x[3] = value
    result = chowliu.estimate(x, method=method)
    assert result.flags["dead_channel"].channels == [3]
    assert pairs(result) == TRUTH - {(1, 3)}


def test_a_copy_is_flagged_and_has_a_finite_rate(method, x):
    result = chowliu.estimate(np.vstack([x, -2 * x[4]]), method=method)
    assert result.flags["duplicate"].channels == [4, 5]
    assert np.isfinite(result.mi).all()
    assert (4, 5) in pairs(result)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("where", [slice(0, 1), slice(None, None, 997), slice(20000, 23000)])
def test_values_that_are_not_finite_are_flagged_and_left_out(method, x, value, where):
    clean = chowliu.estimate(x, method=method)
    x[1, where] = value
    result = chowliu.estimate(x, method=method)
    assert result.flags["non_finite"].channels == [1]
    np.testing.assert_allclose(result.mi, clean.mi, atol=0.03)


@pytest.mark.parametrize("first", [1, 7, 300])
def test_wide_samples_keep_a_small_signal_whatever_comes_first(method, x, first):
    wide = x.real.astype(float) + (1e9 if method == "robust" else 0)
    wide[1, :20] = np.nan
    wide[2, :3] = wide[2, 3]
    estimator = chowliu.Estimator(5, float, method=method)
    estimator.push(wide[:, :first])
    estimator.push(wide[:, first:])
    np.testing.assert_array_equal(estimator.result().mi, chowliu.estimate(wide, method=method).mi)
    assert pairs(estimator.result()) == TRUTH


def test_one_segment_is_refused(method, x):
    with pytest.raises(ValueError, match="300 samples give fewer than two segments"):
        chowliu.estimate(x[:, :300], method=method, segment_length=256)


def test_a_size_past_the_memory_limit_is_refused(method):
    with pytest.raises(ValueError, match="limit is 16 GiB"):
        chowliu.Estimator(2048, method=method, segment_length=65536)


def test_required_and_forbidden_edges(method, x):
    assert pairs(chowliu.estimate(x, method=method, require=[(2, 4)])) > {(2, 4)}
    without = pairs(chowliu.estimate(x, method=method, forbid=[(1, 0)]))
    assert len(without) == 4 and TRUTH - without == {(0, 1)}
    for lists in ({"require": [(0, 1)], "forbid": [(1, 0)]},
                  {"require": [(0, 1), (1, 2), (0, 2)]}):
        with pytest.raises(ValueError, match="require"):
            chowliu.estimate(x, method=method, **lists)


def test_known_delays_are_removed(method, x):
    delays = [0, 5000, 30, 0, 700]
    late = np.array([np.roll(row, delay) for row, delay in zip(x, delays)])
    result = chowliu.estimate(late, method=method, delays=delays)
    np.testing.assert_allclose(result.mi, chowliu.estimate(x, method=method).mi, atol=0.03)

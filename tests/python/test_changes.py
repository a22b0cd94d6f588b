# SPDX-License-Identifier: GPL-3.0-or-later
"""Streams whose network, clocks or inputs change."""

import numpy as np
import pytest
from gnuradio import chowliu
from scipy import signal

CHAIN = [(0, 1), (1, 2), (2, 3), (3, 4)]
STAR = [(0, 1), (0, 2), (0, 3), (0, 4)]
PAST = 200000


def pairs(result):
    return [(edge.a, edge.b) for edge in result.edges]


def live(x):
    return chowliu.estimate(x, horizon=0)


@pytest.fixture(params=[np.complex64, np.float32])
def network(request):
    return chowliu.Network(5, request.param, edges=CHAIN, seed=6)


@pytest.fixture
def x(network):
    return network.generate(PAST + 100000)


@pytest.mark.parametrize("horizon, flags", [(0, {"changed"}), (40000, set())])
@pytest.mark.parametrize("after", [STAR, CHAIN[:2] + CHAIN[3:], CHAIN[:3] + [(1, 4)]])
def test_a_rewiring_is_followed(network, horizon, flags, after):
    past = network.generate(PAST)
    network.rewire(after)
    result = chowliu.estimate(np.hstack([past, network.generate(65536)]), horizon=horizon)
    assert pairs(result) == sorted(after)
    assert result.first_sample >= PAST
    assert set(result.flags) == flags


def test_a_whole_record_that_holds_a_change_is_not_sure(network):
    past = network.generate(PAST)
    network.rewire(STAR)
    result = chowliu.estimate(np.hstack([past, network.generate(PAST)]))
    assert "mixed" in result.flags and result.confidence <= 0.5
    assert result.first_sample == 0


@pytest.mark.parametrize("factor", [30, 0.1, 3j])
def test_a_step_of_gain_or_phase_is_no_change(x, factor):
    clean = live(x)
    x[2, PAST:] *= factor if np.iscomplexobj(x) else abs(factor)
    result = live(x)
    assert not result.flags and result.first_sample == 0
    np.testing.assert_allclose(result.mi, clean.mi, atol=0.03)


@pytest.mark.parametrize("lost", [2, 300, 5000])
def test_samples_lost_without_a_tag_are_found(x, lost):
    clean = live(x)
    x[2, PAST:-lost] = x[2, PAST + lost:].copy()
    result = live(x[:, :-lost])
    assert set(result.flags) == {"realigned"}
    assert result.flags["realigned"].channels == [2]
    assert result.first_sample == 0
    np.testing.assert_allclose(result.mi, clean.mi, atol=0.05)


@pytest.mark.parametrize("horizon", [-1, 100000])
def test_a_long_loss_is_healed_under_any_horizon(network, horizon):
    x = network.generate(800000)
    clean = chowliu.estimate(x)
    x[2, 450000:-20000] = x[2, 470000:].copy()
    result = chowliu.estimate(x[:, :-20000], horizon=horizon)
    assert pairs(result) == CHAIN
    assert result.flags["realigned"].channels == [2]
    np.testing.assert_allclose(result.mi, clean.mi, rtol=0.25)


@pytest.mark.parametrize("horizon", [-1, 0])
def test_links_that_take_turns_are_all_summed(horizon):
    source, *noise = np.random.default_rng(1).standard_normal((3, 1 << 20))
    turn = np.arange(len(source)) // 16384 % 2
    heard = source * np.where(np.arange(len(source)) < 65536, 1, [turn, 1 - turn])
    result = chowliu.estimate([source, *(heard + np.multiply(0.5, noise))], horizon=horizon)
    assert pairs(result) == [(0, 1), (0, 2)]
    assert result.edges[0].spectra.segments > 0.7 * result.samples / 128


def test_silence_keeps_the_tree_and_tells_its_age(network, x):
    x[:, PAST:] = 0.03 * chowliu.Network(5, x.dtype, edges=[]).generate(100000)
    result = live(x)
    assert pairs(result) == CHAIN
    assert set(result.flags) == {"silent"}
    assert result.evidence_age == pytest.approx(100000, abs=10000)


def test_an_input_dies_and_comes_back(x):
    estimator = chowliu.Estimator(5, x.dtype, horizon=0)
    x[4, 100000:PAST] = 0
    estimator.push(x[:, :PAST])
    assert estimator.result().flags["dead_channel"].channels == [4]
    assert pairs(estimator.result()) == CHAIN[:3]
    estimator.push(x[:, PAST:])
    result = estimator.result()
    assert result.flags["revived"].channels == [4] and "dead_channel" not in result.flags
    assert pairs(result) == CHAIN


@pytest.mark.parametrize("ppm", [-20, 3])
@pytest.mark.parametrize("horizon", [0, -1])
def test_a_drifting_clock_keeps_its_rate(ppm, horizon):
    samples = 1_000_000
    rng = np.random.default_rng(1)
    source = signal.resample(rng.standard_normal(samples * 4 // 5), samples)
    drifted = signal.resample(source, samples + ppm)
    noise = rng.standard_normal((2, samples - 100))
    steady = chowliu.estimate(source[: samples - 100] + noise)
    result = chowliu.estimate([source[: samples - 100], drifted[: samples - 100]] + noise,
                              horizon=horizon)
    assert not result.flags
    assert result.edges[0].drift_ppm == pytest.approx(ppm, abs=1)
    assert result.edges[0].mi == pytest.approx(steady.edges[0].mi, rel=0.03)

# SPDX-License-Identifier: GPL-3.0-or-later
"""The default method on imperfect signals, and what it says of its own answer."""

import sys
from pathlib import Path

import numpy as np
import pytest
from gnuradio import chowliu

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
import conditions  # noqa: E402
from conditions import CONDITIONS, Condition  # noqa: E402
from trials import has_edges  # noqa: E402

# These add noise that no other input receives, which is a true misfit.
NOISY_SENSORS = {"heavy-tailed noise", "8 bits, 3 in use", "a clipped input"}


# The known failures of docs/limits.md.
TOO_HARD = {"independent slow FSK"}


@pytest.mark.parametrize("name", [name for name in CONDITIONS if name not in TOO_HARD])
def test_the_forest_is_exact(name):
    # Some conditions fail now and then (docs/limits.md), so one miss in four is allowed.
    misses = 0
    for seed in range(4):
        x, truth = CONDITIONS[name].draw(seed)
        result = chowliu.estimate(x)
        is_misfit = "not_a_tree" in result.flags and name not in NOISY_SENSORS
        misses += is_misfit or not has_edges(result, truth)
    assert misses <= 1


@pytest.mark.parametrize("channels, most_lag", [(4, 131072), (40, 4096)])
def test_lags_and_carrier_offsets_are_reported(channels, most_lag):
    rng = np.random.default_rng(channels)
    x, truth = Condition(channels=channels, samples=most_lag * 2 + 32768, taps=1).draw(1)
    lags = np.r_[0, most_lag, rng.integers(most_lag, size=channels - 2)]
    offsets = rng.uniform(-0.01, 0.01, channels)
    x = np.array([np.roll(row, lag) for row, lag in zip(x, lags)])
    result = chowliu.estimate(x * conditions.carrier(offsets, x.shape[1]), sample_rate=1e6)
    assert has_edges(result, truth)
    for edge in result.edges:
        assert edge.lag == lags[edge.b] - lags[edge.a]
        assert edge.frequency_offset == pytest.approx(
            1e6 * (offsets[edge.b] - offsets[edge.a]), abs=10)


def test_a_shared_tone_is_flagged_and_links_only_when_kept():
    x, _ = Condition(channels=3, roots=3).draw(1)
    x[:2] += conditions.carrier(0.1234, x.shape[1])
    result = chowliu.estimate(x, sample_rate=1e4)
    assert not result.edges
    assert result.flags["lines"].channels == [0, 1]
    assert result.flags["lines"].values == pytest.approx([1234], abs=1)
    assert has_edges(chowliu.estimate(x, keep_lines=True), [(0, 1)])


def test_clipping_is_named_beside_the_misfit_that_it_causes():
    x = chowliu.Network(4, edges=[(0, 1), (0, 2), (0, 3)], snr_db=10).generate(32768)
    result = chowliu.estimate(conditions.clipped(None, x))
    assert result.flags["clipped"].channels == [0]
    assert "not_a_tree" in result.flags


def test_a_loop_is_flagged_with_its_inputs():
    x = conditions.gaussian(np.random.default_rng(1), 6, 32768)
    for target, sources in (1, [0]), (2, [0]), (3, [1, 2]), (5, [4]):
        x[target] += np.roll(x[sources], target, axis=1).sum(axis=0)
    result = chowliu.estimate(x)
    assert 2 <= len(result.flags["not_a_tree"].channels)
    assert set(result.flags["not_a_tree"].channels) <= {0, 1, 2, 3}
    assert result.confidence <= 0.1 and not result.latent


@pytest.mark.parametrize("real", [False, True])
def test_false_links_come_at_no_more_than_alpha(real):
    condition = Condition(channels=6, roots=6, samples=1000, real=real)
    linked = [bool(chowliu.estimate(condition.draw(n)[0], alpha=0.1).edges) for n in range(200)]
    assert 0 < np.mean(linked) <= 0.15


def test_rates_are_unbiased_and_their_errors_hold():
    network = chowliu.Network(2, snr_db=-3, taps=2, seed=1)
    edges = [chowliu.estimate(network.generate(8192)).edges[0] for _ in range(100)]
    scores = np.array([(edge.mi - network.mi[0, 1]) / edge.mi_error for edge in edges])
    assert abs(scores.mean()) < 0.4
    assert 0.6 < scores.std() < 1.2


def test_confidence_is_calibrated_and_rivals_name_the_doubt():
    outcomes = []
    for seed in range(200):
        x, truth = Condition(samples=2048, snr_db=(-16, 14)).draw(seed)
        result = chowliu.estimate(x[:, : 300 + 8 * seed], forest=False)
        outcomes.append((result.confidence, has_edges(result, truth)))
        doubted = min(result.edges, key=lambda edge: edge.confidence)
        assert (doubted.rival.a, doubted.rival.b) not in {(e.a, e.b) for e in result.edges}
    confidence, right = np.transpose(outcomes)
    assert 20 < (confidence >= 0.95).sum() < 180
    assert right[confidence >= 0.95].mean() >= 0.95
    assert right[confidence < 0.7].mean() < 0.8


def test_it_needs_fewer_samples_than_bartlett():
    condition = Condition(channels=10, samples=1024, snr_db=(-14, -10))
    robust = bartlett = 0
    for x, truth in map(condition.draw, range(30)):
        robust += has_edges(chowliu.estimate(x, forest=False), truth)
        bartlett += has_edges(chowliu.estimate(x, method="bartlett", segment_length=256), truth)
    assert robust >= 25 and bartlett <= 12


def test_a_narrow_band_gets_longer_segments():
    x, truth = Condition(samples=1 << 18).draw(1)
    result = chowliu.estimate(x, bands=[(0.2, 0.204)])
    assert result.segment_length >= 2048
    assert has_edges(result, truth)

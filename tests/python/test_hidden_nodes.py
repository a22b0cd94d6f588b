# SPDX-License-Identifier: GPL-3.0-or-later
"""Hidden nodes and common sources are found where they are, and nowhere else."""

import numpy as np
import pytest
from gnuradio import chowliu

SAMPLES = 65536


@pytest.fixture
def cases(benchmark_module):
    return benchmark_module("hidden_nodes")


@pytest.mark.parametrize("name", [
    "one transmitter, 8 receivers",
    "one transmitter, -8 dB",
    "one transmitter, 32 taps",
    "one transmitter, 30 dB, delays to 12",
    "4 splitters, 12 receivers",
    "4 splitters, real samples",
    "2 transmitters with their own receivers",
    "8 sensors with unequal noise",
])
def test_the_tree_with_hidden_nodes_is_found(cases, name):
    record = cases.CASES[name](1, SAMPLES)
    result = chowliu.estimate(record.x)
    assert result.latent and record.is_explained_by(result)
    hidden = sorted({node for edge in result.latent for node in edge if node >= result.channels})
    assert hidden == list(range(result.channels, result.channels + len(hidden)))
    assert result.flags["hidden_nodes"].values == [len(hidden)]
    assert "not_a_tree" in result.flags and "common_sources" not in result.flags
    assert result.confidence < 0.5 < result.latent_confidence


def test_hundreds_of_receivers_find_their_splitters(cases):
    record = cases.simulated(256, hidden=16)(1, SAMPLES // 2)
    assert record.is_explained_by(chowliu.estimate(record.x))


@pytest.mark.parametrize("name", [
    "a loop of 6", "a loop of 6, 20 dB", "a loop of 3", "two streams that merge",
])
def test_a_loop_is_neither_a_hidden_node_nor_a_source(cases, name):
    for seed in range(3):
        result = chowliu.estimate(cases.CASES[name](seed, SAMPLES).x)
        assert list(result.flags) == ["not_a_tree"]
        assert not result.latent and not result.source_bands


def test_the_blur_of_a_very_short_record_is_no_hidden_node():
    for seed in range(200):
        x = chowliu.Network(8, snr_db=14, taps=8, seed=seed).generate(64 + seed // 3)
        assert not chowliu.estimate(x).latent


@pytest.mark.parametrize("channels, count", [(5, 2), (8, 3), (40, 2)])
def test_transmitters_in_one_band_are_counted(cases, channels, count):
    record = cases.transmitters(channels, *count * [cases.WHOLE_BAND])(1, SAMPLES)
    result = chowliu.estimate(record.x)
    flag = result.flags["common_sources"]
    assert (flag.values, flag.channels) == ([count], list(range(channels)))
    assert not result.latent and not result.source_bands


@pytest.mark.parametrize("bands, alone", [
    ([(-0.35, -0.15), (0.05, 0.2)], [(-0.35, -0.15), (0.05, 0.2)]),
    ([(-0.2, 0.05), (0.05, 0.3)], [(-0.2, 0.05), (0.05, 0.3)]),
    ([(-0.4, 0.1), (-0.1, 0.4)], [(-0.4, -0.1), (0.1, 0.4)]),
])
def test_each_reported_band_holds_one_transmitter(cases, bands, alone):
    rate = 2e6
    x = cases.transmitters(6, *bands)(1, SAMPLES).x
    result = chowliu.estimate(x, sample_rate=rate)
    assert result.flags["common_sources"].values == [2]
    np.testing.assert_allclose(np.divide(result.source_bands, rate), alone, atol=0.015)
    for band in result.source_bands:
        latent = chowliu.estimate(x, sample_rate=rate, bands=[band]).latent
        assert latent == [(receiver, 6) for receiver in range(6)]


def test_a_loop_in_another_tree_leaves_the_hidden_node_but_not_the_confidence(cases):
    star = cases.simulated(4, hidden=1)(1, SAMPLES).x
    result = chowliu.estimate(np.vstack([star, cases.CASES["a loop of 3"](2, SAMPLES).x]))
    assert result.flags["hidden_nodes"].channels == [0, 1, 2, 3]
    assert {(receiver, 10) for receiver in range(4)} <= set(result.latent)
    assert result.latent_confidence == 0

# SPDX-License-Identifier: GPL-3.0-or-later
"""Inputs referenced to their common average still give their tree."""

import numpy as np
import pytest
from gnuradio import chowliu

SAMPLES = 32768


def pairs(edges):
    return {frozenset(edge) for edge in edges}


@pytest.mark.parametrize("channels, settings", [
    (8, {}),
    (8, {"dtype": np.float32, "snr_db": 12}),
    (16, {"dtype": np.float32, "taps": 1}),
    (12, {"trees": 3}),
    (10, {"edges": []}),
    (48, {"snr_db": -8}),
])
def test_the_forest_and_its_rates_are_restored(channels, settings):
    network = chowliu.Network(channels, seed=4, **settings)
    x = network.generate(SAMPLES)
    result = chowliu.estimate(x - x.mean(axis=0))
    assert list(result.flags) == ["average_reference"]
    assert pairs((edge.a, edge.b) for edge in result.edges) == pairs(network.edges)
    for edge in result.edges:
        assert edge.mi == pytest.approx(network.mi[edge.a, edge.b], rel=0.15)


def test_rounding_to_eight_bits_does_not_hide_the_reference():
    network = chowliu.Network(16, np.float32, seed=5)
    x = network.generate(SAMPLES)
    result = chowliu.estimate(np.round(20 * (x - x.mean(axis=0))).astype(np.int8))
    assert list(result.flags) == ["average_reference"]
    assert pairs((edge.a, edge.b) for edge in result.edges) == pairs(network.edges)


def test_balanced_pairs_sum_to_zero_but_have_no_common_reference():
    edges = [(0, 1), (2, 3), (4, 5)]
    x = chowliu.Network(6, edges=edges, filters=[-1], snr_db=40).generate(SAMPLES)
    result = chowliu.estimate(x)
    assert "average_reference" not in result.flags
    assert [(edge.a, edge.b) for edge in result.edges] == edges

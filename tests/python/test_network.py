# SPDX-License-Identifier: GPL-3.0-or-later
"""The simulator against closed forms, and its samples against its own claims."""

import networkx as nx
import numpy as np
import pytest
from gnuradio.chowliu import Network
from scipy import signal

DTYPES = [np.complex64, np.float32]


def information_scale(dtype):
    return 1 if dtype == np.complex64 else 0.5


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_chain_of_gains_has_the_shannon_rates(dtype):
    network = Network(4, dtype, edges=[(2, 0), (0, 1)], taps=1, snr_db=[10, 0], delays=[5, 0])
    expected = np.zeros((4, 4))
    expected[0, 2], expected[0, 1], expected[1, 2] = np.log([11, 2, 1 / (1 - 10 / 11 / 2)])
    np.testing.assert_allclose(network.mi, information_scale(dtype) * (expected + expected.T))
    assert [link.mi for link in network.links] == [network.mi[2, 0], network.mi[0, 1]]


@pytest.mark.parametrize("snr_db", [-20, 0, 40])
def test_an_echo_has_the_rate_of_szegos_formula(snr_db):
    # The mean of ln(a + b cos w) is ln((a + sqrt(a^2 - b^2)) / 2).
    snr, echo = 10 ** (snr_db / 10), 0.95
    a, b = 1 + snr, 2 * snr * echo / (1 + echo**2)
    network = Network(2, edges=[(0, 1)], filters=[1, 0, echo * 1j], snr_db=snr_db)
    assert network.mi[0, 1] == pytest.approx(np.log((a + np.sqrt(a**2 - b**2)) / 2), rel=1e-9)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.filterwarnings("ignore:Input data is complex")
def test_samples_have_the_rates_that_the_network_claims(dtype):
    network = Network(5, dtype, hidden=2, snr_db=6, snr_spread_db=4, seed=1)
    x = network.generate(1 << 17)
    assert x.dtype == dtype
    np.testing.assert_allclose(np.mean(np.abs(x) ** 2, axis=1), 1, rtol=0.03)
    for a in range(5):
        for b in range(a):
            pair = x[[a, b]].astype(complex)
            coherence = signal.coherence(*pair, nperseg=128, detrend=False)[1]
            rate = -information_scale(dtype) * np.log1p(-coherence).mean()
            assert rate == pytest.approx(network.mi[a, b], rel=0.03, abs=0.005)


def test_a_target_is_its_filtered_source_plus_noise_from_the_first_sample():
    network = Network(3, edges=[(0, 1), (1, 2)], snr_db=20, delays=[3000, 7])
    x = network.generate(20000)
    for link in network.links:
        taps = np.r_[np.zeros(link.delay), link.taps]
        residual = x[link.target, len(taps) - 1:] - signal.convolve(x[link.source], taps, "valid")
        assert np.var(residual) == pytest.approx(1 / 101, rel=0.05)
    assert np.var(x[1, :2000]) == pytest.approx(1, rel=0.2)


@pytest.mark.parametrize("dtype", DTYPES)
def test_samples_depend_on_the_seed_but_not_on_chunking(dtype):
    whole, pieces, other = (Network(4, dtype, delay_spread=1500, seed=seed) for seed in (5, 5, 6))
    x = whole.generate(9000)
    chunks = [pieces.generate(samples) for samples in (1, 0, 1023, 4000, 3976)]
    np.testing.assert_array_equal(np.hstack(chunks), x)
    assert pieces.position == 9000
    assert not np.allclose(other.generate(9000), x)


@pytest.mark.parametrize("trees, hidden", [(1, 0), (3, 0), (12, 0), (1, 1), (1, 10)])
def test_random_edges_form_the_forest_asked_for(trees, hidden):
    graph = nx.DiGraph(Network(12, trees=trees, hidden=hidden, seed=2).edges)
    graph.add_nodes_from(range(12 + hidden))
    assert nx.is_branching(graph)
    assert nx.number_weakly_connected_components(graph) == trees
    assert all(graph.degree(node) >= 3 for node in range(12, 12 + hidden))


def test_rewiring_changes_the_tree_and_a_refused_one_changes_nothing():
    network = Network(3, snr_db=10, taps=1)
    for _ in range(10):
        before = set(map(frozenset, network.edges))
        network.rewire()
        assert set(map(frozenset, network.edges)) != before
    network.generate(100)
    network.rewire([(2, 1)])
    with pytest.raises(ValueError, match="loop"):
        network.rewire([(0, 1), (1, 0)])
    assert (network.edges, network.position) == ([(2, 1)], 100)
    coherence = np.abs(np.corrcoef(network.generate(20000))) ** 2
    np.testing.assert_allclose([coherence[1, 2], coherence[0, 1]], [10 / 11, 0], atol=0.01)


@pytest.mark.parametrize("settings, message", [
    ({"channels": 1}, "channels is 1"),
    ({"dtype": np.int16}, "complex64 or float32"),
    ({"edges": [(0, 4)]}, "target is 4"),
    ({"edges": [(1, 1)]}, "to itself"),
    ({"edges": [(0, 1), (2, 1)]}, "node 1 has two sources"),
    ({"snr_db": [1, 2]}, "each of the 3 edges"),
    ({"snr_db": float("nan")}, "snr_db is nan"),
    ({"filters": [0, 0]}, "all zero"),
    ({"filters": [1j], "dtype": np.float32}, "network is real"),
    ({"delays": -1}, "delay is -1"),
    ({"hidden": 3}, "at most channels - 2 = 2"),
    ({"trees": 5}, "trees is 5"),
])
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        Network(**{"channels": 4, **settings})


@pytest.mark.parametrize("settings, message", [({"snr": 3}, "'snr'"), ({"taps": "x"}, "taps")])
def test_unknown_names_and_wrong_types_are_named(settings, message):
    with pytest.raises(TypeError, match=message):
        Network(4, **settings)

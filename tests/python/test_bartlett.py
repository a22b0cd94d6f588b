# SPDX-License-Identifier: GPL-3.0-or-later
"""The paper's procedure against SciPy and closed forms."""

import networkx as nx
import numpy as np
import pytest
from gnuradio import chowliu
from scipy import integrate, signal

pytestmark = pytest.mark.filterwarnings("ignore:Input data is complex")


def record(dtype, samples=20011):
    return chowliu.Network(5, dtype, seed=2, snr_spread_db=3).generate(samples)


def plain(length):
    return {"window": "boxcar", "nperseg": length, "noverlap": 0, "detrend": False}


@pytest.mark.parametrize("dtype", [np.complex64, np.float32])
@pytest.mark.parametrize("length", [4, 17, 256, 250, 1024, 4096])
def test_spectra_rates_and_tree_match_scipy(dtype, length):
    x = record(dtype) + 0.5
    settings = {"method": "bartlett", "segment_length": length, "sample_rate": 48e3}
    spectra, result = chowliu.spectra(x, **settings), chowliu.estimate(x, **settings)
    precise = x.astype(np.promote_types(dtype, float))
    graph = nx.Graph()
    for a, b in zip(*np.triu_indices(len(x), 1)):
        frequencies, cross = signal.csd(precise[a], precise[b], 48e3, **plain(length))
        order = np.argsort(frequencies)
        got_frequencies, got = spectra.cross_spectrum(a, b)
        np.testing.assert_allclose(got_frequencies, frequencies[order], atol=1e-6)
        np.testing.assert_allclose(got, cross[order], atol=1e-5 * np.abs(cross).max())

        coherence = signal.coherence(precise[a], precise[b], **plain(length))[1]
        np.testing.assert_allclose(spectra.coherence(a, b)[1], coherence[order], atol=1e-5)

        two_sided = signal.coherence(precise[a] + 0j, precise[b] + 0j, **plain(length))[1]
        rate = -np.log1p(-two_sided).mean() / (2 if np.isrealobj(x) else 1)
        assert result.mi[a, b] == pytest.approx(rate, rel=1e-4)
        graph.add_edge(a, b, weight=rate)
    wanted = {tuple(sorted(edge)) for edge in nx.maximum_spanning_tree(graph).edges}
    assert {(edge.a, edge.b) for edge in result.edges} == wanted


@pytest.mark.parametrize("method", ["bartlett", "robust"])
@pytest.mark.parametrize("bands", [[], [(0.1, 0.2), (0.35, 0.5)]])
def test_a_one_pole_link_has_its_integral(method, bands):
    source, noise = np.random.default_rng(3).standard_normal((2, 1 << 19))
    x = np.array([source, signal.lfilter([1], [1, -0.6], source) + noise])

    def density(f):
        return np.log1p(1 / np.abs(1 - 0.6 * np.exp(-2j * np.pi * f)) ** 2)

    wanted = sum(integrate.quad(density, *band)[0] for band in bands or [(0, 0.5)])
    result = chowliu.estimate(x, method=method, bands=bands, segment_length=512)
    assert result.edges[0].mi == pytest.approx(wanted, rel=0.02)


def test_independent_inputs_are_still_spanned():
    x = chowliu.Network(5, edges=[]).generate(4096)
    assert len(chowliu.estimate(x, method="bartlett").edges) == 4


def test_a_level_that_grows_by_1e20_stays_exact():
    x = record(np.complex64, 1 << 17)
    x[1] *= np.geomspace(1e-10, 1e10, x.shape[1])
    wanted = signal.coherence(*x[:2].astype(complex), **plain(64))[1]
    got = chowliu.spectra(x, method="bartlett", segment_length=64).coherence(0, 1)[1]
    np.testing.assert_allclose(got, np.fft.fftshift(wanted), atol=1e-5)

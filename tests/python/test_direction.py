# SPDX-License-Identifier: GPL-3.0-or-later
"""Direction and responses, against filters that SciPy applies."""

import numpy as np
import pytest
from gnuradio import chowliu
from scipy import signal

SAMPLES = 32768
both_kinds = pytest.mark.parametrize("real", [False, True])


def noise(rng, shape, real=False):
    if real:
        return rng.standard_normal(shape)
    return (rng.standard_normal(shape) + 1j * rng.standard_normal(shape)) / np.sqrt(2)


def echoes(count, delay=0):
    return lambda rng, real: (np.r_[np.zeros(delay), noise(rng, count, real)], [1])


def resonator(rng, real):
    pole = 0.85 * np.exp(1j * rng.uniform(0.3, 2.8))
    return [1], np.poly([pole, pole.conjugate()] if real else [pole])


def all_pass(rng, real):
    pole = rng.uniform(0.4, 0.7)
    return [-pole, 1], [1, -pole]


def flow(rng, edges, link=echoes(5), real=False, colour=0.0):
    """Each node is its own noise plus its sources, each at 3 dB. `edges` are in flow order."""
    x = signal.lfilter([1], [1, -colour], noise(rng, (1 + np.max(edges), SAMPLES), real))
    x /= x.std()
    for source, target in edges:
        arriving = signal.lfilter(*link(rng, real), x[source])
        x[target] += np.sqrt(2) * arriving / arriving.std()
    return x


def random_tree(rng, nodes=8):
    name = rng.permutation(nodes).tolist()
    return [(name[rng.integers(node)], name[node]) for node in range(1, nodes)]


def arrows(result):
    return {(e.source, e.a + e.b - e.source) for e in result.edges if e.source is not None}


def directed(x, **settings):
    return chowliu.estimate(x, directed=True, **settings)


def delayed(x, delay):
    shifted = np.fft.ifft(np.fft.fft(x) * np.exp(-2j * np.pi * np.fft.fftfreq(len(x)) * delay))
    return shifted if np.iscomplexobj(x) else shifted.real


@both_kinds
@pytest.mark.parametrize("link", [echoes(5), echoes(24), resonator, all_pass])
def test_every_edge_of_a_tree_points_away_from_its_root(link, real):
    rng = np.random.default_rng(1)
    for _ in range(3):
        edges = random_tree(rng)
        result = directed(flow(rng, edges, link, real))
        assert arrows(result) == set(edges)
        assert "two_inputs" not in result.flags


def test_direction_must_be_asked_for():
    assert not arrows(chowliu.estimate(flow(np.random.default_rng(2), [(0, 1), (1, 2)])))


def test_time_run_backwards_turns_a_delay_around():
    x = flow(np.random.default_rng(3), [(0, 1), (1, 2)], echoes(1, delay=2))
    assert arrows(directed(x)) == {(0, 1), (1, 2)}
    assert arrows(directed(x[:, ::-1])) == {(2, 1), (1, 0)}


@both_kinds
def test_rivers_that_merge_keep_their_several_roots(real):
    edges = [(5, 0), (0, 2), (1, 2), (2, 3), (4, 3), (3, 6)]
    result = directed(flow(np.random.default_rng(4), edges, real=real))
    assert arrows(result) == set(edges)
    assert not result.latent


@both_kinds
@pytest.mark.parametrize("colour", [0, 0.8])
def test_pure_gains_are_linked_but_left_undirected(colour, real):
    rng = np.random.default_rng(5)
    for _ in range(3):
        result = directed(flow(rng, random_tree(rng), echoes(1), real, colour))
        assert len(result.edges) == 7 and not arrows(result)


@both_kinds
@pytest.mark.parametrize("delay", [1, 20, 700])
def test_a_bulk_delay_directs_a_pure_gain(delay, real):
    edges = [(2, 0), (0, 1), (2, 3)]
    result = directed(flow(np.random.default_rng(6), edges, echoes(1, delay), real))
    assert arrows(result) == set(edges)
    assert [edge.lag for edge in result.edges] == [delay, -delay, delay]


def test_an_arrow_between_a_lone_pair_is_flagged():
    rng = np.random.default_rng(7)
    result = directed(flow(rng, [(0, 1), (1, 2), (4, 3)]))
    assert arrows(result) == {(0, 1), (1, 2), (4, 3)}
    assert result.flags["two_inputs"].channels == [3, 4]
    assert "two_inputs" not in directed(flow(rng, [(0, 1)], echoes(1))).flags


def test_a_third_receiver_exposes_the_arrow_that_a_common_source_fakes():
    rng = np.random.default_rng(8)
    source = noise(rng, SAMPLES)
    x = np.array([np.roll(source, delay) for delay in (0, 3, 7)]) + noise(rng, (3, SAMPLES))
    pair = directed(x[:2])
    assert arrows(pair) == {(0, 1)} and "two_inputs" in pair.flags
    triple = directed(x)
    assert triple.latent and not arrows(triple)


def known_link(rng, real, gain=1.0, delay=0):
    taps = gain * np.r_[np.zeros(delay), noise(rng, 6, real)]
    a, own = noise(rng, (2, SAMPLES), real)
    return np.array([a, signal.lfilter(taps, 1, a) + gain * own]), taps


def response_of(taps, frequencies):
    return signal.freqz(taps, worN=frequencies, fs=1)[1]


@both_kinds
@pytest.mark.parametrize("gain, delay", [(1, 0), (1e-6, 40), (1e5, 900)])
def test_the_response_is_the_filter_with_its_gain_and_delay(gain, delay, real):
    x, taps = known_link(np.random.default_rng(9), real, gain, delay)
    result = chowliu.estimate(x, sample_rate=48e3)
    frequencies, response = result.frequency_response(0, 1)
    truth = response_of(taps, frequencies / 48e3)
    assert np.linalg.norm(response - truth) < 0.08 * np.linalg.norm(truth)

    lags, found = result.impulse_response(0, 1)
    is_tap = (delay <= lags) & (lags < len(taps))
    np.testing.assert_allclose(found[is_tap], taps[delay:], atol=0.03 * gain)
    assert np.abs(found[~is_tap]).max() < 0.03 * gain


def test_the_response_against_the_flow_is_the_best_predictor_and_not_the_inverse():
    x, taps = known_link(np.random.default_rng(10), real=False)
    result = chowliu.estimate(x)
    frequencies, backwards = result.frequency_response(1, 0)
    forwards = response_of(taps, frequencies)
    wiener = forwards.conj() / (np.abs(forwards) ** 2 + 1)
    _, radius = result.response_error(1, 0)
    assert np.mean(np.abs(backwards - wiener) <= radius) > 0.9
    assert np.mean(np.abs(backwards - 1 / forwards) <= radius) < 0.5


@both_kinds
@pytest.mark.parametrize("probability", [0.5, 0.95])
@pytest.mark.parametrize("samples", [4096, SAMPLES])
def test_the_error_band_holds_the_truth_as_often_as_it_says(samples, probability, real):
    rng = np.random.default_rng(11)
    inside = []
    for _ in range(20):
        x, taps = known_link(rng, real)
        result = chowliu.estimate(x[:, :samples])
        frequencies, response = result.frequency_response(0, 1)
        _, radius = result.response_error(0, 1, probability)
        inside.extend(np.abs(response - response_of(taps, frequencies)) <= radius)
    assert np.mean(inside) == pytest.approx(probability, abs=0.04)


@both_kinds
@pytest.mark.parametrize("delay", [0.25, -0.4, 3.5, -17.8, 600.3])
def test_a_delay_is_found_to_a_fraction_of_a_sample(delay, real):
    a, own = noise(np.random.default_rng(12), (2, SAMPLES), real)
    (edge,) = chowliu.estimate([a, delayed(a, delay) + own]).edges
    assert edge.delay == pytest.approx(delay, abs=0.02)
    assert abs(edge.lag - delay) <= 0.5


@both_kinds
def test_partial_coherence_shows_why_a_strong_pair_is_no_edge(real):
    x = flow(np.random.default_rng(13), [(0, 1), (1, 2)], echoes(1, delay=1), real)
    spectra = chowliu.spectra(x)
    # Each link explains 2/3 of its target.
    assert spectra.coherence(0, 2)[1].mean() == pytest.approx(4 / 9, abs=0.02)
    assert spectra.partial_coherence(0, 2, given=1)[1].mean() < 0.01
    assert spectra.partial_coherence(0, 1, given=2)[1].mean() == pytest.approx(0.4, abs=0.02)
    for edge in chowliu.estimate(x).edges:
        rival = edge.rival
        assert (rival.a, rival.b, rival.given) == (0, 2, 1)
        assert rival.partial_mi < 0.01 * rival.mi and rival.partial_coherence.mean() < 0.01

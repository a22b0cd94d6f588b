# SPDX-License-Identifier: GPL-3.0-or-later
"""The planner's number of samples is enough, and a third of it is not."""

import numpy as np
import pytest
from gnuradio import chowliu
from gnuradio.chowliu import Network, samples_needed

DELTA = 0.1
TRIALS = 40


@pytest.fixture
def assert_fits(benchmark_module):
    failure_rate = benchmark_module("trials").failure_rate

    def check(network, plan):
        assert failure_rate(network, plan.samples, TRIALS) <= DELTA
        length = plan.segment_length
        assert failure_rate(network, plan.samples, TRIALS, segment_length=length) <= DELTA
        assert failure_rate(network, plan.samples // 3, TRIALS) > DELTA

    return check


@pytest.mark.parametrize("settings", [
    {"channels": 6, "snr_db": -12},
    {"channels": 6, "snr_db": -6, "dtype": np.float32, "taps": 20},
    {"channels": 3, "snr_db": [-6, 14], "edges": [(0, 1), (1, 2)], "taps": 1},
    {"channels": 12, "snr_db": 14, "taps": 9},
    {"channels": 4, "snr_db": -6, "delays": [200, 0, 90]},
    {"channels": 7, "snr_db": 0, "delays": 250, "edges": [(i, i + 1) for i in range(6)]},
    {"channels": 2, "snr_db": 0, "delays": 6000},
    {"channels": 5, "snr_db": -4, "hidden": 1},
    {"channels": 8, "snr_db": -3, "hidden": 1, "taps": 8},
])
def test_a_plan_for_a_network(assert_fits, settings):
    network = Network(seed=7, **settings)
    assert_fits(network, samples_needed(network, DELTA))


def test_a_plan_for_a_number_of_inputs_and_their_weakest_link(assert_fits):
    plan = samples_needed(10, DELTA, weakest_snr_db=-11, taps=4)
    assert_fits(Network(10, snr_db=-11, taps=4, seed=8), plan)


@pytest.mark.parametrize("detail", ["edges", "spectra"])
def test_a_plan_from_a_stored_pilot(assert_fits, detail):
    network = Network(6, snr_db=-10, snr_spread_db=2, seed=9)
    stored = chowliu.estimate(network.generate(8192)).to_json(detail=detail)
    assert_fits(network, samples_needed(chowliu.Topology.from_json(stored), DELTA))


def test_samples_grow_slowly_with_inputs_and_certainty_and_fast_with_a_strong_neighbour():
    def needed(channels=8, delta=DELTA, **links):
        return samples_needed(channels, delta, **{"weakest_snr_db": -15, **links}).samples

    assert needed() < needed(channels=2048) < 3 * needed()
    assert needed() < needed(delta=1e-6) < 4 * needed()
    assert needed(weakest_snr_db=-25) == pytest.approx(10 * needed(), rel=0.1)
    assert needed(strongest_snr_db=20) > 5 * needed()


def test_a_weak_link_of_a_pilot_is_judged_by_its_few_lags():
    network = Network(4, snr_db=-20, taps=1, seed=13)
    pilots = (chowliu.estimate(network.generate(4096)) for _ in range(20))
    planned = [samples_needed(pilot, DELTA).samples for pilot in pilots if pilot.edges]
    assert np.quantile(planned, 0.9) < 2.5 * samples_needed(network, DELTA).samples


def test_an_unsure_result_says_about_how_many_more_samples_make_it_sure():
    network = Network(3, edges=[(0, 1), (1, 2)], snr_db=[-10, 20], taps=1)
    outcomes = []
    for _ in range(40):
        estimator = chowliu.Estimator(3, np.complex64)
        estimator.push(network.generate(2048))
        result = estimator.result()
        assert (result.more_samples is None) == (result.confidence >= 0.95)
        if result.more_samples is not None:
            estimator.push(network.generate(result.more_samples))
            outcomes.append(estimator.result().confidence >= 0.95)
    assert len(outcomes) > 10 and 0.25 < np.mean(outcomes) < 0.9


def test_a_link_that_may_have_been_missed_asks_for_more_samples():
    network = Network(4, edges=[(0, 1), (2, 3)], seed=10)
    short = chowliu.estimate(network.generate(256))
    assert min(edge.confidence for edge in short.edges) > 0.99 and short.confidence < 0.95
    assert short.more_samples > short.samples


@pytest.mark.parametrize("gain", [1, -0.3j])
def test_no_samples_are_asked_for_to_break_a_tie_between_duplicates(gain):
    x = Network(4, seed=11).generate(8192)
    result = chowliu.estimate(np.vstack([x, gain * x[1]]))
    assert "duplicate" in result.flags and result.confidence < 0.95
    assert result.more_samples is None


def test_duplicates_that_tie_with_nothing_leave_other_doubts_their_samples():
    x = Network(4, edges=[(0, 1), (1, 2)], snr_db=[-10, 30], taps=1, seed=12).generate(2048)
    result = chowliu.estimate(np.vstack([x, x[3]]))
    assert "duplicate" in result.flags and result.more_samples > 0


@pytest.mark.parametrize("model, keywords, error, message", [
    (8, {"weakest_snr_db": 0, "delta": 0}, ValueError, "delta is 0"),
    (8, {"weakest_snr_db": 0, "delta": float("nan")}, ValueError, "delta is nan"),
    (1, {"weakest_snr_db": 0}, ValueError, "channels is 1"),
    (8, {"weakest_snr_db": 5, "strongest_snr_db": 0}, ValueError, "in that order"),
    (Network(2, snr_db=-60, delays=9000), {}, ValueError, "no record would do"),
    (2, {"weakest_snr_db": -51}, ValueError, "under -50 dB"),
    (8, {}, TypeError, "needs weakest_snr_db"),
    (Network(3), {"weakest_snr_db": 0}, TypeError, "its own links"),
    (Network(3, edges=[]), {}, ValueError, "no link"),
    (Network(2, hidden=1, edges=[(2, 0), (2, 1)]), {}, ValueError, "three branches"),
    (Network(3, hidden=1, edges=[(3, 0), (3, 1), (3, 2)], snr_db=[19, 0, 0], taps=1),
     {}, ValueError, "passes for that node"),
    (chowliu.estimate(Network(4, hidden=1).generate(8192)), {}, ValueError, "not_a_tree"),
])
def test_what_cannot_be_planned_is_named(model, keywords, error, message):
    with pytest.raises(error, match=message):
        samples_needed(model, **keywords)

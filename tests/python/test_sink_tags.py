# SPDX-License-Identifier: GPL-3.0-or-later
"""The tags of UHD and Soapy sources reach the estimator, each at its sample."""

import numpy as np
import pmt
import pytest
from gnuradio import chowliu, gr

from flowgraphs import pairs, play, true_pairs

RATE, FREQUENCY, EPOCH = 2e6, 915e6, 1_700_000_000
HALF = 60_000


def tag(offset, key, value):
    return gr.python_to_tag({"offset": offset, "key": pmt.intern(key), "value": value})


def radio_tags(offset, clock, frequency=FREQUENCY):
    """What a radio says when its own count of samples is clock."""
    time = pmt.make_tuple(pmt.from_uint64(EPOCH), pmt.from_double(clock / RATE))
    return [
        tag(offset, "rx_time", time),
        tag(offset, "rx_rate", pmt.from_double(RATE)),
        tag(offset, "rx_freq", pmt.from_double(frequency)),
    ]


@pytest.fixture
def network():
    return chowliu.Network(3, seed=3)


def assert_sound(report, network):
    assert pairs(report) == true_pairs(network.edges)
    for edge in report.edges:
        assert edge.mi == pytest.approx(network.mi[edge.a, edge.b], rel=0.1)


@pytest.mark.parametrize("shape", [{}, {"vlen": 100}, {"interleaved": True}], ids=str)
def test_repeated_tags_give_units_and_change_nothing(network, shape):
    x = network.generate(HALF)
    vlen = shape.get("vlen", 1)
    tags = [t for sample in (0, 100, 20_000, 41_300) for t in radio_tags(sample // vlen, sample)]
    report = play(x, tags=[tags] * 3, **shape)[-1]
    assert (report.sample_rate, report.center_frequency) == (RATE, FREQUENCY)
    assert report.time - EPOCH == pytest.approx(HALF / RATE, abs=2 / RATE)
    assert not report.flags and report.samples == HALF
    assert_sound(report, network)


def test_radios_that_start_apart_are_brought_in_step(network):
    starts = [0, 30_000, 11_111]
    x = network.generate(2 * HALF + max(starts))
    late = np.array([row[start:start + 2 * HALF] for row, start in zip(x, starts)])
    assert_sound(play(late, tags=[radio_tags(0, start) for start in starts])[-1], network)


def test_the_data_overrules_clocks_that_were_never_set_together(network):
    tags = [radio_tags(0, start) for start in (0, 3000, 1234)]
    assert_sound(play(network.generate(2 * HALF), tags=tags)[-1], network)


@pytest.mark.parametrize("losers", [[1], [0, 1, 2]], ids=["one input", "all inputs"])
def test_an_overflow_is_healed(network, losers):
    lost = 7001
    x = network.generate(2 * HALF + lost)
    tags = [radio_tags(0, 0) for _ in x]
    for channel in losers:
        x[channel, HALF:-lost] = x[channel, HALF + lost:]
        tags[channel] += radio_tags(HALF, HALF + lost)
    report = play(x[:, :-lost], tags=tags)[-1]
    assert set(report.flags) == {"overflow"} and report.first_sample == 0
    overflow = report.flags["overflow"]
    assert (overflow.channels, overflow.sample, overflow.values) == (losers, HALF, [lost])
    assert_sound(report, network)


@pytest.mark.parametrize("shape", [{}, {"vlen": 100}, {"interleaved": True}], ids=str)
def test_a_retune_starts_afresh(network, shape):
    x = network.generate(HALF)
    network.rewire()
    x = np.hstack([x, network.generate(2 * HALF)])
    tags = radio_tags(0, 0) + radio_tags(HALF // shape.get("vlen", 1), HALF, 433e6)
    report = play(x, tags=[tags] * 3, horizon=-1, **shape)[-1]
    assert report.flags["retuned"].sample == HALF and report.first_sample >= HALF
    assert report.center_frequency == 433e6
    assert_sound(report, network)


def test_malformed_tags_are_ignored(network):
    values = [
        pmt.PMT_NIL,
        pmt.intern("soon"),
        pmt.from_double(np.nan),
        pmt.from_complex(1j),
        pmt.make_tuple(pmt.from_uint64(1)),
        pmt.make_tuple(pmt.from_uint64(2**64 - 1), pmt.from_double(0)),
        pmt.make_tuple(pmt.from_uint64(1), pmt.from_double(np.inf)),
    ]
    keys = ["rx_time", "rx_rate", "rx_freq"]
    tags = [tag(100 * i, key, value) for i, value in enumerate(values) for key in keys]
    tags += [tag(900, "rx_rate", pmt.from_double(-1)), tag(900, "other", pmt.from_double(5))]
    report = play(network.generate(20_000), tags=[tags] * 3)[-1]
    assert (report.time, report.center_frequency, report.sample_rate) == (None, None, 0)
    assert not report.flags

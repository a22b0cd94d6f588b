# SPDX-License-Identifier: GPL-3.0-or-later
"""How long to record."""

from __future__ import annotations

import operator
from typing import NamedTuple

from numpy.typing import DTypeLike

from . import _native


class Plan(NamedTuple):
    """The samples to record of each input, and a segment length that suits them."""

    samples: int
    segment_length: int


def samples_needed(
    model: _native.Network | _native.Topology | int,
    delta: float = 0.05,
    *,
    weakest_snr_db: float | None = None,
    strongest_snr_db: float | None = None,
    taps: int = 6,
    dtype: DTypeLike = "complex64",
) -> Plan:
    """The samples after which the forest is wrong with a probability of at most `delta`.

    `model` is a `Network`, the `Topology` of a pilot recording, or a number of channels.
    The keywords describe the links of the last: their SNR, which is `weakest_snr_db` for
    all unless `strongest_snr_db` is given, and the `taps` over which their echoes spread.
    """
    if isinstance(model, (_native.Network, _native.Topology)):
        if weakest_snr_db is not None or strongest_snr_db is not None:
            raise TypeError("a Network or a pilot has its own links; give it no SNR")
        if isinstance(model, _native.Network):
            return Plan(*_native.plan_for_network(model, delta))
        return Plan(*_native.plan_for_pilot(model, delta))
    channels = operator.index(model)
    if weakest_snr_db is None:
        raise TypeError("a number of channels needs weakest_snr_db")
    return Plan(
        *_native.plan_for_outline(channels, dtype, weakest_snr_db, strongest_snr_db, taps, delta)
    )

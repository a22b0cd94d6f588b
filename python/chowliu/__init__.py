# SPDX-License-Identifier: GPL-3.0-or-later
"""Listens to several signals and tells how they are connected.

    >>> from gnuradio import chowliu
    >>> x = chowliu.Network(8, seed=1).generate(32768)
    >>> result = chowliu.estimate(x)

`estimate` takes a whole record, `Estimator` a stream, and the topology sinks a flowgraph's
streams. Each gives a `Topology`.
"""

from ._native import (
    Edge,
    Flag,
    Link,
    Network,
    PairSpectra,
    Rival,
    Spectra,
    Topology,
    __version__,
    setting_fields,
)
from .estimator import Estimator
from .records import estimate, spectra, timeline

__all__ = [
    "Edge",
    "Estimator",
    "Flag",
    "Link",
    "Network",
    "PairSpectra",
    "Rival",
    "Spectra",
    "Topology",
    "__version__",
    "estimate",
    "setting_fields",
    "spectra",
    "timeline",
]

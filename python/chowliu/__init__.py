# SPDX-License-Identifier: GPL-3.0-or-later
"""Listens to several signals and tells how they are connected.

    >>> from gnuradio import chowliu
    >>> x = chowliu.Network(8, seed=1).generate(32768)
    >>> result = chowliu.estimate(x)

`estimate` takes a whole record, `Estimator` a stream, and the topology sinks a flowgraph's
streams. Each gives a `Topology`.
"""

from ._log import read_log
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
    decode,
    encode,
    setting_fields,
    topology_sink_c,
    topology_sink_f,
    tree_source_c,
    tree_source_f,
)
from .estimator import Estimator
from .planner import Plan, samples_needed
from .readers import Recording, RecordingError, RecordingWarning, open_recording
from .records import estimate, spectra, timeline

__all__ = [
    "Edge",
    "Estimator",
    "Flag",
    "Link",
    "Network",
    "PairSpectra",
    "Plan",
    "Recording",
    "RecordingError",
    "RecordingWarning",
    "Rival",
    "Spectra",
    "Topology",
    "__version__",
    "decode",
    "encode",
    "estimate",
    "open_recording",
    "read_log",
    "samples_needed",
    "setting_fields",
    "spectra",
    "timeline",
    "topology_sink_c",
    "topology_sink_f",
    "tree_source_c",
    "tree_source_f",
]

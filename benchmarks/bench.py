# SPDX-License-Identifier: GPL-3.0-or-later
"""What every row of the benchmark needs: signals, a stopwatch, the peers and the limit."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import chowliu

from peers import Array, Edges, numpy_tree

BUILD = Path(chowliu.__file__).parents[3]

# Segments to a matrix product. The peer's rate is its best over these.
BATCHES = (32, 128, 256)


@dataclass(frozen=True)
class Method:
    name: str
    welch: bool

    def length(self, channels: int) -> int:
        """Bartlett's segment length, or the one that the default chooses."""
        if channels > 512:
            return 128
        return 256 if self.welch else 1024

    def settings(self, channels: int) -> dict[str, Any]:
        if self.welch:
            return {"threads": 1}
        return {"threads": 1, "method": "bartlett", "segment_length": self.length(channels)}


BARTLETT = Method("bartlett", welch=False)
DEFAULT = Method("default", welch=True)


@dataclass
class Outcome:
    value: float
    unit: str = "MS/s"
    beside: dict[str, float] = field(default_factory=dict)
    limit: float | None = None
    right: bool | None = None


@dataclass(frozen=True, eq=False)
class Record:
    x: Array
    truth: Edges

    def rate(self, seconds: float) -> float:
        """Million samples a second, summed over the channels."""
        return self.x.shape[0] * self.x.shape[1] / seconds / 1e6

    def matches(self, result: chowliu.Topology) -> bool:
        return {(edge.a, edge.b) for edge in result.edges} == self.truth


def timed(job: Callable[[], Any], runs: int = 20, patience: float = 1.0) -> tuple[float, Any]:
    """The shortest of `runs` runs, fewer once `patience` seconds have passed, and a result."""
    times: list[float] = []
    # A first run pays for fresh memory, so only the slowest jobs get no second and third.
    while len(times) < runs and sum(times) < (patience if len(times) >= 3 else 8 * patience):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def native(*words: object) -> Any:
    command = [str(word) for word in (BUILD / "benchmarks" / "chowliu_benchmark", *words)]
    return json.loads(subprocess.check_output(command))


@cache
def machine(target: str, length: int) -> Any:
    return native(target, "machine", length)


def limit(channels: int, method: Method, real: bool = False, target: str = "best") -> float:
    """The rate of one core that did only the FFTs, and 3 (p + 1) operations a bin at peak."""
    peak = machine(target, method.length(channels))
    seconds = 1 / peak["fft_rate"] + 3 * (channels + 1) / peak["flops"]
    return (2 if real else 1) / (2 if method.welch else 1) / seconds / 1e6


class Bench:
    """Makes records, and remembers the rates that several rows are set beside."""

    def __init__(self, scale: float, folder: Path) -> None:
        self.scale = scale
        self.folder = folder

    def scaled(self, samples: int) -> int:
        return max(4096, int(samples * self.scale) // 1024 * 1024)

    def length(self, channels: int) -> int:
        """Long enough for the stream, and not its start or its readout, to set the rate."""
        return self.scaled(max(1 << 18, (1 << 23) // channels) if channels <= 256 else 1 << 16)

    @lru_cache(maxsize=4)
    def record(self, channels: int, real: bool = False, samples: int = 0, **model: Any) -> Record:
        dtype = np.float32 if real else np.complex64
        network = chowliu.Network(channels, dtype, seed=channels, **model)
        x = network.generate(samples or self.length(channels))
        return Record(x, {(min(edge), max(edge)) for edge in network.edges})

    def estimate(self, record: Record, method: Method, **settings: Any) -> Outcome:
        settings = method.settings(len(record.x)) | settings
        seconds, result = timed(lambda: chowliu.estimate(record.x, **settings))
        real = record.x.ndim == 2 and np.isrealobj(record.x)
        bound = limit(len(record.x), method, real)
        return Outcome(record.rate(seconds), limit=bound, right=record.matches(result))

    @cache
    def plain_rate(self, channels: int, method: Method) -> float:
        return self.estimate(self.record(channels), method).value

    def numpy(self, record: Record, method: Method) -> float:
        channels, samples = record.x.shape
        length = min(method.length(channels), samples // 8)
        # Past 256 channels a run takes many seconds, so only the largest batch is tried.
        return max(
            record.rate(timed(lambda: numpy_tree(record.x, length, method.welch, batch), 5, 0.3)[0])
            for batch in (BATCHES if channels <= 256 else BATCHES[-1:])
        )

    @cache
    def numpy_rate(self, channels: int, method: Method) -> float:
        return self.numpy(self.record(channels), method)

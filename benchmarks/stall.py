# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures the longest that the sink holds up a source that runs in real time.

A probe reads a throttle's buffer beside the sink, and notes when samples come. While the
sink's work() stalls, that buffer fills and the probe gets nothing. The longest gap with a
null sink in its place is what the throttle and the operating system cause by themselves.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import blocks, chowliu, gr

# Played in a loop; longer than any delay that the sink searches for.
RECORD_SAMPLES = 1 << 19


class Probe(gr.sync_block):
    def __init__(self, channels: int) -> None:
        super().__init__("probe", [(np.complex64, channels)], None)
        self.times: list[float] = []

    def work(self, inputs: Any, outputs: Any) -> int:
        self.times.append(time.perf_counter())
        return len(inputs[0])


def longest_gap_ms(record: Path, channels: int, rate: float, seconds: float, sink: Any) -> float:
    item = channels * gr.sizeof_gr_complex
    graph, throttle, probe = gr.top_block(), blocks.throttle(item, rate), Probe(channels)
    source = blocks.file_source(item, str(record), True)
    graph.connect(source, blocks.head(item, int(rate * seconds)), throttle, sink)
    graph.connect(throttle, probe)
    graph.run()
    return 1e3 * float(np.diff(probe.times).max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, nargs="+", default=[4, 8, 16])
    parser.add_argument("--rate", type=float, default=2.4e6, help="samples a second")
    parser.add_argument("--seconds", type=float, default=5, help="for each measurement")
    args = parser.parse_args()

    print("| Channels | Inputs | Longest gap, ms | With a null sink, ms | Overloaded |")
    print("|---|---|---|---|---|")
    overloaded = []
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "record.cf32")
        for channels in args.channels:
            # Unlinked inputs keep the widest alignment search going.
            for inputs, trees in (("a tree", 1), ("unlinked", channels)):
                x = chowliu.Network(channels, trees=trees).generate(RECORD_SAMPLES)
                record.write_bytes(x.T.tobytes())
                sink = chowliu.topology_sink_c(channels, interleaved=True, sample_rate=args.rate)
                ours, floor = (
                    longest_gap_ms(record, channels, args.rate, args.seconds, block)
                    for block in (sink, blocks.null_sink(channels * gr.sizeof_gr_complex))
                )
                overloaded.append("overloaded" in sink.result().flags)
                verdict = "yes" if overloaded[-1] else "no"
                print(f"| {channels} | {inputs} | {ours:.1f} | {floor:.1f} | {verdict} |")
    return int(any(overloaded))


if __name__ == "__main__":
    sys.exit(main())

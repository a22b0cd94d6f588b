# SPDX-License-Identifier: GPL-3.0-or-later
"""The rows of the benchmark. Each function measures one, and all_rows() names them."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from gnuradio import blocks, chowliu, gr

from bench import BARTLETT, BUILD, DEFAULT, Bench, Method, Outcome, Record, limit, native, timed
from peers import Array, stock_tree

COMMAND = BUILD / "apps" / "gr_chowliu"

# Simulated signals have unit power, so this leaves 18 dB of headroom in 16 bits.
INT16_SCALE = 4096


def as_int16(x: Array) -> Array:
    parts = x.view(np.float32).reshape(*x.shape, 2) if np.iscomplexobj(x) else x
    return (parts * INT16_SCALE).astype(np.int16)


def plain(bench: Bench, channels: int, method: Method) -> Outcome:
    outcome = bench.estimate(bench.record(channels), method)
    outcome.beside["NumPy"] = bench.numpy_rate(channels, method)
    return outcome


def real(bench: Bench, channels: int, method: Method) -> Outcome:
    record = bench.record(channels, real=True)
    outcome = bench.estimate(record, method)
    outcome.beside["NumPy"] = bench.numpy(record, method)
    outcome.beside["complex"] = bench.plain_rate(channels, method)
    return outcome


LAYOUTS: dict[str, Callable[[Array], Array]] = {
    "int16": as_int16,
    "complex128": lambda x: x.astype(np.complex128),
    "interleaved": np.asfortranarray,
    "int16-interleaved": lambda x: as_int16(x.T.copy()).swapaxes(0, 1),
    "big-endian": lambda x: x.astype(">c8"),
}


def layout(bench: Bench, channels: int, method: Method, name: str) -> Outcome:
    record = bench.record(channels)
    outcome = bench.estimate(Record(LAYOUTS[name](record.x), record.truth), method)
    outcome.beside["complex64"] = bench.plain_rate(channels, method)
    return outcome


def short(bench: Bench, channels: int, samples: int) -> Outcome:
    record = bench.record(channels, samples=samples, snr_db=10)
    seconds, result = timed(lambda: chowliu.estimate(record.x))
    peer = record.rate(1) / bench.numpy(record, DEFAULT)
    return Outcome(1e3 * seconds, "ms", {"NumPy": 1e3 * peer}, right=record.matches(result))


def tenfold(bench: Bench, channels: int) -> Outcome:
    record = bench.record(channels, samples=10 * bench.scaled(1 << 19))
    outcome = bench.estimate(record, DEFAULT)
    tenth = Record(record.x[:, : record.x.shape[1] // 10], record.truth)
    outcome.beside["a tenth"] = bench.estimate(tenth, DEFAULT).value
    return outcome


def feature(bench: Bench, channels: int, model: dict[str, Any], **settings: Any) -> Outcome:
    outcome = bench.estimate(bench.record(channels, **model), DEFAULT, **settings)
    if "hidden" in model:
        outcome.right = None  # Edges between the inputs alone have no truth to match.
    outcome.beside["NumPy"] = bench.numpy_rate(channels, DEFAULT)
    outcome.beside["plain"] = bench.plain_rate(channels, DEFAULT)
    return outcome


def carriers(bench: Bench, channels: int) -> Outcome:
    record = bench.record(channels)
    offsets = np.random.default_rng(0).uniform(-0.004, 0.004, channels)
    turn = 2j * np.pi * np.arange(record.x.shape[1])
    x = np.array([row * np.exp(f * turn) for row, f in zip(record.x, offsets)], np.complex64)
    outcome = bench.estimate(Record(x, record.truth), DEFAULT)
    outcome.beside["NumPy"] = bench.numpy_rate(channels, DEFAULT)
    outcome.beside["plain"] = bench.plain_rate(channels, DEFAULT)
    return outcome


def pushes(bench: Bench, channels: int, chunk: int) -> Outcome:
    record = bench.record(channels)

    def stream() -> chowliu.Topology:
        estimator = chowliu.Estimator(channels, record.x.dtype, threads=1)
        for first in range(0, record.x.shape[1], chunk):
            estimator.push(record.x[:, first : first + chunk])
        return estimator.result()

    seconds, result = timed(stream)
    beside = {"estimate": bench.plain_rate(channels, DEFAULT)}
    bound = limit(channels, DEFAULT)
    return Outcome(record.rate(seconds), "MS/s", beside, bound, record.matches(result))


def threaded(bench: Bench, channels: int, method: Method, threads: int) -> Outcome:
    outcome = bench.estimate(bench.record(channels), method, threads=threads)
    outcome.beside["one thread"] = bench.plain_rate(channels, method)
    outcome.limit = None
    return outcome


def cpp(bench: Bench, channels: int, method: Method, target: str) -> Outcome:
    record = bench.record(channels)
    path = bench.folder / "rows.cf32"
    record.x.tofile(path)
    name, length = ("robust", 0) if method.welch else ("bartlett", method.length(channels))
    answer = native(target, "estimate", path, channels, name, length)
    return Outcome(
        record.rate(answer["seconds"]),
        beside={"NumPy": bench.numpy_rate(channels, method)},
        limit=limit(channels, method, target=target),
        right=set(map(tuple, answer["edges"])) == record.truth,
    )


def write_streams(bench: Bench, x: Array, interleaved: bool) -> Callable[[], list[Any]]:
    """Stores x, and returns a function that makes File Sources for it."""
    streams = [x.T.copy()] if interleaved else list(x)
    paths = [str(bench.folder / f"port{port}.cf32") for port in range(len(streams))]
    for stream, path in zip(streams, paths):
        stream.tofile(path)
    return lambda: [blocks.file_source(streams[0][0].nbytes, path) for path in paths]


def drain(sources: list[Any], sink: Any, subscriber: Any = None) -> Any:
    graph = gr.top_block()
    for port, source in enumerate(sources):
        graph.connect(source, (sink, port))
    if subscriber:
        graph.msg_connect(sink, "topology", subscriber, "store")
    graph.run()
    return sink


def flowgraph(bench: Bench, channels: int, method: Method, interleaved: bool) -> Outcome:
    record = bench.record(channels, samples=4 * bench.length(channels))
    sources = write_streams(bench, record.x, interleaved)
    make = partial(chowliu.topology_sink_c, channels, 1, interleaved, **method.settings(channels))
    seconds, sink = timed(lambda: drain(sources(), make()))
    item = record.x.itemsize * (channels if interleaved else 1)
    idle, _ = timed(lambda: drain(sources(), blocks.null_sink(item)))
    beside = {"estimate": bench.plain_rate(channels, method), "Null Sink": record.rate(idle)}
    if channels <= 16 and not (interleaved or method.welch):
        stock, _ = timed(lambda: stock_tree(sources(), record.x.shape[1], method.length(channels)))
        beside["stock blocks"] = record.rate(stock)
    bound = limit(channels, method)
    return Outcome(record.rate(seconds), "MS/s", beside, bound, record.matches(sink.result()))


def messages(bench: Bench, channels: int, detail: str) -> Outcome:
    record = bench.record(channels)
    sources = write_streams(bench, record.x, interleaved=True)
    make = partial(chowliu.topology_sink_c, channels, 1, True, threads=1, detail=detail)
    inbox = blocks.message_debug()
    seconds, _ = timed(lambda: drain(sources(), make(report_every=65536), inbox))
    quiet, _ = timed(lambda: drain(sources(), make()))
    last = chowliu.decode(inbox.get_message(inbox.num_messages() - 1))
    beside = {"paced reports": record.rate(quiet)}
    return Outcome(record.rate(seconds), beside=beside, right=record.matches(last))


def write_recording(stem: Path, x: Array, form: str) -> list[str]:
    """Stores x in one file, and returns the arguments that name it."""
    path = stem.with_suffix(f".{form}")
    frames = x.T.copy()
    if form == "npy":
        np.save(path, x)
    elif form == "csv":
        np.savetxt(path, frames, "%.6g", ",")
    elif form in ("wav", "flac"):
        soundfile.write(path, as_int16(frames), 48000)
    else:
        (as_int16(frames) if form == "cs16" else frames).tofile(path)
    if form == "sigmf-data":
        fields = {"core:datatype": "cf32_le", "core:num_channels": len(x), "core:version": "1.0.0"}
        stem.with_suffix(".sigmf-meta").write_text(json.dumps({"global": fields}))
    return [str(path), *(["--interleaved", str(len(x))] if form in ("cf32", "cs16") else [])]


def command_line(bench: Bench, form: str, samples: int, real: bool) -> Outcome:
    record = bench.record(8, real, bench.scaled(samples))
    arguments = write_recording(bench.folder / "recording", record.x, form)
    command = [str(COMMAND), "estimate", *arguments, "--threads", "1", "--json", "-"]
    seconds, text = timed(lambda: subprocess.check_output(command))
    Path(arguments[0]).unlink()
    in_memory = bench.estimate(record, DEFAULT)
    right = record.matches(chowliu.Topology.from_json(text))
    beside = {"estimate": in_memory.value}
    return Outcome(record.rate(seconds), "MS/s", beside, in_memory.limit, right)


def readout(bench: Bench, channels: int, **settings: Any) -> Outcome:
    record = bench.record(channels)
    estimator = chowliu.Estimator(channels, record.x.dtype, threads=1, **settings)
    estimator.push(record.x)
    seconds, result = timed(estimator.result)
    intake = 65536 * channels / bench.plain_rate(channels, DEFAULT) / 1e3
    return Outcome(1e3 * seconds, "ms", {"65,536 samples": intake}, right=record.matches(result))


STREAM = """
import re, sys
from gnuradio import chowliu
channels, samples = map(int, sys.argv[1:])
network, estimator = chowliu.Network(channels), chowliu.Estimator(channels)
while estimator.position < samples:
    estimator.push(network.generate(1024))
estimator.result()
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def memory(bench: Bench, channels: int, samples: int) -> Outcome:
    command = [sys.executable, "-c", STREAM, str(channels), str(bench.scaled(samples))]
    return Outcome(int(subprocess.check_output(command)) / 1024, "MiB")


def start_up(bench: Bench, *words: str) -> Outcome:
    def milliseconds(*words: str) -> float:
        return 1e3 * timed(lambda: subprocess.check_output([sys.executable, *words]), runs=5)[0]

    beside = {"import gr": milliseconds("-c", "from gnuradio import gr")}
    return Outcome(milliseconds(*words), "ms", beside)


FEATURES: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "independent": ({"edges": ()}, {}),
    "skewed": ({"delay_spread": 500}, {}),
    "hidden": ({"hidden": 2}, {}),
    "directed": ({}, {"directed": True}),
    "horizon-auto": ({}, {"horizon": 0}),
    "horizon-65536": ({}, {"horizon": 65536}),
}

# The samples of each of 8 channels, and whether they are real. The first three make 1 GiB.
RECORDINGS = {
    "cf32": (1 << 24, False),
    "sigmf-data": (1 << 24, False),
    "npy": (1 << 24, False),
    "cs16": (1 << 24, False),
    "wav": (1 << 23, True),
    "flac": (1 << 21, True),
    "csv": (1 << 18, True),
}

Row = tuple[str, Callable[[Bench], Outcome]]


def rows_of_size(channels: int) -> Iterator[Row]:
    def row(name: str, measure: Callable[..., Outcome], /, **arguments: Any) -> Row:
        return f"{name} p={channels}", partial(measure, channels=channels, **arguments)

    for method in (BARTLETT, DEFAULT):
        yield row(f"estimate {method.name}", plain, method=method)
        if channels in (4, 16, 64, 256):
            yield row(f"threads 2 {method.name}", threaded, method=method, threads=2)
            yield row(f"threads auto {method.name}", threaded, method=method, threads=0)
        if channels in (4, 16, 64):
            yield row(f"cpp {method.name}", cpp, method=method, target="best")
            yield row(f"avx2 {method.name}", cpp, method=method, target="avx2")
            yield row(f"sink ports {method.name}", flowgraph, method=method, interleaved=False)
            yield row(f"sink interleaved {method.name}", flowgraph, method=method, interleaved=True)
        if channels in (8, 64):
            yield row(f"real {method.name}", real, method=method)
    if channels in (8, 64, 256):
        yield row("readout default", readout)
    if channels == 64:
        yield row("readout directed", readout, directed=True)
    if channels in (16, 64):
        yield row("feature carriers", carriers)
        for name, (model, settings) in FEATURES.items():
            yield row(f"feature {name}", feature, model=model, **settings)
    if channels == 16:
        for name in LAYOUTS:
            yield row(f"layout {name}", layout, method=DEFAULT, name=name)
        for detail in ("edges", "spectra", "matrix"):
            yield row(f"messages {detail}", messages, detail=detail)
    if channels == 8:
        for chunk in (64, 1024, 65536):
            yield row(f"push {chunk}", pushes, chunk=chunk)
        for samples in (200, 4096, 32768):
            yield row(f"length {samples}", short, samples=samples)
        yield row("length tenfold", tenfold)
    if channels in (256, 1024):
        yield row("memory default", memory, samples=1 << 15)


def all_rows() -> Iterator[Row]:
    """Size by size, so that a record is simulated once."""
    for channels in (2, 3, 4, 8, 16, 37, 64, 256, 1024):
        yield from rows_of_size(channels)
    for form, (samples, is_real) in RECORDINGS.items():
        yield f"command {form} p=8", partial(command_line, form=form, samples=samples, real=is_real)
    yield "start import", lambda bench: start_up(bench, "-c", "from gnuradio import chowliu")
    yield "start command", lambda bench: start_up(bench, str(COMMAND), "--help")

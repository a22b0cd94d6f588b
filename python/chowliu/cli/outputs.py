# SPDX-License-Identifier: GPL-3.0-or-later
"""The files that `estimate` writes. They appear together, and only when all went well."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np

from .._atomic import replacing
from .._branches import ends
from .._native import Topology
from ..readers.formats import SUFFIXES
from .terminal import above_bars, discard_output

STANDARD_OUTPUT = "-"

_PICTURES = (".png", ".svg", ".pdf")
_RESPONSE_HEADER = b"first_sample,from,to,frequency,real,imag,error\n"


def add_outputs(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("outputs", "A PATH of - is standard output.")
    group.add_argument("--json", metavar="PATH", help="each result as a line of JSON")
    group.add_argument("--detail", choices=("edges", "spectra", "matrix"), default="matrix",
                       help="how much the JSON holds (default: matrix, which is all)")
    group.add_argument("--dot", metavar="PATH", help="each tree as a Graphviz graph")
    group.add_argument("--plot", metavar="PATH",
                       help="the tree, the MI matrix and the spectra, or else the tree over "
                            "time, as .png, .svg or .pdf")
    group.add_argument("--responses", metavar="PATH",
                       help="each edge's frequency response and its error, as CSV or a picture")


def requested(options: argparse.Namespace) -> dict[str, str]:
    """The path of each output, once it is clear that they can stand together."""
    paths = {name: getattr(options, name) for name in ("json", "dot", "plot", "responses")}
    paths = {name: path for name, path in paths.items() if path is not None}
    if "plot" in paths and not _is_picture(paths["plot"]):
        raise ValueError(f"--plot {paths['plot']}: the name must end in {', '.join(_PICTURES)}")
    owners: dict[str, str] = {}
    for name, path in paths.items():
        if not path or os.path.isdir(path):
            raise ValueError(f"--{name} {path!r}: give the name of a file")
        if owners.setdefault(os.path.realpath(path), name) != name:
            raise ValueError(f"--{owners[os.path.realpath(path)]} and --{name} both go to {path}")
        if _is_recording(Path(path)):
            raise ValueError(f"--{name} {path}: an output never overwrites an input, or any file "
                             "that is named like a recording")
    return paths


def _is_picture(path: str) -> bool:
    return path.lower().endswith(_PICTURES)


def _is_recording(path: Path) -> bool:
    """With its PATH forgotten, `--json *.wav` would take the first recording for it."""
    if not path.is_file() or path.suffix[1:].lower() not in SUFFIXES - {"txt"}:
        return False
    with path.open("rb") as file:
        return file.read(len(_RESPONSE_HEADER)) not in (_RESPONSE_HEADER, b"")


class Outputs(ExitStack):
    """Takes results one at a time, and holds no more of them than its pictures need."""

    def __init__(self, paths: dict[str, str], inputs: Sequence[Path], detail: str):
        super().__init__()
        for name, path in paths.items():
            if os.path.exists(path) and any(os.path.samefile(path, known) for known in inputs):
                raise ValueError(f"--{name} {path}: an output never overwrites an input")
        self._paths, self._detail = paths, detail
        self._streams: dict[str, IO[bytes]] = {}
        self._pictures: dict[str, Path] = {}
        self._history: list[Topology] = []
        self._last: Topology | None = None

    def open(self) -> None:
        """Fails now, and not after the work, if an output cannot be written."""
        for name, path in self._paths.items():
            if path == STANDARD_OUTPUT:
                self._streams[name] = sys.stdout.buffer
            elif name in ("plot", "responses") and _is_picture(path):
                from .. import plots  # noqa: F401

                self._pictures[name] = self.enter_context(replacing(path))
            else:
                draft = self.enter_context(replacing(path))
                self._streams[name] = self.enter_context(draft.open("wb"))
        if "responses" in self._streams:
            self._streams["responses"].write(_RESPONSE_HEADER)

    def add(self, result: Topology) -> None:
        with above_bars():
            if STANDARD_OUTPUT not in self._paths.values():
                self._print(result)
            if "json" in self._streams:
                self._streams["json"].write(result.to_json(detail=self._detail).encode() + b"\n")
            if "dot" in self._streams:
                self._streams["dot"].write(result.to_dot().encode())
            if "responses" in self._streams:
                _write_responses(self._streams["responses"], result)
            for stream in self._streams.values():
                stream.flush()
        if "plot" in self._pictures:
            self._history.append(Topology.from_json(result.to_json(detail="edges")))
        self._last = result

    def _print(self, result: Topology) -> None:
        try:
            print("\n" * (self._last is not None) + str(result).rstrip("\n"), flush=True)
        except BrokenPipeError:
            if not self._paths:
                raise
            discard_output()  # `| head` must not cost the files

    def draw(self) -> None:
        if not self._pictures or self._last is None:
            return
        from .. import plots

        for name, draft in self._pictures.items():
            if name == "responses":
                figure = plots.responses(self._last)
            elif len(self._history) > 1:
                figure = plots.timeline(self._history)
            else:
                figure = plots.overview(self._last)
            plots.save(figure, draft, self._paths[name][-3:].lower())


def _write_responses(stream: IO[bytes], result: Topology) -> None:
    for edge in result.edges:
        a, b = ends(edge)
        frequencies, response = result.frequency_response(a, b)
        rows = np.column_stack([frequencies, response.real, response.imag,
                                result.response_error(a, b)[1]])
        np.savetxt(stream, rows, f"{result.first_sample},{a},{b},%.10g,%.7g,%.7g,%.4g")

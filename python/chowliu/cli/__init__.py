# SPDX-License-Identifier: GPL-3.0-or-later
"""The gr_chowliu command."""

from __future__ import annotations

import argparse
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence

from .._native import __version__
from . import estimate, plan, simulate
from .signals import stoppable
from .terminal import discard_output, tell

_DEBIAN_PACKAGES = {"dask": "distributed"}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gr_chowliu", description="Tells how recorded signals are connected.",
        epilog="gr_chowliu COMMAND --help lists a command's options.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for module in (estimate, simulate, plan):
        name = module.__name__.rpartition(".")[2]
        summary = str(module.__doc__).splitlines()[0]
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run=module.run, parser=command)
    commands.add_parser("demo", help="Runs a flowgraph on a simulated network.")
    return parser


def _join_negative_values(arguments: Sequence[str]) -> list[str]:
    """argparse would take the value in `--bands -1e3:1e3` for an option."""
    joined: list[str] = []
    for argument in arguments:
        if joined and re.match(r"-[\d.]", argument) and re.fullmatch(r"--[\w-]+", joined[-1]):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _run(arguments: Sequence[str]) -> int:
    if arguments and arguments[0] == "demo":
        from ..demo import main as demo

        return demo(list(arguments[1:]))
    arguments = _join_negative_values(arguments)
    parser = _parser()
    command = parser.parse_known_args(arguments)[0]
    # Parsed again by the command alone, which lets files stand between options.
    command.run(command.parser.parse_intermixed_args(arguments[1:]))
    sys.stdout.flush()
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        name = str(error.name).partition(".")[0]
        package = _DEBIAN_PACKAGES.get(name, name)
        return f"this needs the Python package {package} (on Debian, python3-{package})"
    if isinstance(error, OSError) and error.filename:
        return f"{os.fsdecode(error.filename)}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, (ValueError, OSError)):
        return str(error)
    return f"{type(error).__name__}: {error} (python3 -X dev shows where)"


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with stoppable(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell("note", str(message))
            return _run(sys.argv[1:] if arguments is None else arguments)
    except BrokenPipeError:
        discard_output()
        return 128 + signal.SIGPIPE
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        tell("error", _explain(error))
        return 1

# SPDX-License-Identifier: GPL-3.0-or-later
"""Messages and progress, on standard error."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._native import printable

# Work that ends sooner shows no bar, and does not wait for tqdm to load.
_QUIET_SECONDS = 0.5


@contextmanager
def above_bars() -> Iterator[None]:
    """Keeps what is printed from landing in the middle of a progress bar."""
    if "tqdm" in sys.modules:
        with sys.modules["tqdm"].tqdm.external_write_mode():
            yield
    else:
        yield


def discard_output() -> None:
    """For when the reader of standard output has gone."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def safe(text: str) -> str:
    """Text that may hold a file's name, in a form that no terminal obeys."""
    return printable(text.encode(errors="surrogateescape").decode(errors="backslashreplace"))


def tell(kind: str, message: str) -> None:
    with above_bars():
        print(f"gr_chowliu: {kind}: {safe(' '.join(message.splitlines()))}", file=sys.stderr)


class Bar:
    """A progress bar, which shows only on a terminal and only for long work."""

    def __init__(self, unit: str, total: int = 0):
        self._unit, self._total, self._done = unit, total, 0
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: Any = None

    def advance(self, count: int) -> None:
        self.show(self._done + count, self._total)

    def show(self, done: int, total: int) -> None:
        self._done = done
        if self._bar is not None:
            self._bar.total = total
            self._bar.update(done - self._bar.n)
        elif time.monotonic() >= self._due:
            from tqdm import tqdm

            self._bar = tqdm(total=total, initial=done, unit=self._unit, unit_scale=True,
                             leave=False, dynamic_ncols=True)

    def __enter__(self) -> Bar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

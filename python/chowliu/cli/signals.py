# SPDX-License-Identifier: GPL-3.0-or-later
"""Lets Ctrl-C and SIGTERM end the command at once, and leave nothing half written."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def stoppable() -> Iterator[None]:
    """A signal unwinds the block, which removes its drafts, and then ends the process."""
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    previous = {number: signal.signal(number, unwind) for number in (signal.SIGINT, signal.SIGTERM)
                if signal.getsignal(number) != signal.SIG_IGN}
    try:
        yield
    finally:
        # Whatever a library made of the exception. Dying of the signal, unlike an exit status,
        # also stops a shell loop around the command.
        for number in received:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        for number, handler in previous.items():
            signal.signal(number, handler)


def in_background(items: Iterator[Item]) -> Iterator[Item]:
    """Python hears no signal during a readout, which takes seconds with hundreds of channels."""
    pool = ThreadPoolExecutor(1)
    try:
        while (item := pool.submit(lambda: next(items, None)).result()) is not None:
            yield item
    finally:
        pool.shutdown(wait=False)

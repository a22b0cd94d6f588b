# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` if the block ends well."""
    if os.path.exists(path) and not os.path.isfile(path):
        yield Path(path)  # A pipe or a device cannot be replaced.
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".chowliu-{os.urandom(6).hex()}{target.suffix}")
    try:
        draft.touch(exist_ok=False)
        yield draft
        with open(draft, "rb") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)

# SPDX-License-Identifier: GPL-3.0-or-later
"""Listens to several signals and tells how they are connected."""

from ._native import __version__

__all__ = [
    "__version__",
]
